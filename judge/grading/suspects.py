"""Finds the tests whose expected answers a class's results put in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable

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
