"""Durations and sizes as specs write them."""

import re
from typing import Annotated

from msgspec import Meta

KIB, MIB, GIB = 2**10, 2**20, 2**30

# Teachers who write MB mean the same limit as those who write MiB.
_SIZES = {"b": 1} | {p + end: 1024**n for n, p in enumerate("kmg", 1) for end in ("", "b", "ib")}
_DURATIONS = {"": 1, "ms": 0.001, "s": 1, "sec": 1, "min": 60, "h": 3600, "d": 86400} | {
    word + plural: seconds
    for word, seconds in (("second", 1), ("minute", 60), ("hour", 3600), ("day", 86400))
    for plural in ("", "s")
}
_QUANTITY = r"^([0-9]+\.?[0-9]*|\.[0-9]+) *([A-Za-z]*)$"


def _quantity(text: str, units: dict[str, float] | dict[str, int], example: str) -> float:
    match = re.match(_QUANTITY, text.strip())
    if not match or match[2].lower() not in units:
        raise ValueError(f"write a number and a unit, such as {example}")
    return float(match[1]) * units[match[2].lower()]


def parse_seconds(text: str) -> float:
    return _quantity(text, _DURATIONS, "2s or 500ms")


def parse_size(text: str) -> int:
    return round(_quantity(text, _SIZES, "256MiB"))


def show_seconds(seconds: float) -> str:
    return f"{round(seconds, 3):g} s"


def show_size(size: int) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{round(size / unit, 1):g} {name}"
    return f"{size} B"


# The YAML reader calls `extra["parse"]` on the text as it was typed.
Seconds = Annotated[
    float,
    Meta(extra={"parse": parse_seconds}, extra_json_schema={"type": ["string", "number"], "pattern": _QUANTITY}),
]
Size = Annotated[int, Meta(extra={"parse": parse_size}, extra_json_schema={"type": "string", "pattern": _QUANTITY})]
