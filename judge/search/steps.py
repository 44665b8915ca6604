"""The two moves of every shrinking pass: lowering a number, and leaving out a chunk of items."""

from collections.abc import Callable, Iterator
from math import isqrt


def lower_number(value: int, accepts: Callable[[int], bool], floor: int = 0) -> None:
    """Offers ever smaller values. It finds a threshold exactly, and gives up on a needed value after a few offers."""
    low = floor - 1
    for high in sorted({floor, floor + 1, floor + 2, isqrt(value), value // 2, value - 1}):
        if not low < high < value:
            continue
        if accepts(high):
            _bisect(low, high, accepts)
            return
        low = high


def _bisect(rejected: int, accepted: int, accepts: Callable[[int], bool]) -> None:
    while accepted - rejected > 1:
        far_apart = rejected > 0 and accepted > 4 * rejected
        middle = isqrt(rejected * accepted) if far_apart else (rejected + accepted) // 2
        if accepts(middle):
            accepted = middle
        else:
            rejected = middle


def try_chunks(length: Callable[[], int], accepts: Callable[[int, int], bool]) -> None:
    """Offers each half, quarter and so on, down to single items, as a start and a count. The length may fall."""
    for width in _halvings(length()):
        end = length()
        while end >= width:
            accepts(end - width, width)
            end = min(end - width, length())
        if 0 < end < width:
            accepts(0, end)


def _halvings(length: int) -> Iterator[int]:
    while length > 1:
        length = (length + 1) // 2
        yield length
