"""Reads the teacher's own exported gradebook, and fills it with grades.

Only cells of the one column change, and only to a grade that was earned. A judge error, a student with nothing to
grade and an excused student leave the cell as it was. Every such cell, and every grade that is replaced, is listed.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from judge.lms.downloads.dates import parse_time
from judge.lms.sheets.layouts import GradebookLayout, GradeColumn, MoodleColumns, choose_column, find_layout
from judge.lms.sheets.pairing import Pairing
from judge.lms.sheets.people import SheetPerson, find_columns, read_people
from judge.lms.sheets.table import Sheet, SheetRow
from judge.model.grades import ClassGrades, StudentGrade
from judge.model.intake import Intake, Review, Submission
from judge.model.text import folded

_NOTHING = "has nothing to grade"
_EXCUSED = ("ex", "excused", "exempt", "exempted")
# In any language an extension ends Moodle's status, and no other part of it holds a year.
_EXTENSION = re.compile(r"(?:\D*[:：] *)?(.*\d{4}.*)")


class Gradebook:
    """A gradebook and the column of it that takes the grades. Call `identify` before grading and `fill` after it."""

    def __init__(self, sheet: Sheet, layout: GradebookLayout, column: GradeColumn) -> None:
        self._sheet = sheet
        self._layout = layout
        self._column = column
        self._people = read_people(layout.rows, layout.header, layout.identity)
        self._paired: dict[str, SheetPerson] | None = None  # by student id, once `identify` has run
        self._maximum_column: int | None = None  # Moodle gives the maximum on each row
        if layout.system == "moodle":
            self._maximum_column = layout.moodle_maximum_column(column)

        numbers = [column.maximum, *(other.maximum for other in layout.grade_columns)]
        for row in layout.rows:
            numbers += [row[self._maximum_column], row[column.index]]
        self._decimal_mark = _find_decimal_mark(numbers)

    @classmethod
    def open(cls, path: Path, column: str | None, encoding: str | None = None) -> Self:
        """Reads and checks a gradebook. `column` is as `choose_column` takes it."""
        sheet = Sheet(path)
        layout = find_layout(sheet)
        book = cls(sheet, layout, choose_column(sheet, layout, column))
        if not book._people:
            raise sheet.error("lists no students", fix="export the gradebook with all its rows")
        if layout.system == "moodle" and find_columns(layout.header, "scale"):
            raise sheet.error("is graded on a scale, not in points", fix="set the assignment's grade type to Point")
        for person in book._people:
            book._maximum(person.row)  # refuses a bad one now, and not after the class is graded
        return book

    def add_ids(self, intake: Intake) -> Intake:
        """Adds the student numbers and team members that only the LMS's own sheet ties to the download's ids."""
        if not self._is_same_lms(intake):
            return intake
        merged = Pairing(intake, self._people, same_lms=True).merge("", "")
        students = merged.students
        if intake.source == "canvas":  # a roster may know the download's name as a team's
            names = {student.id: student.name for student in intake.students}
            students = tuple(replace(student, name=names.get(student.id, student.name)) for student in students)
        # What is new on the review list is left for `identify` to report.
        return replace(merged, students=students, review=merged.review[: len(intake.review)])

    def identify(self, intake: Intake, overridden: Collection[str] = ()) -> Intake:
        """Adds what the sheet knows to the intake, and lists for review who is on one side only.

        Those with a key in `overridden` join the class even if they handed in nothing, so that their cell is filled.
        """
        pairing = Pairing(intake, self._people, same_lms=self._is_same_lms(intake))
        merged = pairing.merge(self._sheet.path.name, "matches no row of the gradebook, and is not in upload.csv")
        self._paired = dict(pairing.paired)
        students = {student.id: student for student in merged.students}
        review = list(merged.review)
        overridden_keys = set(map(folded, overridden))
        for person in pairing.absent():
            key = pairing.id_of(person)
            has_override = any(folded(each) in overridden_keys for each in person.keys)
            if has_override and key not in students and not pairing.is_in_doubt(person):
                students[key] = person.as_student(key)
                self._paired[key] = person
            else:
                reason = f"{person} matches no submission, so the cell was left as it was"
                review.append(Review(self._sheet.place(person.row), reason))
        merged = replace(merged, students=tuple(students[key] for key in sorted(students)), review=tuple(review))
        if self._layout.system == "moodle":
            return self._add_moodle_times(merged, self._paired)
        return merged

    def fill(self, grades: ClassGrades) -> tuple[bytes, list[Review]]:
        """Returns the sheet to upload, and what the teacher should know about it."""
        review: list[Review] = []
        if self._paired is None:
            students = tuple(grade.student for grade in grades.students)
            review += self.identify(Intake(source="folder", students=students, submissions=())).review
        paired = self._paired or {}
        already_listed = {item.student for item in grades.review}
        new_cells: dict[int, str] = {}  # by line
        some_unscaled = False
        for grade in grades.students:
            student = grade.student.id
            if student not in paired:
                continue
            person = paired[student]
            place = self._sheet.place(person.row)
            old_cell = person.row[self._column.index]

            reason = _reason_to_leave(grade, old_cell)
            if reason:
                is_repetition = reason == _NOTHING and not old_cell and student in already_listed
                if not is_repetition:
                    state = f"as {old_cell}" if old_cell else "empty"
                    review.append(Review(place, f"{person} {reason}, so the cell was left {state}", student))
                continue

            maximum = self._maximum(person.row)
            if not maximum:
                some_unscaled = True
            score = _scaled(grade, maximum)
            old_score = _parse_number(old_cell, self._decimal_mark)
            if score != old_score:
                new_cell = f"{score.normalize():f}".replace(".", self._decimal_mark)
                new_cells[person.row.line] = new_cell
                if old_score is not None:
                    note = f"the grade of {person} changes from {old_cell} to {new_cell}"
                    review.append(Review(place, note, student))
        if some_unscaled:
            note = f"gives no maximum for {self._column.title}, so the totals were written without scaling"
            review.append(Review(self._sheet.path.name, note))
        return self._sheet.edited(self._column.index, new_cells), review

    def _is_same_lms(self, intake: Intake) -> bool:
        # Brightspace's sheet and download use different ids.
        return self._layout.system == intake.source and intake.source != "brightspace"

    def _maximum(self, row: SheetRow) -> Decimal | None:
        text = self._column.maximum or row[self._maximum_column]
        maximum = _parse_number(text, self._decimal_mark)
        if text and maximum is None:
            message = f'gives "{text}" as the maximum for {self._column.title}, which is not a number'
            line = 0 if self._column.maximum else row.line
            raise self._sheet.error(message, line=line, fix="export the gradebook again")
        return maximum

    def _add_moodle_times(self, intake: Intake, paired: Mapping[str, SheetPerson]) -> Intake:
        """Adds what only Moodle's grading worksheet knows: when students handed in, and their extensions."""
        columns = self._layout.moodle_columns()
        submissions = []
        review = []
        for submission in intake.submissions:
            person = paired.get(submission.student)
            if person:
                submission, doubts = _read_moodle_row(submission, person, columns)
                review += [Review(self._sheet.place(person.row), doubt, submission.student) for doubt in doubts]
            submissions.append(submission)
        distinct = dict.fromkeys(review)  # one row serves all of a student's problems
        return replace(intake, submissions=tuple(submissions), review=(*intake.review, *distinct))


def _read_moodle_row(work: Submission, person: SheetPerson, columns: MoodleColumns) -> tuple[Submission, list[str]]:
    """Returns the submission with its time, lateness and extension, and what the teacher should check in the row."""
    modified, status = person.row[columns.modified], person.row[columns.status]
    time = work.time or parse_time(modified)
    late = work.late or re.search(r"\blate\b", status) is not None
    granted = _EXTENSION.search(status.rpartition(" - ")[2])
    extension = parse_time(granted[1]) if granted else None

    doubts = []
    if granted and not extension:
        doubts.append(f"the extension until {granted[1]!r} could not be read")
    if not time and re.search(r"\d", modified):
        doubts.append(f"the time {modified!r} could not be read")
    if status.startswith("Draft"):
        doubts.append(f"{person} was graded on a draft that was never submitted")
    if person.row[columns.changeable] == "No":
        doubts.append(f"Moodle will not change the grade of {person}: it is locked")
    return replace(work, time=time, late=late, extension=extension), doubts


def _reason_to_leave(grade: StudentGrade, old_cell: str) -> str:
    """Says why a student's cell must stay as it is, or returns "" if it takes the grade."""
    if grade.total is None:
        return "has a judge error"
    if old_cell.casefold() in _EXCUSED:
        return "is excused"
    # Points without a submission come from an override.
    if not grade.total and not any(mark.submission for mark in grade.marks):
        return _NOTHING
    return ""


def _scaled(grade: StudentGrade, maximum: Decimal | None) -> Decimal:
    """Returns the student's total on the column's scale, to two decimals."""
    score = Decimal(str(grade.total))
    if maximum and grade.max_total:
        score = score * maximum / Decimal(str(grade.max_total))
    rounded = score.quantize(Decimal("0.01"), ROUND_HALF_UP)
    # Moodle drops a grade that rounding has lifted above the maximum.
    if maximum and score <= maximum < rounded:
        return maximum
    return rounded


def _find_decimal_mark(numbers: Iterable[str]) -> str:
    """Returns the point or comma of the first number that has one or two decimals."""
    for number in numbers:
        if found := re.search(r"\d([.,])\d\d?$", number):
            return found[1]
    return "."


def _parse_number(cell: str, decimal_mark: str) -> Decimal | None:
    """Reads a number such as 7.5, 7,5, 1.000,00, 1'000 or 1E+2. Returns None for anything else."""
    text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"\d([.,]\d{1,15})?[eE][-+]?0*\d", text):
        return Decimal(text.replace(",", "."))
    # An LMS gives two decimals, or Moodle up to five, so one group of three digits is thousands unless it is
    # marked as this sheet marks decimals.
    thousands_mark = "." if decimal_mark == "," else ","
    if re.fullmatch(rf"[1-9]\d{{0,2}}([{thousands_mark}]\d{{3}})+", text):
        return Decimal(text.replace(thousands_mark, ""))
    found = re.fullmatch(r"(?P<whole>-?\d[\d.,]{0,14}?)(?:[.,](?P<fraction>\d{1,15}))?", text)
    if not found:
        return None
    whole = re.sub("[.,]", "", found["whole"])
    return Decimal(f"{whole}.{found['fraction'] or 0}")
