"""The export of `judge serve`: its manifest, and the attempts that it lists.

The manifest is a stored format. A field may be added, with a default, but never renamed.
"""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.files.formats import refuse_newer
from judge.files.tree import Refused, TreeEntry, open_tree
from judge.grading.overrides import Override
from judge.languages.catalog import Catalog
from judge.lms.downloads.upload import read_upload
from judge.model.errors import Diagnostic, InputError
from judge.model.intake import Review, Student, Submission
from judge.model.problem import Problem
from judge.model.program import SourceFile
from judge.model.units import MIB

SOURCE = "server"  # as in Intake
MANIFEST = "judge-export.json"
FORMAT = 1
_MAX_ENTRIES = 500_000
_MAX_BYTES = 512 * MIB  # of one file


class ExportedAttempt(Struct, frozen=True, kw_only=True):
    number: int  # higher for a later one
    student: str
    problem: str
    received: datetime
    folder: str  # in the export
    files: dict[str, str]  # each name as it was sent, by its name in that folder
    verdict: str  # the server's; empty if it was still in the queue
    score: float | None  # the server's, before weight and penalty


class ExportedMark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """As a row of marks.csv."""

    student: str
    item: str = ""
    points: float | None = None
    file: str = ""
    line: int | None = None
    comment: str = ""


class ExportedAssignment(Struct, frozen=True, kw_only=True):
    counting: tuple[int, ...] = ()  # the attempts that counted on the server, on whose files the comments are
    extensions: dict[str, datetime] = {}  # by student; those that staff granted on the server
    marks: tuple[ExportedMark, ...] = ()
    review: tuple[Review, ...] = ()  # what was left open about those marks, and about overrides


class Manifest(Struct, frozen=True, kw_only=True):
    format: int
    exported: datetime
    students: tuple[Student, ...]
    assignments: dict[str, ExportedAssignment]
    overrides: tuple[Override, ...]
    attempts: tuple[ExportedAttempt, ...]  # with those of people who have since joined the staff


class _Versioned(Struct):
    format: int


class ServerExport:
    def __init__(self, manifest: Manifest, entries: dict[str, TreeEntry]) -> None:
        self.manifest = manifest
        self._entries = entries

    def read(self, attempt: ExportedAttempt, problem: Problem, catalog: Catalog, encoding: str | None) -> Submission:
        """The attempt as the server read it. A file that is gone is not the student's fault, and so gives no score."""
        try:
            files = [SourceFile(sent, self._data(attempt.folder, name)) for name, sent in attempt.files.items()]
            work = read_upload(files, problem, catalog, encoding).work
        except Refused as refusal:
            work = Submission(student="", problem=problem.name, path="", program=None, judge_error=str(refusal))
        path = str(PurePosixPath(attempt.folder, work.path))
        return replace(work, student=attempt.student, path=path, time=attempt.received)

    def _data(self, folder: str, name: str) -> bytes:
        entry = self._entries.get(_composed(f"{folder}/{name}"), TreeEntry((), fault="is missing"))
        try:
            return entry.read(_MAX_BYTES)
        except Refused as refusal:
            raise Refused(f"the export's copy of {name} {refusal}") from None


@contextmanager
def open_export(path: Path) -> Iterator[ServerExport | None]:
    """The zip, or the folder that it was unpacked into. None for any other download.

    The manifest counts only at the very top, where no student can have put it.
    """
    if path.is_dir() and not (path / MANIFEST).is_file():
        yield None
        return
    with open_tree(path, max_entries=_MAX_ENTRIES) as listed:
        entries = {_composed(entry.path): entry for entry in listed}
        yield ServerExport(_manifest(entries[MANIFEST], path / MANIFEST), entries) if MANIFEST in entries else None


def _manifest(entry: TreeEntry, path: Path) -> Manifest:
    try:
        data = entry.read(_MAX_BYTES)
        refuse_newer(path, msgspec.json.decode(data, type=_Versioned).format, FORMAT)
        return msgspec.json.decode(data, type=Manifest)
    except (Refused, msgspec.DecodeError, UnicodeError) as error:
        message = str(error) if isinstance(error, Refused) else f"is damaged ({error})"
        raise InputError(Diagnostic(message, str(path), fix="export it again from the server")) from None


def _composed(path: str) -> str:
    """A Mac may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", path)
