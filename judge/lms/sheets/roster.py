"""The class list: names, who handed in nothing, and who is not on it."""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from judge.lms.sheets.pairing import Pairing
from judge.lms.sheets.people import Columns, Person, identity_columns, read_people
from judge.lms.sheets.table import HEADER_WITHIN, Table
from judge.model.intake import Intake, Review


def apply_roster(intake: Intake, path: Path) -> Intake:
    table = Table(path)
    pairing = Pairing(intake, _people(table, intake))
    merged = pairing.merged(path.name, "was graded, but matches no row of the roster")
    students = {student.id: student for student in merged.students}
    review = list(merged.review)
    for person in pairing.absent():
        key = pairing.id_of(person)
        if pairing.is_in_doubt(person) or key in students:
            review.append(Review(table.place(person.row), f"{person} could not be paired with a submission"))
        else:
            students[key] = person.as_student(key)
            review.append(Review(table.place(person.row), f"{person} is on the roster, but handed in nothing", key))
    return replace(merged, students=tuple(students[key] for key in sorted(students)), review=tuple(review))


def _people(table: Table, intake: Intake) -> list[Person]:
    found = [identity_columns(row) for row in table.rows[:HEADER_WITHIN]]
    start = max(range(len(found)), key=lambda n: (bool(found[n].keys), len(found[n].keys) + len(found[n].names)))
    columns = found[start]
    header = table.rows[start] if columns.keys or columns.names else None
    rows = table.rows[start + 1 :] if header else table.rows
    # Whatever its header says, a column that holds the download's ids is an id column.
    ids = {student.id for student in intake.students}
    hits = Counter(n for row in rows for n, cell in enumerate(row.cells) if cell in ids)
    if not columns.keys and hits:
        key = hits.most_common(1)[0][0]
        columns = replace(columns, keys=(key,), names=tuple(n for n in columns.names if n != key))
    elif not header:
        raise table.error("has no column of ids or names", fix="add a header row, such as id,name")
    if not header:
        key = columns.keys[0]
        first = next(n for n, row in enumerate(rows) if row[key] in ids)
        # Above the first known id, only what has the same shape is a student and not a title or a header.
        shape = _shape(rows[first][key])
        rows = [row for n, row in enumerate(rows) if n >= first or _shape(row[key]) == shape]
        worded = [n for n, cell in enumerate(rows[-1].cells) if n != key and cell[:1].isalpha() and "@" not in cell]
        columns = Columns(keys=(key,), names=tuple(worded[:1]))
    people = read_people(rows, header, columns)
    # A student in two sections is listed twice.
    unique = {(person.keys, person.name, 0 if person.id else person.row.line): person for person in reversed(people)}
    if not unique:
        raise table.error("lists no students", fix="add a row for each student below the header")
    return sorted(unique.values(), key=lambda person: person.row.line)


def _shape(key: str) -> tuple[bool, bool, bool]:
    return any(map(str.isdigit, key)), key.islower(), " " in key
