"""What one student may see. Feedback templates get these values and no others, so no template can leak.

Nothing here holds a Report, a Problem or another student. Of a hidden test only the verdict and the limit that was
hit are copied: its name, messages, output, time and memory can all be steered by the program that read its input.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from judge.course.public import Public
from judge.feedback.listing import SourceListing, listings, with_comments
from judge.feedback.opentest import OpenTest, open_test, shown_test
from judge.feedback.setup import Setups, TestSetup
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades, Comment, Mark, SlipDays, StudentGrade, show_time
from judge.model.problem import SAMPLE, Kind, Problem, Restrictions
from judge.model.report import GroupResult, Report, TestResult, Verdict
from judge.model.run import Exceeded, Limits

_MAX_IN_FULL = 20  # failed tests of one group


class HiddenFailures(Struct, frozen=True):
    """The hidden tests of one group that failed in the same way."""

    verdict: Verdict
    exceeded: Exceeded | None
    count: int


class GroupFeedback(Struct, frozen=True, kw_only=True):
    name: str
    verdict: Verdict
    score: float
    max_score: float
    passed: int
    count: int
    skipped: int
    failures: tuple[HiddenFailures, ...]
    hint: str  # empty unless the group was run and fell short
    requires: tuple[str, ...]
    tests: tuple[OpenTest, ...] = ()  # empty while they are hidden
    shown_later: bool = False  # its tests are hidden until nobody can hand in any more
    memcheck: bool = False


class ProblemFeedback(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    state: Literal["missing", "unreadable", "judge error", "compile error", "judged"]
    score: float | None
    max_score: float
    adjustments: tuple[str, ...]
    verdict: Verdict | None = None
    message: str = ""  # why it is unreadable, or the compiler's words
    notes: tuple[str, ...] = ()
    limits: Limits | None = None
    samples: tuple[OpenTest, ...] = ()
    groups: tuple[GroupFeedback, ...] = ()
    counterexample: OpenTest | None = None
    sources: tuple[SourceListing, ...] = ()
    kind: Kind = Kind.STREAMS
    has_rules: bool = False  # breaking one counts as a compile error
    comments: tuple[Comment, ...] = ()  # on the problem, or on a file that is not among the sources
    weight: float = 1
    overridden: bool = False  # the teacher has set the score, or has changed it


class RubricFeedback(Struct, frozen=True, kw_only=True):
    item: str
    points: float | None  # None while it is pending
    maximum: float
    comments: tuple[Comment, ...]  # those that name no file


class Feedback(Struct, frozen=True, kw_only=True):
    course: str
    id: str
    name: str
    total: float | None
    max_total: float
    problems: tuple[ProblemFeedback, ...]
    assignment: str = ""  # its title
    deadline: str = ""  # the student's own, with its zone and offset
    slip_days: SlipDays | None = None
    rubric: tuple[RubricFeedback, ...] = ()
    comments: tuple[Comment, ...] = ()  # on the work as a whole


def redact(
    grades: ClassGrades, grade: StudentGrade, catalog: Catalog, public: Public, setups: Setups | None = None
) -> Feedback:
    """One student's results on every problem, without what they may not see."""
    problems = []
    for problem, mark in zip(grades.problems, grade.marks, strict=True):
        shown = redact_mark(problem, mark, catalog, public, setups)
        problems.append(_commented(shown, grade.comments))
    unplaced = [comment for comment in grade.comments if not comment.problem]
    rubric = []
    for given in grade.rubric:
        comments = tuple(comment for comment in unplaced if comment.item == given.item)
        rubric.append(RubricFeedback(item=given.item, points=given.points, maximum=given.maximum, comments=comments))
    return Feedback(
        course=grades.title,
        id=grade.student.id,
        name=grade.student.name,
        total=grade.total,
        max_total=grade.max_total,
        problems=tuple(problems),
        assignment=grades.assignment.title if grades.assignment else "",
        deadline=f"{show_time(grade.extension)}, with your extension" if grade.extension else grades.deadline,
        slip_days=grade.slip_days,
        rubric=tuple(rubric),
        comments=tuple(comment for comment in unplaced if not comment.item),
    )


def _commented(problem: ProblemFeedback, comments: Sequence[Comment]) -> ProblemFeedback:
    own = [comment for comment in comments if comment.problem == problem.name]
    listed = {source.name for source in problem.sources}
    return replace(
        problem,
        sources=tuple(with_comments(source, own) for source in problem.sources),
        comments=tuple(comment for comment in own if comment.file not in listed),
    )


def redact_mark(
    problem: Problem, mark: Mark, catalog: Catalog, public: Public, setups: Setups | None = None
) -> ProblemFeedback:
    """One result, with the details of only those tests that are public."""
    submission, report = mark.submission, mark.report
    program = submission.program if submission else None
    overridden = mark.overridden or mark.added is not None
    shown = partial(
        ProblemFeedback,
        name=problem.name,
        title=problem.title or problem.name,
        kind=problem.kind,
        has_rules=problem.rules != Restrictions(),
        score=mark.score,
        max_score=mark.max_score,
        weight=mark.weight,
        overridden=overridden,
        # Without work, neither weight nor lateness bears on the mark.
        adjustments=mark.adjustments[-1:] if overridden and not submission else mark.adjustments,
        verdict=report.verdict if report else None,
        notes=report.notes if report else (),
        sources=listings(program, catalog) if program else (),
    )
    if mark.status != "graded":
        return shown(state=mark.status, message=submission.reason if submission else "")
    assert report is not None
    if report.verdict is Verdict.JE:
        return shown(state="judge error")
    if report.verdict is Verdict.CE:
        return shown(state="compile error", message=report.message)
    open_tests = {}  # by group
    for name in (SAMPLE, *(group.name for group in report.groups)):
        if public.shows_tests(problem, name):
            open_tests[name] = _shown_tests(name, report, problem, setups or {})
    return shown(
        state="judged",
        limits=problem.limits_for(report.language),
        samples=open_tests.get(SAMPLE, ()),
        groups=tuple(_group(group, report, problem, open_tests.get(group.name, ())) for group in report.groups),
        counterexample=open_test(mark.counterexample, problem) if mark.counterexample else None,
    )


def _shown_tests(group: str, report: Report, problem: Problem, setups: Setups) -> tuple[OpenTest, ...]:
    """The first tests that fell short are shown in full, and the others are only listed."""
    shown = []
    room = _MAX_IN_FULL
    for test in report.tests:
        if test.group == group:
            in_full = room > 0 and _fell_short(test)
            if in_full:
                room -= 1
            setup = setups.get((problem.name, test.name), TestSetup())
            shown.append(shown_test(test, problem, setup, in_full=in_full))
    return tuple(shown)


def _fell_short(test: TestResult) -> bool:
    if test.verdict is Verdict.AC:
        return test.ruling.share < 1
    return test.verdict is not Verdict.SKIPPED


def _group(group: GroupResult, report: Report, problem: Problem, tests: tuple[OpenTest, ...]) -> GroupFeedback:
    ends = Counter((test.verdict, test.exceeded) for test in report.tests if test.group == group.name)
    failures = [
        HiddenFailures(verdict, exceeded, count)
        for (verdict, exceeded), count in ends.items()
        if verdict not in (Verdict.AC, Verdict.SKIPPED)
    ]
    perfect = group.verdict is Verdict.AC and group.score >= group.max_score
    spec = next((spec for spec in problem.groups if spec.name == group.name), None)
    return GroupFeedback(
        name=group.name,
        verdict=group.verdict,
        score=group.score,
        max_score=group.max_score,
        passed=group.passed,
        count=group.tests,
        skipped=ends[Verdict.SKIPPED, None],
        failures=tuple(failures),
        hint="" if perfect or group.verdict is Verdict.SKIPPED else group.hint,
        requires=spec.requires if spec else (),
        tests=tests,
        shown_later=not tests and spec is not None and spec.show == "after_due",
        memcheck=spec is not None and spec.memcheck,
    )
