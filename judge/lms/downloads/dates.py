"""Times as an LMS words them for people, in any language.

Each language offers its readings of a text, and the one that explains most of the words wins. What could be read in
two ways, such as 03/02/2026, is not read at all, and neither is a date of another calendar than the Gregorian.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache

from msgspec import Struct

from judge.lms.downloads.calendars import CalendarWords, all_calendar_words, calendar_words, plain

_YEARS = range(1990, 2101)  # the Persian, Islamic, Buddhist and Hebrew years lie far outside
_CLOCK = re.compile(r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?!\d)")
_HOUR_WORDS = plain("h|時|时|点|點|시")
_CLOCK_AT_END = re.compile(
    rf"(?<!\d)(?P<hour>\d\d?)(?:\.| ?(?:{_HOUR_WORDS}) ?)?(?P<minute>\d\d)(?:\.(?P<second>\d\d))?(?=\D*$)"
)
_ZONE = re.compile(r"\b(utc|gmt|[a-z]{1,3}[sd]t|[cew]et)\b|[-+]\d")
# Words after a clock that say nothing of the half of the day. Any other might be a "PM" that we do not know.
_AFTER_CLOCK = re.compile(
    plain(r"$|(uhr|uur|h|hs|hrs|horas|val|hod|godz|e\)tan|etan|kor|ig|asti|saakka|ч|น)\b|分|분|まで|까지")
)
_SHORTEST_STEM = 5  # letters of a month that may take an ending, as in Basque and Finnish


class _Reading(Struct, frozen=True):
    day: date
    half: int | None  # the hours to add, if a word beside the clock tells
    explained: int  # how many characters of the words it accounts for


def parse_time(text: str) -> datetime | None:
    """For example "Mar 2, 2026 905 PM", "Montag, 2. März 2026, 21:05" or "2026-03-02 21:05:00 -0800"."""
    text = text.strip()[:200]
    if re.match(r"(19|20)\d\d-\d\d-\d\d.\d\d:", text):
        with suppress(ValueError):
            return datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", text.replace("UTC", "Z")))
    text = plain(text)
    clock = _CLOCK.search(text) or _CLOCK_AT_END.search(text)
    if not clock or _ZONE.match(text[clock.end() :].lstrip(" (")):
        return None
    before, after = text[: clock.start()].strip(), text[clock.end() :].strip(" .,()-")
    reading = _best_reading(before, after)
    if not reading:
        return None
    hour = int(clock["hour"])
    if 1 <= hour <= 12:
        if reading.half is not None:
            hour = hour % 12 + reading.half
        elif not _AFTER_CLOCK.match(after) and re.search(r"\d{4}", before):
            return None
    try:
        return datetime.combine(reading.day, time(hour, int(clock["minute"]), int(clock["second"] or 0)))
    except ValueError:
        return None


@lru_cache(maxsize=1024)
def _best_reading(before: str, after: str) -> _Reading | None:
    """Reads the text on both sides of the clock."""
    letters = sum(map(str.isalpha, before + after))
    english = _readings(before, after, calendar_words("en"))
    readings = [reading for reading in english if reading.explained >= letters]
    if not readings:
        for words in all_calendar_words():
            readings += _readings(before, after, words)
    most = max((reading.explained for reading in readings), default=0)
    best = {reading for reading in readings if reading.explained == most}
    return best.pop() if len(best) == 1 else None


def _readings(before: str, after: str, words: CalendarWords) -> Iterator[_Reading]:
    beside_clock = [word for word in words.halves if _starts_with(after, word) or _ends_with(before, word)]
    half = max(beside_clock, key=len, default="")
    text = f"{before} {after}"
    for day, month in _days(text, words):
        rest = text.replace(month, " ", 1) if month else text
        weekdays = [word for word, number in words.weekdays.items() if number == day.weekday() and _holds(rest, word)]
        weekday = max(weekdays, key=len, default="")
        yield _Reading(day, words.halves.get(half), len(month + weekday + half))


def _days(text: str, words: CalendarWords) -> Iterator[tuple[date, str]]:
    """Each day that the text could mean, with the word that names its month."""
    possible = [(year, month, day, "") for year, month, day in _numeric_days(text)]
    for word, month in words.months.items():
        if not _holds(text, word):
            continue
        numbers = sorted(re.findall(r"\d+", text.replace(word, " ", 1)), key=len)
        if len(numbers) == 2:
            possible.append((int(numbers[1]), month, int(numbers[0]), word))
    for year, month, day, word in possible:
        if year in _YEARS:
            with suppress(ValueError, OverflowError):
                yield date(year, month, day), word


def _numeric_days(text: str) -> list[tuple[int, int, int]]:
    """The year, month and day in each order that three numbers could have."""
    numbers = re.findall(r"\d+", text)
    if len(numbers) != 3:
        return []
    first, second, third = map(int, numbers)
    if first in _YEARS:
        return [(first, second, third)]
    if re.search(r"\d\. ?\d\d?\. ?\d{4}", text):
        return [(third, second, first)]
    return [(third, second, first), (third, first, second)]


def _holds(text: str, word: str) -> bool:
    if word not in text:
        return False
    start = r"(?<!\d)" if word[0].isdigit() else r"(?<![^\W\d])"
    if word[-1].isdigit():
        end = r"(?!\d)"
    elif len(word) < _SHORTEST_STEM:
        end = r"(?![^\W\d])"
    else:
        end = ""
    return re.search(start + re.escape(word) + end, text) is not None


def _starts_with(text: str, word: str) -> bool:
    return text.startswith(word) and not re.match("[a-zа-я]", text.removeprefix(word))


def _ends_with(text: str, word: str) -> bool:
    """Whether the word stands before the clock, as in Chinese. Portuguese "de" or German "am" is no such word."""
    return text.endswith(word) and word not in ("am", "de") and not re.search("[a-zа-я]$", text.removesuffix(word))
