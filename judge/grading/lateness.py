"""What lateness costs one submission: first slip days, then a share of the score, and after closing all of it."""

from collections.abc import Collection, Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from judge.course.times import closing, days_later, duration_in_words, ends, periods_begun, readings
from judge.model.grades import TimeGuess, show_time
from judge.model.guess import Guess, Stake
from judge.model.intake import Submission
from judge.model.policy import Period, Policy
from judge.model.text import counted, points


class Penalty(Struct, frozen=True, kw_only=True):
    is_late: bool = False
    days_late: int = 0  # the slip days that would cover it; 0 where none could
    slip_days: int = 0  # those that it takes
    refused: bool = False  # it came after closing
    percent: float = 0
    words: str = ""  # for the student
    guesses: tuple[Guess, ...] = ()  # those that the penalty depends on

    @property
    def cost(self) -> tuple[int, float]:
        return self.slip_days, self.percent


def late_penalty(policy: Policy, submission: Submission, keys: Collection[str], slip_days: int = 0) -> Penalty:
    """`keys` are those by which the extensions may name the student, who has `slip_days` left to spend.

    The student gets the benefit of every doubt, and each doubt that could change the penalty is among its guesses.
    """
    if policy.due is None:
        return Penalty()
    zone = policy.due.tzinfo
    granted = readings(submission.extension, zone) if submission.extension else []
    extensions = _extensions(policy, keys, granted)
    if submission.time is None:
        return _penalty_without_time(policy, slip_days, extended=bool(extensions)) if submission.late else Penalty()

    deadlines = sorted(extensions, key=datetime.timestamp) or [policy.due]
    times = readings(submission.time.replace(microsecond=0), zone)
    deadline, handed_in = deadlines[-1], times[0]
    penalty = _penalty_at(policy, handed_in, deadline, slip_days)

    def differs(time: datetime, due: datetime, *, lenient: bool = True) -> bool:
        return penalty.cost != _penalty_at(policy, time, due, slip_days, lenient=lenient).cost

    guesses = []
    if differs(times[-1], deadline, lenient=False):
        what = "has a penalty that depends on a time which a clock change skips or repeats, and got the smaller one"
        guesses.append(Guess(what, "if that is wrong, give an override", Stake.EITHER))
    if differs(handed_in, deadlines[0]):
        what = f"has extensions to both {show_time(deadlines[0])} and {show_time(deadline)}, and the later counted"
        guesses.append(Guess(what, "remove the wrong one, or give an override", Stake.EITHER))
    if granted and not extensions and differs(handed_in, granted[0]):
        what = f"was due at {show_time(granted[0])} in the LMS, but the policy's later deadline counted"
        guesses.append(Guess(what, "if that is wrong, correct due or give an override", Stake.EITHER))
    for guess in submission.guesses:
        if isinstance(guess, TimeGuess) and differs(guess.other_time, deadline):
            guesses.append(Guess(guess.what, guess.remedy, Stake.EITHER))
    return replace(penalty, guesses=tuple(guesses))


def own_deadline(policy: Policy, keys: Collection[str], submissions: Iterable[Submission]) -> datetime | None:
    """The extension that counts for a student, from the policy or the LMS. None if they have none."""
    if policy.due is None:
        return None
    granted = []
    for submission in submissions:
        if submission.extension:
            granted += readings(submission.extension, policy.due.tzinfo)
    return max(_extensions(policy, keys, granted), key=datetime.timestamp, default=None)


def _extensions(policy: Policy, keys: Collection[str], granted: Iterable[datetime]) -> list[datetime]:
    """Those of the policy, and those that the LMS `granted` beyond its deadline."""
    due = policy.due
    assert due is not None
    written = [policy.extensions[key] for key in keys if key in policy.extensions]
    return written + [time.astimezone(due.tzinfo) for time in granted if time.timestamp() > due.timestamp()]


def _penalty_at(
    policy: Policy, handed_in: datetime, deadline: datetime, slip_days: int, *, lenient: bool = True
) -> Penalty:
    choose = max if lenient else min
    if handed_in.timestamp() <= choose(ends(deadline, policy.grace)):
        return Penalty()
    days_late = periods_begun(deadline, handed_in, Period(days=1), lenient=lenient)
    closed = closing(policy, deadline, slip_days)
    if handed_in.timestamp() > closed and not policy.always_open:
        closed_at = show_time(datetime.fromtimestamp(closed, deadline.tzinfo))
        words = f"Handed in {duration_in_words(deadline, handed_in)} late, after closing at {closed_at}: not taken"
        return Penalty(
            is_late=True, days_late=0 if policy.closes else days_late, refused=True, percent=100, words=words
        )

    penalty = Penalty(is_late=True, days_late=days_late, slip_days=min(days_late, slip_days))
    if policy.late and days_late > slip_days:
        moved = days_later(deadline, slip_days, lenient=lenient)
        periods = periods_begun(moved, handed_in, policy.late.per, lenient=lenient)
        penalty = replace(penalty, percent=min(policy.late.cap, policy.late.penalty * periods))
    return _with_words(penalty, policy, f"{duration_in_words(deadline, handed_in)} late")


def _penalty_without_time(policy: Policy, slip_days: int, *, extended: bool) -> Penalty:
    """Works out the penalty where the LMS says "late" and no more."""
    unknown = "the LMS marks it late but gives no time"
    remedy = "look the time up in the LMS, and give an override if it was later"
    if policy.late is None and policy.always_open:
        return Penalty(is_late=not extended)
    if extended or policy.grace:
        allowance = "extension" if extended else "grace period"
        what = f"{unknown}, so it may be within the {allowance}; no penalty was taken"
        return Penalty(is_late=not extended, guesses=(Guess(what, remedy, Stake.EITHER),))
    assert policy.due is not None
    if not policy.always_open and closing(policy, policy.due, slip_days) <= policy.due.timestamp():
        words = f"Handed in after closing at {show_time(policy.due)}: not taken"
        return Penalty(is_late=True, days_late=0 if policy.closes else 1, refused=True, percent=100, words=words)

    penalty = Penalty(is_late=True, days_late=1, slip_days=min(1, slip_days))
    if policy.late and not slip_days:
        penalty = replace(penalty, percent=min(policy.late.cap, policy.late.penalty))
    could_cost_more = policy.late is not None and 0 < penalty.percent < policy.late.cap
    if slip_days or policy.closes or could_cost_more:
        taken = "one slip day" if slip_days else "the smallest penalty"
        penalty = replace(penalty, guesses=(Guess(f"{unknown}; {taken} was taken", remedy, Stake.EITHER),))
    return _with_words(penalty, policy, "late")


def _with_words(penalty: Penalty, policy: Policy, how_late: str) -> Penalty:
    costs = []
    if penalty.slip_days:
        costs.append(f"{counted(penalty.slip_days, 'slip day')} used")
    if policy.late and penalty.days_late > penalty.slip_days:
        costs.append(f"{points(penalty.percent)}% off")
    return replace(penalty, words=f"Handed in {how_late}: {', then '.join(costs)}") if costs else penalty
