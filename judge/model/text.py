"""Bytes as people save them, and text as it is safe to show."""

from __future__ import annotations

import codecs
import unicodedata
from collections.abc import Sequence

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESCAPES = {"\t": "\\t", "\r": "\\r", "\n": "\\n"}


def unicode_encoding(data: bytes) -> str | None:
    """The codec that a byte-order mark names, or UTF-16 where its pattern of zero bytes is plain to see."""
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return codec
    head = data[:512]
    if b"\0" in head and len(data) % 2 == 0:
        even, odd = head[0::2].count(0), head[1::2].count(0)
        if max(even, odd) * 4 > len(head) and min(even, odd) * 8 < max(even, odd):
            return "utf-16-le" if odd > even else "utf-16-be"
    return None


def clean(data: bytes) -> bytes:
    """A teacher's text file without byte-order mark, UTF-16 or foreign line ends. Other bytes stay as they are."""
    if codec := unicode_encoding(data):
        try:
            data = data.decode(codec).encode()
        except UnicodeError:
            return data
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def decode(data: bytes) -> str:
    """A teacher's text file as text: by its byte-order mark, else as UTF-8, else as Windows-1252."""
    data = clean(data)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def is_unicode(data: bytes) -> bool:
    """Whether `decode` reads these bytes without a guess."""
    try:
        clean(data).decode()
    except UnicodeDecodeError:
        return False
    return True


def visible(text: str, keep: str = "") -> str:
    """The text with an escape for each character that cannot be seen or could steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else _escape(c) for c in text)


def _escape(char: str) -> str:
    return _ESCAPES.get(char) or char.encode("unicode_escape").decode()


def excerpt(data: bytes, limit: int = 2000, *, tail: bool = False) -> str:
    """At most `limit` bytes of a program's output, from its start or its end, as text that is safe to show."""
    part = data[-limit:] if tail else data[:limit]
    text = visible(part.decode(errors="backslashreplace"), keep="\n\t")
    if len(data) <= limit:
        return text
    note = f"[{len(data) - limit:,} more bytes]"
    return f"{note} …{text}" if tail else f"{text}… {note}"


def folded(key: str) -> str:
    """An id or address in the form in which two spellings of it are equal."""
    return unicodedata.normalize("NFC", key).casefold().strip()


def listed(items: Sequence[object], most: int = 5) -> str:
    """For example "a, b and 3 more"."""
    names = ", ".join(map(str, items[:most]))
    return names if len(items) <= most else f"{names} and {len(items) - most} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    """For example "1 test" or "1,200 tests"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def points(value: float) -> str:
    """A score to at most two decimals, without trailing zeros."""
    return f"{value:.2f}".rstrip("0").rstrip(".")
