"""Times as an LMS words them for people. What could be read in two ways, such as 03/02/2026, is not read at all."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime

# English, German, French, Spanish, Portuguese, Italian, Dutch and the Nordic languages, without accents.
_MONTHS = (
    "january januar janner janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz mrz mars marzo marco maart mrt marts",
    "april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus augusti",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre desember",
)
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?)(?:[:.h]| h )?(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"\s*(?:(?P<half>[ap])\.? ?m\.?|uhr|h)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)(?!\d)")
_DAY_FIRST = re.compile(r"(?<!\d)(\d\d?)\.(\d\d?)\.(\d{4})")


def parse_time(text: str) -> datetime | None:
    """For example "Mar 2, 2026 905 PM", "Montag, 2. März 2026, 21:05" or "2026-03-02 21:05:00 -0800"."""
    text = text.strip()[:100]
    if re.match(r"\d{4}-\d\d-\d\d.\d\d:", text):
        with suppress(ValueError):
            return datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", text.replace("UTC", "Z")))
    text = "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start()]) if clock else None
    if not clock or not day:
        return None
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    try:
        return datetime(*day, hour, int(clock["minute"]), int(clock["second"] or 0))
    except ValueError:
        return None


def _day(text: str) -> tuple[int, int, int] | None:
    """The year, month and day in a text without accents or capitals."""
    if found := _YEAR_FIRST.search(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _DAY_FIRST.search(text):
        return int(found[3]), int(found[2]), int(found[1])
    numbers = re.findall(r"\d+", text)
    # From the end, because a weekday comes first and may look like a month: "mar." is a Tuesday in French.
    for word in reversed(re.findall(r"[a-z]{3,}", text)):
        months = [n for n, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
        if len(months) == 1 and len(numbers) == 2 and len(numbers[1]) == 4:
            return int(numbers[1]), months[0], int(numbers[0])
    return None
