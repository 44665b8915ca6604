"""How each LMS lays out its gradebook: the header, who each row is, and which columns take points."""

import re
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from judge.lms.sheets.people import Columns, find_columns, identity_columns, squeeze
from judge.lms.sheets.table import HEADER_WITHIN, Row, Table

_CANVAS_COLUMN = re.compile(r"(?P<title>.*?) ?\((?P<id>\d+)\)", re.DOTALL)
_BLACKBOARD_COLUMN = re.compile(r"(?P<title>.*?) *(?:\[(?P<about>[^\[\]]*)\])? *\|(?P<id>\d+)", re.DOTALL)
_BRIGHTSPACE_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: *<(?P<about>.*)>)?", re.DOTALL)
_NUMBER = r"\d+(?:[.,]\d+)*"
_MOODLE_GRADE = "grade bewertung note calificacion nota valutazione cijfer betyg karakter ocena arvosana"


class Target(Struct, frozen=True, kw_only=True):
    """A column that can take the grades."""

    index: int
    title: str
    id: str = ""
    maximum: str = ""  # as the sheet spells it


class Layout(Struct, frozen=True, kw_only=True):
    system: str  # as in Intake.source, or "" for a sheet of the teacher's own
    header: Row
    rows: list[Row]  # those below the header
    who: Columns
    targets: list[Target]


def find_layout(table: Table) -> Layout:
    candidates = [(table.rows[n], table.rows[n + 1 :]) for n in range(min(len(table.rows), HEADER_WITHIN))]
    for read in (_canvas, _brightspace, _blackboard, _moodle, _plain):
        for header, rows in candidates:
            if layout := read(header, rows):
                return layout
    raise table.error(
        "is not a gradebook of Canvas, Moodle, Blackboard or Brightspace, and has no column named id",
        fix="export the gradebook from the LMS (in Moodle, the assignment's grading worksheet)",
    )


def _canvas(header: Row, rows: list[Row]) -> Layout | None:
    squeezed = [squeeze(cell) for cell in header.cells]
    if not ({"id", "section"} <= set(squeezed) and {"student", "lastname"} & set(squeezed)):
        return None
    # "Points Possible" has no id, and neither has the row of posting policies that may come before it.
    unowned = list(takewhile(lambda row: not row[squeezed.index("id")], rows[:3]))
    labelled = [row for row in unowned if "Points Possible" in row.cells]
    numbered = [row for row in unowned if any(cell[:1].isdigit() for cell in row.cells)]
    possible = (labelled or numbered or [Row(0, [], [])])[0]
    rows = [row for row in rows if row is not possible]
    targets = [
        Target(index=n, title=found["title"], id=found["id"], maximum=possible[n])
        for n, cell in enumerate(header.cells)
        if (found := _CANVAS_COLUMN.fullmatch(cell)) and not possible[n].startswith("(")
    ]
    return Layout(system="canvas", header=header, rows=rows, who=identity_columns(header), targets=targets)


def _brightspace(header: Row, rows: list[Row]) -> Layout | None:
    targets = [
        Target(index=n, title=found["title"], maximum=_number_after("MaxPoints: ?", found["about"]))
        for n, cell in enumerate(header.cells)
        if (found := _BRIGHTSPACE_COLUMN.fullmatch(cell))
    ]
    who = identity_columns(header)
    if not who.keys or not (targets or find_columns(header, "endoflineindicator")):
        return None
    return Layout(system="brightspace", header=header, rows=rows, who=who, targets=targets)


def _blackboard(header: Row, rows: list[Row]) -> Layout | None:
    columns = [(n, found) for n, cell in enumerate(header.cells) if (found := _BLACKBOARD_COLUMN.fullmatch(cell))]
    if not columns or len(header.cells) < 2:
        return None
    targets = [
        Target(index=n, title=found["title"], id=found["id"], maximum=_number_after(r":\D*", found["about"]))
        for n, found in columns
        if "up to" not in (found["about"] or "") and found["title"] not in ("Total", "Weighted Total", "Overall Grade")
    ]
    who = identity_columns(header)
    # In every language the sheet starts with the last name, the first name and the username.
    username = (find_columns(header, "username") or [2])[0]
    who = replace(who, keys=(username, *(key for key in who.keys if key != username)))
    return Layout(system="blackboard", header=header, rows=rows, who=who, targets=targets)


def _moodle(header: Row, rows: list[Row]) -> Layout | None:
    """The headers are translated, but the order is fixed: "Participant 1001" first, the maximum after the grade."""
    first = (find_columns(header, "identifier") or [n for n, cell in enumerate(header.cells) if cell])[0]
    numbered = bool(rows) and re.fullmatch(r"\D+\d+", rows[0][first]) is not None
    dated = sum(cell.endswith((")", "）")) for cell in header.cells) >= 2
    grades = find_columns(header, _MOODLE_GRADE)
    if not (grades and squeeze(header[first]) == "identifier") and not (numbered and dated):
        return None
    who = identity_columns(header)
    keys = (first, *(key for key in who.keys if key != first))
    bare = []
    for row in rows:
        cells = [re.sub(r"^\D+(?=\d+$)", "", cell) if n == first else cell for n, cell in enumerate(row.cells)]
        bare.append(replace(row, cells=cells))
    targets = [Target(index=n, title=header[n]) for n in grades[:1]]
    return Layout(system="moodle", header=header, rows=bare, who=replace(who, keys=keys), targets=targets)


def _plain(header: Row, rows: list[Row]) -> Layout | None:
    who = identity_columns(header)
    return Layout(system="", header=header, rows=rows, who=who, targets=[]) if who.keys else None


def _number_after(label: str, about: str | None) -> str:
    return found[1] if (found := re.search(f"{label}({_NUMBER})", about or "")) else ""
