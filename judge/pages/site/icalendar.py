"""Writes deadlines as an iCalendar file (RFC 5545). The same deadlines give the same bytes."""

import re
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

_MAX_LINE_BYTES = 75
_UID_NAMESPACE = uuid.UUID("0c5b7f1e-6a52-4d0b-9d3e-52a8c1f4b7a9")  # a change would double every imported event


class CalendarEvent(Struct, frozen=True, kw_only=True):
    key: str  # with the calendar's title, it makes the id by which a calendar knows an event that has moved
    time: datetime
    summary: str
    description: str


def calendar_file(title: str, events: Sequence[CalendarEvent]) -> bytes:
    """The format asks for at least one event."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//course-judge//Deadlines//EN", f"X-WR-CALNAME:{_text(title)}"]
    for event in events:
        uid = uuid.uuid5(_UID_NAMESPACE, f"{title!r} {event.key!r}")
        time = f"{event.time.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        lines += [
            "BEGIN:VEVENT",
            f"UID:{uid}",
            f"DTSTAMP:{time}",  # it is required, and the time of publishing would change the bytes
            f"DTSTART:{time}",  # without an end, an event is an instant
            f"SUMMARY:{_text(event.summary)}",
            f"DESCRIPTION:{_text(event.description)}",
            "TRANSP:TRANSPARENT",
            "END:VEVENT",
        ]
    lines.append("END:VCALENDAR")
    return b"".join(map(_folded, lines))


def _text(text: str) -> str:
    escaped = re.sub(r"[\\;,]", r"\\\g<0>", text)
    one_line = "\\n".join(escaped.splitlines())
    return re.sub("[\x00-\x1f\x7f]", " ", one_line)


def _folded(line: str) -> bytes:
    """A long line goes on after a line break and a space. No character's bytes are parted."""
    rows = [b""]
    for character in line:
        data = character.encode(errors="replace")
        if len(rows[-1]) + len(data) > _MAX_LINE_BYTES:
            rows.append(b" ")
        rows[-1] += data
    return b"\r\n".join(rows) + b"\r\n"
