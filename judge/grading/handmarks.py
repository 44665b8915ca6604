"""Marks by hand: gives each student the rubric's points and the comments of marks.csv."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from judge.grading.comments import CommentPlacer, Misplaced
from judge.model.errors import Diagnostic, InputError
from judge.model.grades import Comment, RubricMark, StudentGrade
from judge.model.intake import Review, Student
from judge.model.text import counted, listed

MARKS_FILE = "marks.csv"
_MAX_MISTAKES = 20
_FILL_IN = "fill in the points, adding any row that is missing, and grade again"

Row = TypeVar("Row")
Result = TypeVar("Result")


class MarkRow(Struct, frozen=True, kw_only=True):
    """A row of marks.csv, which `path` and `row` locate. The other fields are its columns."""

    path: str
    row: int
    student: str
    item: str
    points: float | None
    file: str
    line: int | None
    comment: str

    @property
    def place(self) -> str:
        return f"{Path(self.path).name}:{self.row}"

    def error(self, message: str, fix: str) -> InputError:
        return InputError(Diagnostic(message, self.path, self.row, fix=fix))


def each_row(rows: Iterable[Row], read: Callable[[Row], Result]) -> list[Result]:
    """Reads every row, and raises the first mistakes together, so that one pass can mend them."""
    results = []
    mistakes: list[Diagnostic] = []
    for row in rows:
        try:
            results.append(read(row))
        except InputError as error:
            mistakes += error.diagnostics
    if mistakes:
        raise InputError(*mistakes[:_MAX_MISTAKES])
    return results


class HandMarks:
    """Making it checks the rows against the class. `find_students` gives the ids that a row's key may stand for."""

    def __init__(
        self,
        rows: Sequence[MarkRow],
        rubric: Mapping[str, float],
        students: Sequence[Student],
        find_students: Callable[[str], list[str]],
        placer: CommentPlacer,
    ) -> None:
        self._rubric = rubric
        self._find_students = find_students
        self._ids = {student.id for student in students}
        self._placer = placer
        self._marked: dict[tuple[str, str], MarkRow] = {}  # by student and item
        self._comments: dict[str, list[Comment]] = defaultdict(list)  # by student
        self._review: list[Review] = []
        each_row(rows, self._add)

    def apply(self, grade: StudentGrade) -> StudentGrade:
        """An item without points is pending, but for a student with no work to mark, who gets 0."""
        student = grade.student.id
        has_work = any(mark.submission or mark.score for mark in grade.marks)
        unmarked = None if has_work else 0.0
        rubric = []
        for item, maximum in self._rubric.items():
            row = self._marked.get((student, item))
            rubric.append(RubricMark(item=item, points=row.points if row else unmarked, maximum=maximum))
        return replace(grade, rubric=tuple(rubric), comments=tuple(self._comments.get(student, ())))

    def review(self, students: Sequence[StudentGrade], remedy: str = _FILL_IN) -> Iterator[Review]:
        """One line for each item that is pending for anybody, and the doubtful rows."""
        waiting = defaultdict(list)
        for grade in students:
            for mark in grade.rubric:
                if mark.points is None:
                    waiting[mark.item].append(grade.student.id)
        for item, ids in waiting.items():
            what = f"{item} is pending for {counted(len(ids), 'student')} ({listed(ids)}), and so is their total"
            yield Review(MARKS_FILE, f"{what}; {remedy}")
        yield from self._review

    def _add(self, row: MarkRow) -> None:
        student = self._student(row)
        if student not in self._ids:
            reason = f"{student} is not in this grading, so the row was not used; check that the download is whole"
            self._review.append(Review(row.place, reason, student))
            return
        if row.points is not None:
            first = self._marked.setdefault((student, row.item), row)
            if first is not row:
                message = f"{row.item} is marked twice for {student}, first on line {first.row}"
                raise row.error(message, "keep the points on one row; the other may keep its comment")
        comment = self._comment(student, row)  # a wrong file or line is a mistake even without words
        if comment.text:
            self._comments[student].append(comment)
        if comment.text and comment.flagged:
            what = f"{comment.file} has changed since this comment was written"
            remedy = "remove the comment, or change its line or wording to confirm it"
            self._review.append(Review(row.place, f"{what}; {remedy}", student))

    def _student(self, row: MarkRow) -> str:
        found = self._find_students(row.student)
        if not found:
            raise row.error(f"there is no student {row.student} in this class", "write an id from grades.csv")
        if len(found) > 1:
            fix = "write the whole id, after an apostrophe so that a spreadsheet keeps its zeros"
            raise row.error(f"{row.student} fits the students {listed(found)}", fix)
        return found[0]

    def _comment(self, student: str, row: MarkRow) -> Comment:
        comment = Comment(item=row.item, file=row.file, line=row.line, text=row.comment)
        if row.item and row.item not in self._rubric:
            comment = replace(comment, problem=row.item)
        try:
            return self._placer.place(student, comment)
        except Misplaced as mistake:
            raise row.error(mistake.message, mistake.fix) from None
