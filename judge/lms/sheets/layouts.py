"""Recognises each LMS's gradebook: the header, who each row is, and which columns take points."""

import re
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from judge.lms.sheets.people import IdentityColumns, find_column, find_columns, identity_columns
from judge.lms.sheets.table import HEADER_WITHIN, Sheet, SheetRow
from judge.lms.sheets.worksheet import MoodleWorksheet, find_worksheet

_CANVAS_COLUMN = re.compile(r"(?P<title>.*?) ?\((?P<id>\d+)\)", re.DOTALL)
_BLACKBOARD_COLUMN = re.compile(r"(?P<title>.*?) *(?:\[(?P<about>[^\[\]]*)\])? *\|(?P<id>\d+)", re.DOTALL)
_BRIGHTSPACE_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: *<(?P<about>.*)>)?", re.DOTALL | re.IGNORECASE)
_BLACKBOARD_TOTALS = ("Total", "Weighted Total", "Overall Grade")
_NUMBER = r"\d+(?:[.,]\d+)*"


class GradeColumn(Struct, frozen=True, kw_only=True):
    """A column that can take the grades."""

    index: int
    title: str
    id: str = ""
    maximum: str = ""  # as the sheet spells it


class GradebookLayout(Struct, frozen=True, kw_only=True):
    system: str  # as in Intake.source, or "" for a sheet of the teacher's own
    header: SheetRow
    rows: list[SheetRow]  # those below the header
    identity: IdentityColumns
    grade_columns: list[GradeColumn]
    worksheet: MoodleWorksheet | None = None


def find_layout(sheet: Sheet) -> GradebookLayout:
    """Tries each LMS's layout, and then a plain one, with each of the first rows as the header."""
    for recognise in (_canvas, _brightspace, _blackboard, _moodle, _plain):
        for n, header in enumerate(sheet.rows[:HEADER_WITHIN]):
            if layout := recognise(header, sheet.rows[n + 1 :]):
                return layout
    raise sheet.error(
        "is not a gradebook of Canvas, Moodle, Blackboard or Brightspace, and has no column named id",
        fix="export the gradebook from the LMS (in Moodle, the assignment's grading worksheet)",
    )


def choose_column(sheet: Sheet, layout: GradebookLayout, name: str | None) -> GradeColumn:
    """Finds the column for the grades by its header, title or number in the LMS. With no name, there must be one."""
    found = layout.grade_columns if name is None else _columns_named(layout, name.strip().casefold())
    if len(found) == 1:
        return found[0]

    choices = found or layout.grade_columns or _other_columns(layout)
    headers = [layout.header[column.index] for column in choices]
    listed = ", ".join(f'"{header}"' for header in headers if header)
    if found:
        message = f"has {len(found)} columns that could take the grades: {listed}"
    elif name is None:
        message = "has no column that is known to take points"
    else:
        message = f'has no column "{name}" for points'
    if listed and not found:
        message += f", but it has {listed}"
    fix = "name one with --column" if listed else "add the assignment in the LMS and export the gradebook again"
    raise sheet.error(message, line=layout.header.line, fix=fix)


def _columns_named(layout: GradebookLayout, name: str) -> list[GradeColumn]:
    if not layout.grade_columns:
        return [column for column in _other_columns(layout) if column.title.casefold() == name]
    by_header = [column for column in layout.grade_columns if layout.header[column.index].casefold() == name]
    return by_header or [column for column in layout.grade_columns if name in (column.title.casefold(), column.id)]


def _other_columns(layout: GradebookLayout) -> list[GradeColumn]:
    """Returns the columns that hold neither ids nor names, for a sheet in which none is known to take points."""
    identity = (*layout.identity.keys, *layout.identity.names)
    return [GradeColumn(index=n, title=cell) for n, cell in enumerate(layout.header.cells) if n not in identity]


def _canvas(header: SheetRow, rows: list[SheetRow]) -> GradebookLayout | None:
    id_column = find_column(header, "id")
    if id_column is None or not find_columns(header, "section") or not find_columns(header, "student lastname"):
        return None
    points_possible = _canvas_points_possible(rows, id_column)
    columns = []
    for index, found in _matching_headers(header, _CANVAS_COLUMN):
        maximum = points_possible[index] if points_possible else ""
        if not maximum.startswith("("):  # as in "(read only)"
            columns.append(GradeColumn(index=index, title=found["title"], id=found["id"], maximum=maximum))
    rows = [row for row in rows if row is not points_possible]
    identity = identity_columns(header)
    return GradebookLayout(system="canvas", header=header, rows=rows, identity=identity, grade_columns=columns)


def _canvas_points_possible(rows: list[SheetRow], id_column: int) -> SheetRow | None:
    """Finds the row of maximums. It has no id, and neither has the row of posting policies that may come before it."""
    without_id = list(takewhile(lambda row: not row[id_column], rows[:3]))
    for row in without_id:
        if "Points Possible" in row.cells:
            return row
    for row in without_id:
        if any(cell[:1].isdigit() for cell in row.cells):
            return row
    return None


def _brightspace(header: SheetRow, rows: list[SheetRow]) -> GradebookLayout | None:
    columns = []
    for index, found in _matching_headers(header, _BRIGHTSPACE_COLUMN):
        maximum = _number_after("MaxPoints: ?", found["about"] or "")
        columns.append(GradeColumn(index=index, title=found["title"], maximum=maximum))
    if not columns and not find_columns(header, "endoflineindicator"):
        return None
    identity = identity_columns(header)
    if not identity.keys:
        return None
    return GradebookLayout(system="brightspace", header=header, rows=rows, identity=identity, grade_columns=columns)


def _blackboard(header: SheetRow, rows: list[SheetRow]) -> GradebookLayout | None:
    matches = _matching_headers(header, _BLACKBOARD_COLUMN)
    if not matches or len(header.cells) < 2:
        return None
    columns = []
    for index, found in matches:
        about = found["about"] or ""
        is_calculated = "up to" in about or found["title"] in _BLACKBOARD_TOTALS
        if not is_calculated:
            maximum = _number_after(r":\D*", about)
            columns.append(GradeColumn(index=index, title=found["title"], id=found["id"], maximum=maximum))
    username = find_column(header, "username")
    if username is None:
        username = 2  # in every language the sheet starts with the last name, the first name and the username
    identity = _identity_led_by(username, header)
    return GradebookLayout(system="blackboard", header=header, rows=rows, identity=identity, grade_columns=columns)


def _moodle(header: SheetRow, rows: list[SheetRow]) -> GradebookLayout | None:
    worksheet = find_worksheet(header, rows)
    if not worksheet:
        return None
    grade = worksheet.grade
    return GradebookLayout(
        system="moodle",
        header=header,
        rows=[_with_bare_number(row, worksheet.identifier) for row in rows],
        identity=worksheet.identity(),
        grade_columns=[GradeColumn(index=grade, title=header[grade])] if grade else [],
        worksheet=worksheet,
    )


def _with_bare_number(row: SheetRow, column: int) -> SheetRow:
    """Turns "Participant 1001", in any language, into "1001"."""
    cells = list(row.cells)
    if column < len(cells):
        cells[column] = re.sub(r"^\D+(?=\d+$)", "", cells[column])
    return replace(row, cells=cells)


def _plain(header: SheetRow, rows: list[SheetRow]) -> GradebookLayout | None:
    identity = identity_columns(header)
    if not identity.keys:
        return None
    return GradebookLayout(system="", header=header, rows=rows, identity=identity, grade_columns=[])


def _matching_headers(header: SheetRow, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
    matches = [pattern.fullmatch(cell) for cell in header.cells]
    return [(index, found) for index, found in enumerate(matches) if found]


def _identity_led_by(id_column: int, header: SheetRow) -> IdentityColumns:
    """Returns the identity columns, with the one that holds the download's ids first."""
    identity = identity_columns(header)
    others = [column for column in identity.keys if column != id_column]
    return replace(identity, keys=(id_column, *others))


def _number_after(label: str, text: str) -> str:
    found = re.search(f"{label}({_NUMBER})", text, re.IGNORECASE)
    return found[1] if found else ""
