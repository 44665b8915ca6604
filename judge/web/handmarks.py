"""Adds the marks by hand to students' grades."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from judge.grading.comments import CommentPlacer, FileVersions
from judge.grading.handmarks import HandMarks
from judge.model.grades import StudentGrade
from judge.model.intake import Intake, Review
from judge.model.policy import Assignment

if TYPE_CHECKING:
    from judge.web.grades import Record


def with_hand_marks(
    assignment: Assignment, records: "Sequence[Record]", grades: Sequence[StudentGrade], *, released_only: bool
) -> tuple[tuple[StudentGrade, ...], list[Review]]:
    """`records` and `grades` are of the same students, in the same order. An item without points is pending."""
    students = tuple(grade.student for grade in grades)
    placer = CommentPlacer(Intake(source="server", students=students, submissions=()), (), FileVersions())
    marks = HandMarks([], assignment.rubric, students, lambda key: [key], placer)
    marked = tuple(map(marks.apply, grades))
    return marked, list(marks.review(marked))
