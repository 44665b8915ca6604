"""A problem made ready for judging. It names its data by content hash, so it can travel to another machine."""

from msgspec import Struct

from judge.model.problem import Problem
from judge.model.program import Program, SourceFile


class Command(Struct, frozen=True):
    """A staff program with its arguments."""

    label: str  # how messages name it, such as "checker check.py"
    program: Program
    args: tuple[str, ...] = ()


class Test(Struct, frozen=True):
    name: str  # GROUP/NAME
    group: str
    input: str  # the hashes of two blobs
    answer: str
    origin: str = ""  # the generator command or file that it came from
    checker_args: tuple[str, ...] | None = None  # those of its group


class Suite(Struct, frozen=True):
    problem: Problem
    tests: tuple[Test, ...]  # the samples first
    checker: Command | None = None
    interactor: Command | None = None
    included: dict[str, tuple[SourceFile, ...]] = {}  # by language
