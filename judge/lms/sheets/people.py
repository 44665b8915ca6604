"""The people in a roster or gradebook: which columns say who a row is."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from judge.lms.sheets.table import Row
from judge.model.intake import Student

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


class Person(Struct, frozen=True, kw_only=True):
    row: Row
    keys: tuple[str, ...]  # one for each of the sheet's id columns, empty or not
    name: str
    team: str = ""

    @property
    def id(self) -> str:
        return next(filter(None, self.keys), "")

    def as_student(self, key: str) -> Student:
        return Student(id=key, name=self.name, aliases=tuple(filter(None, self.keys)))

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


class Columns(Struct, frozen=True, kw_only=True):
    keys: tuple[int, ...] = ()
    names: tuple[int, ...] = ()  # the whole name, or the first and the last
    team: int | None = None


def words(text: str) -> list[str]:
    """Without capitals, accents and punctuation."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain)


def squeeze(text: str) -> str:
    return "".join(words(text))


def index_people(people: Iterable[Person], keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
    index: dict[str, list[Person]] = {}
    for person in people:
        for key in set(keys(person)) - {""}:
            index.setdefault(key, []).append(person)
    return index


def find_columns(header: Row, known: str) -> list[int]:
    """The columns whose header is one of some words, in the order of the words."""
    squeezed = [squeeze(cell) for cell in header.cells]
    return [n for word in known.split() for n, cell in enumerate(squeezed) if cell == word]


def identity_columns(header: Row) -> Columns:
    first, last = find_columns(header, _FIRST_NAMES)[:1], find_columns(header, _LAST_NAMES)[:1]
    return Columns(
        keys=tuple(find_columns(header, _KEYS)),
        names=tuple(first + last if first and last else (find_columns(header, _NAMES) or last or first)[:1]),
        team=next(iter(find_columns(header, _TEAMS)), None),
    )


def read_people(rows: Sequence[Row], header: Row | None, columns: Columns) -> list[Person]:
    """The rows that stand for somebody, and not for a repeated header, a total or Canvas's test student."""
    people = []
    # A data frame writes a column of whole numbers as 1001.0 once it has an empty cell.
    floats = {n for n in columns.keys if all(re.fullmatch(r"(\d+\.0)?", row[n]) for row in rows)}
    for row in rows:
        keys = tuple(row[n].removesuffix(".0") if n in floats else _key(row[n]) for n in columns.keys)
        name = " ".join(filter(None, (row[column] for column in columns.names)))
        is_summary = next(filter(None, row.cells), "").lower().rstrip(":") in _SUMMARIES
        if (header and row.cells == header.cells) or name in _CANVAS_ROWS or is_summary:
            continue
        if any(map(squeeze, (*keys, name))):
            people.append(Person(row=row, keys=keys, name=name, team=row[columns.team]))
    return people


def _key(cell: str) -> str:
    """Brightspace puts # before an id, Excel users an apostrophe, and Moodle a word."""
    return found[1] if (found := _PARTICIPANT.fullmatch(cell)) else cell.removeprefix("#").removeprefix("'")
