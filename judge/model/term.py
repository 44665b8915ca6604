"""A term: the graded assignments, and each student's row across them."""

from msgspec import Struct

from judge.model.grades import SlipDays
from judge.model.intake import Review, Student


class AssignmentScore(Struct, frozen=True, kw_only=True):
    """One student's result in one assignment."""

    student: Student  # as that assignment knows them
    points: float | None  # None while it is pending
    handed_in: bool = True
    slip_days: SlipDays | None = None


class GradedAssignment(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    maximum: float
    weight: float = 1
    source: str = ""  # as in Intake; empty if it was not recorded
    scores: tuple[AssignmentScore, ...] = ()


class TermStudent(Struct, frozen=True, kw_only=True):
    """One person, with what is theirs in each graded assignment."""

    student: Student  # the aliases are the keys that last for the term
    scores: tuple[AssignmentScore | None, ...]  # None where the assignment does not know them, which counts as 0
    in_doubt: bool = False  # another row may hold some of their work


class TermRow(TermStudent, frozen=True, kw_only=True):
    total: float | None  # None while a score is pending
    dropped: tuple[int, ...] = ()  # indexes of assignments
    missed: int = 0  # how many of the latest assignments in a row have no work of theirs


class TermGrades(Struct, frozen=True, kw_only=True):
    title: str
    assignments: tuple[GradedAssignment, ...]
    rows: tuple[TermRow, ...]
    maximum: float
    drops: int = 0  # how many assignments each total leaves out
    review: tuple[Review, ...] = ()

    @property
    def stopped(self) -> list[TermRow]:
        """Those who handed in nothing for the last two assignments, or for the only one. The longest gone are last."""
        gap = min(2, len(self.assignments))
        return sorted((row for row in self.rows if row.missed >= gap), key=lambda row: row.missed)
