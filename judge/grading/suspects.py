"""Tests at which a class's results point a finger."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from judge.model.intake import Review
from judge.model.report import Report, Verdict

_ENOUGH = 2


def suspect_answers(reports: Iterable[Report]) -> list[Review]:
    """Where nobody passes, and several miss by white space alone, the answer file probably has stray white space."""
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
        if seen[Verdict.PE] >= _ENOUGH and not seen[Verdict.AC]
    ]
