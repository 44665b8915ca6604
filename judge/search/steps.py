"""The two moves of every shrinking pass: lowering a number, and leaving out a stretch of items."""

from collections.abc import Callable, Iterator
from math import isqrt


def descend(value: int, accepts: Callable[[int], bool], floor: int = 0) -> None:
    """Offers ever smaller values. It finds a threshold exactly, and gives up on a needed value after a few offers."""
    low = floor - 1
    for high in sorted({floor, floor + 1, floor + 2, isqrt(value), value // 2, value - 1}):
        if not low < high < value:
            continue
        if accepts(high):
            while high - low > 1:
                middle = isqrt(low * high) if high > 4 * low > 0 else (low + high) // 2
                low, high = (low, middle) if accepts(middle) else (middle, high)
            return
        low = high


def stretches(length: Callable[[], int], accepts: Callable[[int, int], bool]) -> None:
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
