"""Course policy: what each problem weighs, when work is due, and what lateness costs."""

import math
import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from msgspec import Meta, Struct

from judge.course.layout import ProblemSet
from judge.files.formats import refuse_newer
from judge.files.yamlfile import Document, Key
from judge.model.errors import Warn, suggest
from judge.model.intake import Submission
from judge.model.problem import Section
from judge.model.text import counted, points
from judge.model.units import Seconds, parse_seconds

POLICY_FILE = "policy.yaml"
FORMAT = 1


def _parse_percent(text: str) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *%", text.strip())
    if not match or float(match[1]) > 100:
        raise ValueError("write a percentage from 0% to 100%, with its sign")
    return float(match[1])


def _parse_period(text: str) -> float:
    if not text.strip()[-1:].isalpha() and text.strip() != "0":  # a bare 15 could be seconds, minutes or days
        raise ValueError("write a number and a unit, such as 15min, 2h or 1d")
    return parse_seconds(text)


Percent = Annotated[float, Meta(extra={"parse": _parse_percent})]
Period = Annotated[Seconds, Meta(extra={"parse": _parse_period})]


class Late(Section, frozen=True, kw_only=True):
    penalty: Percent  # of the score, for each period begun
    per: Annotated[Period, Meta(gt=0)] = 86400
    cap: Percent = 100


class _PolicyFile(Section, frozen=True, kw_only=True):
    format: int = FORMAT
    weights: dict[str, Annotated[float, Meta(ge=0)]] = {}
    due: str | None = None
    zone: str | None = None
    grace: Period = 0
    late: Late | None = None
    extensions: dict[str, str] = {}


class Penalty(Struct, frozen=True):
    percent: float = 0
    words: str = ""  # for the student
    doubt: str = ""  # for the review list


class Policy(Struct, frozen=True, kw_only=True):
    path: str = ""
    weights: dict[str, float] = {}
    due: datetime | None = None
    grace: float = 0
    late: Late | None = None
    extensions: dict[str, datetime] = {}

    def weight(self, problem: str) -> float:
        return self.weights.get(problem, 1)

    def penalty(self, submission: Submission, keys: Collection[str]) -> Penalty:
        """Works out the late penalty. `keys` are those by which the extensions may name the student."""
        if self.due is None:
            return Penalty()
        extensions = [self.extensions[key] for key in keys if key in self.extensions]
        if granted := submission.extension:
            extensions.append(max(self.due, granted.replace(tzinfo=granted.tzinfo or self.due.tzinfo)))
        extension = max(extensions, default=None)
        if submission.time is None:
            return self._penalty_without_time(extended=bool(extensions)) if submission.late else Penalty()
        handed_in = submission.time.replace(microsecond=0, tzinfo=submission.time.tzinfo or self.due.tzinfo)
        # Subtracting within one zone would ignore a change to summer time.
        seconds = (handed_in.astimezone(UTC) - (extension or self.due).astimezone(UTC)).total_seconds()
        if seconds <= self.grace:
            return Penalty()
        if self.late is None:
            return Penalty(doubt=f"handed in {_duration_in_words(seconds)} late; the policy sets no penalty")
        percent = min(self.late.cap, self.late.penalty * math.ceil(seconds / self.late.per))
        return Penalty(percent, f"Handed in {_duration_in_words(seconds)} late: {points(percent)}% off")

    def _penalty_without_time(self, *, extended: bool) -> Penalty:
        """Works out the penalty where the LMS says "late" and no more. The student gets the benefit of the doubt."""
        unknown = "the LMS marks it late but gives no time"
        if self.late is None:
            return Penalty(doubt=f"{unknown}; the policy sets no penalty")
        if extended or self.grace:
            allowance = "extension" if extended else "grace period"
            return Penalty(doubt=f"{unknown}, so it may be within the {allowance}; no penalty was taken")
        percent = min(self.late.cap, self.late.penalty)
        doubt = f"{unknown}; the smallest penalty was taken" if percent < self.late.cap else ""
        return Penalty(percent, f"Handed in late: {points(percent)}% off", doubt)


def course_policy(problem_set: ProblemSet, given: Path | None, warn: Warn) -> Policy:
    """The policy in the given file, or else the set's own."""
    path = given or problem_set.root / POLICY_FILE
    for candidate in (path, path.with_suffix(".yml")):
        if candidate.exists():
            return load_policy(candidate, problem_set.names())
    return Policy()


def load_policy(path: Path, problems: Collection[str]) -> Policy:
    document = Document(path, _PolicyFile, check_format=lambda found: refuse_newer(path, found, FORMAT))
    given = document.value
    for name in given.weights:
        if name not in problems:
            raise document.error(("weights", name), "there is no such problem", suggest(name, problems))
    if given.due is None:
        for key in ("grace", "late", "extensions"):
            if getattr(given, key):
                raise document.error((key,), "has no effect without a due time", "add 'due: 2026-03-02 23:59'")
        return Policy(path=str(path), weights=given.weights)
    due = _parse_moment(document, ("due",), given.due, _zone(document))
    extensions = {student: _extension(document, student, text, due) for student, text in given.extensions.items()}
    return Policy(
        path=str(path), weights=given.weights, due=due, grace=given.grace, late=given.late, extensions=extensions
    )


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
    text = text.strip()
    is_bare_day = len(text) == len("2026-03-02")
    try:
        moment = datetime.fromisoformat(f"{text} 23:59:59" if is_bare_day else text)
    except ValueError:
        fix = "write a time such as 2026-03-02 23:59"
        if key[0] == "extensions":
            fix += ", or one period such as 7d or 36h"
        raise document.error(key, f"cannot use {text!r}", fix) from None
    if re.search(r"[ T]23:59(?!:)", text):
        moment = moment.replace(second=59)
    if moment.tzinfo:
        return moment.astimezone(zone) if zone else moment
    if zone is None:
        raise document.error(key, "has no time zone", "add 'zone: Europe/Lisbon', or an offset such as +01:00")
    return moment.replace(tzinfo=zone)


def _extension(document: Document[_PolicyFile], student: str, text: str, due: datetime) -> datetime:
    """Reads a student's own due time, given as a period after `due` or as a date and time."""
    try:
        return due + timedelta(seconds=_parse_period(text))
    except (ValueError, OverflowError):
        return _parse_moment(document, ("extensions", student), text, due.tzinfo)


def _duration_in_words(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    days, hours = divmod(hours, 24)
    parts = [(days, "day"), (hours, "hour"), (minutes, "minute")]
    return " ".join(counted(number, unit) for number, unit in parts if number)
