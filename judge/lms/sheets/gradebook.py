"""Reads the teacher's own exported gradebook, and fills it with grades.

Only cells of the one column change, and only to a grade that was earned. A judge error, a pending mark, a student
with nothing to grade and an excused student leave the cell as it was. Every such cell, and every grade that is
replaced, is listed.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Set
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from judge.lms.downloads.moodle import feedback_folder
from judge.lms.sheets.layouts import GradebookLayout, GradeColumn, choose_column, find_layout
from judge.lms.sheets.pairing import Pairing
from judge.lms.sheets.participants import add_times, settle_numbers
from judge.lms.sheets.people import SheetPerson, find_columns, read_people
from judge.lms.sheets.table import Sheet, SheetRow
from judge.model.grades import ClassGrades, StudentGrade
from judge.model.intake import Intake, Review, Student
from judge.model.text import counted, folded, listed

_NOTHING = "has nothing to grade"
_PENDING = "has a mark that is pending"
_EXCUSED = ("ex", "excused", "exempt", "exempted")
_UNGRADED = ("", "-", "needs grading", "needs marking", "in progress")
_WORDED_GRADE = re.compile(r"[A-F][-+−]?|(in)?complete|pass|fail|[\d.,]+ ?%", re.IGNORECASE)


class CellGrade(Struct, frozen=True, kw_only=True):
    """What one student's cell is to hold."""

    student: str
    total: float | None
    max_total: float
    handed_in: bool
    pending: str = _PENDING  # why there is no total, in words that follow the student's name


class Gradebook:
    """A gradebook and the column of it that takes the grades. Call `identify` before grading and `fill` after it."""

    def __init__(self, sheet: Sheet, layout: GradebookLayout, column: GradeColumn) -> None:
        self._sheet = sheet
        self._layout = layout
        self._column = column
        self._people = read_people(layout.rows, layout.header, layout.identity)
        self._paired: dict[str, SheetPerson] | None = None  # by student id, once `identify` has run
        self._maximum_column = layout.worksheet.maximum if layout.worksheet else None  # Moodle has it on each row
        self._has_met_download = False

        numbers = [column.maximum, *(other.maximum for other in layout.grade_columns)]
        for row in layout.rows:
            numbers += [row[self._maximum_column], row[column.index]]
        self._decimal_mark = _find_decimal_mark(numbers)

    @classmethod
    def open(cls, path: Path, column: str | None, encoding: str | None = None) -> Self:
        """Reads and checks a gradebook. `column` is as `choose_column` takes it."""
        sheet = Sheet(path, encoding)
        layout = find_layout(sheet)
        if layout.worksheet and (find_columns(layout.header, "scale") or not (layout.worksheet.grade or column)):
            raise sheet.error("is graded on a scale, not in points", fix="set the assignment's grade type to Point")
        book = cls(sheet, layout, choose_column(sheet, layout, column))
        if not book._people:
            raise sheet.error("lists no students", fix="export the gradebook with all its rows")
        for person in book._people:
            book._maximum(person.row)  # refuses a bad one now, and not after the class is graded
        return book

    @property
    def title(self) -> str:
        """That of the column which takes the grades."""
        return self._column.title

    def for_column(self, column: GradeColumn) -> Self:
        """The same sheet with the same students identified, for filling another column."""
        other = type(self)(self._sheet, self._layout, column)
        other._paired = self._paired
        return other

    def add_ids(self, intake: Intake) -> Intake:
        """Adds the student numbers and team members that only the LMS's own sheet ties to the download's ids."""
        if not self._is_same_lms(intake):
            return intake
        intake = self._meet(intake)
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
        intake = self._meet(intake)
        pairing = Pairing(intake, self._people, same_lms=self._is_same_lms(intake))
        merged = pairing.merge(self._sheet.path.name, "matches no row of the gradebook, and is not in upload.csv")
        self._paired = dict(pairing.paired)
        students = {student.id: student for student in merged.students}
        review = [*merged.review, *self._sheet.review]
        overridden_keys = set(map(folded, overridden))
        for person in pairing.absent():
            key = pairing.id_of(person)
            has_override = any(folded(each) in overridden_keys for each in person.keys)
            if has_override and key not in students and not pairing.is_in_doubt(person):
                students[key] = person.as_student(key)
                self._paired[key] = person
            else:
                review.append(person.routine(self._sheet, "matches no submission, so the cell was left as it was"))
        if self._layout.worksheet and self._is_same_lms(intake):
            students |= _with_feedback_folders(students, self._paired, overridden_keys, merged)
        merged = replace(merged, students=tuple(students[key] for key in sorted(students)), review=tuple(review))
        if self._layout.worksheet:
            return add_times(merged, self._paired, self._layout.worksheet, self._sheet)
        return merged

    def participant_ids(self, intake: Intake) -> dict[str, str]:
        """Maps each identified student to the id that their folder has in a Moodle download, or will have."""
        if not (self._layout.worksheet and self._is_same_lms(intake)):
            return {}
        return {student: person.id for student, person in (self._paired or {}).items()}

    def rename(self, new_ids: Mapping[str, str]) -> None:
        """Follows a change of ids that was made after `identify`."""
        self._paired = {new_ids.get(student, student): person for student, person in (self._paired or {}).items()}

    def fill(self, grades: ClassGrades) -> tuple[bytes, list[Review]]:
        """Returns the sheet to upload, and what the teacher should know about it."""
        review: list[Review] = []
        if self._paired is None:
            students = tuple(grade.student for grade in grades.students)
            review += self.identify(Intake(source="folder", students=students, submissions=())).review
        already_listed = {item.student for item in grades.review}
        new_cells, about_cells = self.new_cells(map(_cell_grade, grades.students), already_listed)
        return self._sheet.edited(self._column.index, new_cells), review + about_cells

    def new_cells(
        self, grades: Iterable[CellGrade], already_listed: Collection[str]
    ) -> tuple[dict[int, str], list[Review]]:
        """Returns the cells that change, by line. Those `already_listed` are known to have handed in nothing."""
        review: list[Review] = []
        paired = self._paired or {}
        new_cells: dict[int, str] = {}  # by line
        some_unscaled = False
        waiting = []
        for grade in grades:
            student = grade.student
            if student not in paired:
                continue
            person = paired[student]
            place = self._sheet.place(person.row)
            old_cell = person.row[self._column.index]

            reason = _reason_to_leave(grade, old_cell, is_remark=self._is_remark(old_cell))
            if reason == _PENDING and not old_cell:  # a whole class may be waiting, so they share one line
                waiting.append(student)
                continue
            if reason:
                what = f"{reason}, so the cell was left {f'as {old_cell}' if old_cell else 'empty'}"
                if reason != _NOTHING or old_cell:
                    review.append(Review(place, f"{person} {what}", student))
                elif student not in already_listed:
                    review.append(person.routine(self._sheet, what, student))
                continue

            maximum = self._maximum(person.row)
            if not maximum:
                some_unscaled = True
            score = _scaled(grade, maximum)
            old_score = _parse_number(old_cell, self._decimal_mark)
            if score != old_score:
                new_cell = f"{score.normalize():f}".replace(".", self._decimal_mark)
                new_cells[person.row.line] = new_cell
                if old_cell.casefold() not in _UNGRADED:
                    note = f"the grade of {person} changes from {old_cell} to {new_cell}"
                    review.append(Review(place, note, student))
        if waiting:
            note = f"the cell was left empty for {counted(len(waiting), 'student')} with a pending mark"
            review.append(Review(self._sheet.path.name, f"{note} ({listed(waiting)})"))
        if some_unscaled:
            note = f"gives no maximum for {self._column.title}, so the totals were written without scaling"
            review.append(Review(self._sheet.path.name, note))
        return new_cells, review

    def _meet(self, intake: Intake) -> Intake:
        """Reads Moodle's worksheet and its download in the light of each other, once."""
        worksheet = self._layout.worksheet
        if self._has_met_download or not (worksheet and self._is_same_lms(intake)):
            return intake
        self._has_met_download = True
        worksheet.find_team([student.name for student in intake.students])
        self._people = read_people(self._layout.rows, self._layout.header, worksheet.identity())
        return settle_numbers(intake, self._people, worksheet.participant_word, self._sheet.path.name)

    def _is_remark(self, cell: str) -> bool:
        """Whether a cell holds something other than a grade, such as N/A."""
        if cell.casefold() in _UNGRADED or _WORDED_GRADE.fullmatch(cell):
            return False
        if self._layout.system == "blackboard":  # which has "Needs Grading" in the teacher's language
            return cell.casefold() in ("n/a", "na")
        return _parse_number(cell, self._decimal_mark) is None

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


def _with_feedback_folders(
    students: Mapping[str, Student], paired: Mapping[str, SheetPerson], overridden: Set[str], download: Intake
) -> dict[str, Student]:
    """Those with an override and no work in Moodle's download, each with the folder that takes their page to them."""
    with_work = {work.student for work in download.submissions}
    found = {}
    for key, person in paired.items():
        student = students[key]
        has_override = any(folded(each) in overridden for each in (key, *student.aliases))
        if has_override and key not in with_work and not student.folder and person.id.isdecimal():
            found[key] = replace(student, folder=feedback_folder(person.name or "Participant", person.id))
    return found


def _cell_grade(grade: StudentGrade) -> CellGrade:
    has_judge_error = any(mark.score is None and not mark.pending for mark in grade.marks)
    return CellGrade(
        student=grade.student.id,
        total=grade.total,
        max_total=grade.max_total,
        handed_in=any(mark.submission for mark in grade.marks),
        pending="has a judge error" if has_judge_error else _PENDING,
    )


def _reason_to_leave(grade: CellGrade, old_cell: str, *, is_remark: bool) -> str:
    """Says why a student's cell must stay as it is, or returns "" if it takes the grade."""
    if grade.total is None:
        return grade.pending
    if old_cell.casefold() in _EXCUSED:
        return "is excused"
    # Points without a submission come from an override or the rubric.
    if not grade.total and not grade.handed_in:
        return _NOTHING
    if is_remark:
        return "has a remark in place of a grade (empty the cell to have it filled)"
    return ""


def _scaled(grade: CellGrade, maximum: Decimal | None) -> Decimal:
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
    text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", cell)).replace("٫", ".")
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
