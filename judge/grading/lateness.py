"""What lateness costs."""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from judge.course.times import duration_in_words, ends, periods_begun, readings
from judge.model.grades import TimeGuess, show_time
from judge.model.guess import Guess, Stake
from judge.model.intake import Submission
from judge.model.policy import Policy
from judge.model.text import points


class Penalty(Struct, frozen=True, kw_only=True):
    is_late: bool = False
    percent: float = 0
    words: str = ""  # for the student
    guesses: tuple[Guess, ...] = ()  # those that the penalty depends on


def late_penalty(policy: Policy, submission: Submission, keys: Collection[str]) -> Penalty:
    """Works out the late penalty. `keys` are those by which the extensions may name the student.

    The student gets the benefit of every doubt, and each doubt that could change the penalty is among its guesses.
    """
    if policy.due is None:
        return Penalty()
    zone = policy.due.tzinfo
    extensions = [policy.extensions[key] for key in keys if key in policy.extensions]
    granted = readings(submission.extension, zone) if submission.extension else []
    extensions += [time.astimezone(zone) for time in granted if time.timestamp() > policy.due.timestamp()]
    if submission.time is None:
        return _penalty_without_time(policy, extended=bool(extensions)) if submission.late else Penalty()

    deadlines = sorted(extensions, key=datetime.timestamp) or [policy.due]
    times = readings(submission.time.replace(microsecond=0), zone)
    deadline, handed_in = deadlines[-1], times[0]
    penalty = _penalty_at(policy, handed_in, deadline)
    guesses = []
    if penalty.percent != _penalty_at(policy, times[-1], deadline, lenient=False).percent:
        what = "has a penalty that depends on a time which a clock change skips or repeats, and got the smaller one"
        guesses.append(Guess(what, "if that is wrong, give an override", Stake.EITHER))
    if penalty.percent != _penalty_at(policy, handed_in, deadlines[0]).percent:
        what = f"has extensions to both {show_time(deadlines[0])} and {show_time(deadline)}, and the later counted"
        guesses.append(Guess(what, "remove the wrong one, or give an override", Stake.EITHER))
    if granted and not extensions and penalty.percent != _penalty_at(policy, handed_in, granted[0]).percent:
        what = f"was due at {show_time(granted[0])} in the LMS, but the policy's later deadline counted"
        guesses.append(Guess(what, "if that is wrong, correct due or give an override", Stake.EITHER))
    for guess in submission.guesses:
        if isinstance(guess, TimeGuess) and penalty.percent != _penalty_at(policy, guess.other_time, deadline).percent:
            guesses.append(Guess(guess.what, guess.remedy, Stake.EITHER))
    return replace(penalty, guesses=tuple(guesses))


def _penalty_at(policy: Policy, handed_in: datetime, deadline: datetime, *, lenient: bool = True) -> Penalty:
    choose = max if lenient else min
    if handed_in.timestamp() <= choose(ends(deadline, policy.grace)):
        return Penalty()
    if policy.late is None:
        return Penalty(is_late=True)
    periods = periods_begun(deadline, handed_in, policy.late.per, lenient=lenient)
    percent = min(policy.late.cap, policy.late.penalty * periods)
    words = f"Handed in {duration_in_words(deadline, handed_in)} late: {points(percent)}% off"
    return Penalty(is_late=True, percent=percent, words=words)


def _penalty_without_time(policy: Policy, *, extended: bool) -> Penalty:
    """Works out the penalty where the LMS says "late" and no more."""
    if policy.late is None:
        return Penalty(is_late=not extended)
    unknown = "the LMS marks it late but gives no time"
    remedy = "look the time up in the LMS, and give an override if it was later"
    if extended or policy.grace:
        allowance = "extension" if extended else "grace period"
        what = f"{unknown}, so it may be within the {allowance}; no penalty was taken"
        return Penalty(is_late=not extended, guesses=(Guess(what, remedy, Stake.EITHER),))
    percent = min(policy.late.cap, policy.late.penalty)
    penalty = Penalty(is_late=True, percent=percent, words=f"Handed in late: {points(percent)}% off")
    if 0 < percent < policy.late.cap:
        return replace(penalty, guesses=(Guess(f"{unknown}; the smallest penalty was taken", remedy, Stake.EITHER),))
    return penalty
