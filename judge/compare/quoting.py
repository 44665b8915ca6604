"""Shows the place where two texts part, briefly and with nothing invisible."""

from __future__ import annotations

from judge.compare.blocks import BLOCK, Items, Span
from judge.compare.lookalikes import unseen_difference
from judge.model.text import visible

_WIDTH = 70


def common_prefix(left: Span | Items, right: Span | Items) -> int:
    """How many items the two start with alike. Slices do most of the work, as a loop would be too slow."""
    size = min(len(left), len(right))
    start = 0
    for step in (BLOCK, 256, 1):
        while start < size and left[start : start + step] == right[start : start + step]:
            start += step
    return min(start, size)


def quote(line: Span, around: int = 0) -> str:
    """A line in quotes, cut to the part near the offset `around`. Spaces at its end become middle dots."""
    start = max(0, min(around - _WIDTH // 2, len(line) - _WIDTH))
    start, end = _character_start(line, start), _character_start(line, start + _WIDTH)
    text = visible(line[start:end].decode(errors="backslashreplace"))
    if end < len(line):
        text += "…"
    text = text.rstrip(" ").ljust(len(text), "·")
    return f'"{"…" if start else ""}{text}"'


def _character_start(line: Span, offset: int) -> int:
    """Steps back over UTF-8 continuation bytes, so that a cut does not look like a fault in the text."""
    for _ in range(3):
        if 0 < offset < len(line) and b"\x80" <= line[offset : offset + 1] < b"\xc0":
            offset -= 1
    return offset


def contrast(expected: Span | None, got: Span | None) -> str:
    """Two lines or words that differ. None stands for the end of the output."""
    around = common_prefix(expected, got) if expected and got else 0
    wanted, found = ("the end of the output" if text is None else quote(text, around) for text in (expected, got))
    unseen = unseen_difference(_near(expected, around), _near(got, around)) if expected and got else ""
    return f"expected {wanted}, got {found}{unseen}"


def _near(text: Span, offset: int) -> str:
    """From just before an offset to the end of its word."""
    start = _character_start(text, max(0, offset - _WIDTH // 2))
    return (text[start:offset] + text[offset : offset + _WIDTH].partition(b" ")[0]).decode(errors="replace")
