"""The figures and lists of the teacher's overview. They may quote hidden tests, and never reach a student's page."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from judge.feedback.opentest import OpenTest, open_test
from judge.grading.reviewgroups import ReviewGroup, review_groups
from judge.grading.similargroups import similar_groups
from judge.model.grades import ClassGrades, Mark, SimilarGroup
from judge.model.problem import Problem
from judge.model.report import Report, TestResult, Verdict

_MAX_SETS = 12  # of students who fail alike, for each problem
_MAX_CHARACTERS = 300  # of one message in the table, which may have ten thousand rows

_StudentMarks = Sequence[tuple[str, Mark]]  # each student's id and their mark on one problem


class FailureSummary(Struct, frozen=True, gc=False):
    """Why one submission was not accepted."""

    problem: str
    verdict: Verdict
    test: str  # the first that failed; empty if none ran
    message: str
    title: str = ""  # the name that the spec gives that test


class SharedJudgeError(Struct, frozen=True):
    """A judge error, and all whom it hit."""

    cause: FailureSummary
    students: list[str]


class AuditFinding(Struct, frozen=True):
    """An input on which programs with full marks are wrong. The example is the first student's run."""

    problem: str
    example: OpenTest
    students: list[str]


class SharedMistake(Struct, frozen=True):
    tests: tuple[tuple[str, Verdict], ...]
    example: FailureSummary | None
    students: list[str]


class ProblemRates(Struct, frozen=True, kw_only=True):
    """How a class did on one problem. Judge errors say nothing of the students, so they count in no rate."""

    problem: Problem
    judged: int
    accepted: int
    outcomes: list[tuple[str, int]]  # verdicts, "missing" and "unreadable", the most common first
    groups: dict[str, int]  # how many passed each
    mistakes: list[SharedMistake]
    titles: dict[str, str]  # of the tests that the spec names


class Distribution(Struct, frozen=True, kw_only=True):
    """The totals of those who handed something in and wait for no mark."""

    counts: list[int]  # for each tenth of the maximum, and last for full marks
    mean: float
    median: float


class Overview(Struct, frozen=True, kw_only=True):
    review: list[ReviewGroup]
    faults: list[SharedJudgeError]  # those that leave a mark pending
    settled: list[SharedJudgeError]  # those where an override gives the score
    similar: list[SimilarGroup]
    findings: list[AuditFinding]
    distribution: Distribution | None
    rates: list[ProblemRates]
    isolation: list[str]
    rules: dict[str, list[str]]  # by problem: the adjustments that every student has, such as a weight


def summarise(grades: ClassGrades) -> Overview:
    columns = []
    for index, problem in enumerate(grades.problems):
        marks = [(grade.student.id, grade.marks[index]) for grade in grades.students]
        columns.append((problem, marks))
    levels = {mark.report.isolation for grade in grades.students for mark in grade.marks if mark.report}
    return Overview(
        review=review_groups(grades.review),
        faults=[fault for _, marks in columns for fault in _faults(marks, overridden=False)],
        settled=[fault for _, marks in columns for fault in _faults(marks, overridden=True)],
        similar=similar_groups(grades.similar),
        findings=[finding for problem, marks in columns for finding in _findings(problem, marks)],
        distribution=_distribution(grades),
        rates=[_rates(problem, marks) for problem, marks in columns],
        isolation=sorted(levels - {""}),
        rules={problem.name: _rules(marks) for problem, marks in columns},
    )


def failure(report: Report, most: int = _MAX_CHARACTERS) -> FailureSummary | None:
    """Why a submission was not accepted, in about `most` characters. Templates call this."""
    if report.verdict is Verdict.AC:
        return None
    test = next((test for test in report.tests if test.verdict is report.verdict), None)
    said = (test.ruling.message, test.ruling.staff_message) if test else ()
    message = report.message or "\n".join(dict.fromkeys(filter(None, said)))
    if len(message) > most:  # a compiler's first words matter most, and a traceback's last
        message = f"{message[: most // 2]} … {message[-most // 2 :]}"
    if test is None:
        return FailureSummary(report.problem, report.verdict, "", message)
    return FailureSummary(report.problem, report.verdict, test.name, message, test.title)


def _failed(report: Report) -> list[TestResult]:
    return [test for test in report.tests if test.verdict not in (Verdict.AC, Verdict.SKIPPED)]


def _rules(marks: _StudentMarks) -> list[str]:
    counts = Counter(text for _, mark in marks for text in mark.adjustments)
    return [text for text, count in counts.items() if count == len(marks) > 1]


def _faults(marks: _StudentMarks, *, overridden: bool) -> list[SharedJudgeError]:
    hit: defaultdict[FailureSummary, list[str]] = defaultdict(list)
    for student, mark in marks:
        is_wanted = mark.outcome == Verdict.JE and mark.overridden == overridden
        if is_wanted and mark.report and (cause := failure(mark.report, most=4000)):
            hit[cause].append(student)
    return [SharedJudgeError(cause, students) for cause, students in hit.items()]


def _findings(problem: Problem, marks: _StudentMarks) -> list[AuditFinding]:
    found: dict[str, AuditFinding] = {}
    for student, mark in marks:
        if mark.audit:
            key = mark.audit.evidence.input
            if key not in found:
                found[key] = AuditFinding(problem.name, open_test(mark.audit, problem), [])
            found[key].students.append(student)
    return list(found.values())


def _distribution(grades: ClassGrades) -> Distribution | None:
    counts, totals = [0] * 11, []
    for grade in grades.students:
        total, most = grade.total, grade.max_total
        if total is not None and most and any(mark.submission for mark in grade.marks):
            totals.append(total)
            tenth = int(round(10 * total / most, 9))
            counts[max(0, min(10, tenth))] += 1
    if not totals:
        return None
    return Distribution(counts=counts, mean=statistics.fmean(totals), median=statistics.median(totals))


def _rates(problem: Problem, marks: _StudentMarks) -> ProblemRates:
    reports = [(id_, mark.report) for id_, mark in marks if mark.report and mark.report.verdict is not Verdict.JE]
    passed = Counter(group.name for _, report in reports for group in report.groups if group.verdict is Verdict.AC)
    return ProblemRates(
        problem=problem,
        judged=len(reports),
        accepted=sum(report.verdict is Verdict.AC for _, report in reports),
        outcomes=Counter(mark.outcome for _, mark in marks).most_common(),
        groups={group.name: passed[group.name] for group in problem.groups},
        mistakes=_mistakes(reports),
        titles={test.name: test.title for _, report in reports for test in report.tests if test.title},
    )


def _mistakes(reports: Sequence[tuple[str, Report]]) -> list[SharedMistake]:
    sets: dict[tuple[tuple[str, Verdict], ...], SharedMistake] = {}
    for student, report in reports:
        tests = tuple((test.name, test.verdict) for test in _failed(report))
        if tests:
            if tests not in sets:
                sets[tests] = SharedMistake(tests, failure(report), [])
            sets[tests].students.append(student)
    shared = [mistake for mistake in sets.values() if len(mistake.students) > 1]
    return sorted(shared, key=lambda mistake: -len(mistake.students))[:_MAX_SETS]
