"""Reads marks.csv as a spreadsheet saves it, and makes the blank one. The file is the staff's, and is written once."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct

from judge.grading.handmarks import MARKS_FILE, MarkRow, each_row
from judge.grading.lookup import StudentLookup, index_by
from judge.lms.sheets.exports import csv_bytes, text_cell
from judge.lms.sheets.people import find_column, squeeze
from judge.lms.sheets.table import HEADER_WITHIN, Sheet, SheetRow
from judge.model.errors import Diagnostic, InputError, suggest
from judge.model.intake import Review, Student
from judge.model.text import folded, points

# Each column, with the headers that stand for it.
_COLUMNS = {
    "student": "student studentid id",
    "item": "item",
    "points": "points point score mark marks",
    "file": "file filename",
    "line": "line linenumber",
    "comment": "comment comments",
}
_SPELLING = re.compile(r"marks(\.csv|\.xlsx|\.txt)+", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_LINE = re.compile(r"0*([1-9]\d{0,8})([.,]0+)?")
# A spreadsheet saves these as a rounded number or as a date, from which the id cannot be told any more.
_FRAGILE_ID = re.compile(r"\d{12,}|\d+[eE][-+]?\d+|\d+([-/.,:]\d+)+")


class MarkSheet(Struct, frozen=True):
    """The rows that hold points or a comment."""

    rows: tuple[MarkRow, ...] = ()
    review: tuple[Review, ...] = ()


def mark_files(folder: Path) -> list[Path]:
    """marks.csv, and what a spreadsheet may have saved it as, such as marks.xlsx."""
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (most names need no Path)
    return [folder / name for name in sorted(filter(_SPELLING.fullmatch, names))]


def read_marks(folder: Path, rubric: Mapping[str, float], problems: Sequence[str], encoding: str | None) -> MarkSheet:
    """Reads the one file that is filled in, and checks all that can be checked without the students' work."""
    filled = {}
    for path in mark_files(folder):
        sheet = Sheet(path, encoding)
        if rows := _MarkReader(sheet, rubric, problems).rows():
            filled[path.name] = MarkSheet(tuple(rows), tuple(sheet.review))
    if len(filled) > 1:
        fix = f"put their rows into one file, {MARKS_FILE}, and remove the rest"
        raise InputError(Diagnostic(f"holds {' and '.join(filled)}, and only one can count", str(folder), fix=fix))
    return next(iter(filled.values()), MarkSheet())


class _MarkReader:
    def __init__(self, sheet: Sheet, rubric: Mapping[str, float], problems: Sequence[str]) -> None:
        self._sheet = sheet
        self._rubric = rubric
        self._items = [*rubric, *problems]
        self._header = max(sheet.rows[:HEADER_WITHIN], key=lambda row: len(_find_columns(row)))
        self._columns = _find_columns(self._header)
        self._check_header()

    def rows(self) -> list[MarkRow]:
        below = [row for row in self._sheet.rows if row.line > self._header.line and row.cells != self._header.cells]
        return [row for row in each_row(below, self._read) if row.points is not None or row.comment]

    def _check_header(self) -> None:
        line = self._header.line
        if "student" not in self._columns or not {"points", "comment"} & set(self._columns):
            fix = f"begin with the row {','.join(_COLUMNS)}, or remove the file to get a blank one"
            raise self._sheet.error("has no header that names its columns", line=line, fix=fix)
        missing = [name for name in _COLUMNS if name not in self._columns]
        for column, title in enumerate(self._header.cells):
            meant = get_close_matches(squeeze(title), missing, n=1, cutoff=0.8)
            if meant and column not in self._columns.values():
                raise self._sheet.error(f'has the unknown column "{title}"', line=line, fix=f"did you mean {meant[0]}?")

    def _read(self, row: SheetRow) -> MarkRow:
        self._check_width(row)
        item = self._item(row)
        found = MarkRow(
            path=str(self._sheet.path),
            row=row.line,
            student=self._cell(row, "student"),
            item=item,
            points=self._points(row, item),
            file=self._cell(row, "file"),
            line=self._line(row),
            comment=self._sheet.whole_text(row, self._columns.get("comment")),
        )
        if not found.student and (found.points is not None or found.comment):
            raise found.error("names no student", "write the student's id on every row")
        return found

    def _cell(self, row: SheetRow, name: str) -> str:
        return row[self._columns.get(name)]

    def _check_width(self, row: SheetRow) -> None:
        """A comma that is typed without quotes moves the cells after it."""
        extra = row.cells[len(self._header.cells) :]
        after_points = row[self._columns["points"] + 1] if "points" in self._columns else ""
        if any(extra) or (extra and after_points.isdigit()):
            fix = 'put double quotes around a comment or a number that holds the separator, as in "7,5"'
            raise self._sheet.error("has more cells than the header", line=row.line, fix=fix)

    def _item(self, row: SheetRow) -> str:
        text = self._cell(row, "item")
        if not text or text in self._items:
            return text
        for item in self._items:
            if folded(text) in (folded(item), folded(text_cell(item))):
                return item
        if not (self._cell(row, "points") or self._cell(row, "comment")):
            return ""  # a blank row for an item that has left the rubric
        fix = suggest(text, self._rubric) if self._rubric else "give the assignment a rubric in course.yaml"
        raise self._sheet.error(f"the rubric has no item {text}", line=row.line, fix=fix)

    def _points(self, row: SheetRow, item: str) -> float | None:
        text = unicodedata.normalize("NFKC", self._cell(row, "points")).replace("−", "-").removeprefix("'")
        if not text:
            return None
        if not _NUMBER.fullmatch(text):
            fix = "write a number such as 7.5, or leave the cell empty until the item is marked"
            raise self._sheet.error(f'the points "{text}" are not a number', line=row.line, fix=fix)
        if item not in self._rubric:
            what = f"{item} is a problem, and no item of the rubric" if item else "gives points for no item"
            fix = "name an item of the assignment's rubric, or change a problem's score in overrides.yaml"
            raise self._sheet.error(what, line=row.line, fix=fix)
        number = float(text.replace(",", "."))
        most = self._rubric[item]
        if not 0 <= number <= most:
            fault = "are negative" if number < 0 else f"are above its maximum of {points(most)}"
            fix = f"give from 0 to {points(most)}; for a bonus or a deduction, use add in overrides.yaml"
            raise self._sheet.error(f"{text} points for {item} {fault}", line=row.line, fix=fix)
        return round(abs(number), 2)  # abs, since "-0" is in range

    def _line(self, row: SheetRow) -> int | None:
        text = self._cell(row, "line")
        if found := _LINE.fullmatch(text):
            return int(found[1])
        if text:
            fix = "write one whole number from 1, or leave the cell empty"
            raise self._sheet.error(f'the line "{text}" is not a line number', line=row.line, fix=fix)
        return None


def _find_columns(header: SheetRow) -> dict[str, int]:
    found = {name: find_column(header, titles) for name, titles in _COLUMNS.items()}
    return {name: column for name, column in found.items() if column is not None}


class MarkedStudents:
    """Finds the student of a row: by a key as in the overrides, or by what a spreadsheet has made of an id."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._lookup = StudentLookup(students)
        self._by_cell = {" ".join(cell.split()): id_ for id_, cell in _id_cells(students).items()}
        self._by_number = index_by(students, lambda student: map(_as_number, (student.id, *student.aliases)))

    def find(self, key: str) -> list[str]:
        """The ids that a key may stand for."""
        if key in self._by_cell:
            return [self._by_cell[key]]
        key = key.removeprefix("'")
        student, _ = self._lookup.find(key)
        if student is not None:
            return [student]
        return [student.id for student in self._by_number.get(_as_number(key), [])]


def _as_number(key: str) -> str:
    """A key without leading zeros and empty decimals, or "" if it is no whole number."""
    found = re.fullmatch(r"([0-9]+)([.,]0+)?", key)
    if found is None:
        return ""
    return found[1].lstrip("0") or "0"


def _id_cells(students: Sequence[Student]) -> dict[str, str]:
    """Each id's cell. An apostrophe keeps it text where its number would not tell whose it is."""
    by_number = index_by(students, lambda student: [_as_number(student.id)])
    cells = {}
    for student in students:
        has_twin = student.id.startswith("0") and len(by_number.get(_as_number(student.id), [])) > 1
        needs_guard = has_twin or _FRAGILE_ID.fullmatch(student.id)
        cells[student.id] = f"'{student.id}" if needs_guard else text_cell(student.id)
    return cells


def blank_marks(students: Sequence[Student], items: Iterable[str]) -> bytes:
    """A row for each student and item."""
    item_cells = [text_cell(item) for item in items]
    rows = [list(_COLUMNS)]
    for cell in _id_cells(students).values():
        rows += [[cell, item, "", "", "", ""] for item in item_cells]
    return csv_bytes(rows)
