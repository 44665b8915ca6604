"""Finds where two programs agree, by greedy string tiling: the longest runs first, and each word used once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set

from msgspec import Struct

from judge.grading.similarity.fingerprint import GRAM, Fingerprint

_MIN_WORDS = 10  # shorter runs turn up in any two programs
_MIN_GRAMS = _MIN_WORDS - GRAM + 1
_MAX_PLACES = 16  # where one gram may start a run, so that a table of equal numbers takes no quadratic time


class Region(Struct, frozen=True):
    """Lines that match, counted as in Fingerprint.lines."""

    left: range
    right: range


class _WordRun(Struct, frozen=True):
    """Words that are equal in both programs: where they start in each, and how many they are."""

    left: int
    right: int
    length: int


def matching_regions(left: Fingerprint, right: Fingerprint, given: Set[int]) -> list[Region]:
    """Returns the regions in the left program's order. Grams in `given` are the starter's, and count for no match."""
    left_grams = left.grams()
    runs = sorted(_equal_runs(left_grams, right.grams(), given), key=lambda run: (-run.length, run.left, run.right))
    used_left, used_right = bytearray(len(left.words)), bytearray(len(right.words))
    regions = []
    for whole in runs:
        run = _unused_part(whole, used_left, used_right)
        gram_starts = range(run.left, run.left + run.length - GRAM + 1)
        own_grams = sum(left_grams[start] not in given for start in gram_starts)
        if own_grams >= _MIN_GRAMS:
            used_left[run.left : run.left + run.length] = b"\1" * run.length
            used_right[run.right : run.right + run.length] = b"\1" * run.length
            regions.append(Region(_lines(left, run.left, run.length), _lines(right, run.right, run.length)))
    return sorted(regions, key=lambda region: region.left.start)


def _equal_runs(left: Sequence[int], right: Sequence[int], given: Set[int]) -> Iterator[_WordRun]:
    """Yields each long run of equal grams that begins and ends outside the starter."""
    right_places: defaultdict[int, list[int]] = defaultdict(list)
    for right_start, gram in enumerate(right):
        if gram not in given and len(right_places[gram]) < _MAX_PLACES:
            right_places[gram].append(right_start)

    times_seen: Counter[int] = Counter()
    last_ends: dict[int, int] = {}  # by the offset between the two starts: where the last run ended on the left
    for left_start, gram in enumerate(left):
        times_seen[gram] += 1
        if times_seen[gram] > _MAX_PLACES:
            continue
        for right_start in right_places[gram]:
            offset = left_start - right_start
            if left_start < last_ends.get(offset, 0):
                continue
            count = _count_equal(left, left_start, right, right_start)
            last_ends[offset] = left_start + count
            while left[left_start + count - 1] in given:
                count -= 1
            if count >= _MIN_GRAMS:
                yield _WordRun(left_start, right_start, count + GRAM - 1)


def _count_equal(left: Sequence[int], left_start: int, right: Sequence[int], right_start: int) -> int:
    limit = min(len(left) - left_start, len(right) - right_start)
    count = 0
    while count < limit and left[left_start + count] == right[right_start + count]:
        count += 1
    return count


def _unused_part(run: _WordRun, used_left: bytearray, used_right: bytearray) -> _WordRun:
    """Trims the ends of a run that longer runs have taken."""
    start = 0
    while start < run.length and (used_left[run.left + start] or used_right[run.right + start]):
        start += 1
    end = start
    while end < run.length and not (used_left[run.left + end] or used_right[run.right + end]):
        end += 1
    return _WordRun(run.left + start, run.right + start, end - start)


def _lines(program: Fingerprint, start: int, length: int) -> range:
    return range(program.lines[start], program.lines[start + length - 1] + 1)
