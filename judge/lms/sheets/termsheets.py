"""What a teacher takes away from a term: total.csv, and the gradebook with a column filled for each assignment."""

import re
from collections import Counter

from msgspec.structs import replace

from judge.lms.sheets.exports import csv_bytes, text_cell
from judge.lms.sheets.gradebook import CellGrade, Gradebook
from judge.lms.sheets.layouts import GradebookLayout, GradeColumn, choose_column, find_layout
from judge.lms.sheets.people import squeeze
from judge.lms.sheets.table import Sheet
from judge.model.intake import Intake, Review, Student
from judge.model.term import GradedAssignment, TermGrades, TermRow
from judge.model.text import folded, listed, points

_MOODLE_COLUMN = re.compile(r"[^:]+: (?P<title>.*) \(Real\)")  # as in "Assignment: Week 1 (Real)"


def total_csv(term: TermGrades) -> bytes:
    """Each assignment's score before its weight, and the total. What is pending is not a number."""
    rows = [["id", "name", *(text_cell(assignment.name) for assignment in term.assignments), "total"]]
    for row in term.rows:
        scores = [*(score.points if score else 0 for score in row.scores), row.total]
        cells = ["pending" if score is None else points(score) for score in scores]
        rows.append([text_cell(row.student.id), text_cell(row.student.name), *cells])
    return csv_bytes(rows)


def fill_term(term: TermGrades, sheet: Sheet, total_title: str | None) -> tuple[bytes, list[Review]]:
    """Returns the sheet to upload, and what the teacher should know about it."""
    layout = find_layout(sheet)
    if layout.worksheet:
        fix = "export the course's grades (Grades, Export, Plain text file), or give this sheet to judge grade"
        raise sheet.error("is the grading worksheet of one assignment", fix=fix)
    total_column = choose_column(sheet, layout, total_title) if total_title else None
    columns, review = _match_columns(term, sheet, layout, total_column)
    grades = {column: _assignment_grades(term, index) for index, column in columns.items()}
    if total_column:
        grades[total_column] = [_total_grade(row, term.maximum) for row in term.rows]
    if not grades:
        fix = "give an assignment its column's title in course.yaml, or name the total's column with --column"
        raise sheet.error("has no column with the name or title of a graded assignment", fix=fix)

    book = Gradebook(sheet, layout, next(iter(grades)))
    students = tuple(_lasting(row) for row in term.rows)
    for item in book.identify(Intake(source="folder", students=students, submissions=())).review:
        review.append(Review(sheet.path.name if item.path == item.student else item.path, item.reason))
    everybody = {student.id for student in students}  # the page already shows what they did not hand in
    cells = {}
    for column, own in grades.items():
        cells[column.index], notes = book.for_column(column).new_cells(own, everybody)
        review += [Review(note.path, f"{column.title}: {note.reason}", note.student) for note in notes]
    return sheet.edited_columns(cells), review


def _lasting(row: TermRow) -> Student:
    """The student, under an id that cannot equal another's in the sheet by chance, as a Moodle number can."""
    student = row.student
    return student if student.aliases else Student(id=f"{student.id} in total.csv", name=student.name)


def _match_columns(
    term: TermGrades, sheet: Sheet, layout: GradebookLayout, total_column: GradeColumn | None
) -> tuple[dict[int, GradeColumn], list[Review]]:
    """Finds each assignment's column, by its index. No column serves two."""
    identity = (*layout.identity.keys, *layout.identity.names)
    plain = [GradeColumn(index=n, title=cell) for n, cell in enumerate(layout.header.cells) if n not in identity]
    candidates = [column for column in (layout.grade_columns if layout.system else plain) if column != total_column]
    fitting = [_fitting(assignment, candidates) for assignment in term.assignments]
    claims = Counter(column for found in fitting for column in found)
    columns = {}
    review = []
    for index, (assignment, found) in enumerate(zip(term.assignments, fitting, strict=True)):
        if len(found) == 1 and claims[found[0]] == 1:
            columns[index] = found[0]
            continue
        headers = listed([f'"{layout.header[column.index]}"' for column in found])
        fault = f"does not make clear whether {headers} is for" if found else "has no column for"
        remedy = "give the assignment and its column a title that they alone have"
        review.append(Review(sheet.path.name, f"{fault} {assignment.name}, so that was not filled; {remedy}"))
    return columns, review


def _fitting(assignment: GradedAssignment, columns: list[GradeColumn]) -> list[GradeColumn]:
    """The columns with the assignment's title or name. Failing that, spaces and punctuation may differ."""
    for simplified in (folded, _words_and_numbers):
        wanted = {simplified(assignment.title), simplified(assignment.name)} - {""}
        if found := [column for column in columns if simplified(_title(column)) in wanted]:
            return found
    return []


def _words_and_numbers(title: str) -> str:
    """The same for "HW 1" and "hw1", but not for "Lab 1.1" and "Lab 11"."""
    return " ".join(map(squeeze, re.findall(r"\d+|[^\W\d_]+", title)))


def _title(column: GradeColumn) -> str:
    found = _MOODLE_COLUMN.fullmatch(column.title)
    return found["title"] if found else column.title


def _assignment_grades(term: TermGrades, index: int) -> list[CellGrade]:
    grades = []
    for row in term.rows:
        if score := row.scores[index]:
            grade = CellGrade(
                student=_lasting(row).id,
                total=score.points,
                max_total=term.assignments[index].maximum,
                handed_in=score.handed_in,
            )
            grades.append(grade)
    return grades


def _total_grade(row: TermRow, maximum: float) -> CellGrade:
    handed_in = row.missed < len(row.scores)
    grade = CellGrade(student=_lasting(row).id, total=row.total, max_total=maximum, handed_in=handed_in)
    return replace(grade, total=None, pending="may have work in another row of total.csv") if row.in_doubt else grade
