"""What a teacher should look at before grades go out: the judge's guesses, and what hits many students alike.

A fault of the teacher's or of ours seldom hits one student alone, so a class's results can show it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from judge.model.grades import StudentGrade
from judge.model.intake import Review
from judge.model.report import Report, Verdict, guesses_that_matter
from judge.model.text import listed, points

_MANY = 3  # fewer students may well share a mistake of their own
_SHARE_WITH_BUILD_ERROR = 0.2  # in a large class, a few always forget the same semicolon
_MAX_MESSAGE = 4000
_IMPORT_ERROR = re.compile(
    r"(?:ModuleNotFoundError|ImportError|NoClassDefFoundError|Cannot find (?:module|package)|error while loading)"
    r"[^\n(]{0,200}"
)
_BUILD_ERROR = re.compile(
    r"(?:\b[A-Z][A-Za-z]{0,30}Error|\b[Ee]rror(?:\[\w{1,9}\])?|Fatal): .{1,200}|(?:undefined reference|multiple def).*"
)

_Reports = Sequence[tuple[str, Report]]  # each with its student's id


def guessed(students: Sequence[StudentGrade]) -> Iterator[Review]:
    """The guesses that may have changed a score. An override settles them, and a judge error comes first."""
    for grade in students:
        for mark in grade.marks:
            if mark.submission and mark.score is not None and not mark.overridden:
                for reason in guesses_that_matter(mark.report, mark.submission.guesses):
                    yield Review(mark.submission.path, reason, grade.student.id)


def class_wide(students: Sequence[StudentGrade]) -> Iterator[Review]:
    """For each problem, the tests and errors that point at the problem more than at the students."""
    by_problem: dict[str, list[tuple[str, Report]]] = defaultdict(list)
    for grade in students:
        for mark in grade.marks:
            if mark.report and mark.report.verdict is not Verdict.JE:
                by_problem[mark.problem].append((grade.student.id, mark.report))
    for problem, reports in by_problem.items():
        yield from _suspect_tests(problem, reports)
        yield from _shared_errors(problem, reports)


def reference_falls_short(report: Report) -> Iterator[Review]:
    """`report` is that of a problem's reference, judged as a submission."""
    if report.score is None or report.score >= report.max_score:
        return
    failed = next((test for test in report.tests if test.verdict not in (Verdict.AC, Verdict.SKIPPED)), None)
    cause = f" ({failed.verdict} on {failed.name})" if failed else f" ({report.verdict})"
    score = f"{points(report.score)} of {points(report.max_score)} points"
    remedy = f"run judge verify {report.problem}, mend the answers or limits, and grade again"
    yield Review(report.problem, f"the reference itself gets only {score}{cause}; {remedy}")


def _suspect_tests(problem: str, reports: _Reports) -> Iterator[Review]:
    verdicts: dict[str, Counter[Verdict]] = defaultdict(Counter)
    for _, report in reports:
        for test in report.tests:
            if test.verdict is not Verdict.SKIPPED:
                verdicts[test.name][test.verdict] += 1
    unpassed = []
    for name, seen in verdicts.items():
        passed, near = seen[Verdict.AC], seen[Verdict.PE]
        if near >= 2 and near > passed:
            passing = f"only {passed} of the programs pass" if passed else "no program passes"
            remedy = "check its answer for stray spaces and a missing or extra line break, or use compare: lines"
            yield Review(
                f"{problem}: {name}", f"{passing} this test, and {near} miss it by white space alone; {remedy}"
            )
        elif not passed and seen.total() >= _MANY:
            unpassed.append(name)
    if unpassed:
        usual = sum((verdicts[name] for name in unpassed), Counter[Verdict]()).most_common(1)[0][0]
        remedy = f"check the answers, the limits and the statement, and run judge verify {problem}"
        yield Review(problem, f"no program passes {listed(unpassed)} (mostly {usual}); {remedy}")


def _shared_errors(problem: str, reports: _Reports) -> Iterator[Review]:
    hit = defaultdict(list)
    for student, report in reports:
        if error := _build_or_import_error(report):
            hit[error].append(student)
    for error, students in hit.items():
        is_common = len(students) >= _SHARE_WITH_BUILD_ERROR * len(reports) or _IMPORT_ERROR.match(error)
        if len(students) >= _MANY and is_common:
            who = f"{len(students)} students ({listed(students)})"
            remedy = "if the course allows this, mend the problem's flags or included files, or languages.yaml"
            yield Review(problem, f"{who} fail with one and the same error, “{error}”; {remedy}")


def _build_or_import_error(report: Report) -> str:
    """Its first such error, without the file and line, which differ from student to student."""
    if report.verdict is Verdict.CE:
        message = report.message[:_MAX_MESSAGE]
        found = _BUILD_ERROR.search(message)
        return found[0].strip() if found else message.partition("\n")[0][:200]
    for test in report.tests:
        if test.verdict is Verdict.RE and (found := _IMPORT_ERROR.search(test.ruling.message)):
            return found[0].strip()
    return ""
