"""Where two programs agree: the longest runs of equal words first, each word used once, in any order."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set

from msgspec import Struct

from judge.grading.similarity.fingerprint import GRAM, Fingerprint

_SHORTEST = 10  # words; shorter runs turn up in any two programs
_MAX_PLACES = 16  # where one gram may start a run, so that a table of equal numbers takes no quadratic time


class Region(Struct, frozen=True):
    """Lines that match, counted as in Fingerprint.lines."""

    left: range
    right: range


def matching_regions(left: Fingerprint, right: Fingerprint, given: Set[int]) -> list[Region]:
    """In the order of the left program. Grams in `given` are the starter's, and do not count towards a match."""
    grams = left.grams()
    used_left, used_right = bytearray(len(left.words)), bytearray(len(right.words))
    regions = []
    for length, a, b in sorted(_runs(left, right, given), key=lambda run: (-run[0], run[1:])):
        # A longer run may have taken either end of this one.
        while length and (used_left[a] or used_right[b]):
            length, a, b = length - 1, a + 1, b + 1
        length = next((i for i in range(length) if used_left[a + i] or used_right[b + i]), length)
        if sum(grams[a + i] not in given for i in range(length - GRAM + 1)) > _SHORTEST - GRAM:
            used_left[a : a + length] = used_right[b : b + length] = b"\1" * length
            regions.append(Region(_lines(left, a, length), _lines(right, b, length)))
    return sorted(regions, key=lambda region: region.left.start)


def _runs(left: Fingerprint, right: Fingerprint, given: Set[int]) -> Iterator[tuple[int, int, int]]:
    """The length and both starts of each run of equal words that begins and ends outside the starter."""
    ours, theirs = left.grams(), right.grams()
    places: defaultdict[int, list[int]] = defaultdict(list)
    for b, gram in enumerate(theirs):
        if gram not in given and len(places[gram]) < _MAX_PLACES:
            places[gram].append(b)
    tries: Counter[int] = Counter()
    reached: dict[int, int] = {}  # by the offset between the two starts: where the last run on the left ended
    for a, gram in enumerate(ours):
        tries[gram] += 1
        for b in places[gram] if tries[gram] <= _MAX_PLACES else ():
            if a < reached.get(a - b, 0):
                continue
            count = 1
            while a + count < len(ours) and b + count < len(theirs) and ours[a + count] == theirs[b + count]:
                count += 1
            reached[a - b] = a + count
            while ours[a + count - 1] in given:
                count -= 1
            if count + GRAM - 1 >= _SHORTEST:
                yield count + GRAM - 1, a, b


def _lines(program: Fingerprint, start: int, length: int) -> range:
    return range(program.lines[start], program.lines[start + length - 1] + 1)
