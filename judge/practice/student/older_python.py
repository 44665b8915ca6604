"""Gives Python 3.9 and 3.10 the few later features that the judge's modules use.

It changes the kit's own process alone. A student's program runs in another, on their Python as it is.
"""

import builtins
import enum
import itertools
import pkgutil
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

_PIECE = re.compile(
    r"(?P<repeat>[*+?]|\{\d*,?\d*\})(?P<possessive>\+)?|(?P<opening>\(\??)|\[\^?\]?(?:\\.|[^\]\\])*\]|\\x..|\\.|.",
    re.DOTALL,
)
_plain_zip = zip


def catch_up() -> None:
    vars(enum)["StrEnum"] = StrEnum
    _accept_possessive_repeats()
    if not hasattr(itertools, "pairwise"):  # Python 3.9
        vars(itertools)["pairwise"] = _pairwise
        vars(builtins)["zip"] = _zip
        vars(sys)["stdlib_module_names"] = _standard_modules()


class StrEnum(str, enum.Enum):  # noqa: UP042
    def __str__(self) -> str:
        return str(self.value)


def _pairwise(items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    listed = list(items)
    return _plain_zip(listed, listed[1:])


def _zip(*iterables: Iterable[Any], strict: bool = False) -> Iterator[tuple[Any, ...]]:
    return _plain_zip(*iterables)


def _standard_modules() -> frozenset[str]:
    folder = Path(sysconfig.get_path("stdlib"))
    places = [folder, folder / "lib-dynload", folder.parent / "DLLs"]
    found = pkgutil.iter_modules([str(place) for place in places])
    return frozenset([*sys.builtin_module_names, *(module.name for module in found)]) - {"test"}


def _accept_possessive_repeats() -> None:
    plain_compile = vars(re)["_compile"]  # every function of the module goes through it

    @cache
    def compile_either(pattern: Any, flags: int) -> Any:
        try:
            return plain_compile(pattern, flags)
        except re.error:
            if isinstance(pattern, bytes):
                return plain_compile(without_possessives(pattern.decode("latin-1")).encode("latin-1"), flags)
            return plain_compile(without_possessives(pattern), flags)

    vars(re)["_compile"] = compile_either


def without_possessives(pattern: str) -> str:
    """Writes `x*+` as `x*(?!x)`. The two agree where x captures nothing and can match a text in only one way."""
    pieces: list[str] = []
    openings: list[int] = []
    atom_start = 0
    for piece in _PIECE.finditer(pattern):
        if piece["possessive"]:
            atom = "".join(pieces[atom_start:])
            pieces[atom_start:] = [_as_many_as_there_are(atom, piece["repeat"])]
            continue
        if piece["opening"]:
            openings.append(len(pieces))
        atom_start = openings.pop() if piece[0] == ")" else len(pieces)
        pieces.append(piece[0])
    return "".join(pieces)


def _as_many_as_there_are(atom: str, repeat: str) -> str:
    most = "1" if repeat == "?" else repeat.strip("*+{}").rpartition(",")[2]
    to_the_end = f"{atom}{repeat}(?!{atom})"
    return f"(?:{atom}{{{most}}}|{to_the_end})" if most else f"(?:{to_the_end})"
