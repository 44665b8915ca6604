"""A problem made ready for judging, in a form that can travel to another machine.

A suite holds the rules, the points and the hashes of its data. It holds nothing of the author's spec and no path, so
a suite from which some tests were left out knows nothing of them.
"""

import hashlib
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.model.problem import (
    SAMPLE,
    CompareMode,
    Files,
    Kind,
    Protocol,
    Publishable,
    Restrictions,
    Scoring,
    Show,
    ToleranceKind,
)
from judge.model.program import Program, SourceFile
from judge.model.run import Limits


class Command(Struct, frozen=True):
    """One of a problem's own programs, with its arguments."""

    label: str  # how messages name it, such as "checker check.py"
    program: Program
    args: tuple[str, ...] = ()


class LanguageRules(Struct, frozen=True, kw_only=True):
    flags: tuple[str, ...] = ()
    time_factor: float = 1.0
    included: tuple[SourceFile, ...] = ()  # added to every submission


class Rules(Struct, frozen=True, kw_only=True):
    """All that decides a program's verdict on one test. The spec's keys of the same names explain the fields."""

    kind: Kind = Kind.STREAMS
    library: str = ""
    reference_names: tuple[str, ...] = ()  # what the reference of a C or C++ library defines
    restrictions: Restrictions = Restrictions()
    limits: Limits = Limits()
    files: Files = Files()
    compare: CompareMode = "exact"
    tolerance: float = 0.0
    tolerance_kind: ToleranceKind = "either"
    exact_integers: bool = False
    ignore_case: bool = False
    allow_prompts: bool = False
    protocol: Protocol = "kattis"
    checker: Command | None = None
    interactor: Command | None = None
    allowed_languages: tuple[str, ...] = ()
    languages: dict[str, LanguageRules] = {}

    @property
    def commands(self) -> list[Command]:
        """The problem's programs that rule on a run. Without any, the output is compared with the answer."""
        return [command for command in (self.checker, self.interactor) if command]

    def for_language(self, language: str) -> LanguageRules:
        return self.languages.get(language, LanguageRules())

    def limits_for(self, language: str) -> Limits:
        return self.limits.scaled(self.for_language(language).time_factor)


class GroupRules(Struct, frozen=True, kw_only=True):
    """How the tests of one group earn points."""

    name: str
    points: float
    scoring: Scoring = "all"
    requires: tuple[str, ...] = ()
    hint: str = ""
    show: Show = "never"


class TestOptions(Struct, frozen=True, kw_only=True):
    """All that bears on a test's result besides its input and answer. The spec's keys explain most fields."""

    kind: Kind | None = None  # where it is not the suite's
    checker_args: tuple[str, ...] | None = None
    memcheck: bool = False
    args: tuple[str, ...] = ()
    given: tuple[tuple[str, str], ...] = ()  # names in the working folder, each with the hash of a blob
    writes: tuple[tuple[str, str], ...] = ()
    exit: int | None = None
    matches: str | None = None
    compares_output: bool = True
    case: str = ""  # which case of a file of unit tests


class Test(Struct, frozen=True):
    name: str  # GROUP/NAME
    group: str
    input: str  # the hashes of two blobs
    answer: str
    origin: str = ""  # the generator command or file that it came from
    options: TestOptions = TestOptions()
    title: str = ""  # for students, where the test is shown

    @property
    def blobs(self) -> list[str]:
        return [self.input, self.answer, *(blob for _, blob in (*self.options.given, *self.options.writes))]


class Suite(Struct, frozen=True, dict=True, weakref=True):
    name: str  # the problem's
    rules: Rules
    groups: tuple[GroupRules, ...] = ()  # without the samples
    tests: tuple[Test, ...] = ()  # the samples first
    published: tuple[Publishable, ...] = ()  # those of the problem's own programs that students may have

    @property
    def max_score(self) -> float:
        return round(sum(group.points for group in self.groups), 6)

    @property
    def hidden_tests(self) -> list[Test]:
        return [test for test in self.tests if test.group != SAMPLE]

    @cached_property
    def showable_groups(self) -> frozenset[str]:
        """The groups whose tests students may see, now or later."""
        return frozenset([SAMPLE, *(group.name for group in self.groups if group.show != "never")])

    @property
    def blobs(self) -> set[str]:
        """The hashes of the data that has to travel with it."""
        return {blob for test in self.tests for blob in test.blobs}

    @cached_property
    def digest(self) -> str:
        """The hash of the packed suite, which is also its name as a blob."""
        return hashlib.sha256(self.pack()).hexdigest()

    def with_flags(self, language: str, flags: tuple[str, ...]) -> "Suite":
        """The same suite, with other flags for one language."""
        languages = {**self.rules.languages, language: replace(self.rules.for_language(language), flags=flags)}
        return replace(self, rules=replace(self.rules, languages=languages))

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self, order="deterministic")

    @classmethod
    def unpack(cls, data: bytes) -> "Suite":
        return msgspec.msgpack.decode(data, type=cls)
