"""Turns an Excel workbook into CSV text, with each id as Excel shows it."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from judge.files.tree import Refused
from judge.model.units import MIB

_MAX_UNPACKED = 64 * MIB
_MAX_ROWS = 100_000
_MAX_CELLS = 2_000_000
_TOO_LARGE = "is too large a workbook"


def workbook_tables(data: bytes) -> dict[str, str]:
    """The CSV text of each visible sheet that holds anything, by its title.

    Tables come before notes, and of either kind the one that was open comes first.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
        # zipfile stops at a member's declared size, but only deflate does so before it has unpacked more.
        is_bounded = all(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members)
        if not is_bounded or sum(member.file_size for member in members) > _MAX_UNPACKED:
            raise Refused(_TOO_LARGE)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            return _tables(data)
    except Refused:
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise Refused("is a workbook that is damaged or not of the kind .xlsx") from None


def _tables(data: bytes) -> dict[str, str]:
    from openpyxl import load_workbook  # slow to load

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tables = {}
    notes = {}
    cells = characters = 0
    for sheet in sorted(visible, key=lambda sheet: sheet is not book.active):
        rows = []
        for row in _rows(sheet):
            rows.append(row)
            cells += len(row) + 1
            characters += sum(map(len, row))  # one long text can be shared by every cell
            if len(rows) > _MAX_ROWS or cells > _MAX_CELLS or characters > _MAX_UNPACKED:
                raise Refused(_TOO_LARGE)
        wide_rows = [row for row in rows if sum(map(bool, row)) > 1]
        if len(wide_rows) > 1:
            tables[sheet.title] = _as_csv(rows)
        elif any(map(any, rows)):
            notes[sheet.title] = _as_csv(rows)
    return tables | notes


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the declared size may be far too small or too large
    for row in sheet.iter_rows():
        yield [_shown(cell.value, cell.number_format or "") for cell in row]


def _shown(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0{2,30}", number_format):
        return str(value).zfill(len(number_format))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _as_csv(rows: list[list[str]]) -> str:
    """Fills each row up to the width of the table, since a workbook leaves out a row's last, empty cells."""
    width = max(map(len, rows))
    if width * len(rows) > _MAX_CELLS:
        raise Refused(_TOO_LARGE)
    out = io.StringIO()
    csv.writer(out).writerows(row + [""] * (width - len(row)) for row in rows)
    return out.getvalue()
