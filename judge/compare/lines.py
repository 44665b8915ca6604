"""Comparison line by line. Each function returns what differs, or "" if nothing does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from zlib import crc32

from judge.compare.blocks import BLOCK, Span, side_by_side
from judge.compare.lookalikes import unseen_difference
from judge.compare.quoting import common_prefix, contrast, quote
from judge.model.text import counted

_LINE_END_SPACE = (b" \n", b"\t\n", b"\r\n", b"\v\n", b"\f\n")
_BUCKETS = 256
_COUNTED_BYTES = 2**20  # about how much text is held to say which lines differ


def first_difference(expected: Span, output: Span) -> str:
    offset = common_prefix(expected, output)
    if offset == len(expected) == len(output):
        return ""
    number = expected.line_number(offset)
    wanted, got = _line(expected, number), _line(output, number)
    if wanted is None or got is None or not len(wanted) == len(got) == common_prefix(wanted, got):
        return f"line {number}: {contrast(wanted, got)}"
    change = "is missing" if len(output) < len(expected) else "is not expected"
    return f"line {number}: the line break (\\n) after {quote(got, len(got))} {change}"


def in_order(expected: Span, output: Span) -> str:
    expected, output = expected.rstrip(), output.rstrip()
    number = 1
    for left, right in side_by_side(_trimmed(expected), _trimmed(output)):
        if left != right:
            number += left.count(b"\n", 0, common_prefix(left, right))
            wanted, got = _line(expected, number), _line(output, number)
            return f"line {number}: {contrast(wanted and wanted.rstrip(), got and got.rstrip())}"
        number += left.count(b"\n")
    return ""


def in_any_order(expected: Span, output: Span) -> str:
    """Lines are dealt into buckets, of which only a checksum is kept. Then those of the unequal buckets are counted."""
    expected, output = expected.rstrip(), output.rstrip()
    wanted_sums, got_sums = _checksums(expected), _checksums(output)
    unequal = [bucket for bucket in range(_BUCKETS) if wanted_sums[bucket] != got_sums[bucket]]
    if not unequal:
        return ""
    room = max(1, _BUCKETS * _COUNTED_BYTES // (len(expected) + len(output)))
    chosen = set(unequal[:room])
    surplus = _surplus(_count(expected, chosen), _count(output, chosen))
    if len(chosen) < len(unequal):
        return "; ".join(f"at least {_tally(kind, found)}" for kind, found in surplus.items() if found)
    missing, extra = (next(iter(surplus[kind]), b"")[:BLOCK].decode(errors="replace") for kind in ("missing", "extra"))
    unseen = unseen_difference(missing, extra)
    told = "; ".join(_tally(kind, found) for kind, found in surplus.items())
    return f"{told}; in the extra line{unseen}" if unseen else told


def are_reordered(expected: Span, output: Span) -> bool:
    """Whether texts that differ have the same lines. It only improves a message, so large ones are not looked at."""
    return len(expected) + len(output) <= _COUNTED_BYTES and not in_any_order(expected, output)


def _checksums(text: Span) -> list[int]:
    """The sum of the lines' hashes in each bucket, which their order does not change.

    Python's hash has 64 bits and a random key, so that other lines cannot be made to give the same sum. The bucket is
    chosen without that key, so that the message is the same in every run.
    """
    sums = [0] * _BUCKETS
    for block in _trimmed(text):
        for line in block.split(b"\n")[:-1]:
            sums[crc32(line) % _BUCKETS] += hash(line) or 1  # an empty line's hash is 0
    return sums


def _count(text: Span, buckets: set[int]) -> Counter[bytes]:
    found: Counter[bytes] = Counter()
    for block in _trimmed(text):
        lines = block.split(b"\n")[:-1]
        found.update(compress(lines, [checksum % _BUCKETS in buckets for checksum in map(crc32, lines)]))
    return found


def _surplus(wanted: Counter[bytes], got: Counter[bytes]) -> dict[str, dict[bytes, int]]:
    too_many = got - wanted
    return {
        "missing": wanted - got,
        "extra": {line: times for line, times in too_many.items() if line not in wanted},
        "repeated": {line: too_many[line] for line in wanted if line in too_many},
    }


def _tally(kind: str, found: dict[bytes, int]) -> str:
    example = f", such as {quote(Span(next(iter(found))))}" if found else ""
    return counted(sum(found.values()), f"{kind} line") + example


def _line(text: Span, number: int) -> Span | None:
    """The line of this number, or None if the text ends before it."""
    start, breaks = 0, number - 1
    for block in text.blocks():
        if block.count(b"\n") >= breaks:
            start += len(block) - len(block.split(b"\n", breaks)[-1])
            break
        breaks -= block.count(b"\n")
        start += BLOCK
    return text.until(b"\n", start) if start < len(text) else None


def _trimmed(text: Span) -> Iterator[bytes]:
    """Blocks of ended lines without line-end white space."""
    for block in text.whole_items(b"\n"):
        for space in _LINE_END_SPACE:
            if space[:1] in block:
                block = block.replace(space, b"\n")  # the common cases, done quickly
        if any(space[:1] in block and space in block for space in _LINE_END_SPACE):
            block = b"\n".join(map(bytes.rstrip, block.split(b"\n")))
        yield block
