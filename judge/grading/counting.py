"""Which of a student's many attempts count, and the slip days that those cost over a term."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from judge.course.coursefile import Course
from judge.grading.lateness import Penalty, late_penalty, own_deadline
from judge.grading.slipdays import SlipLedger, spend
from judge.model.intake import Student, Submission
from judge.model.policy import Assignment
from judge.model.text import folded


class HandedIn(Struct, frozen=True, kw_only=True):
    """All that the choice needs of one attempt."""

    id: int  # higher for a later one
    time: datetime
    verdict: str  # empty until it has been judged
    score: float | None  # the judge's; None until it has been judged, and after a judge error
    max_score: float


class Standing(Struct, frozen=True, kw_only=True):
    """One student in one assignment."""

    assignment: Assignment
    keys: tuple[str, ...]  # those by which its extensions name the student
    slip_days: int  # left when it begins
    counting: dict[str, HandedIn]  # by problem

    @property
    def extension(self) -> datetime | None:
        """The student's own deadline, if they have one."""
        return own_deadline(self.assignment.policy, self.keys, ())

    @property
    def slip_days_after(self) -> int:
        days_late = [self.penalty(attempt.time).days_late for attempt in self.counting.values()]
        return self.slip_days - (spend(self.assignment.policy, days_late, {self.slip_days}).used or 0)

    def penalty(self, time: datetime) -> Penalty:
        """What it costs to hand in at this time."""
        work = Submission(student="", problem="", path="", program=None, time=time)
        return late_penalty(self.assignment.policy, work, self.keys, self.slip_days)


def standings(
    assignments: Sequence[Assignment], slip_days: int, student: Student, attempts: Mapping[str, Sequence[HandedIn]]
) -> dict[str, Standing]:
    """By assignment. The assignments are in the order of their due times, and the attempts are by problem."""
    own_keys = {folded(key) for key in (student.id, *student.aliases)}
    found = {}
    for assignment in assignments:
        keys = tuple(key for key in assignment.policy.extensions if folded(key) in own_keys)
        standing = Standing(assignment=assignment, keys=keys, slip_days=slip_days, counting={})
        for problem in assignment.problems:
            if attempts.get(problem):
                standing.counting[problem] = _counting(standing, attempts[problem])
        slip_days = standing.slip_days_after
        found[assignment.name] = standing
    return found


def _counting(standing: Standing, attempts: Collection[HandedIn]) -> HandedIn:
    """The last, or the best after its penalty; of equals, the one that costs fewest slip days, and then the latest.

    An attempt without a score is taken to be as good as it could be. So while it could change the mark, there is none.
    """

    def rank(attempt: HandedIn, penalty: Penalty) -> tuple[float, ...]:
        if standing.assignment.counts == "last":
            return not penalty.refused, attempt.id
        score = attempt.max_score if attempt.score is None else attempt.score
        earned = round(score * (1 - penalty.percent / 100), 6)
        return not penalty.refused, earned, attempt.score is not None, -penalty.days_late, attempt.id

    # Penalties are slow to work out, so none is for an attempt that would lose even without one.
    best, *others = sorted(attempts, key=lambda attempt: rank(attempt, Penalty()), reverse=True)
    to_beat = rank(best, standing.penalty(best.time)) if others else ()
    for attempt in others:
        if rank(attempt, Penalty()) < to_beat:
            break
        if (own := rank(attempt, standing.penalty(attempt.time))) > to_beat:
            best, to_beat = attempt, own
    return best


class KnownLedger(SlipLedger):
    """For students who keep one id all term, so that there is no doubt of the slip days that each has `left`."""

    def __init__(self, course: Course, left: Mapping[str, int]) -> None:
        super().__init__(course, {})
        self._left = left

    def left_for(self, assignment: Assignment, student: Student) -> set[int]:
        return {self._left[student.id]}

    def before(self, assignment: Assignment) -> list[Assignment]:
        """None has to be looked up."""
        return []
