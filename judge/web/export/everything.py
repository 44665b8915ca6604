"""Packs all that a teacher needs to leave the server: the export that `judge grade` reads.

It takes no lock, so students hand in meanwhile. It needs no problem to be readable.
"""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from pathlib import PurePosixPath
from zipfile import ZipFile

import msgspec
from django.db import models

from judge.grading.overrides import Override
from judge.lms.downloads.server import FORMAT, MANIFEST, ExportedAssignment, ExportedAttempt, ExportedMark, Manifest
from judge.lms.sheets.exports import csv_bytes, text_cell
from judge.model.grades import StudentGrade
from judge.model.policy import Assignment
from judge.model.program import SourceFile
from judge.pages.reports import page_names
from judge.web.grading.grades import Grader, Record, the_class
from judge.web.grading.grants import review_overrides
from judge.web.marking.handmarks import mark_review, mark_rows
from judge.web.marking.stored import papers
from judge.web.models.accounts import Account, Role
from judge.web.models.grants import Extension, ExtraAttempts, LogEntry, ScoreOverride
from judge.web.models.marking import LineComment, Marking, Release, SecondLook
from judge.web.models.work import Attempt
from judge.web.term import Term

_UPLOADS_AT_ONCE = 2  # in memory; each may have 10 MiB
# For people to read. Named one by one, so that no table of secrets can get in.
_TABLES: dict[str, type[models.Model]] = {
    "extensions": Extension,
    "extra-attempts": ExtraAttempts,
    "overrides": ScoreOverride,
    "marks": Marking,
    "comments": LineComment,
    "releases": Release,
    "second-looks": SecondLook,
    "log": LogEntry,
}
_README = f"""\
This is all that a course-judge server held at {{time:%Y-%m-%d %H:%M:%S}} UTC. Keep it private.

To grade an assignment, run this in the course's folder. Extensions, slip days, overrides and marks by hand count.

    judge grade THIS.zip --assignment NAME

In a course without assignments, give --out DIR in place of --assignment.

attempts/   every attempt as it was sent, under STUDENT/PROBLEM/NUMBER
roster.csv  the students who are enrolled, for --roster
records/    the attempts' times, all accounts, what staff granted and wrote, and the log; times are in UTC
{MANIFEST}   what judge grade reads in place of those tables

The course's own files, passwords, tokens, trial runs and the staff's own attempts are not in here.
"""


def pack_everything(archive: ZipFile, term: Term) -> None:
    attempts = tuple(sorted(_pack_attempts(archive), key=lambda attempt: attempt.number))
    records = Grader(term, the_class()).records  # after the attempts, so that none lacks its student
    overrides = ScoreOverride.objects.values_list("account__key", "problem", "score", "add", "reason").order_by("pk")
    extensions: dict[str, dict[str, datetime]] = defaultdict(dict)
    for name, key, until in Extension.objects.values_list("assignment", "account__key", "until"):
        extensions[name][key] = until
    manifest = Manifest(
        format=FORMAT,
        exported=term.now,
        students=tuple(record.account.student for record in records),
        assignments={item.name: _assignment(item, records, extensions[item.name]) for item in term.assignments},
        overrides=tuple(
            Override(student=key, problem=problem, score=score, add=add, reason=reason or "no reason was given")
            for key, problem, score, add, reason in overrides
        ),
        attempts=attempts,
    )
    archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    archive.writestr("README.txt", _README.format(time=term.now))
    archive.writestr("roster.csv", _roster([record.account for record in records if record.account.is_active]))
    _pack_table(archive, "attempts", _attempt_rows(attempts))
    _pack_table(archive, "accounts", _account_rows())
    for name, model in _TABLES.items():
        _pack_table(archive, name, _rows(model))


def _pack_attempts(archive: ZipFile) -> Iterator[ExportedAttempt]:
    """In no order, since to sort the rows the database would hold the uploads in memory."""
    columns = ("pk", "account__key", "problem", "received", "verdict", "score", "upload__packed_files")
    rows = Attempt.objects.filter(kind=Attempt.Kind.GRADED).values_list(*columns)
    for number, key, problem, received, verdict, score, packed in rows.iterator(_UPLOADS_AT_ONCE):
        files = msgspec.msgpack.decode(packed, type=list[SourceFile])
        folder = f"attempts/{_safe_names([key])[key]}/{_safe_names([problem])[problem]}/{number}"
        names = _safe_names([file.name for file in files])
        for file in files:
            archive.writestr(f"{folder}/{names[file.name]}", file.data)
        yield ExportedAttempt(
            number=number,
            student=key,
            problem=problem,
            received=received,
            folder=folder,
            files={names[file.name]: file.name for file in files},
            verdict=verdict,
            score=score,
        )


def _safe_names(names: Collection[str]) -> dict[str, str]:
    """Each as it is, if any system can unpack it. Otherwise a name that no other has, with the same suffix."""
    safe = {}
    for name, page in page_names(names).items():
        stem, suffix = page.removesuffix(".html"), PurePosixPath(name).suffix
        safe[name] = stem + suffix if stem != name and suffix[1:].isalnum() and len(suffix) < 10 else stem
    return safe


def _assignment(assignment: Assignment, records: list[Record], extensions: dict[str, datetime]) -> ExportedAssignment:
    marks = [
        ExportedMark(
            student=row.student, item=row.item, points=row.points, file=row.file, line=row.line, comment=row.comment
        )
        for row in mark_rows(assignment, records)
    ]
    unscored = [StudentGrade(record.account.student, ()) for record in records]  # `judge grade` checks the scores
    return ExportedAssignment(
        counting=tuple(one.id for record in records for one in record.standings[assignment.name].counting.values()),
        extensions=extensions,
        marks=tuple(marks),
        review=(*mark_review(papers(assignment, records)), *review_overrides(assignment.problems, unscored)),
    )


def _roster(accounts: Collection[Account]) -> bytes:
    rows = [[text_cell(text) for text in (one.key, one.name, one.email)] for one in accounts]
    return csv_bytes([["id", "name", "email"], *rows])


def _attempt_rows(attempts: Collection[ExportedAttempt]) -> Iterator[Collection[object]]:
    yield "number", "student", "problem", "received", "verdict", "score", "folder"
    for one in attempts:
        yield one.number, one.student, one.problem, one.received, one.verdict, one.score, one.folder


def _account_rows() -> Iterator[Collection[object]]:
    yield "id", "name", "email", "other_ids", "role", "is_open"
    for one in Account.objects.order_by("key"):
        yield one.key, one.name, one.email, " ".join(one.aliases), Role(one.role).label.lower(), one.is_active


def _rows(model: type[models.Model]) -> Iterator[Collection[object]]:
    """A whole table, with people under their ids."""
    fields = [field for field in model._meta.get_fields() if isinstance(field, models.Field)]
    yield ["number" if field.name == "id" else field.name for field in fields]
    columns = [f"{field.name}__key" if field.related_model is Account else field.name for field in fields]
    yield from model._default_manager.order_by("pk").values_list(*columns).iterator()


def _pack_table(archive: ZipFile, name: str, rows: Iterator[Collection[object]]) -> None:
    with archive.open(f"records/{name}.csv", "w") as member, io.TextIOWrapper(member, "utf-8-sig", newline="") as text:
        csv.writer(text).writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, Mapping):
        value = json.dumps(value, ensure_ascii=False)
    return "\n".join(map(text_cell, value.split("\n"))) if isinstance(value, str) else value
