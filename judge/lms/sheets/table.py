"""A table of text as Excel or an LMS saves it. Changing some cells leaves every other byte as it was."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from msgspec import Struct

from judge.model.errors import Diagnostic, InputError
from judge.model.text import unicode_encoding

MAX_BYTES = 32 << 20
HEADER_WITHIN = 30  # rows, to leave room for titles

_SEPARATORS = ",;\t|"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_AS_CSV = 'open it and save it as "CSV UTF-8", or export it from the LMS as CSV'


class Row(Struct, frozen=True):
    line: int
    cells: list[str]  # without quotes, and with single plain spaces between words
    starts: list[int]  # where each cell starts in the text, and where another would

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        data = _load(path)
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._codec = _MARKS.get(self._mark) or unicode_encoding(data) or _narrow_codec(data)
        try:
            self._text = data[len(self._mark) :].decode(self._codec, "surrogateescape")
        except UnicodeError:
            raise self.error("is cut short or damaged", fix=_AS_CSV) from None
        if "\0" in self._text or re.match(r"\s*<(\?xml|!doctype|html|table)", self._text, re.IGNORECASE):
            raise self.error("is not a table of text", fix=_AS_CSV)
        declared = re.match(r'"?sep=(.)"?[,;\t]*(\r\n?|\n)', self._text, re.IGNORECASE)
        self._start = declared.end() if declared else 0
        self.separator = declared[1] if declared else max(_SEPARATORS, key=self._regularity)
        self.rows = [row for row in self._parse(self.separator, strict=True) if any(row.cells)]
        if not self.rows:
            raise self.error("is empty", fix="give a sheet with a header row and a row for each student")

    def error(self, message: str, *, line: int = 0, fix: str = "") -> InputError:
        return InputError(Diagnostic(message, str(self.path), line, fix=fix))

    def place(self, row: Row) -> str:
        return f"{self.path.name}:{row.line}"

    def edited(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with new values, which hold no quotes, in one column. `values` go by the rows' lines."""
        pieces, done = [], 0
        for row in self.rows:
            if (value := values.get(row.line)) is None:
                continue
            missing = max(0, column + 1 - len(row.cells))  # some programs leave out a row's last, empty cells
            end = row.starts[column + 1 - missing] - 1
            start = end if missing else row.starts[column]
            if self.separator in value or self._text[start:end].startswith('"'):
                value = f'"{value}"'
            pieces += [self._text[done:start], self.separator * missing, value]
            done = end
        return self._mark + "".join((*pieces, self._text[done:])).encode(self._codec, "surrogateescape")

    def _regularity(self, separator: str) -> tuple[int, int]:
        """How many of the first lines lie in rows that this separator splits evenly, and into how many cells."""
        lines: Counter[int] = Counter()
        for row in islice(self._parse(separator, strict=False), 200):
            span = self._text[row.starts[0] : row.starts[-1] - 1]
            if len(row.cells) > 1:
                lines[len(row.cells)] += span.count("\n") + 1
        return max(((count, width) for width, count in lines.items()), default=(0, 0))

    def _parse(self, separator: str, *, strict: bool) -> Iterator[Row]:
        text, mark = self._text, re.escape(separator)
        cell = re.compile(rf'(?: *"((?:[^"]++|"")*+)"(?= *(?:[{mark}\r\n]|\Z)))?([^{mark}\r\n]*)({mark}|\r\n?|\n|\Z)')
        at, line = self._start, 1 + bool(self._start)
        while at < len(text):
            row, ending = Row(line, [], [at]), separator
            while ending == separator:
                found = cell.match(text, at)
                assert found  # every part of the pattern can be empty
                quoted, bare, ending = found.groups()
                if quoted is None and bare.startswith('"') and bare.count('"') == 1 and strict:
                    raise self.error("has a quotation mark that is not closed", line=line, fix="mend that row")
                if quoted is not None:
                    line += quoted.count("\n") or quoted.count("\r")
                row.cells.append(_tidy(bare if quoted is None else quoted.replace('""', '"')))
                row.starts.append(found.start(3) + 1)
                at = found.end()
            line += 1
            yield row


def _tidy(value: str) -> str:
    if not value.isascii():
        value = value.encode(errors="replace").decode().strip().strip("\ufeff\u200b")
    value = " ".join(value.split())
    return value[2:-1] if value.startswith('="') and value.endswith('"') else value  # how exports keep leading zeros


def _narrow_codec(data: bytes) -> str:
    try:
        data.decode()
    except UnicodeError:
        return "cp1252"
    return "utf-8"


def _load(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            Diagnostic((error.strerror or "cannot be read").lower(), str(path), fix="give a CSV file")
        ) from None
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError(Diagnostic("is a workbook (.xlsx, .xls or .ods), not a CSV file", str(path), fix=_AS_CSV))
    if len(data) > MAX_BYTES:
        raise InputError(Diagnostic(f"is larger than {MAX_BYTES >> 20} MiB", str(path), fix="export one class alone"))
    return data
