"""Finds the tests whose expected answers a class's results put in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from judge.model.grades import StudentGrade
from judge.model.guess import Stake
from judge.model.intake import Review
from judge.model.report import Report, Verdict

_MIN_NEAR_MISSES = 2


def suspect_answers(reports: Iterable[Report]) -> list[Review]:
    """Lists the tests that nobody passes and several miss by white space alone, which suggests a faulty answer."""
    verdicts: dict[tuple[str, str], Counter[Verdict]] = defaultdict(Counter)
    for report in reports:
        for test in report.tests:
            verdicts[report.problem, test.name][test.verdict] += 1
    return [
        Review(
            f"{problem}: {test}",
            f"no program passes this test, and {seen[Verdict.PE]} miss it by white space alone; "
            "check its answer for stray spaces and line breaks, or use compare: lines",
        )
        for (problem, test), seen in sorted(verdicts.items())
        if seen[Verdict.PE] >= _MIN_NEAR_MISSES and not seen[Verdict.AC]
    ]


def guessed(students: Iterable[StudentGrade]) -> Iterator[Review]:
    """The guesses that may have changed a score. An override settles them, and a judge error comes first."""
    for grade in students:
        for mark in grade.marks:
            if mark.submission is None or mark.overridden or mark.score is None:
                continue
            report = mark.report
            guesses = [*mark.submission.guesses]
            if report:
                guesses += [*report.guesses, *(guess for test in report.tests for guess in test.ruling.guesses)]
            has_full_marks = report is not None and report.score == report.max_score
            harmless = Stake.COST if has_full_marks else Stake.GAIN
            for guess in dict.fromkeys(guesses):
                if guess.stake is not harmless:
                    yield Review(mark.submission.path, f"{guess.what}; {guess.remedy}", grade.student.id)
