"""Grades a class, from its download to the grade folder."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course, load_course
from judge.course.policy import POLICY_FILE, course_policy
from judge.course.public import Public, what_is_public
from judge.feedback.setup import read_setups
from judge.files.spelling import spellings
from judge.grading.attempts import may_be_refused, take_attempts_in_time
from judge.grading.marks import Marker
from judge.grading.overrides import load_overrides
from judge.grading.regrade import EarlierMarks, moved_scores, review_regrade
from judge.grading.review import class_wide, guessed, reference_falls_short
from judge.grading.similarity import find_similar
from judge.languages.catalog import Catalog
from judge.languages.reading.decoding import check_encoding
from judge.lms.downloads.read import read_class
from judge.lms.downloads.server import SOURCE, open_export
from judge.lms.sheets.apply import apply_sheets
from judge.lms.sheets.extensions import granted_extensions
from judge.lms.sheets.gradebook import Gradebook
from judge.model.errors import Diagnostic, InputError
from judge.model.grades import ClassGrades, Similar
from judge.model.intake import Intake, Review, Submission
from judge.model.policy import Assignment, Policy
from judge.model.problem import Problem
from judge.model.report import Verdict
from judge.model.text import listed
from judge.service.batch import doubtful_answers, judge_class, judge_references, search_class
from judge.service.gradefolder import GradeFolder
from judge.service.judge import Judge
from judge.service.marking import Marking
from judge.service.recount import Recounter
from judge.service.served import ServedClass
from judge.service.termfolder import TermFolder


class GradeRequest(Struct, frozen=True, kw_only=True):
    """What to grade, and how. `judge grade --help` explains each field."""

    download: Path
    out: Path | None = None  # by default, the assignment's own folder
    assignment: str | None = None
    problems: tuple[str, ...] = ()  # by default, those of the assignment, or else those that are public
    roster: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    policy: Path | None = None
    encoding: str | None = None
    counterexamples: bool = True
    audit: bool = False
    scheduler: str | None = None


class GradedClass(Struct, frozen=True, kw_only=True):
    grades: ClassGrades
    distinct: int  # how many different programs were handed in
    ran: int  # how many of those had to be run
    judge_errors: int  # how many submissions got JE
    written: list[Path]  # what the teacher should look at or hand on
    out_of_date: tuple[str, ...] = ()  # the later assignments whose slip days have changed
    compared: int = 0  # how many attempts of a server's export were judged to find those that count


def grade_class(judge: Judge, request: GradeRequest) -> GradedClass:
    """Everything that the teacher can get wrong is read before the long work starts, but for an export's attempts."""
    course = load_course(judge.problem_set)
    assignment = None if request.assignment is None else course.assignment(request.assignment)
    term = TermFolder(judge.problem_set.root, course)
    folder = GradeFolder(_out(term, course, assignment, request))
    request = replace(request, out=folder.path)
    problems = _problems(judge, course, assignment, request)
    folder.check(judge.problem_set, request.download, filter(None, (request.roster, request.gradebook)))
    earlier = _earlier_scores(judge, folder)
    policy = _policy(judge, course, assignment, request.policy)
    ledger = term.ledger() if assignment and course.slip_days else None
    overrides = load_overrides(folder.overrides, judge.problem_set.names(), judge.warn)
    gradebook = Gradebook.open(request.gradebook, request.column, request.encoding) if request.gradebook else None
    marking = Marking(folder.path, assignment, request.encoding, judge.warn)
    overridden = [*(student for student, _ in overrides), *marking.with_points]
    earlier_ids = {student for student, _ in earlier}
    if request.encoding:
        check_encoding(request.encoding)
    judge.bench.hide([request.download, folder.path, *term.folders()])
    served = _read_export(judge, request, course, assignment, policy, problems)
    intake = served.recount.intake if served else _read_download(judge, request, problems, policy)
    intake = apply_sheets(intake, request.roster, gradebook, overridden, request.encoding, earlier_ids)
    if served:
        intake, policy = served.join(intake), served.policy
        overrides = served.overrides(intake, overrides)
        earlier = served.earlier(earlier)
        ledger = served.ledger(assignment, intake, ledger) if assignment and ledger else None
    intake = take_attempts_in_time(intake, policy, assignment, ledger)
    if not intake.submissions:
        message = f"holds no work for {listed([problem.name for problem in problems])}, so nobody earns its points"
        judge.warn(Diagnostic(message, str(request.download), fix="check that it is the right download"))
    marking.check(intake, problems, served.points() if served else ())

    judged = judge_class(judge, problems, intake.submissions, request.scheduler)
    intake, batch = replace(intake, submissions=tuple(judged.submissions)), judged.batch
    examples = search_class(judge, judged, feedback=request.counterexamples, audit=request.audit)
    marker = Marker(batch.report_of, examples, policy, overrides, assignment, ledger)
    students, by_hand = marking.apply(marker.mark_class(intake, problems))
    students = served.with_comments(intake, students) if served else students
    review = [item for report in judge_references(judge, judged) for item in reference_falls_short(report)]
    review += [
        *doubtful_answers(judge, judged),
        *class_wide(students),
        *by_hand,
        *intake.review,
        *marker.review,
        *guessed(students),
    ]
    if served:
        review += served.review
    elif assignment and ledger:
        review += term.review_earlier(assignment, ledger, judge.warn)
    if not served and folder.earlier_source() == SOURCE:
        reason = "was last graded from a server's export, whose extensions, overrides and marks this download lacks"
        review.append(Review(folder.path.name, f"{reason}; grade the export again, or enter them here"))
    grades = ClassGrades(
        title=course.title,
        problems=tuple(problems),
        students=students,
        review=(*review, *review_regrade(earlier, students)),
        similar=similar_programs(judge.catalog, problems, intake.submissions),
        due=policy.due,
        assignment=assignment,
        source=intake.source,
        whole=not (assignment and _left_out(course, assignment, problems)),
        moved=moved_scores(earlier, students),
    )

    upload = None
    if gradebook:
        upload, unmatched = gradebook.fill(grades)
        grades = replace(grades, review=(*grades.review, *unmatched))
    elif folder.upload.exists():
        judge.warn(Diagnostic(f"{folder.upload} is from an earlier grading", fix="give --gradebook to fill it again"))
    moodle = intake.source == "moodle"
    if moodle and not gradebook:
        message = f"if this assignment was handed in by teams, {folder.feedback_zip} would reach the wrong students"
        judge.warn(Diagnostic(message, fix="give Moodle's grading worksheet with --gradebook"))
    root, public = judge.problem_set.root, _public(served.course if served else course, policy, request)
    setups = read_setups(judged.suites.values(), judge.bench.cache.blob)
    written = folder.write(grades, judge.catalog, root, public, setups, upload=upload, moodle=moodle, marking=marking)
    out_of_date = []
    if assignment and ledger and grades.whole:
        term.remember(assignment, folder.path, judge.warn)
        out_of_date = term.out_of_date(after=assignment)
    return GradedClass(
        grades=grades,
        distinct=len(batch.reports),
        ran=batch.ran,
        judge_errors=sum(mark.outcome == Verdict.JE for grade in students for mark in grade.marks),
        written=written,
        out_of_date=tuple(out_of_date),
        compared=served.recount.compared if served else 0,
    )


def _out(term: TermFolder, course: Course, assignment: Assignment | None, request: GradeRequest) -> Path:
    if assignment:
        out = request.out or term.own_folder(assignment)
        term.check(assignment, out)
        return out
    if request.out:
        return request.out
    if course.assignments:
        raise InputError(Diagnostic("the judge does not guess the assignment or its deadline", fix=_name_one(course)))
    raise InputError(Diagnostic("there is no folder for the grades", fix="give one with --out DIR"))


def _name_one(course: Course) -> str:
    return f"give --assignment with one of {listed([assignment.name for assignment in course.assignments], 20)}"


def _problems(judge: Judge, course: Course, assignment: Assignment | None, request: GradeRequest) -> list[Problem]:
    if not request.problems:
        for doubt in course.unknown:
            judge.warn(doubt)
    if assignment is None:
        names = request.problems or what_is_public(course, datetime.now(UTC)).problems
        if course.assignments and not names:
            raise InputError(Diagnostic("no problem is public yet", fix=_name_one(course)))
        return judge.problem_set.problems(names)

    names = request.problems or tuple(name for name in assignment.problems if name not in course.drafts)
    if not names:
        raise InputError(Diagnostic(f"every problem of {assignment.name} is a draft", fix="take them out of drafts"))
    problems = judge.problem_set.problems(names)
    for problem in problems:
        if problem.name not in assignment.problems:
            fix = f"choose from {', '.join(assignment.problems)}"
            raise InputError(Diagnostic(f"{problem.name} is no problem of {assignment.name}", fix=fix))
    if left_out := _left_out(course, assignment, problems):
        message = f"{listed(left_out)} is left out, so these are not the whole grades of {assignment.name}"
        judge.warn(Diagnostic(message, fix="grade without --problem before you grade a later assignment or add up"))
    for name in assignment.problems:
        if name in course.drafts and not request.problems:
            judge.warn(Diagnostic(f"{name} is a draft, so it is not graded", fix="take it out of drafts"))
    return problems


def _left_out(course: Course, assignment: Assignment, problems: Sequence[Problem]) -> list[str]:
    graded = {problem.name for problem in problems}
    return [name for name in assignment.problems if name not in graded and name not in course.drafts]


def _policy(judge: Judge, course: Course, assignment: Assignment | None, given: Path | None) -> Policy:
    if assignment and given:
        message = f"--policy cannot go with --assignment, as {assignment.name} has its own deadline"
        raise InputError(Diagnostic(message, fix=f"move the keys of {given} to that assignment"))
    if given or not course.assignments:
        return course_policy(judge.problem_set, given, judge.warn)
    for path in spellings(judge.problem_set.root / POLICY_FILE):
        fix = "move its keys to an assignment, or name it with --policy"
        judge.warn(Diagnostic("is not read in a course with assignments", str(path), fix=fix))
    if assignment:
        return assignment.policy
    message = "no assignment is named, and the judge does not guess a deadline, so nothing counts as late"
    judge.warn(Diagnostic(message, fix=_name_one(course)))
    return Policy()


def _public(course: Course, policy: Policy, request: GradeRequest) -> Public:
    """What students may see now, by the policy of this grading and the extensions that the LMS granted."""
    granted = granted_extensions(request.gradebook, request.encoding) if request.gradebook else []
    if not course.assignments:
        course = replace(course, policy=policy)
    return what_is_public(course, datetime.now(UTC), granted=granted)


def _earlier_scores(judge: Judge, folder: GradeFolder) -> EarlierMarks:
    earlier = folder.earlier_scores()
    if earlier is None:
        judge.warn(Diagnostic(f"{folder.results} is damaged, so the scores that moved cannot be listed"))
    return earlier or {}


def _read_export(
    judge: Judge,
    request: GradeRequest,
    course: Course,
    assignment: Assignment | None,
    policy: Policy,
    problems: Sequence[Problem],
) -> ServedClass | None:
    """None for any download but a server's."""
    with open_export(request.download) as export:
        if export is None:
            return None
        recounter = Recounter(judge, export, request.encoding, request.scheduler)
        return ServedClass(recounter, export, course, assignment, policy, problems)


def _read_download(judge: Judge, request: GradeRequest, problems: Sequence[Problem], policy: Policy) -> Intake:
    others = sorted(set(judge.problem_set.names()) - {problem.name for problem in problems})
    ours = [path for path in (request.out, request.roster, request.gradebook, request.policy) if path]
    return read_class(
        request.download,
        problems,
        judge.catalog,
        encoding=request.encoding,
        others=others,
        skip=ours,
        may_be_refused=partial(may_be_refused, policy),
    )


def similar_programs(catalog: Catalog, problems: Sequence[Problem], work: Sequence[Submission]) -> tuple[Similar, ...]:
    pairs: list[Similar] = []
    for problem in problems:
        pairs += find_similar(problem, [one for one in work if one.problem == problem.name], catalog)
    return tuple(sorted(pairs, key=lambda pair: -pair.score))
