"""What a program's source uses, and what its functions call.

The student's own Python runs this file, so it needs Python 3.8 and the standard library alone.
"""

from __future__ import annotations

from typing import NamedTuple


class SourceUse(NamedTuple):
    what: str  # in the form of `Forbidden.use`
    file: str
    line: int
    certain: bool = True  # False for a method that may be the student's own


class DefinedFunction(NamedTuple):
    name: str  # CLASS.NAME for a method in Python
    file: str
    line: int
    calls: list[int]  # positions in the list of the program's functions


class SourceFacts(NamedTuple):
    uses: list[SourceUse]
    functions: list[DefinedFunction]
