"""Finds the file that a comment is on, and tells whether that file has changed since the comment was written.

Staff are taken to have read the files of the last grading before their comment appeared.
"""

from collections.abc import Collection
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from judge.model.errors import suggest
from judge.model.grades import Comment
from judge.model.intake import Intake, Submission
from judge.model.program import digest
from judge.model.text import counted, folded, listed

VERSIONS_FORMAT = 1


class WorkFile(Struct, frozen=True):
    """One version of a file that a student handed in."""

    problem: str
    name: str  # as the student's page shows it
    path: str  # in the download, where that is known
    digest: str
    lines: int  # 0 if it could not be read


class FileVersions(Struct, frozen=True):
    """What one grading leaves for the next."""

    format: int = VERSIONS_FORMAT
    files: dict[str, list[WorkFile]] = {}  # by student
    commented: dict[str, WorkFile] = {}  # by a comment's key: the version that it was written for


class Misplaced(Exception):
    """A comment names a place that the student's work does not have."""

    def __init__(self, message: str, fix: str) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix


class CommentPlacer:
    def __init__(self, intake: Intake, graded: Collection[str], earlier: FileVersions) -> None:
        self._earlier = earlier
        files = {}
        for student in intake.students:
            files[student.id] = [file for file in earlier.files.get(student.id, []) if file.problem not in graded]
        for submission in intake.submissions:
            files[submission.student] += _work_files(submission)
        # Nothing is forgotten, since a student, a problem or a row that one grading lacks may be back in the next.
        self.versions = FileVersions(files={**earlier.files, **files}, commented=dict(earlier.commented))

    def place(self, student: str, comment: Comment) -> Comment:
        """The comment with its problem, its file's name as the page shows it, and its flag. Raises Misplaced."""
        if not comment.file and comment.line is None:
            return comment
        current = self.versions.files[student]
        key = digest(student, comment.problem, folded(comment.file), comment.line, comment.text.split())[:32]
        if key not in self.versions.commented:
            self.versions.commented[key] = self._version_meant(student, comment)
        meant = self.versions.commented[key]
        unchanged = [file.name for file in current if (file.problem, file.digest) == (meant.problem, meant.digest)]
        is_renamed = bool(unchanged) and meant.name not in [file.name for file in current]
        name = unchanged[0] if is_renamed else meant.name
        return replace(comment, problem=meant.problem, file=name, flagged=name not in unchanged)

    def _version_meant(self, student: str, comment: Comment) -> WorkFile:
        """That of the last grading, if it had such a place, and otherwise today's."""
        try:
            return _find_file(self._earlier.files.get(student, []), student, comment)
        except Misplaced:
            return _find_file(self.versions.files[student], student, comment)


def _work_files(submission: Submission) -> list[WorkFile]:
    problem, path = submission.problem, submission.path
    if submission.program is None:
        return [WorkFile(problem, PurePosixPath(path).name, path, "", 0)]
    files = []
    for file in submission.program.files:
        lines = len(file.data.removesuffix(b"\n").split(b"\n"))
        own_path = path if file is submission.program.main else ""
        files.append(WorkFile(problem, file.name, own_path, digest(file.data)[:32], lines))
    return files


def _find_file(files: list[WorkFile], student: str, comment: Comment) -> WorkFile:
    if comment.problem:
        files = [file for file in files if file.problem == comment.problem]
    if not files:
        raise Misplaced(f"{student} handed in no file for this comment", "empty the cells file and line")
    found = _files_named(files, comment.file) if comment.file else files
    if not found:
        raise Misplaced(f"{student} has no file {comment.file}", suggest(comment.file, [file.name for file in files]))
    if len(found) > 1:
        choices = listed([f"{file.problem}/{file.name}" for file in found])
        raise Misplaced(f"several files of {student} could be meant", f"in the cell file, write one of {choices}")
    file = found[0]
    if file.lines and comment.line and comment.line > file.lines:
        message = f"line {comment.line} is past the end of {file.name}, which has {counted(file.lines, 'line')}"
        raise Misplaced(message, "write a line that the student's page shows, or leave the cell empty")
    return file


def _files_named(files: list[WorkFile], written: str) -> list[WorkFile]:
    """The files with this very name, or else those whose paths end most like it."""
    if exact := [file for file in files if written in (file.name, f"{file.problem}/{file.name}")]:
        return exact
    steps = folded(written).replace("\\", "/").split("/")
    for start in range(len(steps)):
        ending = "/" + "/".join(steps[start:])
        found = []
        for file in files:
            paths = (f"/{file.problem}/{file.name}", f"/{file.path}")
            if any(folded(path).endswith(ending) for path in paths):
                found.append(file)
        if found:
            return found
    return []
