"""One built submission, and its verdict on one input."""

from msgspec.structs import replace

from judge.engine.checker import Arguments
from judge.engine.kinds import RUNNERS
from judge.engine.kinds.base import Attempt, LoadedTest
from judge.engine.outcomes import error_text
from judge.engine.workbench import Workbench
from judge.languages.building.builder import CompileError
from judge.languages.reading.included import with_included
from judge.model.program import Program
from judge.model.report import Evidence, Verdict
from judge.model.run import Exceeded, Profile
from judge.model.suite import Suite

# A program may run on to this multiple of its time limit. If it ends by then, the work beside it may be to blame.
OVERTIME = 1.5


class Contestant:
    """Raises CompileError if the program does not build. Any method may raise JudgeError."""

    def __init__(self, bench: Workbench, suite: Suite, program: Program) -> None:
        rules = suite.rules
        if rules.allowed_languages and program.language not in rules.allowed_languages:
            allowed = ", ".join(bench.catalog.get(name).title for name in rules.allowed_languages)
            raise CompileError(f"{bench.catalog.get(program.language).title} is not allowed here; use {allowed}")
        self._runner = bench.runner
        self._kind = RUNNERS[rules.kind](bench, suite, program)
        own = rules.for_language(program.language)
        whole = with_included(program, own.included, bench.catalog)
        self._executable = bench.builder.build(whole, Profile.SUBMISSION, own.flags)
        self.limits = rules.limits_for(program.language)
        # What joining the included files and building added to the program's own.
        self.notes = (*whole.notes[len(program.notes) :], *self._executable.notes)
        self.guesses = (*whole.guesses[len(program.guesses) :], *self._executable.guesses)

    def attempt(self, data: bytes, answer: bytes, args: Arguments = None) -> Attempt:
        """A result that can count: one near the time limit is run again with nothing beside it."""
        test = LoadedTest(data, answer, args)

        def run() -> Attempt:
            return self._kind.attempt(self._executable, test, self.limits, self.limits.scaled(OVERTIME))

        first = run()
        if not self._is_near_miss(first):
            return first
        return self._runner.alone(run, doubtful=self._is_too_slow)

    def attempt_within(self, data: bytes, answer: bytes, seconds: float, args: Arguments = None) -> Attempt:
        """One run under another time limit, for searches and measurements."""
        limits = replace(self.limits, time=seconds)
        return self._kind.attempt(self._executable, LoadedTest(data, answer, args), limits, limits)

    def evidence(self, data: bytes, answer: bytes, attempt: Attempt) -> Evidence:
        error = error_text(self._executable, attempt.outcome, 2000)
        return self._kind.evidence(LoadedTest(data, answer), attempt, error)

    def _is_too_slow(self, attempt: Attempt) -> bool:
        return attempt.ruling.verdict is Verdict.TLE

    def _is_near_miss(self, attempt: Attempt) -> bool:
        if not self._is_too_slow(attempt):
            return False
        if attempt.outcome.exceeded is Exceeded.WALL:  # a sleeper would only sleep again
            return attempt.outcome.cpu_seconds > self.limits.time / 4
        return attempt.outcome.exceeded is None
