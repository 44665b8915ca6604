"""Measures the strength of a problem's hidden tests on mutants: small faulty versions of its right solutions.

Each mutant runs on the hidden tests until one kills it. For a survivor, an input that it fails is searched for,
if the problem has a generator and a reference.
"""

import difflib
from collections import Counter
from enum import Enum, auto
from itertools import chain, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from judge.authoring.mutations import Edit, mutations
from judge.authoring.verify.solutions import Solution, load_solutions
from judge.engine.contestant import Contestant
from judge.engine.parallel import Progress, as_finished, cores, own_core
from judge.languages.building.builder import CompileError
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE
from judge.model.program import Program, SourceFile, digest
from judge.model.report import Ruling, Verdict
from judge.model.suite import Suite, Test
from judge.search.finder import Effort, FailingInput, Search
from judge.search.pool import Pool, lacks_for_search
from judge.search.scores import scores_lower
from judge.testgen.programs import ProblemPrograms

# A mutant may take this multiple of its original's time on a test, and a little more for the noise in short runs.
TIMEOUT_FACTOR = 3
_SLACK = 0.15  # seconds
_STEPS = 100


class Mutant(Struct, frozen=True):
    """A right solution with one edit in one of its files."""

    original: Solution
    file: SourceFile
    edit: Edit

    @property
    def program(self) -> Program:
        changed = SourceFile(self.file.name, self.edit.apply(self.file.data))
        program = self.original.program
        return replace(program, files=tuple(changed if file is self.file else file for file in program.files))

    @property
    def diff(self) -> str:
        name = self.original.name
        if self.file is not self.original.program.main:
            name += f" ({self.file.name})"
        before = _lines(self.file.data)
        after = _lines(self.edit.apply(self.file.data))
        return "".join(f"{line}\n" for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""))


def _lines(data: bytes) -> list[str]:
    return data.decode().removesuffix("\n").split("\n")


class Survivor(Struct, frozen=True):
    """A mutant that passes every hidden test."""

    diff: str
    failure: FailingInput | None  # an input that proves a hole in the tests
    tried: int


class Strength(Struct, frozen=True, kw_only=True):
    originals: tuple[str, ...]
    possible: int  # of which `mutants` were tried
    mutants: int
    timed_out: int  # among the killed
    survivors: tuple[Survivor, ...]
    searched: bool  # whether the survivors were tried on fresh inputs

    @property
    def killed(self) -> int:
        return self.mutants - len(self.survivors)

    @property
    def holes(self) -> list[FailingInput]:
        return [survivor.failure for survivor in self.survivors if survivor.failure]


class _MutantStatus(Enum):
    INVALID = auto()
    KILLED = auto()
    TIMED_OUT = auto()
    SURVIVED = auto()


def measure_strength(programs: ProblemPrograms, suite: Suite, *, most: int, runs: int, progress: Progress) -> Strength:
    """Tries at most `most` mutants, and `runs` fresh inputs on each survivor."""
    lacks = lacks_for_search(programs)
    runner = _MutantRunner(programs, suite, 0 if lacks else runs)
    timed = as_finished(runner.time_original, _originals(programs, suite), cores())
    solutions = [solution for solution, passes in timed if passes]
    solutions.sort(key=lambda solution: (not solution.is_reference, solution.name))
    if not solutions:
        raise InputError(f"no Python solution of {suite.name} passes its tests; see judge verify")
    mutants, possible = _choose_mutants(solutions, most)
    results = {}
    for index, result in as_finished(lambda index: runner.run(mutants[index]), range(len(mutants)), cores()):
        results[index] = result
        progress(len(results), len(mutants))
    in_order = [results[index] for index in range(len(mutants))]
    survivors = tuple(survivor for _, survivor in in_order if survivor)
    if any(survivor.failure for survivor in survivors):
        runner.pool.warn_if_unvalidated()
    if survivors:
        for lack in lacks:
            programs.bench.warn(replace(lack, message=f"the survivors are listed without inputs: {lack.message}"))
    statuses = Counter(status for status, _ in results.values())
    return Strength(
        originals=tuple(solution.name for solution in solutions),
        possible=possible - statuses[_MutantStatus.INVALID],
        mutants=len(mutants) - statuses[_MutantStatus.INVALID],
        timed_out=statuses[_MutantStatus.TIMED_OUT],
        survivors=survivors,
        searched=not lacks,
    )


def _originals(programs: ProblemPrograms, suite: Suite) -> list[Solution]:
    """The reference and the accepted solutions, as far as they are in Python."""
    solutions, _ = load_solutions(programs, suite)
    found: dict[str, Solution] = {}
    for solution in solutions:
        language = programs.bench.catalog.get(solution.program.language)
        if solution.expected.accepted and language.family == "python":
            found.setdefault(solution.program.digest, solution)
    if not found:
        message = f"{programs.problem.name} has no reference or accepted solution in Python to make mutants of"
        raise InputError(Diagnostic(message, fix=f"add one to {programs.problem.folder / 'solutions' / 'AC'}"))
    return list(found.values())


def _choose_mutants(solutions: list[Solution], most: int) -> tuple[list[Mutant], int]:
    """At most so many, spread evenly over the solutions and the same on every run; and how many there are in all."""
    by_solution = [_mutants(solution) for solution in solutions]
    shuffled = [sorted(mutants, key=lambda mutant: digest(mutant.edit)) for mutants in by_solution]
    in_turns = [mutant for turn in zip_longest(*shuffled) for mutant in turn if mutant]
    chosen = {id(mutant) for mutant in in_turns[:most]}
    every = list(chain.from_iterable(by_solution))
    return [mutant for mutant in every if id(mutant) in chosen], len(every)


def _mutants(solution: Solution) -> list[Mutant]:
    mutants = []
    for file in solution.program.files:
        if file.name.endswith((".py", ".py3", ".pyw")):
            edits = mutations(file.data, definitions_only=bool(solution.suite.rules.library))
            mutants += [Mutant(solution, file, edit) for edit in edits]
    return mutants


class _MutantRunner:
    def __init__(self, programs: ProblemPrograms, suite: Suite, runs: int) -> None:
        self.pool = Pool(programs, programs.bench.warn)
        self._bench = programs.bench
        self._runs = runs
        # A mutant that fails a sample alone would still get full marks, unless some group requires the samples.
        required = any(SAMPLE in group.requires for group in suite.groups)
        self._tests = [test for test in suite.tests if required or test.group != SAMPLE]
        self._times: dict[str, dict[Test, float]] = {}
        self._rulings: dict[tuple[str, Test], Ruling] = {}  # by the original's name
        self._kills: Counter[Test] = Counter()  # it decides the order of the tests, and never a result

    def time_original(self, solution: Solution) -> bool:
        """Records the solution's time and score on each test, and tells whether it passes them all."""
        contestant = Contestant(self._bench, solution.suite, solution.program)
        times = self._times[solution.name] = {}
        for test in self._tests:
            attempt = contestant.attempt(*self._data(test), test.options)
            if attempt.ruling.verdict is not Verdict.AC:
                self._bench.warn(
                    Diagnostic(f"{solution.name} is not mutated: it gets {attempt.ruling.verdict} on {test.name}")
                )
                return False
            times[test] = attempt.outcome.cpu_seconds
            self._rulings[solution.name, test] = attempt.ruling
        return True

    @own_core()
    def run(self, mutant: Mutant) -> tuple[_MutantStatus, Survivor | None]:
        try:
            contestant = Contestant(self._bench, mutant.original.suite, mutant.program)
        except CompileError:
            return _MutantStatus.INVALID, None
        times = self._times[mutant.original.name]
        try:
            if (status := self._run_tests(contestant, mutant.original)) is not _MutantStatus.SURVIVED:
                return status, None
            if not self._runs:
                return status, Survivor(mutant.diff, None, 0)
            effort = Effort(runs=self._runs, steps=_STEPS, seconds=TIMEOUT_FACTOR * max(times.values()) + _SLACK)
            search = Search(self.pool, contestant, effort).search()
            proof = self._confirmed(mutant, contestant, search.failure) if search.failure else None
        except JudgeError as error:
            raise JudgeError(f"{error}\nwhile this mutant was judged:\n{mutant.diff}".rstrip()) from None
        return status, Survivor(mutant.diff, proof, search.tried)

    def _confirmed(self, mutant: Mutant, contestant: Contestant, failure: FailingInput) -> FailingInput | None:
        """A time-out proves a hole only if the mutant is far slower than its original on that very input."""
        if failure.verdict is not Verdict.TLE:
            return failure
        args = self.pool.options(failure.source)
        original = Contestant(self._bench, mutant.original.suite, mutant.original.program)
        usual = original.attempt(failure.data, failure.answer, args).outcome.cpu_seconds
        seconds = min(contestant.limits.time, TIMEOUT_FACTOR * (TIMEOUT_FACTOR * usual + _SLACK))
        again = contestant.attempt_within(failure.data, failure.answer, seconds, args)
        return None if again.ruling.verdict is Verdict.AC else replace(failure, attempt=again)

    def _run_tests(self, contestant: Contestant, original: Solution) -> _MutantStatus:
        """Runs the tests until one fails or loses points, first those that are quick and have killed many."""
        times = self._times[original.name]
        for test in sorted(times, key=lambda test: times[test] / (1 + self._kills[test])):
            seconds = min(contestant.limits.time, TIMEOUT_FACTOR * times[test] + _SLACK)
            ruling = contestant.attempt_within(*self._data(test), seconds, test.options).ruling
            if ruling.verdict is not Verdict.AC or self._loses_points(ruling, original, test):
                self._kills[test] += 1
                return _MutantStatus.TIMED_OUT if ruling.verdict is Verdict.TLE else _MutantStatus.KILLED
        return _MutantStatus.SURVIVED

    def _loses_points(self, ruling: Ruling, original: Solution, test: Test) -> bool:
        return test.group != SAMPLE and scores_lower(ruling, self._rulings[original.name, test])

    def _data(self, test: Test) -> tuple[bytes, bytes]:
        return self._bench.cache.blob(test.input), self._bench.cache.blob(test.answer)
