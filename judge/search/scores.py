"""Compares the partial scores that a checker gives to two outputs for one input."""

from math import isclose

from judge.model.report import Ruling


def is_partial(ruling: Ruling) -> bool:
    """Whether an accepted output may have earned less than its test is worth."""
    return ruling.share < 1 or ruling.points is not None


def scores_lower(ruling: Ruling, other: Ruling) -> bool:
    """Whether one accepted output earns less than another. Points count as less than a plain acceptance."""
    if ruling.points is not None and other.points is not None:
        return _is_below(ruling.points, other.points)
    if ruling.points is not None:
        return not is_partial(other)
    return _is_below(ruling.share, other.share)


def show_score(ruling: Ruling) -> str:
    if ruling.points is not None:
        return f"{ruling.points:.10g} {'point' if ruling.points == 1 else 'points'}"
    return f"{100 * ruling.share:.10g}% of the test's worth"


def _is_below(score: float, other: float) -> bool:
    return score < other and not isclose(score, other)
