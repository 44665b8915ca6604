"""A graded class."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from judge.model.guess import Guess
from judge.model.intake import Review, RoutineReview, Student, Submission
from judge.model.policy import Assignment
from judge.model.problem import Problem
from judge.model.report import Counterexample, Report


def show_time(time: datetime) -> str:
    """For example "2026-10-31 23:59 America/New_York (UTC-04:00)"."""
    written = time.isoformat(" ", "minutes")
    clock, offset = written[:16], written[16:]
    zone = getattr(time.tzinfo, "key", None)
    return f"{clock} {zone} (UTC{offset})" if zone else f"{clock} UTC{offset}"


class TimeGuess(Guess, frozen=True, kw_only=True):
    """A guess about when work was handed in. It is told only where `other_time` would give another penalty."""

    other_time: datetime  # the furthest from the guess that the true time may lie


class DeadlineReview(Review, frozen=True):
    """A doubt about the deadline of the whole class, which leads the review list."""


def review_rank(item: Review) -> tuple[bool, bool, bool]:
    """Sorts first what can change many grades: the deadline, then all that names no student. Routine comes last."""
    return not isinstance(item, DeadlineReview), isinstance(item, RoutineReview), bool(item.student)


class Mark(Struct, frozen=True, kw_only=True):
    """One student's result on one problem."""

    problem: str
    score: float | None  # after weight, penalty and override; None after a judge error, and while it is pending
    max_score: float  # after weight
    weight: float = 1
    submission: Submission | None = None  # None if nothing was handed in
    report: Report | None = None  # None if it is missing or unreadable
    adjustments: tuple[str, ...] = ()  # weight, late penalty and override, in words for the student
    overridden: bool = False  # the teacher has set the score
    added: float | None = None  # by an override that leaves the rest of the score to the judge
    pending: bool = False  # it has no score, as that depends on slip days of an assignment that is not graded yet
    earned: float | None = None  # after weight and penalty, but before any override
    counterexample: Counterexample | None = None  # for the student
    audit: Counterexample | None = None  # for the teacher: full marks, but wrong on this input

    @property
    def status(self) -> Literal["graded", "unreadable", "missing"]:
        if self.report:
            return "graded"
        return "unreadable" if self.submission else "missing"

    @property
    def outcome(self) -> str:
        """The verdict, or the status where there is none."""
        return self.report.verdict if self.report else self.status


class RubricMark(Struct, frozen=True, kw_only=True):
    """The points that staff gave one student for one item of the rubric."""

    item: str
    points: float | None  # None while it is pending
    maximum: float


class Comment(Struct, frozen=True, kw_only=True):
    """What staff wrote to one student."""

    item: str = ""  # a rubric item or a problem; empty for the work as a whole
    problem: str = ""  # the one that the item or the file names
    file: str = ""
    line: int | None = None
    text: str
    flagged: bool = False  # the file has changed since, so the line may be another


class SlipDays(Struct, frozen=True, kw_only=True):
    """One student's slip days. A number is None while it depends on an assignment that is not graded yet."""

    used: int | None  # on this assignment
    left: int | None  # after it
    days_late: tuple[int, ...] = ()  # of each late submission; later gradings work out the rest from these


class StudentGrade(Struct, frozen=True):
    student: Student
    marks: tuple[Mark, ...]  # one for each problem, in the order of ClassGrades.problems
    rubric: tuple[RubricMark, ...] = ()  # one for each item of the assignment's rubric
    comments: tuple[Comment, ...] = ()
    slip_days: SlipDays | None = None  # None in a course without them
    extension: datetime | None = None  # their own deadline, if they have one

    @property
    def total(self) -> float | None:
        parts = [*(mark.score for mark in self.marks), *(mark.points for mark in self.rubric)]
        known = [part for part in parts if part is not None]
        return round(sum(known), 2) if len(known) == len(parts) else None

    @property
    def max_total(self) -> float:
        return round(sum(mark.max_score for mark in self.marks) + sum(mark.maximum for mark in self.rubric), 2)


class StudentSummary(Struct, frozen=True, kw_only=True):
    """What the totals and later gradings need of one student's grade."""

    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    handed_in: bool = False
    total: float | None
    max_total: float
    rubric: tuple[RubricMark, ...] = ()
    slip_days: SlipDays | None = None

    @property
    def student(self) -> Student:
        return Student(id=self.id, name=self.name, aliases=self.aliases)


class Similar(Struct, frozen=True, kw_only=True):
    """Two submissions that look alike: evidence for the teacher, never a verdict."""

    problem: str
    students: tuple[str, str]
    score: float  # from 0 to 1
    clues: tuple[str, ...] = ()  # rare words in comments and rare names that both have, in words for the teacher


class SimilarGroup(Struct, frozen=True, kw_only=True):
    """The students whom a chain of similar pairs links, on one problem."""

    problem: str
    students: tuple[str, ...]
    score: float  # that of its best pair
    pairs: tuple[Similar, ...]  # the most alike first
    clues: tuple[str, ...] = ()  # those that most of its pairs have


class Moved(Struct, frozen=True):
    """A score that differs from the one that the last grading into the same folder gave."""

    student: str
    problem: str
    before: float | None
    after: float | None


class ClassGrades(Struct, frozen=True, kw_only=True):
    title: str
    problems: tuple[Problem, ...]
    students: tuple[StudentGrade, ...]
    review: tuple[Review, ...] = ()
    similar: tuple[Similar, ...] = ()  # the most alike first
    moved: tuple[Moved, ...] = ()
    due: datetime | None = None
    assignment: Assignment | None = None
    source: str = ""  # as in Intake
    whole: bool = True  # False if only some of the assignment's problems were graded

    @property
    def deadline(self) -> str:
        """The deadline that was used, in words; empty if there was none."""
        return show_time(self.due) if self.due else ""

    @property
    def ranked_review(self) -> list[Review]:
        """The review list, led by what can change many grades."""
        return sorted(self.review, key=review_rank)
