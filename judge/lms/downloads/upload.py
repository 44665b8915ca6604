"""Reads the files that one student hands in for one problem, by the rules for a download."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from judge.files.tree import TreeEntry
from judge.languages.catalog import Catalog
from judge.lms.downloads.download import DownloadItem, StudentAttempt
from judge.lms.downloads.names import ProblemNames
from judge.lms.downloads.submissions import StudentWork
from judge.model.intake import Student, Submission
from judge.model.problem import Problem
from judge.model.program import SourceFile


class ReadUpload(Struct, frozen=True):
    work: Submission  # it names no student, and has a `reason` in place of a program if it cannot be read
    left_out: tuple[str, ...] = ()  # the files that are no part of the program, each with why


def read_upload(
    files: Sequence[SourceFile], problem: Problem, catalog: Catalog, encoding: str | None = None
) -> ReadUpload:
    """`files` have plain names and the bytes that were sent. Archives among them are unpacked."""
    entries = [TreeEntry((file.name,), len(file.data), partial(_start_of, file.data)) for file in files]
    attempt = StudentAttempt(
        student=Student(id=""), path="", items=[DownloadItem(each.parts, each) for each in entries]
    )
    found = StudentWork([attempt], [problem], ProblemNames([problem.name], (), catalog), encoding)
    left_out = tuple(f"{item.path} {item.reason}" for item in found.review if item.path)
    if found.submissions:
        return ReadUpload(found.submissions[0], left_out)
    reason = left_out[0] if left_out else "none of the files is source code"
    return ReadUpload(Submission(student="", problem=problem.name, path="", program=None, reason=reason))


def _start_of(data: bytes, size: int) -> bytes:
    return data[:size]
