"""Reads a date and time as a teacher types it. What could be read in two ways is refused."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from judge.course.times import is_skipped, readings
from judge.model.errors import Diagnostic, InputError

EXAMPLE = "write a time such as 2026-03-02 23:59"
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FILLERS = {"at", "of", "on", "the", "t"}
_YEARS = range(1900, 10000)
_END_OF_DAY = time(23, 59, 59)
_ZONE_NAME = re.compile(r" \(?([A-Za-z]+(?:/[A-Za-z][\w+-]*)+)\)?")
_OFFSET = re.compile(
    r"\(?(?:(?:utc|gmt) ?(?P<short>[-+]\d\d?)|(?:utc|gmt)? ?(?P<hours>[-+]\d\d):(?P<minutes>\d\d)"
    r"|(?:utc|gmt|(?<=[\d ])z))\)?$"
)
_COMPACT_OFFSET = re.compile(r"(:\d\d ?[-+]\d\d)(\d\d)$")
_CLOCK = re.compile(
    r"(?<![\d:./-])(?P<hour>\d\d?)(?=[:h]|\.\d\d(?![\d.])| ?[ap]\.?m\b)"
    r"(?:[:h.](?P<minute>\d\d)(?::(?P<second>\d\d))?|h)?(?: ?(?P<half>[ap])\.?m\b\.?)?(?![\d:])"
)


def parse_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        import difflib

        close = difflib.get_close_matches(name, sorted(available_timezones()), n=1)
        fix = f"did you mean {close[0]}?" if close else "write a name such as Europe/Lisbon"
        raise _mistake(f"unknown time zone {name}", fix) from None


def parse_moment(text: str, zone: tzinfo | None, *, is_start: bool = False) -> datetime:
    """For example "2026-02-08 23:59", "8 Feb 2026" or "February 8, 2026 11:59 PM". The result is in `zone`, if given.

    A bare day, and 23:59, both mean the very end of that day. With `is_start`, a bare day means its beginning.
    A mistake is an InputError that names no file.
    """
    rest = " ".join(text.split())
    own_zone = zone
    if named := _ZONE_NAME.search(rest):
        own_zone = parse_zone(named[1])
        rest = rest.replace(named[0], "")
    try:
        moment, is_bare_day = _read(rest.lower(), is_start=is_start)
        if moment.tzinfo or own_zone:
            placed = moment if moment.tzinfo else _in_zone(moment, own_zone, is_bare_day=is_bare_day, is_start=is_start)
            return placed.astimezone(zone or own_zone or placed.tzinfo)
    except (ValueError, OverflowError) as error:
        fix = str(error) if isinstance(error, _Unclear) else EXAMPLE
        raise _mistake(f"cannot use {text[:60]!r}", fix) from None
    raise _mistake("has no time zone", "add 'zone: Europe/Lisbon', or an offset such as +01:00")


def _in_zone(moment: datetime, zone: tzinfo | None, *, is_bare_day: bool, is_start: bool) -> datetime:
    if is_bare_day and is_start:
        # Of a skipped midnight, the first fold is the moment of the change. The way through UTC gives it its true name.
        return moment.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)
    if is_bare_day and not is_skipped(moment, zone):  # where its last hour comes twice, a day ends with the second
        return readings(moment, zone)[-1]
    return only_reading(moment, zone)


def only_reading(moment: datetime, zone: tzinfo | None) -> datetime:
    """Puts a time into its zone, and refuses one that a clock change skips or repeats."""
    moments = readings(moment, zone)
    if len(moments) == 1:
        return moments[0]
    clock = f"{moment:%Y-%m-%d %H:%M}"
    if is_skipped(moment, zone):
        message = f"{clock} does not exist in {zone}, as the clocks go forward"
        raise _mistake(message, "write a time before or after the change")
    first, second = (reading.isoformat(" ", "minutes") for reading in moments)
    message = f"{clock} comes twice in {zone}, as the clocks go back"
    raise _mistake(message, f"write {first} for the first, or {second} for the second")


class _Unclear(ValueError):
    """A text that is nearly a time. The message is the fix."""


def _mistake(message: str, fix: str) -> InputError:
    return InputError(Diagnostic(message, fix=fix))


def _read(text: str, *, is_start: bool) -> tuple[datetime, bool]:
    """The time, with a zone only if the text has an offset, and whether the text is a bare day."""
    if "midnight" in text:
        raise _Unclear("midnight could begin or end that day, so write 00:00 or 23:59")
    text = re.sub(r"\b(12(:00)? )?(noon|midday)\b", "12:00", text)
    rest, offset = _split_offset(text)
    try:
        clock = _CLOCK.search(rest)
        if clock is None:
            return datetime.combine(_day(rest), time() if is_start else _END_OF_DAY, offset), True
        day = _day(f"{rest[: clock.start()]} {rest[clock.end() :]}")
        moment = datetime.combine(day, _time_of_day(clock, is_start=is_start), offset)
    except ValueError as error:
        try:  # the rarer forms of ISO 8601, which all have a clock
            moment = datetime.fromisoformat(text.upper())
        except ValueError:
            raise error from None
        if moment.year not in _YEARS or not re.match(r"[-\dw]+[ t]\d", text):
            raise
    return moment, False


def _split_offset(text: str) -> tuple[str, tzinfo | None]:
    text = _COMPACT_OFFSET.sub(r"\1:\2", text)
    text = re.sub(r"(?<=\d) ?([-+]\d\d)(\d\d)$", r"\1:\2", text) if re.match(r"\d{4}-?\d\d-?\d\d ?[-+]", text) else text
    found = _OFFSET.search(text)
    if found is None:
        return text, None
    hours = found["short"] or found["hours"] or "0"
    size = timedelta(hours=abs(int(hours)), minutes=int(found["minutes"] or 0))
    return text[: found.start()], timezone(-size if hours.startswith("-") else size)


def _time_of_day(clock: re.Match[str], *, is_start: bool) -> time:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise _Unclear("with AM or PM, write an hour from 1 to 12")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if (hour, minute, second) == (24, 0, 0):
        return _END_OF_DAY
    if (hour, minute) == (23, 59) and not clock["second"] and not is_start:
        return _END_OF_DAY
    return time(hour, minute, second)


def _day(text: str) -> date:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)(?!\d)", r"\1-\2-\3", text)
    numbers = re.findall(r"\d+", text)
    months, weekdays = [], []
    for word in re.findall(r"[^\d\s,./()-]+", text):
        if month := _position(word, _MONTHS):
            months.append(month)
        elif weekday := _position(word, _WEEKDAYS):
            weekdays.append(weekday)
        elif re.fullmatch(r"[a-z]{1,3}[sd]t|[cew]et|[ecmp]t", word):
            raise _Unclear(f"{word.upper()} can mean several zones, so leave it out and set one such as Europe/Lisbon")
        elif word not in _FILLERS:
            raise ValueError(word)
    if not any(len(number) == 4 for number in numbers) and len(numbers) + len(months) > 1:
        raise _Unclear(f"give the year in four digits; {EXAMPLE}")

    days = _possible_days([int(number) for number in numbers], months)
    if not days:
        raise ValueError(text)
    if len(days) > 1:
        raise _Unclear(f"day and month could be either way round, so write {days[0]} or {days[1]}")
    if any(weekday != days[0].isoweekday() for weekday in weekdays):
        raise _Unclear(f"{days[0]} is a {days[0]:%A}, so correct the day or the date")
    return days[0]


def _possible_days(numbers: list[int], months: list[int]) -> list[date]:
    """`months` are those that are named by a word."""
    orders = []
    if len(months) == 1 and len(numbers) == 2:
        orders = [(max(numbers), months[0], min(numbers))]
    elif not months and len(numbers) == 3:
        first, second, third = numbers
        orders = [(first, second, third), (third, second, first), (third, first, second)]
    days = set()
    for year, month, day in orders:
        with suppress(ValueError):
            days.add(date(year, month, day))
    return sorted(day for day in days if day.year in _YEARS)


def _position(word: str, names: str) -> int:
    """The number, from 1, of the name that a word spells or shortens; 0 if there is none."""
    for number, name in enumerate(names.split(), 1):
        if len(word) >= 3 and name.startswith(word):
            return number
    return 0
