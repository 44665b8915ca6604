"""Shows the place where two texts part, briefly and with nothing invisible."""

from judge.model.text import visible

_WIDTH = 70
_STEP = 4096


def common_prefix(left: bytes | list[bytes], right: bytes | list[bytes]) -> int:
    """How many items the two start with alike. Slices do most of the work, as a loop would be too slow."""
    size = min(len(left), len(right))
    start = 0
    while start < size and left[start : start + _STEP] == right[start : start + _STEP]:
        start += _STEP
    return next((i for i in range(start, size) if left[i] != right[i]), size)


def quote(line: bytes, around: int = 0) -> str:
    """A line in quotes, cut to the part near the offset `around`. Spaces at its end become middle dots."""
    start = max(0, min(around - _WIDTH // 2, len(line) - _WIDTH))
    start, end = _character_start(line, start), _character_start(line, start + _WIDTH)
    text = visible(line[start:end].decode(errors="backslashreplace"))
    if end < len(line):
        text += "…"
    text = text.rstrip(" ").ljust(len(text), "·")
    return f'"{"…" if start else ""}{text}"'


def _character_start(line: bytes, offset: int) -> int:
    """Steps back over UTF-8 continuation bytes, so that a cut does not look like a fault in the text."""
    for _ in range(3):
        if 0 < offset < len(line) and 0x80 <= line[offset] < 0xC0:
            offset -= 1
    return offset


def contrast(expected: bytes | None, got: bytes | None) -> str:
    """Two lines or words that differ. None stands for the end of the output."""
    around = common_prefix(expected or b"", got or b"")
    wanted, found = ("the end of the output" if text is None else quote(text, around) for text in (expected, got))
    return f"expected {wanted}, got {found}"
