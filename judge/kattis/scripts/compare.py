#!/usr/bin/env python3
"""A Kattis output validator: compare.py INPUT ANSWER FEEDBACK_DIR [FLAG]... < OUTPUT

It takes the flags of the default validator, which compares words and ignores letter case:
case_sensitive, space_change_sensitive, float_tolerance E, float_absolute_tolerance E, float_relative_tolerance E.
With the flag `lines` or `unordered` it compares lines, and ignores line-end white space and final blank lines.
With the flag `exact_integers`, a whole number in the answer allows no error.

It only reads the flags. The comparison is course-judge's own, of which a copy travels beside this file.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from judge.compare import lines, words
from judge.compare.blocks import SMALL_LETTERS, Span


def tolerance(flags: list[str]) -> words.Tolerance | None:
    values = {flag: float(flags[index + 1]) for index, flag in enumerate(flags) if flag.endswith("_tolerance")}
    if not values:
        return None
    both = values.get("float_tolerance", 0.0)
    absolute, relative = values.get("float_absolute_tolerance", both), values.get("float_relative_tolerance", both)
    return words.Tolerance(absolute, relative, exact_integers="exact_integers" in flags)


def difference(answer: bytes, output: bytes, flags: list[str]) -> str:
    table = None if "case_sensitive" in flags else SMALL_LETTERS
    wanted, got = Span(answer, table), Span(output, table)
    if "unordered" in flags:
        return lines.in_any_order(wanted, got)
    if "lines" in flags:
        return lines.in_order(wanted, got)
    found = words.in_order(wanted, got, tolerance(flags))
    if not found and "space_change_sensitive" in flags and re.split(rb"\S+", answer) != re.split(rb"\S+", output):
        return "only white space differs"
    return found


if __name__ == "__main__":
    message = difference(Path(sys.argv[2]).read_bytes(), sys.stdin.buffer.read(), sys.argv[4:])
    if message:
        Path(sys.argv[3], "judgemessage.txt").write_text(message + "\n", encoding="utf-8")
    sys.exit(43 if message else 42)
