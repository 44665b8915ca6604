"""One built submission, and its verdict on one input."""

from functools import cached_property

from msgspec.structs import replace

from judge.engine.kinds import runner_for
from judge.engine.kinds.base import Attempt, KindRunner, LoadedTest
from judge.engine.workbench import Workbench
from judge.languages.building.builder import CompileError
from judge.model.guess import Guess, Stake
from judge.model.problem import Kind
from judge.model.program import Program
from judge.model.report import Evidence, Verdict
from judge.model.run import Exceeded
from judge.model.suite import Suite, TestOptions

# A program may run on to this multiple of its time limit. If it ends by then, the work beside it may be to blame.
OVERTIME = 1.5
_PLAIN = TestOptions()
_UNOPTIMISED = Guess(
    "passes a test only when built without optimisation, which suggests undefined behaviour",
    "read it, and override the score if the program is wrong",
    Stake.GAIN,
)


class Contestant:
    """Raises CompileError if the program does not build. Any method may raise JudgeError."""

    def __init__(self, bench: Workbench, suite: Suite, program: Program) -> None:
        rules = suite.rules
        if rules.allowed_languages and program.language not in rules.allowed_languages:
            allowed = ", ".join(bench.catalog.get(name).title for name in rules.allowed_languages)
            raise CompileError(f"{bench.catalog.get(program.language).title} is not allowed here; use {allowed}")
        self._bench = bench
        self._suite = suite
        self._program = program
        self._kinds = self._build(suite)
        self.limits = rules.limits_for(program.language)
        self.notes = tuple(dict.fromkeys(note for kind in self._kinds.values() for note in kind.notes))
        self.guesses = tuple(dict.fromkeys(guess for kind in self._kinds.values() for guess in kind.guesses))

    def attempt(self, data: bytes, answer: bytes, options: TestOptions = _PLAIN) -> Attempt:
        """A result that can count. A test that the course's own plain build passes is passed."""
        test = LoadedTest(data, answer, options)
        attempt = self._settled(self._kinds, test)
        if not self._may_blame_the_optimiser(attempt) or self._unoptimised is None:
            return attempt
        plain = self._settled(self._unoptimised, test)
        if plain.ruling.verdict is not Verdict.AC:
            return attempt
        guesses = () if self.guesses else (_UNOPTIMISED,)  # one review item is enough
        return replace(plain, ruling=replace(plain.ruling, guesses=plain.ruling.guesses + guesses))

    def attempt_within(self, data: bytes, answer: bytes, seconds: float, options: TestOptions = _PLAIN) -> Attempt:
        """One run under another time limit, for searches and measurements."""
        limits = replace(self.limits, time=seconds)
        return self._kinds[self._kind(options)].attempt(LoadedTest(data, answer, options), limits, limits)

    def evidence(self, data: bytes, answer: bytes, attempt: Attempt, options: TestOptions = _PLAIN) -> Evidence:
        return self._kinds[self._kind(options)].evidence(LoadedTest(data, answer, options), attempt)

    def _kind(self, options: TestOptions) -> Kind:
        return options.kind or self._suite.rules.kind

    def _build(self, suite: Suite) -> dict[Kind, KindRunner]:
        language = self._bench.catalog.get(self._program.language)
        kinds = [self._kind(test.options) for test in suite.tests] or [suite.rules.kind]
        return {kind: runner_for(kind, language)(self._bench, suite, self._program) for kind in dict.fromkeys(kinds)}

    @cached_property
    def _unoptimised(self) -> dict[Kind, KindRunner] | None:
        """The program built without our optimisation, if we added any."""
        language = self._program.language
        flags = self._bench.builder.plain_flags(language, self._suite.rules.for_language(language).flags)
        try:
            return self._build(self._suite.with_flags(language, flags)) if flags else None
        except CompileError:
            return None

    def _may_blame_the_optimiser(self, attempt: Attempt) -> bool:
        if attempt.ruling.verdict in (Verdict.TLE, Verdict.MLE):  # a plain build needs more of both, as a rule
            return bool(self.guesses)
        return attempt.ruling.verdict in (Verdict.WA, Verdict.PE, Verdict.RE, Verdict.OLE)

    def _settled(self, kinds: dict[Kind, KindRunner], test: LoadedTest) -> Attempt:
        """A run near the time limit is made again with nothing beside it."""

        def run() -> Attempt:
            return kinds[self._kind(test.options)].attempt(test, self.limits, self.limits.scaled(OVERTIME))

        first = run()
        if not self._is_near_miss(first):
            return first
        return self._bench.runner.alone(run, doubtful=self._is_too_slow)

    def _is_too_slow(self, attempt: Attempt) -> bool:
        return attempt.ruling.verdict is Verdict.TLE

    def _is_near_miss(self, attempt: Attempt) -> bool:
        if not self._is_too_slow(attempt):
            return False
        if attempt.outcome.exceeded is Exceeded.WALL:  # a sleeper would only sleep again
            return attempt.outcome.cpu_seconds > self.limits.time / 4
        return attempt.outcome.exceeded is None
