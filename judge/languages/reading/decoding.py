"""Source bytes as editors save them, turned into text. Each change is noted, and valid UTF-8 is never guessed again."""

import codecs
import re

from judge.languages.language import Family
from judge.languages.reading import lexical
from judge.model.errors import Diagnostic, InputError
from judge.model.text import unicode_encoding

# In all but the first, a character's second byte may be the ASCII code of a backslash or a brace.
_FALLBACKS = {"cp1252": "Windows-1252", "gbk": "GBK", "cp950": "Big5", "cp932": "Shift-JIS", "gb18030": "GB18030"}
_COOKIE = r"(?a)\A((?:[ \t\f]*(?:#[^\n]*)?\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*)([-\w.]+)"
_ASCII = bytes(range(32, 127)).replace(b"\\", b"\\u0041\n")
_SIGNATURES = {
    b"PK\x03\x04": "a Word document or a zip archive",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich text (RTF) document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x7fELF": "a compiled program",
    b"MZ\x90": "a compiled program",
    b"\xca\xfe\xba\xbe": "a compiled program",
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\x1f\x8b": "a compressed archive",
}


def check_encoding(name: str) -> None:
    """Refuse a fallback that source code cannot be written in."""
    if not _suits_source(name):
        fix = "name one such as cp1252, cp1251, gbk, big5 or shift_jis"
        raise InputError(Diagnostic(f"{name} is not an encoding that keeps ASCII as it is", fix=fix))


def binary_kind(data: bytes) -> str | None:
    """What a file is, in words, if it is not plain text."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            return kind
    return "not a text file" if b"\0" in data.rstrip(b"\0") and not unicode_encoding(data) else None


def decode_source(data: bytes, family: Family, fallback: str | None = None) -> tuple[str, list[str]]:
    """The text, and what was done to the file: phrases that follow its name."""
    text, notes = _decoded(data, family, fallback)
    if text.endswith(("\x1a", "\0", "\x1a\n", "\x1a\r\n")):
        text = text.rstrip("\x1a\0\r\n") + "\n"
        notes.append("ended in control characters, which were removed")
    if "\r" in text:
        text = _unix_line_ends(text)
        notes.append("had Windows or old Mac line ends, which were converted")
    cookie = _cookie(text, family)
    if cookie and _misleads(cookie[2], text):
        text = f"{cookie[1]}utf-8{text[cookie.end() :]}"
        notes.append(f"declared the encoding {cookie[2]}, which was changed to utf-8")
    return text, notes


def guessed_encoding(data: bytes, family: Family, fallback: str | None) -> str | None:
    """The encoding that the data is read in, if it is only a guess and more than comments depend on it."""
    if unicode_encoding(data) or _strictly(data, "utf-8") is not None or _as_stated(data, family, fallback):
        return None
    text, codec = _least_damaged(data, family)
    return None if _is_ascii_code(text, family) else _FALLBACKS[codec]


def _is_ascii_code(text: str, family: Family) -> bool:
    return lexical.code_of(_unix_line_ends(text), family, keep_strings=True).isascii()


def _as_stated(data: bytes, family: Family, fallback: str | None) -> tuple[str, str] | None:
    """The text and its codec, if that of the file's own declaration or of the user fits."""
    cookie = _cookie(data.decode("latin-1"), family)
    for codec in (cookie and cookie[2], fallback):
        if codec and _suits_source(codec) and (text := _strictly(data, codec)) is not None:
            return text, codec
    return None


def _cookie(text: str, family: Family) -> re.Match[str] | None:
    """Python's declaration of an encoding (PEP 263)."""
    return re.match(_COOKIE, text[:1000]) if family == "python" and "coding" in text else None


def _unix_line_ends(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _decoded(data: bytes, family: Family, fallback: str | None) -> tuple[str, list[str]]:
    if codec := unicode_encoding(data):
        mark_only = codec == "utf-8-sig"
        note = "began with a byte-order mark, which was removed" if mark_only else f"was read as {codec[:6].upper()}"
        return data.decode(codec, "replace").lstrip("\ufeff"), [note]
    try:
        return data.decode(), []
    except UnicodeDecodeError:
        pass
    if stated := _as_stated(data, family, fallback):
        text, codec = stated
        return text, [f"is not UTF-8, and was read as {codec}"]
    text, codec = _least_damaged(data, family)
    note = f"is not UTF-8, and was read as {_FALLBACKS[codec]}"
    if not _is_ascii_code(text, family):
        note += "; save it as UTF-8 if its letters look wrong, since they are not only in comments"
    return text, [note]


def _least_damaged(data: bytes, family: Family) -> tuple[str, str]:
    """Windows-1252, unless a double-byte reading leaves comments and strings in better order."""
    readings = {"cp1252": data.decode("cp1252", "replace")}
    for codec in _FALLBACKS:
        if codec not in readings and (text := _strictly(data, codec)) is not None:
            readings[codec] = text
    best = min(readings, key=lambda codec: _damage(_unix_line_ends(readings[codec]), family))
    return readings[best], best


def _damage(text: str, family: Family) -> int:
    """How many signs there are that half a character was taken for punctuation."""
    code = lexical.code_of(text, family)
    signs = sum(not f"a{char}".isidentifier() for char in re.findall(r"[^\0-\x7f]", code))
    if family != "pascal":  # its strings have no escapes
        for string in lexical.tokens(text, family, "string"):
            signs += len(re.findall(r"""[^\0-\x7f]\\[^ntr0"'\\\n]""", string[0]))
            signs += lexical.is_unclosed(string[0])
    if family == "pascal":
        signs += len(re.findall(r"[^\0-\x7f]|\}", code))  # its names are ASCII
        signs += sum(comment[0].count("{", 1) for comment in lexical.tokens(text, family, "comment"))
    elif family == "c":
        signs += len(re.findall(r"[^\0-\x7f]\\[ \t]*\n", text))  # would join the next line to a // comment
    elif family == "java":
        signs += len(re.findall(r"[^\0-\x7f]\\u", text))  # an escape even in a comment
    return signs


def _strictly(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except (LookupError, ValueError):
        return None


def _suits_source(codec: str) -> bool:
    return _strictly(_ASCII, codec) == _ASCII.decode()


def _misleads(declared: str, text: str) -> bool:
    """Whether Python would misread or refuse the text, now that it is stored as UTF-8."""
    return not _suits_source(declared) or (not text.isascii() and codecs.lookup(declared).name != "utf-8")
