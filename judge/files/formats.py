"""Every stored format carries a version, and one that is newer than ours is refused before it is touched."""

from pathlib import Path
from typing import TypeVar

import msgspec

from judge.model.errors import Diagnostic, InputError

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    format: int


def refuse_newer(path: Path, found: int, known: int) -> None:
    if found > known:
        message = f"has format {found}, written by a newer course-judge; this one knows format {known}"
        raise InputError(Diagnostic(message, str(path), fix="upgrade course-judge"))


def read_json(path: Path, kind: type[T], known: int) -> T | None:
    """A JSON file of ours that has a `format` key, or None if it is missing or damaged."""
    try:
        data = path.read_bytes()
        refuse_newer(path, msgspec.json.decode(data, type=_Versioned).format, known)
        return msgspec.json.decode(data, type=kind)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return None
