"""Reads Gradescope's exports: a folder for each student or team, and submission_metadata.yml to say whose it is."""

from msgspec import Struct
from msgspec.structs import replace

from judge.files.tree import Refused
from judge.files.yamlfile import stream_scalars
from judge.lms.downloads.dates import parse_time
from judge.lms.downloads.download import Download, FolderChild, StudentAttempt
from judge.model.errors import Diagnostic, InputError
from judge.model.intake import Review, Student
from judge.model.text import clean
from judge.model.units import MIB

_METADATA = "submission_metadata.yml"
_MAX_BYTES = 512 * MIB


class _SubmissionMetadata(Struct):
    submitters: dict[str, dict[str, str]] = {}  # by their place in the list
    created: str = ""


def read(level: list[FolderChild]) -> Download:
    metadata = next((child for child in level if child.name == _METADATA and child.is_file), None)
    if not metadata:
        return Download("gradescope", [], level)
    records = _records(metadata)
    attempts = []
    unassigned = []
    review = []
    for child in level:
        record = records.pop(child.name, _SubmissionMetadata())
        submitters = [_student(fields) for fields in record.submitters.values()]
        students = [student for student in submitters if student]
        if not students:
            if child is not metadata:
                unassigned.append(child)
            continue
        time = parse_time(record.created)
        items = child.contents()
        attempts += [StudentAttempt(student=student, path=child.path, items=items, time=time) for student in students]
        if len(students) < len(submitters):
            review.append(Review(child.path, "has a submitter with neither a student id nor an e-mail address"))
    review += [Review(metadata.path, f"lists {name}, which is not in the download") for name in records]
    return Download("gradescope", _separate_shared_ids(attempts, review), unassigned, review)


def _student(fields: dict[str, str]) -> Student | None:
    number, email = fields.get("sid", ""), fields.get("email", "")
    if not (number or email):
        return None
    return Student(id=number or email, name=fields.get("name", ""), aliases=(email,) if email else ())


def _separate_shared_ids(attempts: list[StudentAttempt], review: list[Review]) -> list[StudentAttempt]:
    """Uses the e-mail address as the id where two students typed the same one, and adds that to `review`."""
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
        apart.append(replace(attempt, student=student))
    return apart


def _records(metadata: FolderChild) -> dict[str, _SubmissionMetadata]:
    """The metadata by folder. The file holds every result of every attempt, so it is streamed to save memory."""
    fix = "export the submissions again"
    try:
        data = clean(metadata.items[0].entry.read(_MAX_BYTES))
    except Refused as refusal:
        raise InputError(Diagnostic(str(refusal), metadata.path, fix=fix)) from None
    records: dict[str, _SubmissionMetadata] = {}
    for keys, value in stream_scalars(data, metadata.path, fix):
        match [key.lstrip(":") for key in keys]:  # Ruby writes its symbols with a colon
            case [folder, "created_at"]:
                records.setdefault(folder, _SubmissionMetadata()).created = value
            case [folder, "submitters", place, key]:
                records.setdefault(folder, _SubmissionMetadata()).submitters.setdefault(place, {})[key] = value
    return records
