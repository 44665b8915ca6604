"""Comparison word by word. Words are parted by ASCII white space."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress
from operator import ne
from typing import NamedTuple

from judge.compare.quoting import common_prefix, contrast

_WHITE_SPACE = b" \t\n\r\v\f"
_PUNCTUATION_TO_SPACE = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256))
# So nan, inf, 0x10 and 1_000 are plain words.
_NUMBER = rb"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_ROUNDING = 1e-15  # more than the relative error of reading two doubles and subtracting them
_STEP = 16384


class Tolerance(NamedTuple):
    absolute: float
    relative: float

    @classmethod
    def of(cls, tolerance: float, kind: str) -> "Tolerance":
        absolute = 0.0 if kind == "relative" else tolerance
        relative = 0.0 if kind == "absolute" else tolerance
        return cls(absolute, relative)

    def admits(self, wanted: bytes, got: bytes) -> bool:
        """Decided in decimal, so that an error of exactly the tolerance passes."""
        from decimal import Decimal

        if not (re.fullmatch(_NUMBER, wanted) and re.fullmatch(_NUMBER, got)):
            return False
        try:
            target = Decimal(wanted.decode())
            allowed = max(Decimal(repr(self.absolute)), Decimal(repr(self.relative)) * abs(target))
            return abs(Decimal(got.decode()) - target) <= allowed
        except ArithmeticError:  # an exponent of many digits
            return False

    def doubtful(self, pairs: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        """The pairs that quick arithmetic on doubles cannot show to be close enough."""
        wanted, got = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if b"".join(wanted + got).translate(None, b"0123456789+-.eE"):
            return pairs
        absolute, relative = self.absolute * (1 - _ROUNDING), self.relative * (1 - _ROUNDING) - _ROUNDING
        try:
            return [
                pair
                for pair, x, y in zip(pairs, map(float, wanted), map(float, got), strict=True)
                if not (abs(x - y) < absolute - _ROUNDING * abs(x) or abs(x - y) < relative * abs(x))
            ]
        except ValueError:
            return pairs


def differ_in_white_space_alone(expected: bytes, output: bytes) -> bool:
    """True for "a=4" and "a = 4", but not for "1 23" and "12 3", which are other numbers."""
    if expected.translate(None, _WHITE_SPACE) != output.translate(None, _WHITE_SPACE):
        return False
    return expected.translate(_PUNCTUATION_TO_SPACE).split() == output.translate(_PUNCTUATION_TO_SPACE).split()


def in_order(expected: bytes, output: bytes, tolerance: Tolerance | None = None) -> str:
    """What differs, or "" if nothing does."""
    wanted, got = expected.split(), output.split()
    shared = min(len(wanted), len(got))
    index = next(_too_far(wanted, got, tolerance), shared) if tolerance else common_prefix(wanted, got)
    if index == len(wanted) == len(got):
        return ""
    line = _line_of_word(output, index) if index < len(got) else _line_of_word(expected, index)
    pair = (words[index] if index < len(words) else None for words in (wanted, got))
    return f"line {line}, word {index + 1:,} of the output: {contrast(*pair)}"


def _too_far(wanted: list[bytes], got: list[bytes], tolerance: Tolerance) -> Iterator[int]:
    """The places where the words differ by more than the tolerance, the first one first."""
    for start in range(0, min(len(wanted), len(got)), _STEP):
        left, right = wanted[start : start + _STEP], got[start : start + _STEP]
        if left == right:
            continue
        # Short words are many but repeat, so each distinct pair is looked at once.
        distinct = dict.fromkeys(_unequal(left, right))
        for pair in tolerance.doubtful(list(distinct)):
            if not tolerance.admits(*pair):
                yield start + list(zip(left, right, strict=False)).index(pair)


def _unequal(left: list[bytes], right: list[bytes]) -> Iterable[tuple[bytes, bytes]]:
    return compress(zip(left, right, strict=False), map(ne, left, right))


def _line_of_word(data: bytes, index: int) -> int:
    """Marks where words start, so that counting them needs no loop over lines."""
    starts = (b" " + data).translate(bytes(32 if b in _WHITE_SPACE else 120 for b in range(256)))
    blocks = range(0, len(data), _STEP)
    totals = [0, *accumulate(starts.count(b" x", block, block + _STEP + 1) for block in blocks)]
    block = bisect_right(totals, index) - 1
    offset = blocks[block] - 1
    for _ in range(index - totals[block] + 1):
        offset = starts.index(b" x", offset + 1)
    return data.count(b"\n", 0, offset) + 1
