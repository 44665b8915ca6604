"""The words for months, weekdays and the halves of the day in the languages of Moodle, from Unicode's CLDR."""

import re
import unicodedata
from functools import cache

from msgspec import Struct

_LOCALES = (
    "en af am ar ar_DZ ar_MA ar_SY ast az be bg bn br bs ca ckb cs cy da de de_AT dz el eo es es_MX et eu fa fi fil fo"
    " fr fr_CA ga gd gl gu ha he hi hr hu hy id ig is it ja ka kab kk kl km kn ko ky lb lo lt lv mi mk ml mn mr ms mt"
    " my nb ne nl nn oc or pa pl ps pt pt_PT rm ro ru rw se si sk sl so sq sr sr_Latn sv sw ta te tg th ti tk tr tt ug"
    " uk ur uz vi wo yo zh zh_Hant zu"
)
# What servers write, and CLDR no longer has.
_VIETNAMESE = ("một", "hai", "ba", "tư", "năm", "sáu", "bảy", "tám", "chín", "mười", "mười một", "mười hai")
_OLDER_MONTHS = {
    "en": {"sept": 9},
    "de": {"mrz": 3},
    "vi": {"tháng giêng": 1} | {f"tháng {word}": month for month, word in enumerate(_VIETNAMESE, 1)},
}
_HOURS_BY_PERIOD = {"am": 0, "morning": 0, "pm": 12, "afternoon": 12, "evening": 12}


class CalendarWords(Struct, frozen=True):
    """One language's words, as `plain` spells them."""

    months: dict[str, int]
    weekdays: dict[str, int]  # Monday is 0
    halves: dict[str, int]  # the hours to add on a 12-hour clock


def plain(text: str) -> str:
    """The text with ASCII digits, and without capitals, accents, marks of direction or the dots of abbreviations."""
    kept = []
    for char in unicodedata.normalize("NFKD", text).casefold():
        if char.isdecimal():
            kept.append(str(int(char)))
        elif not unicodedata.combining(char) and unicodedata.category(char) != "Cf":
            kept.append(char)
    without_dots = re.sub(r"(?<!\d)\.", " ", "".join(kept))
    return " ".join(without_dots.split())


def all_calendar_words() -> list[CalendarWords]:
    return [calendar_words(locale) for locale in _LOCALES.split()]


@cache
def calendar_words(name: str) -> CalendarWords:
    from babel import Locale  # slow to load, and most downloads have no worded date

    locale = Locale.parse(name)
    months = dict(_OLDER_MONTHS.get(name, {}))
    weekdays: dict[str, int] = {}
    halves = {"am": 0, "a m": 0, "pm": 12, "p m": 12}  # Moodle writes these in any language
    for context in ("format", "stand-alone"):  # the first has the genitives
        for width in ("wide", "abbreviated"):
            months |= {word: month for month, word in locale.months[context][width].items()}
            weekdays |= {word: day for day, word in locale.days[context][width].items()}
            for period, word in locale.day_periods[context][width].items():
                if (hours := _HOURS_BY_PERIOD.get(period.rstrip("12"))) is not None:
                    halves[word] = halves[plain(word).replace(" ", "")] = hours  # with or without its dots
    return CalendarWords(_plain_keys(months), _plain_keys(weekdays), _plain_keys(halves))


def _plain_keys(words: dict[str, int]) -> dict[str, int]:
    """Leaves out bare numbers, and words that only an accent tells apart."""
    meanings: dict[str, set[int]] = {}
    for word, number in words.items():
        meanings.setdefault(plain(word), set()).add(number)
    return {word: min(numbers) for word, numbers in meanings.items() if len(numbers) == 1 and not word.isdigit()}
