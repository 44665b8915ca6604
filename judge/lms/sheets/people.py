"""Reads the people in a roster or gradebook, and compares their names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence, Set

from msgspec import Struct
from msgspec.structs import replace

from judge.grading.lookup import index_by
from judge.lms.sheets.table import HEADER_WITHIN, Sheet, SheetRow
from judge.model.intake import RoutineReview, Student
from judge.model.text import folded

# Headers, as `squeeze` leaves them. Where several columns could be the id, the first named here is.
_KEYS = (
    "id studentid studentnumber studentno idnumber sid sisuserid sisid orgdefinedid userid matrikelnummer"
    " matriculationnumber matricule numeroetudiant numerodetudiant studentnummer identifier username sisloginid"
    " loginid login netid githubusername github githubid rosteridentifier integrationid canvasid moodleid"
    " brightspaceid lmsid downloadid folder benutzername anmeldename email emailaddress mail emailadresse"
    " adressedecourriel adressedemessagerie direcciondecorreo correo"
)
_NAMES = (
    "name fullname studentname student vollstandigername nomcomplet nombrecompleto nomecompleto volledigenaam"
    " nom nombre nome naam"
)
_FIRST_NAMES = "firstname first givenname forename vorname prenom voornaam nombre nome"
_LAST_NAMES = (
    "lastname last surname familyname nachname nomdefamille achternaam apellido apellidos cognome sobrenome name nom"
)
_TEAMS = "team teamname groupname group gruppe groupe grupo gruppo groep"
_CANVAS_ROWS = ("Points Possible", "Student, Test", "Test Student")
_SUMMARIES = ("total", "totals", "grand total", "average", "overall average")
_PARTICIPANT = re.compile(r"(?:Participant|Teilnehmer|Partecipante|Deelnemer)\D*(\d+)")


class SheetPerson(Struct, frozen=True, kw_only=True):
    """Somebody whom a row of a sheet stands for."""

    row: SheetRow
    keys: tuple[str, ...]  # one for each of the sheet's id columns, empty or not
    name: str
    team: str = ""

    @property
    def id(self) -> str:
        return next(filter(None, self.keys), "")

    def as_student(self, key: str) -> Student:
        return Student(id=key, name=self.name, aliases=tuple(filter(None, self.keys)))

    def routine(self, sheet: Sheet, what: str, student: str = "") -> RoutineReview:
        """The review item that says `what` of this person."""
        return RoutineReview(sheet.place(self.row), f"{self} {what}", student, topic=what, who=str(self))

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


class IdentityColumns(Struct, frozen=True, kw_only=True):
    """The columns that say who a row is."""

    keys: tuple[int, ...] = ()  # ids, usernames and e-mail addresses
    names: tuple[int, ...] = ()  # the whole name, or the first and the last
    team: int | None = None


def _words(text: str) -> list[str]:
    """Splits text into words, without capitals, accents and punctuation."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain)


def squeeze(text: str) -> str:
    """Reduces a name or a header to its plain letters and digits: "Prénom (2)" becomes "prenom2"."""
    return "".join(_words(text))


def name_orders(name: str) -> list[str]:
    """Squeezes a name with each of its words first, since "First Last", "Last, First" and "lastfirst" are all used."""
    words = _words(name[:200])
    return ["".join(words[n:] + words[:n]) for n in range(len(words))]


def names_compatible(in_download: str, in_sheet: str, source: str) -> bool:
    """Tells whether two names could be one person's: one is missing, or they have a word in common."""
    download_words, sheet_words = _words(in_download), _words(in_sheet)
    if not download_words or not sheet_words:
        return True
    if "".join(download_words) in name_orders(in_sheet):
        return True
    without_initials = tuple(word for word in sheet_words if len(word) > 1)
    if source == "canvas":  # which runs a name's words together
        return any(word.startswith(without_initials) or word.endswith(without_initials) for word in download_words)
    return any(word in without_initials for word in download_words)


def is_same_name(one: str, other: str) -> bool:
    """Tells whether two names are equal or share two words, which a team's name and a person's hardly do."""
    return squeeze(one) in name_orders(other) or len(set(_words(one)) & set(_words(other))) >= 2


def index_by_key(people: Iterable[SheetPerson]) -> dict[str, list[SheetPerson]]:
    """Maps each folded id, username and e-mail address to the people who have it."""
    return index_by(people, lambda person: map(folded, person.keys))


def find_columns(header: SheetRow, known: str) -> list[int]:
    """Returns the columns whose squeezed header is one of the words in `known`, in the order of those words."""
    squeezed = [squeeze(cell) for cell in header.cells]
    columns = []
    for word in known.split():
        columns += [column for column, cell in enumerate(squeezed) if cell == word]
    return columns


def find_column(header: SheetRow, known: str) -> int | None:
    """Returns the first of `find_columns`, if there is one."""
    columns = find_columns(header, known)
    return columns[0] if columns else None


def identity_columns(header: SheetRow) -> IdentityColumns:
    """Finds the columns of ids, names and teams by their headers."""
    first_names, last_names = find_columns(header, _FIRST_NAMES), find_columns(header, _LAST_NAMES)
    if first_names and last_names:
        names = [first_names[0], last_names[0]]
    else:
        best_first = find_columns(header, _NAMES) + last_names + first_names
        names = best_first[:1]
    keys = find_columns(header, _KEYS)
    return IdentityColumns(keys=tuple(keys), names=tuple(names), team=find_column(header, _TEAMS))


def read_people(rows: Sequence[SheetRow], header: SheetRow | None, columns: IdentityColumns) -> list[SheetPerson]:
    """Reads the rows that stand for somebody, and not for a repeated header, a total or Canvas's test student."""
    float_columns = {column for column in columns.keys if _holds_floats(rows, column)}
    people = []
    for row in rows:
        keys = tuple(_read_key(row[column], is_float=column in float_columns) for column in columns.keys)
        name = " ".join(row[column] for column in columns.names if row[column])
        first_cell = next(filter(None, row.cells), "")
        is_summary = first_cell.lower().rstrip(":") in _SUMMARIES
        is_header = header is not None and row.cells == header.cells
        if is_summary or is_header or name in _CANVAS_ROWS:
            continue
        if any(squeeze(text) for text in (*keys, name)):
            people.append(SheetPerson(row=row, keys=keys, name=name, team=row[columns.team]))
    return people


def _holds_floats(rows: Sequence[SheetRow], column: int) -> bool:
    # A data frame writes a column of whole numbers as 1001.0 once it has an empty cell.
    return all(re.fullmatch(r"(\d+\.0)?", row[column]) for row in rows)


def _read_key(cell: str, *, is_float: bool) -> str:
    """Returns the bare id. Brightspace puts # before it, Excel users an apostrophe, and Moodle a word."""
    if is_float:
        return cell.removesuffix(".0")
    if participant := _PARTICIPANT.fullmatch(cell):
        return participant[1]
    return cell.removeprefix("#").removeprefix("'")


def read_roster(sheet: Sheet, ids: Set[str]) -> list[SheetPerson]:
    """Reads each person of a class list once. The download's `ids` show the id column where no header does."""
    start = _likeliest_header(sheet.rows[:HEADER_WITHIN])
    columns = identity_columns(sheet.rows[start])
    if columns.keys or columns.names:
        rows = sheet.rows[start + 1 :]
        id_column = None if columns.keys else _column_holding(ids, rows)
        if id_column is not None:  # whatever its header says
            names = tuple(column for column in columns.names if column != id_column)
            columns = replace(columns, keys=(id_column,), names=names)
        people = read_people(rows, sheet.rows[start], columns)
    else:
        people = _read_without_header(sheet, ids)

    # A student in two sections is listed twice. Two rows without an id may be two people of one name.
    distinct: dict[object, SheetPerson] = {}
    for person in people:
        identity = (person.keys, person.name) if person.id else person.row.line
        distinct.setdefault(identity, person)
    if not distinct:
        raise sheet.error("lists no students", fix="add a row for each student below the header")
    return list(distinct.values())


def _likeliest_header(rows: Sequence[SheetRow]) -> int:
    """Returns the index of the first row that names most identity columns, preferring one that names an id column."""
    merits = []
    for row in rows:
        columns = identity_columns(row)
        merits.append((bool(columns.keys), len(columns.keys) + len(columns.names)))
    return merits.index(max(merits))


def _column_holding(ids: Set[str], rows: Sequence[SheetRow]) -> int | None:
    """Returns the column that holds most of the ids, if any holds one."""
    hits: Counter[int] = Counter()
    for row in rows:
        hits.update(column for column, cell in enumerate(row.cells) if cell in ids)
    return max(hits, key=lambda column: hits[column], default=None)


def _read_without_header(sheet: Sheet, ids: Set[str]) -> list[SheetPerson]:
    id_column = _column_holding(ids, sheet.rows)
    if id_column is None:
        raise sheet.error("has no column of ids or names", fix="add a header row, such as id,name")
    first_known = next(n for n, row in enumerate(sheet.rows) if row[id_column] in ids)
    # Above the first known id, only what has the same shape is a student and not a title or a header.
    shape = _id_shape(sheet.rows[first_known][id_column])
    rows = [row for row in sheet.rows[:first_known] if _id_shape(row[id_column]) == shape]
    rows += sheet.rows[first_known:]

    name_columns = []
    for column, cell in enumerate(rows[-1].cells):
        if column != id_column and cell[:1].isalpha() and "@" not in cell:
            name_columns.append(column)
    return read_people(rows, None, IdentityColumns(keys=(id_column,), names=tuple(name_columns[:1])))


def _id_shape(key: str) -> tuple[bool, bool, bool]:
    """Tells whether the text has digits, is in lower case, and has spaces."""
    return any(map(str.isdigit, key)), key.islower(), " " in key
