"""Comparison word by word. Words are parted by ASCII white space."""

# ruff: noqa: B905 (in Python 3.9, zip has no `strict`)

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import compress, islice
from operator import ne
from typing import NamedTuple

from judge.compare.blocks import BLOCK, WHITE_SPACE, Span, alike, side_by_side
from judge.compare.quoting import common_prefix, contrast

_BYTES = bytes(range(256))
_PUNCTUATION_TO_SPACE = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in _BYTES)
_WORDS_TO_X = bytes(32 if b in WHITE_SPACE else 120 for b in _BYTES)
# So nan, inf, 0x10 and 1_000 are plain words.
_NUMBER = rb"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_ROUNDING = 1e-15  # more than the relative error of reading two doubles and subtracting them


class Tolerance(NamedTuple):
    absolute: float
    relative: float
    exact_integers: bool

    @classmethod
    def of(cls, tolerance: float, kind: str, *, exact_integers: bool) -> Tolerance:
        absolute = 0.0 if kind == "relative" else tolerance
        relative = 0.0 if kind == "absolute" else tolerance
        return cls(absolute, relative, exact_integers)

    def admits(self, wanted: bytes, got: bytes) -> bool:
        """Decided in decimal, so that an error of exactly the tolerance passes."""
        from decimal import Decimal

        if not (re.fullmatch(_NUMBER, wanted) and re.fullmatch(_NUMBER, got)):
            return False
        try:
            target = Decimal(wanted.decode())
            if self.exact_integers and _is_integer(wanted):
                return Decimal(got.decode()) == target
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
                for pair, x, y in zip(pairs, map(float, wanted), map(float, got))
                if not (abs(x - y) < absolute - _ROUNDING * abs(x) or abs(x - y) < relative * abs(x))
                or (self.exact_integers and _is_integer(pair[0]))
            ]
        except ValueError:
            return pairs


def _is_integer(number: bytes) -> bool:
    return number.lstrip(b"+-").isdigit()


def differ_in_white_space_alone(expected: Span, output: Span) -> bool:
    """True for "a=4" and "a = 4", but not for "1 23" and "12 3", which are other numbers."""
    if not alike(_without_white_space(expected), _without_white_space(output)):
        return False
    return alike(_words(_without_punctuation(expected)), _words(_without_punctuation(output)))


def _without_white_space(text: Span) -> Iterator[bytes]:
    return (block.translate(None, WHITE_SPACE) for block in text.blocks())


def _without_punctuation(text: Span) -> Span:
    table = (text.table or _BYTES).translate(_PUNCTUATION_TO_SPACE)
    return Span(text.data, table, text.start, text.end)


def in_order(expected: Span, output: Span, tolerance: Tolerance | None = None) -> str:
    """What differs, or "" if nothing does."""
    passed = 0
    for wanted, got in side_by_side(_words(expected), _words(output)):
        if wanted != got:
            index = _first_too_far(wanted, got, tolerance) if tolerance else common_prefix(wanted, got)
            if index is not None:
                return _difference(expected, output, passed + index)
        passed += len(wanted)
    return ""


def _words(text: Span) -> Iterator[list[bytes]]:
    return (block.split() for block in text.whole_items(WHITE_SPACE))


def _first_too_far(wanted: list[bytes], got: list[bytes], tolerance: Tolerance) -> int | None:
    """The first place where the words differ by more than the tolerance, or where one side has none."""
    if not wanted or not got:
        return 0
    # Short words are many but repeat, so each distinct pair is looked at once.
    distinct = dict.fromkeys(compress(zip(wanted, got), map(ne, wanted, got)))
    for pair in tolerance.doubtful(list(distinct)):
        if not tolerance.admits(*pair):
            return list(zip(wanted, got)).index(pair)
    return None


def _difference(expected: Span, output: Span, index: int) -> str:
    wanted, got = _word(expected, index), _word(output, index)
    if got:
        line = output.line_number(got.start - output.start)
    else:
        assert wanted
        line = expected.line_number(wanted.start - expected.start)
    return f"line {line}, word {index + 1:,} of the output: {contrast(wanted, got)}"


def _word(text: Span, index: int) -> Span | None:
    """The word at this index, or None if there are fewer. Words are counted by their starts, with no loop over them."""
    before = b" "
    for number, block in enumerate(text.blocks()):
        marks = before + block.translate(_WORDS_TO_X)
        starts = marks.count(b" x")
        if index < starts:
            found = next(islice(re.finditer(b" x", marks), index, None))
            return text.until(WHITE_SPACE, number * BLOCK + found.start())
        index -= starts
        before = marks[-1:]
    return None
