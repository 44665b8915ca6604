"""What a kit knows of its problem, and where in the kit that lies."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from judge.languages.language import Language
from judge.model.errors import InputError
from judge.model.suite import Suite

T = TypeVar("T")

FOLDER = "check_files"  # beside check.py, which names it too
PROBLEM_FILE = "problem.json"
DAMAGED = f"The folder {FOLDER} is damaged; download the zip again, and unpack all of it."


class KitProblem(Struct, frozen=True, kw_only=True):
    suite: Suite  # its public part
    title: str
    languages: tuple[Language, ...]
    python: tuple[int, ...] = ()  # the judge's version, such as (3, 11)
    python_modules: tuple[str, ...] = ()  # the judge's standard library
    # The rest says what the judge has and the kit lacks.
    lacks_checker: bool = False
    lacks_interactor: bool = False  # the tests are then the sample dialogues, as inputs and answers
    lacks_include: tuple[str, ...] = ()  # languages
    lacks_files: tuple[str, ...] = ()  # unit tests


def blob_path(name: str) -> str:
    """It is short, since Windows limits the length of a path."""
    return f"data/{name[:16]}"


class KitData:
    """The files of an unpacked kit. Any method raises InputError if they are damaged."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def problem(self) -> KitProblem:
        try:
            return msgspec.json.decode(self._read(PROBLEM_FILE), type=KitProblem)
        except ValueError:
            raise InputError(DAMAGED) from None

    def blob(self, name: str) -> bytes:
        stored = self._read(blob_path(name))
        for data in (stored, stored.replace(b"\r\n", b"\n")):  # Git for Windows changes the ends of lines
            if hashlib.sha256(data).hexdigest() == name:
                return data
        raise InputError(DAMAGED)

    def remember(self, key: str, kind: type[T], make: Callable[[], T]) -> T:
        """A kit keeps nothing."""
        return make()

    def _read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError:
            raise InputError(DAMAGED) from None
