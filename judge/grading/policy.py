"""Course policy: what each problem weighs, when work is due, and what lateness costs."""

import os
import re
from collections.abc import Collection
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from msgspec import Meta, Struct
from msgspec.structs import replace

from judge.course.layout import ProblemSet
from judge.files.spelling import locate
from judge.files.yamlfile import Document, Key
from judge.grading.times import Period, duration_in_words, ends, is_skipped, parse_period, periods_begun, readings
from judge.model.errors import Warn, suggest
from judge.model.grades import TimeGuess, show_time
from judge.model.guess import Guess, Stake
from judge.model.intake import Submission
from judge.model.problem import Section
from judge.model.text import points

POLICY_FILE = "policy.yaml"
_BARE_DAY = re.compile(r"(\d{4}-?\d\d-?\d\d) ?(Z|[-+]\d\d:?\d\d)?")


def _parse_percent(text: str) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *%", text.strip())
    if not match or float(match[1]) > 100:
        raise ValueError("write a percentage from 0% to 100%, with its sign")
    return float(match[1])


Percent = Annotated[float, Meta(extra={"parse": _parse_percent})]


class _LateSection(Section, frozen=True, kw_only=True):
    penalty: Percent
    per: str = "1d"
    cap: Percent = 100


class _PolicyFile(Section, frozen=True, kw_only=True):
    weights: dict[str, Annotated[float, Meta(ge=0)]] = {}
    due: str | None = None
    zone: str | None = None
    grace: str = "0"
    late: _LateSection | None = None
    extensions: dict[str, str] = {}


class Late(Struct, frozen=True):
    penalty: float  # in percent of the score, for each period begun
    per: Period
    cap: float


class Penalty(Struct, frozen=True, kw_only=True):
    is_late: bool = False
    percent: float = 0
    words: str = ""  # for the student
    guesses: tuple[Guess, ...] = ()  # those that the penalty depends on


class Policy(Struct, frozen=True, kw_only=True):
    path: str = ""
    weights: dict[str, float] = {}
    due: datetime | None = None
    grace: Period = Period()
    late: Late | None = None
    extensions: dict[str, datetime] = {}

    def weight(self, problem: str) -> float:
        return self.weights.get(problem, 1)

    def penalty(self, submission: Submission, keys: Collection[str]) -> Penalty:
        """Works out the late penalty. `keys` are those by which the extensions may name the student.

        The student gets the benefit of every doubt, and each doubt that could change the penalty is among its guesses.
        """
        if self.due is None:
            return Penalty()
        zone = self.due.tzinfo
        extensions = [self.extensions[key] for key in keys if key in self.extensions]
        granted = readings(submission.extension, zone) if submission.extension else []
        extensions += [time.astimezone(zone) for time in granted if time.timestamp() > self.due.timestamp()]
        if submission.time is None:
            return self._penalty_without_time(extended=bool(extensions)) if submission.late else Penalty()

        deadlines = sorted(extensions, key=datetime.timestamp) or [self.due]
        times = readings(submission.time.replace(microsecond=0), zone)
        deadline, handed_in = deadlines[-1], times[0]
        penalty = self._penalty_at(handed_in, deadline)
        guesses = []
        if penalty.percent != self._penalty_at(times[-1], deadline, lenient=False).percent:
            what = "has a penalty that depends on a time which a clock change skips or repeats, and got the smaller one"
            guesses.append(Guess(what, "if that is wrong, give an override", Stake.EITHER))
        if penalty.percent != self._penalty_at(handed_in, deadlines[0]).percent:
            what = f"has extensions to both {show_time(deadlines[0])} and {show_time(deadline)}, and the later counted"
            guesses.append(Guess(what, "remove the wrong one, or give an override", Stake.EITHER))
        if granted and not extensions and penalty.percent != self._penalty_at(handed_in, granted[0]).percent:
            what = f"was due at {show_time(granted[0])} in the LMS, but the policy's later deadline counted"
            guesses.append(Guess(what, "if that is wrong, correct due or give an override", Stake.EITHER))
        for guess in submission.guesses:
            if isinstance(guess, TimeGuess) and penalty.percent != self._penalty_at(guess.other_time, deadline).percent:
                guesses.append(Guess(guess.what, guess.remedy, Stake.EITHER))
        return replace(penalty, guesses=tuple(guesses))

    def _penalty_at(self, handed_in: datetime, deadline: datetime, *, lenient: bool = True) -> Penalty:
        choose = max if lenient else min
        if handed_in.timestamp() <= choose(ends(deadline, self.grace)):
            return Penalty()
        if self.late is None:
            return Penalty(is_late=True)
        periods = periods_begun(deadline, handed_in, self.late.per, lenient=lenient)
        percent = min(self.late.cap, self.late.penalty * periods)
        words = f"Handed in {duration_in_words(deadline, handed_in)} late: {points(percent)}% off"
        return Penalty(is_late=True, percent=percent, words=words)

    def _penalty_without_time(self, *, extended: bool) -> Penalty:
        """Works out the penalty where the LMS says "late" and no more."""
        if self.late is None:
            return Penalty(is_late=not extended)
        unknown = "the LMS marks it late but gives no time"
        remedy = "look the time up in the LMS, and give an override if it was later"
        if extended or self.grace:
            allowance = "extension" if extended else "grace period"
            what = f"{unknown}, so it may be within the {allowance}; no penalty was taken"
            return Penalty(is_late=not extended, guesses=(Guess(what, remedy, Stake.EITHER),))
        percent = min(self.late.cap, self.late.penalty)
        penalty = Penalty(is_late=True, percent=percent, words=f"Handed in late: {points(percent)}% off")
        if 0 < percent < self.late.cap:
            return replace(
                penalty, guesses=(Guess(f"{unknown}; the smallest penalty was taken", remedy, Stake.EITHER),)
            )
        return penalty


def course_policy(problem_set: ProblemSet, given: Path | None, warn: Warn) -> Policy:
    """The policy in the given file, or else the set's own."""
    path = given or locate(problem_set.root / POLICY_FILE)
    return load_policy(path, problem_set.names(), warn) if os.path.lexists(path) else Policy()


def load_policy(path: Path, problems: Collection[str], warn: Warn | None = None) -> Policy:
    document = Document(path, _PolicyFile, warn)
    given = document.value
    for name in given.weights:
        if name not in problems:
            raise document.error(("weights", name), "there is no such problem", suggest(name, problems))
    grace = _period(document, ("grace",), given.grace)
    if given.due is None:
        for key, value in (("grace", grace), ("late", given.late), ("extensions", given.extensions)):
            if value:
                raise document.error((key,), "has no effect without a due time", "add 'due: 2026-03-02 23:59'")
        return Policy(path=str(path), weights=given.weights)
    due = _parse_moment(document, ("due",), given.due, _zone(document))
    extensions = {student: _extension(document, student, text, due) for student, text in given.extensions.items()}
    late = _late(document, given.late) if given.late else None
    return Policy(path=str(path), weights=given.weights, due=due, grace=grace, late=late, extensions=extensions)


def _late(document: Document[_PolicyFile], given: _LateSection) -> Late:
    per = _period(document, ("late", "per"), given.per)
    if not per.days and per.seconds < 1:
        raise document.error(("late", "per"), "must be at least a second", "write a period such as 1h or 1d")
    return Late(given.penalty, per, given.cap)


def _period(document: Document[_PolicyFile], key: Key, text: str) -> Period:
    try:
        return parse_period(text)
    except ValueError as error:
        raise document.error(key, f"cannot use {text[:60]!r}", str(error)) from None


def _zone(document: Document[_PolicyFile]) -> tzinfo | None:
    name = document.value.zone
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        import difflib

        close = difflib.get_close_matches(name or "", sorted(available_timezones()), n=1)
        fix = f"did you mean {close[0]}?" if close else "write a name such as Europe/Lisbon"
        raise document.error(("zone",), f"unknown time zone {name}", fix) from None


def _parse_moment(document: Document[_PolicyFile], key: Key, text: str, zone: tzinfo | None) -> datetime:
    """Reads a date and time. A bare day, and 23:59, both mean the very end of that day."""
    text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text.strip())
    bare_day = _BARE_DAY.fullmatch(text)
    try:
        time = datetime.fromisoformat(f"{bare_day[1]} 23:59:59{bare_day[2] or ''}" if bare_day else text)
        if re.search(r"[ T]23:59(?!:)", text):
            time = time.replace(second=59)
        if time.tzinfo:
            return time.astimezone(zone) if zone else time
    except (ValueError, OverflowError):
        fix = "write a time such as 2026-03-02 23:59"
        if key[0] == "extensions":
            fix += ", or one period such as 7d or 36h"
        raise document.error(key, f"cannot use {text!r}", fix) from None
    if zone is None:
        raise document.error(key, "has no time zone", "add 'zone: Europe/Lisbon', or an offset such as +01:00")
    if bare_day and not is_skipped(time, zone):  # where its last hour comes twice, a day ends with the second
        return readings(time, zone)[-1]
    return _only_reading(document, key, time, zone)


def _only_reading(document: Document[_PolicyFile], key: Key, time: datetime, zone: tzinfo | None) -> datetime:
    """Puts a time into its zone, and refuses one that a clock change skips or repeats."""
    moments = readings(time, zone)
    if len(moments) == 1:
        return moments[0]
    clock = f"{time:%Y-%m-%d %H:%M}"
    if is_skipped(time, zone):
        message = f"{clock} does not exist in {zone}, as the clocks go forward"
        raise document.error(key, message, "write a time before or after the change")
    first, second = (moment.isoformat(" ", "minutes") for moment in moments)
    message = f"{clock} comes twice in {zone}, as the clocks go back"
    raise document.error(key, message, f"write {first} for the first, or {second} for the second")


def _extension(document: Document[_PolicyFile], student: str, text: str, due: datetime) -> datetime:
    """Reads a student's own due time, given as a period after `due` or as a date and time."""
    key = ("extensions", student)
    try:
        period = parse_period(text)
        day = due
        if period.days:
            day = _only_reading(document, key, due.replace(tzinfo=None) + timedelta(days=period.days), due.tzinfo)
        return datetime.fromtimestamp(day.timestamp() + period.seconds, due.tzinfo)
    except (ValueError, OverflowError):
        extension = _parse_moment(document, key, text, due.tzinfo)
    if extension.timestamp() < due.timestamp():
        message = f"{show_time(extension)} is earlier than due, {show_time(due)}"
        raise document.error(key, message, "write a later time, or a period such as 2d")
    return extension
