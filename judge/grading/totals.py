"""Adds up a term: weights, and dropping the lowest assignments.

A total is the share of the weighted points that the student earned in the assignments that they keep, times the
term's maximum. So nobody loses by having a large assignment dropped in place of a small one.
"""

import math
from collections.abc import Sequence

from judge.model.term import GradedAssignment, TermGrades, TermRow, TermStudent


def add_up(
    title: str, assignments: Sequence[GradedAssignment], students: Sequence[TermStudent], drop_lowest: int
) -> TermGrades:
    worth = [assignment.weight * assignment.maximum for assignment in assignments]
    counted = sorted(filter(None, worth))
    drops = max(0, min(drop_lowest, len(counted) - 1))
    maximum = math.fsum(counted[drops:])
    rows = tuple(_row(student, assignments, worth, drops, maximum) for student in students)
    return TermGrades(title=title, assignments=tuple(assignments), rows=rows, maximum=round(maximum, 2), drops=drops)


def _row(
    student: TermStudent, assignments: Sequence[GradedAssignment], worth: list[float], drops: int, maximum: float
) -> TermRow:
    points = [score.points if score else 0 for score in student.scores]
    known = [each for each in points if each is not None]
    total = None
    dropped: list[int] = []
    if len(known) == len(points):
        dropped = _lowest(known, assignments, worth)[:drops] if drops else []
        kept = [index for index in range(len(known)) if index not in dropped]
        total = math.fsum(assignments[index].weight * known[index] for index in kept)
        if dropped:
            total *= maximum / math.fsum(worth[index] for index in kept)
        total = round(total, 2)
    return TermRow(
        student=student.student,
        scores=student.scores,
        in_doubt=student.in_doubt,
        total=total,
        dropped=tuple(sorted(dropped)),
        missed=_missed(student),
    )


def _lowest(points: list[float], assignments: Sequence[GradedAssignment], worth: list[float]) -> list[int]:
    """The assignments that are worth something, from the lowest share up. Of equals, the weightier comes first."""
    counted = [index for index in range(len(points)) if worth[index]]
    return sorted(counted, key=lambda index: (round(points[index] / assignments[index].maximum, 9), -worth[index]))


def _missed(student: TermStudent) -> int:
    for count, score in enumerate(reversed(student.scores)):
        if score and score.handed_in:
            return count
    return len(student.scores)
