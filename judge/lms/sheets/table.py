"""Reads and edits a table as Excel or an LMS saves it. Editing a CSV file leaves all its other bytes as they were."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from judge.files.tree import Refused
from judge.languages.reading.decoding import check_encoding
from judge.lms.sheets.workbook import workbook_tables
from judge.model.errors import Diagnostic, InputError
from judge.model.intake import Review
from judge.model.text import unicode_encoding

MAX_BYTES = 32 << 20
HEADER_WITHIN = 30  # rows, to leave room for titles

_SEPARATORS = ",;\t|"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)  # Excel's way to declare one
# What Western names do not hold, and other encodings give when they are read as Windows-1252.
_GARBLED = re.compile(r"(?!ç[ãõ]|ää|öö|ée|öß|üß)[À-ÿ]{2}|[¡-¬®-³µ-¹»-¿×÷ÐÝÞðýþ†‡ˆ‰‹›ƒ˜™]|[èìòù][aeiouk]")
_AS_CSV = 'open it and save it as "CSV UTF-8", or export it from the LMS as CSV'


class SheetRow(Struct, frozen=True):
    line: int
    cells: list[str]  # without quotes, and with single plain spaces between words
    starts: list[int]  # where each cell starts in the text, and where another would

    def __getitem__(self, column: int | None) -> str:
        """Returns a cell, or "" where the sheet has no such column or the row ends before it."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Sheet:
    """A workbook, or a CSV file in any usual encoding and with any usual separator.

    `rows` leaves out the empty ones, and `review` holds what had to be guessed. `encoding` is for what is not Unicode.
    """

    def __init__(self, path: Path, encoding: str | None = None, data: bytes | None = None) -> None:
        """With `data`, as from an upload, `path` is only the name that messages give."""
        self.path = path
        self.review: list[Review] = []
        data = _load(path) if data is None else data
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise self.error("is a workbook of the old kind (.xls), or has a password", fix=_AS_CSV)
        is_workbook = data.startswith(b"PK\3\4")
        if is_workbook:
            data = self._workbook_as_csv(data)
        self._bom, known_codec = _detect_encoding(data, encoding)
        self._codec = known_codec or "cp1252"
        try:
            self._text = data.removeprefix(self._bom).decode(self._codec, "surrogateescape")
        except UnicodeError:
            raise self.error("is cut short or damaged", fix=_AS_CSV) from None
        if "\0" in self._text or _MARKUP.match(self._text):
            raise self.error("is not a table of text", fix=_AS_CSV)

        declared = _SEPARATOR_LINE.match(self._text)
        self._start = declared.end() if declared else 0
        separators = "," if is_workbook else _SEPARATORS
        self._separator = declared[1] if declared else max(separators, key=self._regularity)
        self.rows = [row for row in self._parse(self._separator, strict=True) if any(row.cells)]
        if not self.rows:
            raise self.error("is empty", fix="give a sheet with a header row and a row for each student")
        if not known_codec:
            self._review_encoding()

    def error(self, message: str, *, line: int = 0, fix: str = "") -> InputError:
        return InputError(Diagnostic(message, str(self.path), line, fix=fix))

    def place(self, row: SheetRow) -> str:
        """Names a row for the review list, as in "roster.csv:12"."""
        return f"{self.path.name}:{row.line}"

    def whole_text(self, row: SheetRow, column: int | None) -> str:
        """Returns a cell with its line breaks and spaces, which `rows` leaves out."""
        if column is None or not row[column]:
            return ""
        found = _cell_pattern(self._separator).match(self._text, row.starts[column])
        assert found  # every part of the pattern can be empty
        text = found["bare"] if found["quoted"] is None else found["quoted"].replace('""', '"')
        return re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode()).strip()

    def edited(self, column: int, values: Mapping[int, str]) -> bytes:
        """Returns the file with new values, which hold no quotes, in one column. `values` go by the rows' lines."""
        return self.edited_columns({column: values})

    def edited_columns(self, columns: Mapping[int, Mapping[int, str]]) -> bytes:
        """As `edited`, with the values of several columns."""
        pieces = []
        copied_to = 0
        for row in self.rows:
            width = len(row.cells)
            for column in sorted(column for column, values in columns.items() if row.line in values):
                if column < len(row.cells):
                    start, end = row.starts[column], row.starts[column + 1] - 1
                    padding = ""
                else:  # some programs leave out a row's last, empty cells
                    start = end = row.starts[-1] - 1
                    padding = self._separator * (column + 1 - width)
                    width = column + 1
                value = columns[column][row.line]
                if self._separator in value or self._text[start:end].startswith('"'):
                    value = f'"{value}"'
                pieces += [self._text[copied_to:start], padding, value]
                copied_to = end
        pieces.append(self._text[copied_to:])
        return self._bom + "".join(pieces).encode(self._codec, "surrogateescape")

    def _workbook_as_csv(self, data: bytes) -> bytes:
        try:
            tables = workbook_tables(data)
        except Refused as refusal:
            raise self.error(str(refusal), fix=_AS_CSV) from None
        title = next(iter(tables), "")
        if len(tables) > 1:
            reason = f'has several sheets, and "{title}" was read; to have another read, save that one by itself'
            self.review.append(Review(self.path.name, reason))
        text = tables.get(title, "")
        return text.encode("ascii" if text.isascii() else "utf-8-sig")

    def _review_encoding(self) -> None:
        for row in self.rows:
            for cell in filter(_GARBLED.search, row.cells):
                guess = f"is not Unicode and was read as Windows-1252, which gives {cell[:40]!r}"
                remedy = 'if that is garbled, give --encoding, such as cp1251, or save it as "CSV UTF-8"'
                self.review.append(Review(self.place(row), f"{guess}; {remedy}"))
                return

    def _regularity(self, separator: str) -> tuple[int, int]:
        """Counts how many of the first lines lie in rows that this separator splits evenly, and into how many cells."""
        lines_by_width: Counter[int] = Counter()
        for row in islice(self._parse(separator, strict=False), 200):
            if len(row.cells) > 1:
                row_text = self._text[row.starts[0] : row.starts[-1] - 1]
                lines_by_width[len(row.cells)] += row_text.count("\n") + 1
        return max(((lines, width) for width, lines in lines_by_width.items()), default=(0, 0))

    def _parse(self, separator: str, *, strict: bool) -> Iterator[SheetRow]:
        """Yields the rows. Unlike the csv module, it notes where each cell is. `strict` refuses an unclosed quote."""
        cell_pattern = _cell_pattern(separator)
        position = self._start
        line = 2 if self._start else 1
        while position < len(self._text):
            row = SheetRow(line, cells=[], starts=[position])
            ending = separator
            while ending == separator:
                found = cell_pattern.match(self._text, position)
                assert found  # every part of the pattern can be empty
                quoted, bare, ending = found.group("quoted", "bare", "ending")
                if quoted is not None:
                    line += quoted.count("\n") or quoted.count("\r")
                    value = quoted.replace('""', '"')
                elif strict and bare.startswith('"') and bare.count('"') == 1:
                    raise self.error("has a quotation mark that is not closed", line=line, fix="mend that row")
                else:
                    value = bare
                row.cells.append(_tidy(value))
                row.starts.append(found.start("ending") + 1)
                position = found.end()
            line += 1
            yield row


def _cell_pattern(separator: str) -> re.Pattern[str]:
    """Matches one cell and what ends it. Quotes count as such only where they enclose the whole cell."""
    escaped = re.escape(separator)
    quoted = r' *"(?P<quoted>(?:[^"]++|"")*+)"'
    at_cell_end = rf"(?= *(?:[{escaped}\r\n]|\Z))"
    bare = rf"(?P<bare>[^{escaped}\r\n]*)"
    ending = rf"(?P<ending>{escaped}|\r\n?|\n|\Z)"
    return re.compile(f"(?:{quoted}{at_cell_end})?{bare}{ending}")


def _tidy(value: str) -> str:
    """Returns a cell's text without undecodable bytes, stray spaces, or the ="007" that keeps leading zeros."""
    if not value.isascii():
        value = value.encode(errors="replace").decode()
        value = value.strip().strip("\ufeff\u200b")
    value = " ".join(value.split())
    if value.startswith('="') and value.endswith('"'):
        return value[2:-1]
    return value


def _detect_encoding(data: bytes, given: str | None) -> tuple[bytes, str | None]:
    """Returns the byte-order mark, which may be empty, and the codec of what follows it if that is known."""
    for bom, codec in _BYTE_ORDER_MARKS.items():
        if data.startswith(bom):
            return bom, codec
    if wide_codec := unicode_encoding(data):
        return b"", wide_codec
    if given:
        check_encoding(given)
    for codec in filter(None, ("utf-8", given)):
        with suppress(UnicodeError):
            # The given one may be meant for the students' files alone.
            data.decode(codec)
            if ",".encode(codec) == b",":
                return b"", codec
    return b"", None


def _load(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        message = (error.strerror or "cannot be read").lower()
        raise InputError(Diagnostic(message, str(path), fix="give a CSV or .xlsx file")) from None
    if len(data) > MAX_BYTES:
        raise InputError(Diagnostic(f"is larger than {MAX_BYTES >> 20} MiB", str(path), fix="export one class alone"))
    return data
