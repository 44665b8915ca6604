"""Grades a class, from its download to the grade folder."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course, load_course
from judge.course.policy import course_policy
from judge.course.public import what_is_public
from judge.grading.marks import Marker
from judge.grading.overrides import load_overrides
from judge.grading.regrade import EarlierMarks, moved_scores, review_regrade
from judge.grading.review import class_wide, guessed, reference_falls_short
from judge.grading.similarity import find_similar
from judge.languages.reading.decoding import check_encoding
from judge.lms.downloads.read import read_class
from judge.lms.sheets.apply import apply_sheets
from judge.lms.sheets.gradebook import Gradebook
from judge.model.errors import Diagnostic
from judge.model.grades import ClassGrades, Similar
from judge.model.intake import Intake
from judge.model.problem import Problem
from judge.model.report import Verdict
from judge.service.batch import judge_class, judge_references, search_class
from judge.service.gradefolder import GradeFolder
from judge.service.judge import Judge


class GradeRequest(Struct, frozen=True, kw_only=True):
    """What to grade, and how. `judge grade --help` explains each field."""

    download: Path
    out: Path
    problems: tuple[str, ...] = ()  # by default, those that are public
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


def grade_class(judge: Judge, request: GradeRequest) -> GradedClass:
    """Everything that the teacher can get wrong is read before the long work starts."""
    course = load_course(judge.problem_set)
    problems = _problems(judge, course, request)
    folder = GradeFolder(request.out)
    folder.check(judge.problem_set, request.download, filter(None, (request.roster, request.gradebook)))
    earlier = _earlier_scores(judge, folder)
    policy = course_policy(judge.problem_set, request.policy, judge.warn)
    overrides = load_overrides(folder.overrides, judge.problem_set.names(), judge.warn)
    gradebook = Gradebook.open(request.gradebook, request.column, request.encoding) if request.gradebook else None
    overridden = [student for student, _ in overrides]
    earlier_ids = {student for student, _ in earlier}
    intake = _read_download(judge, request, problems)
    intake = apply_sheets(intake, request.roster, gradebook, overridden, request.encoding, earlier_ids)

    judge.bench.hide([request.download, request.out])
    judged = judge_class(judge, problems, intake.submissions, request.scheduler)
    intake, batch = replace(intake, submissions=tuple(judged.submissions)), judged.batch
    examples = search_class(judge, judged, feedback=request.counterexamples, audit=request.audit)
    marker = Marker(batch, examples, policy, overrides)
    students = marker.mark_class(intake, problems)
    review = [item for report in judge_references(judge, judged) for item in reference_falls_short(report)]
    review += [*class_wide(students), *intake.review, *marker.review, *guessed(students)]
    grades = ClassGrades(
        title=course.title,
        problems=tuple(problems),
        students=students,
        review=(*review, *review_regrade(earlier, students)),
        similar=_similar(judge, problems, intake),
        due=policy.due,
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
    root, public = judge.problem_set.root, what_is_public(course, datetime.now(UTC))
    written = folder.write(grades, judge.catalog, root, public, upload=upload, moodle=moodle)
    return GradedClass(
        grades=grades,
        distinct=len(batch.reports),
        ran=batch.ran,
        judge_errors=sum(mark.outcome == Verdict.JE for grade in students for mark in grade.marks),
        written=written,
    )


def _problems(judge: Judge, course: Course, request: GradeRequest) -> list[Problem]:
    if request.problems:
        return judge.problem_set.problems(request.problems)
    for doubt in course.unknown:
        judge.warn(doubt)
    return judge.problem_set.problems(what_is_public(course, datetime.now(UTC)).problems)


def _earlier_scores(judge: Judge, folder: GradeFolder) -> EarlierMarks:
    earlier = folder.earlier_scores()
    if earlier is None:
        judge.warn(Diagnostic(f"{folder.results} is damaged, so the scores that moved cannot be listed"))
    return earlier or {}


def _read_download(judge: Judge, request: GradeRequest, problems: Sequence[Problem]) -> Intake:
    if request.encoding:
        check_encoding(request.encoding)
    others = sorted(set(judge.problem_set.names()) - {problem.name for problem in problems})
    ours = [path for path in (request.out, request.roster, request.gradebook, request.policy) if path]
    return read_class(request.download, problems, judge.catalog, encoding=request.encoding, others=others, skip=ours)


def _similar(judge: Judge, problems: Sequence[Problem], intake: Intake) -> tuple[Similar, ...]:
    pairs: list[Similar] = []
    for problem in problems:
        pairs += find_similar(problem, [s for s in intake.submissions if s.problem == problem.name], judge.catalog)
    return tuple(sorted(pairs, key=lambda pair: -pair.score))
