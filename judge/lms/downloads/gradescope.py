"""Gradescope: a folder for each submission, and submission_metadata.yml to say whose it is. A team shares one."""

from msgspec import Struct

from judge.files.tree import MIB, Refused
from judge.files.yamlfile import stream_scalars
from judge.lms.downloads.dates import parse_time
from judge.lms.downloads.download import Attempt, Child, Download
from judge.model.errors import Diagnostic, InputError
from judge.model.intake import Review, Student
from judge.model.text import clean

_METADATA = "submission_metadata.yml"
_MAX_BYTES = 512 * MIB


class _Record(Struct):
    submitters: dict[str, dict[str, str]] = {}  # by their place in the list
    created: str = ""


def read(level: list[Child]) -> Download:
    metadata = next((child for child in level if child.name == _METADATA and child.is_file), None)
    if not metadata:
        return Download("gradescope", [], level)
    records = _records(metadata)
    attempts, strays, review = [], [], []
    for child in level:
        record = records.pop(child.name, None)
        if record and (students := [s for fields in record.submitters.values() if (s := _student(fields))]):
            time, items = parse_time(record.created), child.contents()
            attempts += [Attempt(student=student, path=child.path, items=items, time=time) for student in students]
            if len(students) < len(record.submitters):
                review.append(Review(child.path, "has a submitter with neither a student id nor an e-mail address"))
        elif child is not metadata:
            strays.append(child)
    review += [Review(metadata.path, f"lists {name}, which is not in the download") for name in records]
    return Download("gradescope", _tell_apart(attempts, review), strays, review)


def _student(fields: dict[str, str]) -> Student | None:
    number, email = fields.get("sid", ""), fields.get("email", "")
    if not (number or email):
        return None
    return Student(id=number or email, name=fields.get("name", ""), aliases=(email,) if email else ())


def _tell_apart(attempts: list[Attempt], review: list[Review]) -> list[Attempt]:
    """Students can type their own id, so two may have the same. Their accounts, the e-mail addresses, differ."""
    accounts: dict[str, set[tuple[str, ...]]] = {}
    for attempt in attempts:
        accounts.setdefault(attempt.student.id, set()).add(attempt.student.aliases)
    apart = []
    for attempt in attempts:
        student = attempt.student
        if len(accounts[student.id]) > 1 and student.aliases:
            reason = f"shares the student id {student.id} with another account, so the e-mail address is the id"
            student = Student(id=student.aliases[0], name=student.name)
            review.append(Review(attempt.path, reason, student.id))
        apart.append(Attempt(student=student, path=attempt.path, items=attempt.items, time=attempt.time))
    return apart


def _records(metadata: Child) -> dict[str, _Record]:
    """The file holds every result of every attempt, so it is streamed: loading it would take many times its size."""
    fix = "export the submissions again"
    try:
        data = clean(metadata.items[0].entry.read(_MAX_BYTES))
    except Refused as refusal:
        raise InputError(Diagnostic(str(refusal), metadata.path, fix=fix)) from None
    records: dict[str, _Record] = {}
    for keys, value in stream_scalars(data, metadata.path, fix):
        match [key.lstrip(":") for key in keys]:  # Ruby writes its symbols with a colon
            case [folder, "created_at"]:
                records.setdefault(folder, _Record()).created = value
            case [folder, "submitters", place, key]:
                records.setdefault(folder, _Record()).submitters.setdefault(place, {})[key] = value
    return records
