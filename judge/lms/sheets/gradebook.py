"""Filling the teacher's own exported gradebook.

Only cells of the one column change, and only to a grade that was earned. A judge error, a student with nothing to
grade and an excused student leave the cell as it was. Every such cell, and every grade that is replaced, is listed.
"""

import re
import unicodedata
from collections.abc import Collection
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from judge.lms.sheets import worksheet
from judge.lms.sheets.layouts import Layout, Target, find_layout
from judge.lms.sheets.pairing import Pairing
from judge.lms.sheets.people import Person, find_columns, read_people
from judge.lms.sheets.table import Row, Table
from judge.model.grades import ClassGrades, StudentGrade
from judge.model.intake import Intake, Review
from judge.model.text import folded

_NOTHING = "has nothing to grade"
_EXCUSED = ("ex", "excused", "exempt", "exempted")


class Gradebook:
    """Call `identify` before grading and `fill` after it."""

    def __init__(self, table: Table, layout: Layout, target: Target) -> None:
        self._table = table
        self._layout = layout
        self._target = target
        self._people = read_people(layout.rows, layout.header, layout.who)
        self._rows: dict[str, Person] | None = None
        self._per_row = worksheet.maximum_column(layout.header, target.index) if layout.system == "moodle" else None
        numbers = [target.maximum, *(other.maximum for other in layout.targets)]
        numbers += [row[column] for row in layout.rows for column in (self._per_row, target.index)]
        self._comma = next((found[1] == "," for n in numbers if (found := re.search(r"\d([.,])\d\d?$", n))), False)

    @classmethod
    def open(cls, path: Path, column: str | None) -> Self:
        """`column` is a header, a title or a column's number in the LMS. It may be None if only one takes points."""
        table = Table(path)
        layout = find_layout(table)
        book = cls(table, layout, _choose(table, layout, column))
        if not book._people:
            raise table.error("lists no students", fix="export the gradebook with all its rows")
        if layout.system == "moodle" and find_columns(layout.header, "scale"):
            raise table.error("is graded on a scale, not in points", fix="set the assignment's grade type to Point")
        for person in book._people:
            book._maximum(person.row)
        return book

    def lend_ids(self, intake: Intake) -> Intake:
        """The intake with the student numbers and team members that only the LMS's own sheet ties to its ids."""
        if not self._is_native(intake):
            return intake
        merged = Pairing(intake, self._people, native=True).merged("", "")
        names = {student.id: student.name for student in intake.students}  # a roster may know one as a team's
        keep_names = intake.source == "canvas"
        students = tuple(replace(s, name=names.get(s.id, s.name)) if keep_names else s for s in merged.students)
        return replace(merged, students=students, review=merged.review[: len(intake.review)])

    def identify(self, intake: Intake, overridden: Collection[str] = ()) -> Intake:
        """The intake with what the sheet knows, and with those who are on one side only on the review list.

        Those with a key in `overridden` join the class even if they handed in nothing, so that their cell is filled.
        """
        pairing = Pairing(intake, self._people, native=self._is_native(intake))
        merged = pairing.merged(self._table.path.name, "matches no row of the gradebook, and is not in upload.csv")
        self._rows = pairing.rows
        students = {student.id: student for student in merged.students}
        wanted, left = set(map(folded, overridden)), []
        for person in pairing.absent():
            key = pairing.id_of(person)
            if (
                wanted.intersection(map(folded, person.keys))
                and key not in students
                and not pairing.is_in_doubt(person)
            ):
                students[key], self._rows[key] = person.as_student(key), person
            else:
                reason = f"{person} matches no submission, so the cell was left as it was"
                left.append(Review(self._table.place(person.row), reason))
        merged = replace(merged, students=tuple(students[k] for k in sorted(students)), review=(*merged.review, *left))
        if self._layout.system == "moodle":
            return worksheet.add_times(merged, self._table, self._layout.header, pairing.rows)
        return merged

    def fill(self, grades: ClassGrades) -> tuple[bytes, list[Review]]:
        """The sheet to upload, and what the teacher should know about it."""
        review: list[Review] = []
        if self._rows is None:
            students = tuple(grade.student for grade in grades.students)
            review += self.identify(Intake(source="folder", students=students, submissions=())).review
        values: dict[int, str] = {}
        unscaled = False
        listed = {item.student for item in grades.review}
        for grade in grades.students:
            if not (person := (self._rows or {}).get(grade.student.id)):
                continue
            old = person.row[self._target.index]
            if reason := _reason_to_leave(grade, old):
                note = f"{person} {reason}, so the cell was left {f'as {old}' if old else 'empty'}"
                if not old and reason == _NOTHING and grade.student.id in listed:
                    continue
            else:
                maximum = self._maximum(person.row)
                unscaled |= not maximum
                score = _scaled(grade, maximum)
                new = f"{score.normalize():f}".replace(".", "," if self._comma else ".")
                if (before := self._number(old)) != score:
                    values[person.row.line] = new
                note = f"the grade of {person} changes from {old} to {new}" if before not in (None, score) else ""
            if note:
                review.append(Review(self._table.place(person.row), note, grade.student.id))
        if unscaled:
            reason = f"gives no maximum for {self._target.title}, so the totals were written without scaling"
            review.append(Review(self._table.path.name, reason))
        return self._table.edited(self._target.index, values), review

    def _is_native(self, intake: Intake) -> bool:
        # Brightspace's sheet and download use different ids.
        return self._layout.system == intake.source != "brightspace"

    def _maximum(self, row: Row) -> Decimal | None:
        text = self._target.maximum or row[self._per_row]
        if text and self._number(text) is None:
            message = f'gives "{text}" as the maximum for {self._target.title}, which is not a number'
            line = 0 if self._target.maximum else row.line
            raise self._table.error(message, line=line, fix="export the gradebook again")
        return self._number(text)

    def _number(self, text: str) -> Decimal | None:
        text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text))
        if re.fullmatch(r"\d([.,]\d{1,15})?[eE][-+]?0*\d", text):
            return Decimal(text.replace(",", "."))
        # An LMS gives two decimals, or Moodle up to five, so one group of three digits is thousands unless it is
        # marked as this sheet marks decimals.
        if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+" if self._comma else r"[1-9]\d{0,2}(,\d{3})+", text):
            return Decimal(re.sub(r"\D", "", text))
        found = re.fullmatch(r"(-?\d[\d.,]{0,14}?)(?:[.,](\d{1,15}))?", text)
        return Decimal(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}") if found else None


def _choose(table: Table, layout: Layout, column: str | None) -> Target:
    header = layout.header
    found = layout.targets
    if column is not None:
        wanted = column.strip().casefold()
        found = [target for target in found if header[target.index].casefold() == wanted]
        found = found or [target for target in layout.targets if wanted in (target.title.casefold(), target.id)]
        if not found and not layout.targets:
            named = [n for n, cell in enumerate(header.cells) if cell.casefold() == wanted]
            found = [Target(index=n, title=header[n]) for n in named if n not in (*layout.who.keys, *layout.who.names)]
    if len(found) == 1:
        return found[0]
    free = [n for n, cell in enumerate(header.cells) if cell and n not in (*layout.who.keys, *layout.who.names)]
    listed = ", ".join(f'"{header[n]}"' for n in [target.index for target in found or layout.targets] or free)
    if found:
        message = f"has {len(found)} columns that could take the grades: {listed}"
    else:
        message = (
            "has no column that is known to take points" if column is None else f'has no column "{column}" for points'
        )
        message += f", but it has {listed}" if listed else ""
    fix = "name one with --column" if listed else "add the assignment in the LMS and export the gradebook again"
    raise table.error(message, line=header.line, fix=fix)


def _reason_to_leave(grade: StudentGrade, old: str) -> str:
    if grade.total is None:
        return "has a judge error"
    if old.casefold() in _EXCUSED:
        return "is excused"
    # Points without a submission come from an override.
    if not grade.total and not any(mark.submission for mark in grade.marks):
        return _NOTHING
    return ""


def _scaled(grade: StudentGrade, maximum: Decimal | None) -> Decimal:
    score = Decimal(str(grade.total))
    if maximum and grade.max_total:
        score = score * maximum / Decimal(str(grade.max_total))
    rounded = score.quantize(Decimal("0.01"), ROUND_HALF_UP)
    # Moodle drops a grade that rounding has lifted above the maximum.
    return maximum if maximum and score <= maximum < rounded else rounded
