"""Marks by hand in a grade folder: the staff's marks.csv, and our record of the files that its comments are on."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from judge.files.formats import read_json
from judge.files.writing import update_file, write_file
from judge.grading.comments import VERSIONS_FORMAT, CommentPlacer, FileVersions
from judge.grading.handmarks import MARKS_FILE, HandMarks, MarkRow
from judge.lms.sheets.marksheet import MarkedStudents, MarkSheet, blank_marks, mark_files, read_marks
from judge.model.errors import Diagnostic, Warn
from judge.model.grades import StudentGrade
from judge.model.intake import Intake, Review, Student
from judge.model.policy import Assignment
from judge.model.problem import Problem
from judge.model.text import points

_VERSIONS_FILE = "file-versions.json"


class Marking:
    """Reads marks.csv when it is made. Call `check` before the class is judged, and `apply` and `write` after it."""

    def __init__(self, folder: Path, assignment: Assignment | None, encoding: str | None, warn: Warn) -> None:
        self._folder = folder
        self._warn = warn
        self._is_assignment = assignment is not None
        self._rubric = assignment.rubric if assignment else {}
        self._sheet = MarkSheet()
        self._students: Sequence[Student] = ()
        self._versions = FileVersions()
        self._marks: HandMarks | None = None
        self._replaced: list[Review] = []
        if assignment:
            self._sheet = read_marks(folder, assignment.rubric, assignment.problems, encoding)
        else:
            for path in mark_files(folder):
                warn(Diagnostic("is read only for an assignment", str(path), fix="give --assignment"))

    @property
    def with_points(self) -> list[str]:
        """The keys of the students who were given points."""
        return [row.student for row in self._sheet.rows if row.points]

    def check(self, intake: Intake, problems: Sequence[Problem], served: Sequence[MarkRow] = ()) -> None:
        """Finds the student, the file and the line of each row. Those `served` count where the sheet has no points."""
        if not self._is_assignment:
            return
        earlier = self._earlier_versions()
        placer = CommentPlacer(intake, [problem.name for problem in problems], earlier)
        ids = {student.id for student in intake.students}
        gone = [Student(id=id_) for id_ in earlier.files if id_ not in ids]
        present, absent = MarkedStudents(intake.students), MarkedStudents(gone)

        def find(key: str) -> list[str]:
            return present.find(key) or absent.find(key)

        given = [row for row in self._sheet.rows if row.points is not None]
        own = {(student, row.item): row for row in given for student in find(row.student)}
        rows = list(self._sheet.rows)
        for row in served:
            other = own.get((row.student, row.item))
            if other is None:
                rows.append(row)
            elif other.points != row.points:
                reason = f"the points for {row.item} count in place of the server's {points(row.points or 0)}"
                self._replaced.append(Review(other.place, f"{reason}; empty them if those should count", row.student))
        self._marks = HandMarks(rows, self._rubric, intake.students, find, placer)
        self._students = intake.students
        self._versions = placer.versions

    def apply(self, students: Sequence[StudentGrade]) -> tuple[tuple[StudentGrade, ...], list[Review]]:
        """The grades with their marks and comments, and what the teacher should know of those."""
        if self._marks is None:
            return tuple(students), []
        marked = tuple(map(self._marks.apply, students))
        return marked, [*self._marks.review(marked), *self._sheet.review, *self._replaced]

    def write(self) -> list[Path]:
        """Stores the record, and returns the blank marks.csv if one had to be made."""
        if self._is_assignment:
            update_file(self._folder / _VERSIONS_FILE, msgspec.json.encode(self._versions))
        if not (self._rubric and self._students) or mark_files(self._folder):
            return []
        write_file(self._folder / MARKS_FILE, blank_marks(self._students, self._rubric))
        return [self._folder / MARKS_FILE]

    def _earlier_versions(self) -> FileVersions:
        path = self._folder / _VERSIONS_FILE
        versions = read_json(path, FileVersions, VERSIONS_FORMAT)
        if versions is None and path.exists():
            message = "is damaged, so every comment is taken to be on today's files"
            self._warn(Diagnostic(message, str(path), fix="check the comments on work that was handed in again"))
        return versions or FileVersions()
