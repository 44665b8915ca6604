"""Comparison of the last numbers in an output, whatever words stand around them."""

from __future__ import annotations

import re
from collections import deque
from itertools import islice

from judge.compare.words import Tolerance
from judge.model.text import counted, excerpt

# Digits that continue a name, as in x1, are no number, and the dash in 3-4 is no sign.
_NUMBER = re.compile(rb"(?<![\w.])[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|(?<=\.\.)[0-9]+")
_WORD = re.compile(rb"\S+")
_QUOTED = 40  # bytes


def difference(expected: bytes, output: bytes, tolerance: Tolerance, *, ignore_case: bool) -> str:
    """What differs, or "" if nothing does. An answer with no number, such as "none", must be the last words."""
    if not _NUMBER.search(expected):
        return _last_words(expected.lower(), output.lower()) if ignore_case else _last_words(expected, output)
    wanted, printed = _count(expected), _count(output)
    if printed < wanted:
        return f"expected {counted(wanted, 'number')}, got {printed:,}"
    last = islice(_NUMBER.finditer(output), printed - wanted, None)
    for index, (right, got) in enumerate(zip(_NUMBER.finditer(expected), last), 1):  # noqa: B905 (Python 3.9)
        if right[0] != got[0] and not tolerance.admits(right[0], got[0]):
            place = "the last number" if wanted == 1 else f"number {index:,} of the last {wanted:,}"
            return f"{place}: expected {excerpt(right[0], _QUOTED)}, got {excerpt(got[0], _QUOTED)}"
    return ""


def _count(text: bytes) -> int:
    return sum(1 for _ in _NUMBER.finditer(text))


def _last_words(expected: bytes, output: bytes) -> str:
    wanted = expected.split()
    if not wanted:
        return "expected no number" if _NUMBER.search(output) else ""
    last = deque((word[0] for word in _WORD.finditer(output)), maxlen=len(wanted))
    return "" if list(last) == wanted else f'expected the output to end with "{excerpt(expected.strip(), _QUOTED)}"'
