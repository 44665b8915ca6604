"""What one student may see. Feedback templates get these values and no others, so no template can leak.

Nothing here holds a Report, a Problem or another student. Of a hidden test only the verdict and the limit that was
hit are copied: its name, messages, output, time and memory can all be steered by the program that read its input.
"""

from base64 import b64encode
from collections import Counter
from functools import partial
from typing import Literal

from msgspec import Struct

from judge.course.public import Public
from judge.feedback.difference import Difference, difference
from judge.feedback.listing import SourceListing, listings
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades, Mark, StudentGrade
from judge.model.problem import Problem
from judge.model.report import Counterexample, GroupResult, Report, TestResult, Verdict
from judge.model.run import Exceeded, Limits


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


class OpenTest(Struct, frozen=True, kw_only=True):
    """A run on an input that is no secret: a sample or a counterexample."""

    name: str
    verdict: Verdict
    message: str
    difference: Difference | None
    picture: str = ""  # a data: URL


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


class Feedback(Struct, frozen=True, kw_only=True):
    course: str
    id: str
    name: str
    total: float | None
    max_total: float
    problems: tuple[ProblemFeedback, ...]


def redact(grades: ClassGrades, grade: StudentGrade, catalog: Catalog, public: Public) -> Feedback:
    """One student's results on every problem, without what they may not see."""
    marks = zip(grades.problems, grade.marks, strict=True)
    return Feedback(
        course=grades.title,
        id=grade.student.id,
        name=grade.student.name,
        total=grade.total,
        max_total=grade.max_total,
        problems=tuple(redact_mark(problem, mark, catalog, public) for problem, mark in marks),
    )


def redact_mark(problem: Problem, mark: Mark, catalog: Catalog, public: Public) -> ProblemFeedback:
    """One result, with the details of only those tests that are public."""
    submission, report = mark.submission, mark.report
    program = submission.program if submission else None
    shown = partial(
        ProblemFeedback,
        name=problem.name,
        title=problem.title or problem.name,
        score=mark.score,
        max_score=mark.max_score,
        adjustments=mark.adjustments,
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
    return shown(
        state="judged",
        limits=problem.limits_for(report.language),
        samples=tuple(_sample(test, problem) for test in report.tests if public.shows_tests(problem, test.group)),
        groups=tuple(_group(group, report, problem) for group in report.groups),
        counterexample=open_test(mark.counterexample, problem) if mark.counterexample else None,
    )


def _sample(test: TestResult, problem: Problem) -> OpenTest:
    name = test.name.removeprefix(f"{test.group}/")
    if test.evidence is None:
        return OpenTest(name=name, verdict=test.verdict, message=test.ruling.message, difference=None)
    run = Counterexample(verdict=test.verdict, message=test.ruling.message, evidence=test.evidence)
    return open_test(run, problem, name)


def _group(group: GroupResult, report: Report, problem: Problem) -> GroupFeedback:
    ends = Counter((test.verdict, test.exceeded) for test in report.tests if test.group == group.name)
    failures = [
        HiddenFailures(verdict, exceeded, count)
        for (verdict, exceeded), count in ends.items()
        if verdict not in (Verdict.AC, Verdict.SKIPPED)
    ]
    perfect = group.verdict is Verdict.AC and group.score >= group.max_score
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
        requires=next((spec.requires for spec in problem.groups if spec.name == group.name), ()),
    )


def open_test(found: Counterexample, problem: Problem, name: str = "") -> OpenTest:
    # After its first line, the message of a crash repeats the error output.
    repeats = found.verdict is Verdict.RE and found.evidence.error
    # Inside an <img>, an SVG runs no script and fetches nothing.
    picture = f"data:image/svg+xml;base64,{b64encode(found.picture.encode()).decode()}" if found.picture else ""
    return OpenTest(
        name=name,
        verdict=found.verdict,
        message=found.message.partition("\n")[0] if repeats else found.message,
        difference=difference(found.evidence, found.verdict, problem),
        picture=picture,
    )
