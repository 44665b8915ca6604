"""Comparison line by line. Each function returns what differs, or "" if nothing does."""

from collections import Counter

from judge.compare.quoting import common_prefix, contrast, quote
from judge.model.text import counted

_LINE_END_SPACE = (b" \n", b"\t\n", b"\r\n", b"\v\n", b"\f\n")


def first_difference(expected: bytes, output: bytes) -> str:
    if expected == output:
        return ""
    offset = common_prefix(expected, output)
    start = expected.rfind(b"\n", 0, offset) + 1
    number = expected.count(b"\n", 0, start) + 1
    wanted, got = _line_at(expected, start), _line_at(output, start)
    if wanted != got:
        return f"line {number}: {contrast(wanted, got)}"
    change = "is missing" if len(output) < len(expected) else "is not expected"
    return f"line {number}: the line break (\\n) after {quote(got or b'', offset - start)} {change}"


def in_order(expected: bytes, output: bytes) -> str:
    return first_difference(_trimmed(expected), _trimmed(output))


def in_any_order(expected: bytes, output: bytes) -> str:
    wanted, extra = (Counter(_trimmed(data).split(b"\n")[:-1]) for data in (expected, output))
    missing: dict[bytes, int] = {}
    repeated: dict[bytes, int] = {}
    for line, times in wanted.items():
        if surplus := extra.pop(line, 0) - times:
            (repeated if surplus > 0 else missing)[line] = abs(surplus)
    if not (missing or extra or repeated):
        return ""
    kinds = {"missing": missing, "extra": extra, "repeated": repeated}
    return "; ".join(_tally(kind, found) for kind, found in kinds.items())


def _tally(kind: str, found: dict[bytes, int]) -> str:
    example = f", such as {quote(next(iter(found)))}" if found else ""
    return counted(sum(found.values()), f"{kind} line") + example


def _line_at(data: bytes, start: int) -> bytes | None:
    if start == len(data):
        return None
    end = data.find(b"\n", start)
    return data[start:] if end < 0 else data[start:end]


def _trimmed(data: bytes) -> bytes:
    """Without line-end white space and final blank lines, and with every line ended."""
    data = data.rstrip().replace(b"\r\n", b"\n").replace(b" \n", b"\n")  # the common cases, done quickly
    if any(space[:1] in data and space in data for space in _LINE_END_SPACE):
        data = b"\n".join(map(bytes.rstrip, data.split(b"\n")))
    return data + b"\n" if data else b""
