"""The fresh inputs of one problem and their answers, made on demand and shared by every search and thread.

What the pool holds depends on its seed alone, and not on who asks for it or when.
"""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from judge import kit
from judge.files.cache import content_hash
from judge.model.errors import Diagnostic, InputError
from judge.model.problem import Problem
from judge.model.program import digest
from judge.model.units import KIB
from judge.search.generators import Generators
from judge.search.invocations import Draft, Recipe, numbers, with_number
from judge.testgen.programs import ProblemPrograms, ProgramFailure

T = TypeVar("T")

_SIZES = (2, 3, 4, 6, 9, 14, 3, 25, 5, 100)  # of successive rounds, over and over
_ROUND = 20  # recipes; the first round has half as many, since most faults show at once
_BYTES_PER_SIZE = 60
_KEPT = 256 * KIB  # anything larger is made again when it is needed again


def sources(problem: Problem) -> list[str]:
    return list(dict.fromkeys(test.generate for group in problem.groups for test in group.tests if test.generate))


def require_searchable(programs: ProblemPrograms) -> None:
    """Raises InputError with all that the problem lacks."""
    problem = programs.problem
    if not problem.kind.has_answers:
        message = f"{problem.name} is interactive, so there is no reference output to compare with"
        raise InputError(Diagnostic(message, fix="judge run tries a program against the interactor"))
    lacks = []
    if not sources(problem):
        fix = "add a test such as 'generate: generators/make.py --seed {seed}' to its problem.yaml"
        lacks.append(Diagnostic(f"{problem.name} has no generator to make fresh inputs", fix=fix))
    if not programs.problem_set.reference(problem.name):
        fix = f"add {programs.problem_set.reference_folder / problem.name}.py"
        lacks.append(Diagnostic(f"{problem.name} has no reference solver to answer fresh inputs", fix=fix))
    if lacks:
        raise InputError(*lacks)


class Pool:
    def __init__(self, programs: ProblemPrograms, seed: int = 0) -> None:
        self.generators = Generators(programs)
        self.validated = programs.validated
        self.faults: dict[str, str] = {}  # the first failure of each staff program on an input as problem.yaml asks
        self._programs = programs
        self._seed = seed
        self._sources = sources(programs.problem)
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def small(self) -> Iterator[Draft]:
        """Inputs in rounds of growing size, the shortest of each round first, until a whole cycle has nothing new."""
        varying = [source for source in self._sources if "{seed}" in source or self._numbers(self._recipe(source))]
        seen: set[bytes] = set()
        fruitful = 0
        for number in count():
            if not varying or number > fruitful + len(_SIZES):
                return
            for draft in self._once(("round", number), lambda: self._round(varying, number)):  # noqa: B023
                if draft.data not in seen:
                    seen.add(draft.data)
                    fruitful = number
                    yield draft

    def full(self, first: Sequence[str] = ()) -> Iterator[Draft | None]:
        """Inputs as problem.yaml asks for them, each command in turn. None stands for one that could not be made."""
        # Later commands tend to make larger tests, which the small inputs have left untried.
        order = list(dict.fromkeys((*(source for source in first if source in self._sources), *self._sources[::-1])))
        for repeat in count():
            for source in order:
                yield self._once((source, repeat), lambda: self._as_written(source, repeat))  # noqa: B023
            if not (order := [source for source in order if "{seed}" in source]):
                return

    def replay_all(self, recipes: list[Recipe], max_bytes: int) -> list[Draft]:
        return self._once((*recipes, max_bytes), lambda: self.generators.drafts(recipes, max_bytes))

    def replay(self, recipe: Recipe, max_bytes: int) -> Draft | None:
        return next(iter(self.replay_all([recipe], max_bytes)), None)

    def is_valid(self, data: bytes, origin: str = "") -> bool:
        """With an `origin`, an input that is not valid is a fault."""
        fault = self._once(("valid", content_hash(data)), lambda: self._objection(data))
        self._note(fault, origin)
        return not fault

    def answer(self, data: bytes, origin: str = "") -> bytes | None:
        """None if the reference fails on the input. With an `origin`, that is a fault."""
        answer, fault = self._once(content_hash(data), lambda: self._answer(data))
        self._note(fault, origin)
        return answer

    def has_own_arguments(self, recipe: Recipe) -> bool:
        """Then the generator could have made this input for a hidden test."""
        return recipe.args == self._recipe(recipe.source).args

    def warn_if_unvalidated(self) -> None:
        """For when a teacher is about to act on an input."""
        if not self.validated:
            name = self._programs.problem.name
            self._programs.bench.warn(
                Diagnostic(f"{name} has no validator: check that its statement allows the input that was found")
            )

    def checker_args(self, source: str) -> tuple[str, ...] | None:
        """Those of the first group that uses the command."""
        groups = self._programs.problem.groups
        return next((g.checker_args for g in groups if any(test.generate == source for test in g.tests)), None)

    def _note(self, fault: str, origin: str) -> None:
        if fault and origin:
            self.faults.setdefault(fault[:40], f"on a fresh input from {origin}, {fault}")

    def _objection(self, data: bytes) -> str:
        try:
            return self._programs.objection(data) or ""
        except ProgramFailure as error:
            return str(error)

    def _answer(self, data: bytes) -> tuple[bytes | None, str]:
        limits = self._programs.problem.limits
        try:
            answer = self._programs.answer(data, seconds=2 * limits.time + 1)
        except ProgramFailure as error:
            return None, str(error)
        if len(answer) > limits.output and not self._programs.problem.checker:
            return None, "the answer is larger than the output limit"
        return answer, ""

    def _round(self, varying: list[str], number: int) -> list[Draft]:
        random, size = self._random("round", number), _SIZES[number % len(_SIZES)]
        # Seedless commands have few inputs to give, so they get a smaller share.
        weighted = varying + [source for source in varying if "{seed}" in source] * 3
        chosen = random.sample(weighted * _ROUND, _ROUND if number else _ROUND // 2)
        recipes = []
        for source in chosen:
            recipe = self._recipe(source, random.randint(0, 2**31 - 1))
            driven = self.generators.is_driven(source)
            if random.chance(0.5 if driven and "{seed}" in source else 0.95):
                for index, value in self._numbers(recipe).items():
                    if value > 1 and random.chance(0.8):
                        recipe = with_number(recipe, index, min(value, random.randint(1, size + 1)))
            recipes.append(replace(recipe, size=size if driven else 0))
        return self.generators.drafts(recipes, _BYTES_PER_SIZE * size * (1 + number // len(_SIZES) % 4))

    def _as_written(self, source: str, repeat: int) -> Draft | None:
        recipe = self._recipe(source, self._random(source, repeat).randint(0, 2**31 - 1))
        try:
            return self.generators.as_written(recipe)
        except ProgramFailure as error:
            self.faults.setdefault(source.split()[0], str(error))
            return None

    def _recipe(self, source: str, seed: int = 0) -> Recipe:
        return self.generators.recipe(source, seed)

    def _numbers(self, recipe: Recipe) -> dict[int, int]:
        return numbers(recipe.args, validated=self.validated)

    def _random(self, *purpose: object) -> kit.Random:
        return kit.Random(int(digest(str(self._seed), purpose), 16))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            value: T = self._values[key] if key in self._values else make()
            if _weight(value) <= _KEPT:
                self._values[key] = value
            return value


def _weight(value: object) -> int:
    if isinstance(value, list):
        return sum(map(_weight, value))
    if isinstance(value, Draft):
        return len(value.data)
    return len(value[0] or b"") if isinstance(value, tuple) else 0
