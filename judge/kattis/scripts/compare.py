#!/usr/bin/env python3
"""A Kattis output validator: compare.py INPUT ANSWER FEEDBACK_DIR [FLAG]... < OUTPUT

It takes the flags of the default validator, which compares words and ignores letter case:
case_sensitive, space_change_sensitive, float_tolerance E, float_absolute_tolerance E, float_relative_tolerance E.
With the flag `lines` or `unordered` it compares lines, and ignores line-end white space and final blank lines.
With the flag `exact_integers`, a whole number in the answer allows no error.
"""

from __future__ import annotations

import re
import sys
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

NUMBER = re.compile(rb"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def pieces(text: bytes, flags: list[str]) -> list[bytes]:
    if "case_sensitive" not in flags:
        text = text.lower()
    if "lines" in flags or "unordered" in flags:
        lines = [line.rstrip() for line in text.rstrip().split(b"\n")] if text.strip() else []
        return sorted(lines) if "unordered" in flags else lines
    return re.findall(rb"\s+|\S+", text) if "space_change_sensitive" in flags else text.split()


def tolerance(flags: list[str], kind: str) -> float:
    """Negative if there is none."""
    names = [name for name in (f"float_{kind}_tolerance", "float_tolerance") if name in flags]
    return float(flags[flags.index(names[0]) + 1]) if names else -1.0


def is_same_number(wanted: bytes, got: bytes) -> bool:
    try:
        return Decimal(wanted.decode()) == Decimal(got.decode())
    except ArithmeticError:  # an exponent of many digits
        return False


def difference(answer: bytes, output: bytes, flags: list[str]) -> str:
    absolute, relative = tolerance(flags, "absolute"), tolerance(flags, "relative")
    for wanted, got in zip_longest(pieces(answer, flags), pieces(output, flags), fillvalue=None):
        if wanted == got:
            continue
        if wanted is None or got is None:
            return "the output is too long" if wanted is None else "the output ends too early"
        if max(absolute, relative) >= 0 and NUMBER.fullmatch(wanted) and NUMBER.fullmatch(got):
            error = abs(float(got) - float(wanted))
            if "exact_integers" in flags and wanted.lstrip(b"+-").isdigit():
                if is_same_number(wanted, got):
                    continue
            elif error <= absolute or error <= relative * abs(float(wanted)) < float("inf"):
                continue
        return f"expected {repr(wanted[:80])[1:]}, got {repr(got[:80])[1:]}"
    return ""


if __name__ == "__main__":
    found = difference(Path(sys.argv[2]).read_bytes(), sys.stdin.buffer.read(), sys.argv[4:])
    if found:
        Path(sys.argv[3], "judgemessage.txt").write_text(found + "\n")
    sys.exit(43 if found else 42)
