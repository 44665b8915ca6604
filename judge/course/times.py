"""The arithmetic of deadlines. A day is a calendar day in the deadline's zone, and an hour is an hour.

Python compares and subtracts two times of one zone by their clocks alone, so all that is done here on timestamps.
"""

import math
import re
from datetime import datetime, timedelta, tzinfo

from judge.model.policy import Period, Policy
from judge.model.text import counted
from judge.model.units import parse_seconds

_DAY = 86400
_MAX_DAYS = 36500


def parse_period(text: str) -> Period:
    """For example 15min, 36h or 2d. A fraction of a day is so many hours."""
    text = text.strip()
    if not text[-1:].isalpha() and text != "0":  # a bare 15 could be seconds, minutes or days
        raise ValueError("write a number and a unit, such as 15min, 2h or 1d")
    try:
        seconds = parse_seconds(text)
    except ValueError:
        raise ValueError("write a number and a unit, such as 15min, 2h or 1d") from None
    if seconds > _MAX_DAYS * _DAY:
        raise ValueError(f"write at most {_MAX_DAYS}d")
    if re.search(r"[\d. ]d(ays?)?$", text, re.IGNORECASE):
        return Period(int(seconds // _DAY), seconds % _DAY)
    return Period(seconds=seconds)


def readings(time: datetime, zone: tzinfo | None) -> list[datetime]:
    """The moments that a time may stand for, the earlier first. `zone` is for a time that has none.

    There are two where a clock change skips or repeats the time: by the offset before the change, and by that after it.
    """
    if time.tzinfo:
        return [time]
    first, second = (time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() == second.utcoffset():
        return [first]
    return sorted((first, second), key=datetime.timestamp)


def is_skipped(time: datetime, zone: tzinfo | None) -> bool:
    """Whether the clocks of the zone never show this time, as they go forward."""
    return time.replace(tzinfo=zone, fold=0).timestamp() > time.replace(tzinfo=zone, fold=1).timestamp()


def ends(start: datetime, period: Period, count: int = 1) -> list[float]:
    """The timestamps at which `count` periods may end: two, if a clock change skips or repeats that time of day."""
    moments = [start]
    if period.days and count:
        try:
            moments = readings(start.replace(tzinfo=None) + timedelta(days=period.days * count), start.tzinfo)
        except OverflowError:
            return [math.inf]
    return [moment.timestamp() + period.seconds * count for moment in moments]


def closing(policy: Policy, deadline: datetime, slip_days: int = 0) -> float:
    """The timestamp after which no work is taken from a student with this deadline and so many slip days to spend.

    A stated `closes` gives way to an extension and its grace, but not to slip days.
    """
    on_time = max(ends(deadline, policy.grace))
    if policy.closes:
        return max(policy.closes.timestamp(), on_time)
    if policy.late:
        return math.inf
    return max(days_later(deadline, slip_days).timestamp(), on_time)


def days_later(deadline: datetime, days: int, *, lenient: bool = True) -> datetime:
    """The same time of day, so many calendar days on. Where a clock change gives two, `lenient` takes the later."""
    if not days:
        return deadline
    try:
        moments = readings(deadline.replace(tzinfo=None) + timedelta(days=days), deadline.tzinfo)
    except OverflowError:  # the year 9999 stands for never
        return deadline
    return moments[-1] if lenient else moments[0]


def periods_begun(start: datetime, moment: datetime, period: Period, *, lenient: bool = True) -> int:
    """How many periods have begun between the two. Where one has two `ends`, `lenient` takes the later."""
    choose = max if lenient else min
    now = moment.timestamp()
    usual_length = period.days * _DAY + period.seconds
    count = max(0, math.floor((now - start.timestamp()) / usual_length) - 1)  # a clock change moves it by one at most
    while choose(ends(start, period, count)) < now:
        count += 1
    return count


def duration_in_words(start: datetime, moment: datetime) -> str:
    """For example "1 day 2 hours 1 minute". It never names more days than have passed on the calendar."""
    day = Period(days=1)
    days = periods_begun(start, moment, day)
    if max(ends(start, day, days)) > moment.timestamp():
        days -= 1
    rest = moment.timestamp() - max(ends(start, day, days))
    hours, minutes = divmod(math.ceil(rest / 60), 60)
    parts = [(days, "day"), (hours, "hour"), (minutes, "minute")]
    return " ".join(counted(number, unit) for number, unit in parts if number)
