"""Compares two Python values as data, and says where they first differ."""

from __future__ import annotations

import math
from collections import deque
from itertools import islice
from typing import Any

from judge.compare.literals import SHOWN, ParsedValue, shortened
from judge.compare.lookalikes import unseen_difference
from judge.compare.quoting import common_prefix
from judge.compare.words import Tolerance
from judge.model.text import counted

_NUMBERS = ("int", "float")
_NOUNS = {
    "None": "None",
    "bool": "True or False",
    "int": "a number",
    "float": "a number",
    "complex": "a complex number",
    "str": "text",
    "bytes": "bytes",
    "list": "a list",
    "tuple": "a tuple",
    "set": "a set",
    "dict": "a dictionary",
    "other": "something else",
}
_NEIGHBOURS = 30  # how far apart in sorted order two keys may be, and still be found equal within the tolerance


def value_difference(expected: ParsedValue, got: ParsedValue, tolerance: Tolerance) -> str:
    """Empty if the two are equal."""
    found = _ValueComparison(tolerance).difference(expected, got)
    if found is None:
        return ""
    path, what = found
    return f"at {shortened(path)} of the result, {what}" if path else what


class _ValueComparison:
    def __init__(self, tolerance: Tolerance) -> None:
        self._tolerance = tolerance

    def difference(self, expected: ParsedValue, got: ParsedValue) -> tuple[str, str] | None:
        """The subscripts that lead to the first difference, and the difference."""
        if expected.kind in _NUMBERS and got.kind in _NUMBERS:
            return None if self._is_close(expected.data, got.data) else ("", _contrast(expected, got))
        if expected.kind != got.kind:
            return "", f"{_contrast(expected, got)}{_type_hint(expected, got)}"
        if expected.kind in ("list", "tuple", "complex"):
            return self._in_order(expected, got)
        if expected.kind in ("set", "dict"):
            return self._in_any_order(expected, got)
        if expected.data == got.data and expected.kind != "other":
            return None
        return "", _text_contrast(expected, got) if expected.kind == "str" else _contrast(expected, got)

    def _is_close(self, expected: float, got: float) -> bool:
        if expected == got:
            return True
        if isinstance(expected, int) and (isinstance(got, int) or self._tolerance.exact_integers):
            return False
        try:
            if not (math.isfinite(expected) and math.isfinite(got)):
                return math.isnan(expected) and math.isnan(got)
        except OverflowError:
            return False
        if isinstance(expected, int) and round(got) != expected:  # however large, another integer is another answer
            return False
        allowed = max(self._tolerance.absolute, self._tolerance.relative * abs(expected))
        if abs(expected - got) < allowed / 2:
            return True
        return self._tolerance.admits(repr(expected).encode(), repr(got).encode())

    def _in_order(self, expected: ParsedValue, got: ParsedValue) -> tuple[str, str] | None:
        if len(expected.data) != len(got.data):
            sizes = f"{counted(len(got.data), 'item')} instead of {len(expected.data):,}"
            return "", f"{_contrast(expected, got)}: {sizes}"
        for index, wanted in enumerate(expected.data):
            found = self.difference(wanted, got.data[index])
            if found and expected.kind == "complex":
                return "", _contrast(expected, got)
            if found:
                return f"[{index}]{found[0]}", found[1]
        return None

    def _in_any_order(self, expected: ParsedValue, got: ParsedValue) -> tuple[str, str] | None:
        noun = "key" if expected.kind == "dict" else "item"
        unmatched = deque(_entries(got))
        for key, wanted in _entries(expected):
            position = self._position(key, unmatched)
            if position is None and unmatched and _order(unmatched[0][0]) < _order(key):
                break
            if position is None:
                return "", f"{_contrast(expected, got)}: the {noun} {key.text} is missing"
            found = self.difference(wanted, unmatched[position][1]) if expected.kind == "dict" else None
            if found:
                return f"[{key.text}]{found[0]}", found[1]
            del unmatched[position]
        if unmatched:
            return "", f"{_contrast(expected, got)}: the {noun} {unmatched[0][0].text} does not belong"
        return None

    def _position(self, key: ParsedValue, entries: deque[tuple[ParsedValue, ParsedValue]]) -> int | None:
        for position, (other, _) in enumerate(islice(entries, _NEIGHBOURS)):
            if self.difference(key, other) is None:
                return position
        return None


def _entries(container: ParsedValue) -> list[tuple[ParsedValue, ParsedValue]]:
    """A dictionary's keys with their values, or a set's items with themselves, in sorted order."""
    items = container.data
    if container.kind == "dict":
        entries = [(items[index], items[index + 1]) for index in range(0, len(items), 2)]
    else:
        entries = [(item, item) for item in items]
    return sorted(entries, key=lambda entry: _order(entry[0]))


def _order(value: ParsedValue) -> tuple[str, Any]:
    """A sort key for values of any types, which puts those that are nearly equal side by side."""
    if value.kind in _NUMBERS:
        return ("number", round(value.data, 9)) if value.data == value.data else ("nan", 0)
    if value.kind == "set":
        return value.kind, sorted(map(_order, value.data))
    if isinstance(value.data, list):
        return value.kind, list(map(_order, value.data))
    return value.kind, 0 if value.data is None else value.data


def _contrast(expected: ParsedValue, got: ParsedValue) -> str:
    return f"expected {expected.text}, got {got.text}"


def _type_hint(expected: ParsedValue, got: ParsedValue) -> str:
    if "None" in (expected.kind, got.kind):
        return ""
    if got.kind == "other":
        return f", which is not {_NOUNS[expected.kind]}"
    return f": {_NOUNS[got.kind]} instead of {_NOUNS[expected.kind]}"


def _text_contrast(expected: ParsedValue, got: ParsedValue) -> str:
    """Long texts are shown from just before the place where they part."""
    start = common_prefix(expected.data, got.data) - SHOWN // 4
    if start > SHOWN // 4:
        wanted, found = (shortened(repr(value.data[start : start + SHOWN])) for value in (expected, got))
        contrast = f"expected …{wanted}, got …{found}"
    else:
        contrast = _contrast(expected, got)
    if expected.data.split() == got.data.split():
        return f"{contrast}: only white space differs"
    if expected.data.lower() == got.data.lower():
        return f"{contrast}: only capital letters differ"
    return contrast + unseen_difference(expected.data, got.data)
