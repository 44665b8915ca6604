"""Runs mutants on the hidden tests until one fails, and searches for an input that tells each survivor apart."""

from collections import Counter
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from judge.authoring.mutate.mutants import Mutant, choose_mutants, originals
from judge.authoring.verify.solutions import Solution
from judge.engine.contestant import Contestant
from judge.engine.parallel import Progress, as_finished, cores, own_core
from judge.languages.building.builder import CompileError
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE
from judge.model.report import Verdict
from judge.model.suite import Suite, Test
from judge.search.finder import Effort, Failure, Search
from judge.search.pool import Pool
from judge.testgen.programs import ProblemPrograms

# A mutant may take this multiple of its original's time on a test, and a little more for the noise in short runs.
PATIENCE = 3
_SLACK = 0.15  # seconds
_STEPS = 100


class Survivor(Struct, frozen=True):
    diff: str
    failure: Failure | None  # an input that proves a hole in the tests
    tried: int


class Strength(Struct, frozen=True, kw_only=True):
    originals: tuple[str, ...]
    possible: int  # of which `mutants` were tried
    mutants: int
    timed_out: int  # among the killed
    survivors: tuple[Survivor, ...]

    @property
    def killed(self) -> int:
        return self.mutants - len(self.survivors)

    @property
    def holes(self) -> list[Failure]:
        return [survivor.failure for survivor in self.survivors if survivor.failure]


class _Fate(Enum):
    INVALID = auto()
    KILLED = auto()
    TIMED_OUT = auto()
    SURVIVED = auto()


def measure_strength(programs: ProblemPrograms, suite: Suite, *, most: int, runs: int, progress: Progress) -> Strength:
    """Tries at most `most` mutants, and `runs` fresh inputs on each survivor."""
    trial = _Trial(programs, suite, runs)
    sound = [s for s, passes in as_finished(trial.time_original, originals(programs, suite), cores()) if passes]
    solutions = sorted(sound, key=lambda solution: (not solution.is_reference, solution.name))
    if not solutions:
        raise InputError(f"no Python solution of {suite.name} passes its tests; see judge verify")
    mutants, possible = choose_mutants(solutions, most)
    results = {}
    for index, result in as_finished(lambda index: trial.run(mutants[index]), range(len(mutants)), cores()):
        results[index] = result
        progress(len(results), len(mutants))
    for fault in trial.pool.faults.values():
        programs.bench.warn(Diagnostic(fault))
    if any(survivor and survivor.failure for _, survivor in results.values()):
        trial.pool.warn_if_unvalidated()
    fates = Counter(fate for fate, _ in results.values())
    return Strength(
        originals=tuple(solution.name for solution in solutions),
        possible=possible - fates[_Fate.INVALID],
        mutants=len(mutants) - fates[_Fate.INVALID],
        timed_out=fates[_Fate.TIMED_OUT],
        survivors=tuple(survivor for _, (_, survivor) in sorted(results.items()) if survivor),
    )


class _Trial:
    def __init__(self, programs: ProblemPrograms, suite: Suite, runs: int) -> None:
        self.pool = Pool(programs)
        self._bench = programs.bench
        self._runs = runs
        # A mutant that fails a sample alone would still get full marks, unless some group requires the samples.
        required = any(SAMPLE in group.requires for group in suite.groups)
        self._tests = [test for test in suite.tests if required or test.group != SAMPLE]
        self._times: dict[str, dict[Test, float]] = {}
        self._kills: Counter[Test] = Counter()  # it decides the order of the tests, and never a result

    def time_original(self, solution: Solution) -> bool:
        contestant = Contestant(self._bench, solution.suite, solution.program)
        times = self._times[solution.name] = {}
        for test in self._tests:
            attempt = contestant.attempt(*self._data(test), test.checker_args)
            if attempt.ruling.verdict is not Verdict.AC:
                self._bench.warn(
                    Diagnostic(f"{solution.name} is not mutated: it gets {attempt.ruling.verdict} on {test.name}")
                )
                return False
            times[test] = attempt.outcome.cpu_seconds
        return True

    @own_core()
    def run(self, mutant: Mutant) -> tuple[_Fate, Survivor | None]:
        try:
            contestant = Contestant(self._bench, mutant.original.suite, mutant.program)
        except CompileError:
            return _Fate.INVALID, None
        times = self._times[mutant.original.name]
        try:
            if (fate := self._fate(contestant, times)) is not _Fate.SURVIVED:
                return fate, None
            effort = Effort(runs=self._runs, steps=_STEPS, seconds=PATIENCE * max(times.values()) + _SLACK)
            search = Search(self.pool, contestant, effort).search()
            proof = search.failure and self._confirmed(mutant, contestant, search.failure)
        except JudgeError as error:
            raise JudgeError(f"{error}\nwhile this mutant was judged:\n{mutant.diff}".rstrip()) from None
        return fate, Survivor(mutant.diff, proof, search.tried)

    def _confirmed(self, mutant: Mutant, contestant: Contestant, failure: Failure) -> Failure | None:
        """A time-out proves a hole only if the mutant is far slower than its original on that very input."""
        if failure.verdict is not Verdict.TLE:
            return failure
        args = self.pool.checker_args(failure.source)
        original = Contestant(self._bench, mutant.original.suite, mutant.original.program)
        usual = original.attempt(failure.data, failure.answer, args).outcome.cpu_seconds
        seconds = min(contestant.limits.time, PATIENCE * (PATIENCE * usual + _SLACK))
        again = contestant.attempt_within(failure.data, failure.answer, seconds, args)
        return None if again.ruling.verdict is Verdict.AC else replace(failure, attempt=again)

    def _fate(self, contestant: Contestant, times: dict[Test, float]) -> _Fate:
        for test in sorted(times, key=lambda test: times[test] / (1 + self._kills[test])):
            seconds = min(contestant.limits.time, PATIENCE * times[test] + _SLACK)
            ruling = contestant.attempt_within(*self._data(test), seconds, test.checker_args).ruling
            if ruling.verdict is not Verdict.AC:
                self._kills[test] += 1
                return _Fate.TIMED_OUT if ruling.verdict is Verdict.TLE else _Fate.KILLED
        return _Fate.SURVIVED

    def _data(self, test: Test) -> tuple[bytes, bytes]:
        return self._bench.cache.blob(test.input), self._bench.cache.blob(test.answer)
