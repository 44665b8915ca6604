"""The fresh inputs of one problem and their answers, made on demand and shared by every search and thread.

What the pool holds depends on its seed alone, and not on who asks for it or when.
"""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from judge import kit
from judge.engine.checker import Checker
from judge.files.cache import content_hash
from judge.model.errors import Diagnostic, InputError, Warn
from judge.model.problem import Problem
from judge.model.program import digest
from judge.model.report import Ruling
from judge.model.suite import TestOptions
from judge.model.units import KIB
from judge.search.generators import (
    Candidate,
    Generators,
    Invocation,
    numeric_arguments,
    with_number,
    with_seed_argument,
)
from judge.testgen.plans import Planner
from judge.testgen.programs import ProblemPrograms, ProgramFailure

T = TypeVar("T")

MAX_SEED = 2**31 - 1
_SIZES = (2, 3, 4, 6, 9, 14, 3, 25, 5, 100)  # of successive rounds, over and over
_ROUND = 20  # invocations; the first round has half as many, since most faults show at once
_BYTES_PER_SIZE = 60
_PROBE_BYTES = 400 * KIB  # the longest output by which seeds are compared
_SAME_FAULT = 40  # characters; messages that agree so far are about the same program
_KEPT = 256 * KIB  # anything larger is made again when it is needed again


def sources(problem: Problem) -> list[str]:
    """The problem's `generate` commands, each once."""
    return list(dict.fromkeys(test.command for group in problem.groups for test in group.tests if test.command))


def seeded_sources(problem: Problem) -> list[str]:
    """Those whose inputs a student may see. A test's arguments and files are as hidden as its input."""
    with_setup = {test.command for group in problem.groups for test in group.tests if test.has_setup}
    return [source for source in sources(problem) if "{seed}" in source and source not in with_setup]


def require_answers(problem: Problem) -> None:
    if not problem.kind.has_answers:
        message = f"{problem.name} is interactive, so there is no reference output to compare with"
        raise InputError(Diagnostic(message, fix="judge run tries a program against the interactor"))


def require_searchable(programs: ProblemPrograms) -> None:
    """Raises InputError with all that the problem lacks."""
    require_answers(programs.problem)
    if lacks := lacks_for_search(programs):
        raise InputError(*lacks)


def lacks_for_search(programs: ProblemPrograms) -> list[Diagnostic]:
    problem = programs.problem
    lacks = []
    if not sources(problem):
        fix = "add a test such as 'generate: generators/make.py --seed {seed}' to its problem.yaml"
        if problem.library:
            fix = "add a test such as 'random: f($int(1, 100))' to its problem.yaml"
        lacks.append(Diagnostic(f"{problem.name} has no generator to make fresh inputs", fix=fix))
    if not programs.problem_set.reference(problem.name):
        fix = f"add {programs.problem_set.reference_folder / problem.name}.py"
        lacks.append(Diagnostic(f"{problem.name} has no reference solver to answer fresh inputs", fix=fix))
    return lacks


class Pool:
    """`warn` is told of the first failure of each of the problem's programs on a command as problem.yaml has it."""

    def __init__(self, programs: ProblemPrograms, warn: Warn, seed: int = 0, *, seeded_only: bool = False) -> None:
        self.validated = programs.validated
        self._generators = Generators(programs)
        self._warn = warn
        self._warned: dict[str, Diagnostic] = {}
        self._programs = programs
        self._seed = seed
        self._sources = seeded_sources(programs.problem) if seeded_only else sources(programs.problem)
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    @property
    def compiles_inputs(self) -> bool:
        """Whether an input is a call that has to be built before it can run."""
        problem = self._programs.problem
        family = self._programs.bench.catalog.get(problem.library_language).family
        return bool(problem.library) and family in ("c", "java")

    @property
    def templates(self) -> dict[str, str]:
        """The problem's `random` lines, by their commands."""
        tests = [test for group in self._programs.problem.groups for test in group.tests]
        return {test.command: test.random for test in tests if test.command and test.random}

    def prepare(self, calls: Sequence[bytes]) -> None:
        """Lets the reference answer these calls from one build."""
        self._programs.library.prepare(calls)

    def small(self) -> Iterator[Candidate]:
        """Inputs in rounds of growing size, the shortest of each round first, until a whole cycle has nothing new."""
        varying = [source for source in self._sources if self._can_vary(source)]
        if not varying:
            return
        seen: set[bytes] = set()
        last_with_new = 0
        for number in count():
            if number > last_with_new + len(_SIZES):
                return
            for candidate in self._once(("round", number), partial(self._round, varying, number)):
                if candidate.data not in seen:
                    seen.add(candidate.data)
                    last_with_new = number
                    yield candidate

    def full(self, first: Sequence[str] = ()) -> Iterator[Candidate | None]:
        """Inputs as problem.yaml asks for them, each command in turn. None stands for one that could not be made."""
        preferred = [source for source in first if source in self._sources]
        # Later commands tend to make larger tests, which the small inputs have left untried.
        order = list(dict.fromkeys([*preferred, *reversed(self._sources)]))
        for repeat in count():
            for source in order:
                yield self.as_written(source, repeat)
            order = [source for source in order if "{seed}" in source]
            if not order:
                return

    def as_written(self, source: str, repeat: int) -> Candidate | None:
        """What the command prints with its own arguments. Each `repeat` has another seed."""
        return self._once((source, repeat), partial(self._as_written, source, repeat))

    def varies_with_seed(self, invocation: Invocation, seeds: int) -> bool:
        """Whether the generator prints different inputs with these arguments, under at most so many seeds."""
        random = self._random("probe")
        probes = [with_seed_argument(invocation, random.randint(0, MAX_SEED)) for _ in range(seeds)]
        outputs = set()
        for batch in (probes[:2], probes[2:]):  # two are mostly enough
            outputs |= {candidate.data for candidate in self.replay_all(batch, _PROBE_BYTES)}
            if len(outputs) > 1:
                return True
        return False

    def replay_all(self, invocations: list[Invocation], max_bytes: int) -> list[Candidate]:
        """What the invocations print within `max_bytes`, the shortest first."""
        return self._once((*invocations, max_bytes), lambda: self._generators.candidates(invocations, max_bytes))

    def replay(self, invocation: Invocation, max_bytes: int) -> Candidate | None:
        candidates = self.replay_all([invocation], max_bytes)
        return candidates[0] if candidates else None

    def is_valid(self, data: bytes, origin: str = "") -> bool:
        """Whether the input is valid in some group. If it is not and has an `origin`, that is warned of."""
        fault = self._once(("valid", content_hash(data)), lambda: self._objection(data))
        self._warn_of_input(fault, origin)
        return not fault

    def answer(self, data: bytes, source: str, origin: str = "") -> bytes | None:
        """The reference's answer, or None if it fails. If the input has an `origin`, a failure is warned of."""
        options = self.options(source)
        answer, fault = self._once((content_hash(data), options), lambda: self._answer(data, options))
        self._warn_of_input(fault, origin)
        return answer

    def reference_ruling(self, data: bytes, answer: bytes, source: str) -> Ruling:
        """What the problem's checker, which it must have, makes of the reference's own answer."""
        problem = self._programs.problem
        assert problem.checker
        checker = Checker(self._programs.bench, self._programs.command("checker", problem.checker), problem.protocol)
        args = self.options(source).checker_args
        return self._once(("ruling", content_hash(data), args), lambda: checker.check(data, answer, answer, args))

    def has_own_arguments(self, invocation: Invocation) -> bool:
        """Whether its arguments are as written, so that it could have made a hidden test."""
        return invocation.args == self._invocation(invocation.source).args

    def warn_if_unvalidated(self) -> None:
        """Tells a teacher who is about to act on an input that no validator has seen it."""
        if not self._programs.inputs_are_allowed:
            name = self._programs.problem.name
            self._programs.bench.warn(
                Diagnostic(f"{name} has no validator: check that its statement allows the input that was found")
            )

    def options(self, source: str) -> TestOptions:
        """Those of the first entry that has the command."""
        for group in self._programs.problem.groups:
            for test in group.tests:
                if test.command == source:
                    return self._once(("options", source), partial(Planner(self._programs, bytes).options, group, test))
        return TestOptions()

    def numeric_arguments(self, invocation: Invocation) -> dict[int, int]:
        """The magnitudes of the arguments that may be lowered for this problem, by position."""
        return numeric_arguments(invocation.args, validated=self.validated)

    def _warn_of_input(self, fault: str, origin: str) -> None:
        if fault and origin:
            self._warn_once(fault[:_SAME_FAULT], f"on a fresh input from {origin}, {fault}")

    def _warn_once(self, key: str, message: str) -> None:
        warning = Diagnostic(message)
        if self._warned.setdefault(key, warning) is warning:  # one step, since threads share the pool
            self._warn(warning)

    def _objection(self, data: bytes) -> str:
        try:
            return self._programs.objection(data) or ""
        except ProgramFailure as error:
            return str(error)

    def _answer(self, data: bytes, options: TestOptions) -> tuple[bytes | None, str]:
        limits = self._programs.problem.limits
        try:
            answer = self._programs.answer(data, seconds=2 * limits.time + 1, options=options)
        except ProgramFailure as error:
            return None, str(error)
        if len(answer) > limits.output and not self._programs.problem.checker:
            return None, "the answer is larger than the output limit"
        return answer, ""

    def _can_vary(self, source: str) -> bool:
        return "{seed}" in source or bool(self.numeric_arguments(self._invocation(source)))

    def _round(self, varying: list[str], number: int) -> list[Candidate]:
        random = self._random("round", number)
        cycle, position = divmod(number, len(_SIZES))
        size = _SIZES[position]
        # Seedless commands have few inputs to give, so they get a smaller share.
        seeded = [source for source in varying if "{seed}" in source]
        weighted = varying + seeded * 3
        chosen = random.sample(weighted * _ROUND, _ROUND if number else _ROUND // 2)
        invocations = [self._small_invocation(source, size, random) for source in chosen]
        max_bytes = _BYTES_PER_SIZE * size * (1 + cycle % 4)
        return self._generators.candidates(invocations, max_bytes)

    def _small_invocation(self, source: str, size: int, random: kit.Random) -> Invocation:
        """A fresh seed, capped draws where the generator allows it, and by chance lower arguments."""
        invocation = self._invocation(source, random.randint(0, MAX_SEED))
        driven = self._generators.is_driven(source)
        capping_is_enough = driven and "{seed}" in source
        if random.chance(0.5 if capping_is_enough else 0.95):
            for index, value in self.numeric_arguments(invocation).items():
                if value > 1 and random.chance(0.8):
                    invocation = with_number(invocation, index, min(value, random.randint(1, size + 1)))
        return replace(invocation, size=size if driven else 0)

    def _as_written(self, source: str, repeat: int) -> Candidate | None:
        invocation = self._invocation(source, self._random(source, repeat).randint(0, MAX_SEED))
        try:
            return self._generators.as_written(invocation)
        except ProgramFailure as error:
            self._warn_once(source.split()[0], str(error))
            return None

    def _invocation(self, source: str, seed: int = 0) -> Invocation:
        return self._generators.invocation(source, seed)

    def _random(self, *purpose: object) -> kit.Random:
        return kit.Random(int(digest(str(self._seed), purpose), 16))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Makes a value in one thread while the others wait, and keeps it unless it is large."""
        with self._locks.setdefault(key, threading.Lock()):
            value: T = self._values[key] if key in self._values else make()
            if _bytes_held(value) <= _KEPT:
                self._values[key] = value
            return value


def _bytes_held(value: object) -> int:
    if isinstance(value, list):
        return sum(map(_bytes_held, value))
    if isinstance(value, Candidate):
        return len(value.data)
    if isinstance(value, tuple):
        answer, _ = value
        return len(answer or b"")
    return 0
