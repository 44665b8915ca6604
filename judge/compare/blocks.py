"""Reads a text a block at a time, so that comparing takes little memory however large the output is."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from typing import TypeVar

BLOCK = 65536  # bytes
WHITE_SPACE = b" \t\n\r\v\f"
SMALL_LETTERS = bytes(range(256)).lower()  # the table with which a Span ignores case

Items = TypeVar("Items", bytes, "list[bytes]")


class Span:
    """Part of an output or answer, without a copy of it. What is read from it goes through `table`, if there is one."""

    def __init__(self, data: bytes, table: bytes | None = None, start: int = 0, end: int | None = None) -> None:
        self.data = data
        self.table = table
        self.start = start
        self.end = len(data) if end is None else end

    def __len__(self) -> int:
        return self.end - self.start

    def __getitem__(self, part: slice) -> bytes:
        start, end, _ = part.indices(len(self))
        piece = self.data[self.start + start : self.start + end]
        return piece.translate(self.table) if self.table else piece

    def part(self, start: int, end: int) -> Span:
        return Span(self.data, self.table, self.start + start, self.start + end)

    def blocks(self) -> Iterator[bytes]:
        for start in range(0, len(self), BLOCK):
            yield self[start : start + BLOCK]

    def until(self, separators: bytes, start: int) -> Span:
        """The line or word that begins at `start`."""
        rest = self.part(start, len(self))
        pattern = re.compile(b"[" + re.escape(separators) + b"]")
        for number, block in enumerate(rest.blocks()):
            found = pattern.search(block)
            if found:
                return rest.part(0, number * BLOCK + found.start())
        return rest

    def rstrip(self) -> Span:
        for end in range(len(self), 0, -BLOCK):
            start = max(0, end - BLOCK)
            kept = self[start:end].rstrip()
            if kept:
                return self.part(0, start + len(kept))
        return self.part(0, 0)

    def line_number(self, offset: int) -> int:
        return self.data.count(b"\n", self.start, self.start + offset) + 1

    def whole_items(self, separators: bytes) -> Iterator[bytes]:
        """Blocks that each end with a separator, so that no line or word is cut. A huge one is abridged."""
        start = 0
        while start < len(self):
            block = self[start : start + BLOCK]
            size = max(map(block.rfind, separators)) + 1
            if size:
                yield block[:size]
                start += size
            else:
                item = self.until(separators, start)
                yield _abridged(item.rstrip()) + b"\n"
                start += len(item) + 1


def _abridged(item: Span) -> bytes:
    """The item, or if it fills a block, its start and its hash. That is too long to equal an item that is not huge."""
    if len(item) < BLOCK:
        return item[:]
    digest = hashlib.sha256()
    for block in item.blocks():
        digest.update(block)
    return item[:BLOCK] + b"#" + digest.hexdigest().encode()


def side_by_side(left: Iterator[Items], right: Iterator[Items]) -> Iterator[tuple[Items, Items]]:
    """Two streams, cut into pairs of equal length. If one ends early, the last pair has nothing on its side."""
    lefts, rights = filter(None, left), filter(None, right)
    one, other = next(lefts, None), next(rights, None)
    while one and other:
        size = min(len(one), len(other))
        yield one[:size], other[:size]
        one = one[size:] or next(lefts, None)
        other = other[size:] or next(rights, None)
    if one:
        yield one, one[:0]
    elif other:
        yield other[:0], other


def alike(left: Iterator[Items], right: Iterator[Items]) -> bool:
    return all(one == other for one, other in side_by_side(left, right))
