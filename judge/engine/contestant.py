"""One built submission, and its verdict on one input."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.kinds import runner_for
from judge.engine.kinds.base import Attempt, CallRunner, KindRunner, LoadedTest
from judge.languages.building.builder import CompileError
from judge.model.guess import Guess, Stake
from judge.model.problem import Kind, Restrictions
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Exceeded
from judge.model.suite import Suite, TestOptions

if TYPE_CHECKING:
    from judge.engine.memcheck.inspection import Memcheck
    from judge.engine.restrictions import RuleFindings

# A program may run on to this multiple of its time limit. If it ends by then, the work beside it may be to blame.
OVERTIME = 1.5
_PLAIN = TestOptions()
_UNOPTIMISED = Guess(
    "passes a test only when built without optimisation, which suggests undefined behaviour",
    "read it, and override the score if the program is wrong",
    Stake.GAIN,
)
_UNCHECKED = Guess(
    "passes a test of a memcheck group on which the tools could not follow it to its end",
    "check its use of memory by hand, and give such groups smaller tests",
    Stake.EITHER,
)


class Contestant:
    """Raises CompileError if the program does not build, or breaks a rule. Any method may raise JudgeError."""

    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        rules = suite.rules
        if rules.allowed_languages and program.language not in rules.allowed_languages:
            allowed = ", ".join(bench.catalog.get(name).title for name in rules.allowed_languages)
            raise CompileError(f"{bench.catalog.get(program.language).title} is not allowed here; use {allowed}")
        self._bench = bench
        self._suite = suite
        self._program = program
        self._is_c = bench.catalog.get(program.language).family == "c"
        self._explained: tuple[LoadedTest, str] | None = None  # the last failure, with its sentence
        self._kinds = self._build(bench, suite, program)
        self.limits = rules.limits_for(program.language)
        self.notes = tuple(dict.fromkeys(note for kind in self._kinds.values() for note in kind.notes))
        self.guesses = tuple(dict.fromkeys(guess for kind in self._kinds.values() for guess in kind.guesses))
        self._has_build_guesses = bool(self.guesses)
        self._findings: RuleFindings | None = None
        if rules.restrictions != Restrictions():
            from judge.engine.restrictions import enforce

            self._findings = enforce(bench, suite, program)
            self.guesses += self._findings.guesses

    def attempt(self, data: bytes, answer: bytes, options: TestOptions = _PLAIN) -> Attempt:
        """A result that can count."""
        test = LoadedTest(data, answer, options)
        attempt = self._by_own_code(test, self._in_either_build(test))
        if options.memcheck and attempt.ruling.verdict is not Verdict.AC:
            return self.explained(data, answer, attempt, options)
        return self._memchecked(test, attempt)

    def attempt_within(self, data: bytes, answer: bytes, seconds: float, options: TestOptions = _PLAIN) -> Attempt:
        """One run under another time limit, for searches and measurements."""
        test = LoadedTest(data, answer, options)
        limits = replace(self.limits, time=seconds)
        attempt = self._kinds[self._kind(options)].attempt(test, limits, limits)
        return self._memchecked(test, self._by_own_code(test, attempt))

    def prepare(self, calls: Sequence[bytes]) -> None:
        """Lets calls that are no tests of the suite share a build."""
        runner = self._kinds.get(Kind.CALL)
        if isinstance(runner, CallRunner):
            runner.prepare(calls)

    def objection(self, call: bytes) -> str:
        """Why a call cannot be made, such as "is empty". Empty if it can, or if the tests are no calls."""
        runner = self._kinds.get(Kind.CALL)
        return runner.objection(call) if isinstance(runner, CallRunner) else ""

    def explained(self, data: bytes, answer: bytes, attempt: Attempt, options: TestOptions = _PLAIN) -> Attempt:
        """The attempt with the faulty line of C or C++ in its message. That takes a build, so few tests get it."""
        return _with_sentence(attempt, self._explanation(LoadedTest(data, answer, options), attempt))

    def evidence(self, data: bytes, answer: bytes, attempt: Attempt, options: TestOptions = _PLAIN) -> Evidence:
        """Its error text explains a C or C++ crash, unless the attempt's message does."""
        test = LoadedTest(data, answer, options)
        evidence = self._kinds[self._kind(options)].evidence(test, attempt)
        sentence = self._explanation(test, attempt)
        if sentence in attempt.ruling.message:
            return evidence
        return replace(evidence, error=f"{evidence.error}\n{sentence}".lstrip("\n"))

    def _kind(self, options: TestOptions) -> Kind:
        return options.kind or self._suite.rules.kind

    def _build(self, bench: Bench, suite: Suite, program: Program) -> dict[Kind, KindRunner]:
        language = bench.catalog.get(program.language)
        kinds = [self._kind(test.options) for test in suite.tests] or [suite.rules.kind]
        return {kind: runner_for(kind, language)(bench, suite, program) for kind in dict.fromkeys(kinds)}

    def _in_either_build(self, test: LoadedTest) -> Attempt:
        """A test that the course's own plain build passes is passed."""
        attempt = self._settled(self._kinds, test)
        if not self._may_blame_the_optimiser(attempt) or self._unoptimised is None:
            return attempt
        plain = self._settled(self._unoptimised, test)
        if plain.ruling.verdict is not Verdict.AC:
            return attempt
        return plain if self._has_build_guesses else _with_guess(plain, _UNOPTIMISED)  # one review item is enough

    def _by_own_code(self, test: LoadedTest, attempt: Attempt) -> Attempt:
        """The language's own sum or gcd does not pass for one that the student has to write recursively."""
        if self._findings is None or attempt.ruling.verdict is not Verdict.AC:
            return attempt
        name = self._findings.unwritten_in(test.input) if self._kind(test.options) is Kind.CALL else ""
        return replace(attempt, ruling=Ruling(Verdict.RE, f"your code does not define {name}")) if name else attempt

    @cached_property
    def _memcheck(self) -> "Memcheck":
        from judge.engine.memcheck.inspection import Memcheck

        return Memcheck(self._bench, self._suite, self._program, self._build)

    def _memchecked(self, test: LoadedTest, attempt: Attempt) -> Attempt:
        """A fault fails a test that has passed."""
        if not (test.options.memcheck and self._is_c and attempt.ruling.verdict is Verdict.AC):
            return attempt
        sentence = self._memcheck.check(test, attempt.outcome)
        if sentence is None:
            return _with_guess(attempt, _UNCHECKED)
        return replace(attempt, ruling=Ruling(Verdict.RE, sentence)) if sentence else attempt

    def _explanation(self, test: LoadedTest, attempt: Attempt) -> str:
        """The fault behind a crash, or in a memcheck group behind any failure but that of a limit."""
        verdict = attempt.ruling.verdict
        has_crashed = verdict is Verdict.RE and attempt.outcome.status < 0
        is_suspect = verdict in (Verdict.WA, Verdict.PE) or (verdict is Verdict.RE and attempt.outcome.status != 0)
        if not (self._is_c and (has_crashed or (test.options.memcheck and is_suspect))):
            return ""
        explained = self._explained
        if explained is None or explained[0] != test:
            explained = self._explained = (test, self._memcheck.explain(test, attempt.outcome))
        return explained[1]

    @cached_property
    def _unoptimised(self) -> dict[Kind, KindRunner] | None:
        """The program built without our optimisation, if we added any."""
        language = self._program.language
        flags = self._bench.builder.plain_flags(language, self._suite.rules.for_language(language).flags)
        try:
            return self._build(self._bench, self._suite.with_flags(language, flags), self._program) if flags else None
        except CompileError:
            return None

    def _may_blame_the_optimiser(self, attempt: Attempt) -> bool:
        if attempt.ruling.verdict in (Verdict.TLE, Verdict.MLE):  # a plain build needs more of both, as a rule
            return self._has_build_guesses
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


def _with_guess(attempt: Attempt, guess: Guess) -> Attempt:
    return replace(attempt, ruling=replace(attempt.ruling, guesses=(*attempt.ruling.guesses, guess)))


def _with_sentence(attempt: Attempt, sentence: str) -> Attempt:
    """Puts it below the message's first line."""
    if sentence in attempt.ruling.message:
        return attempt
    headline, _, rest = attempt.ruling.message.partition("\n")
    message = "\n".join(filter(None, (headline, sentence, rest)))
    return replace(attempt, ruling=replace(attempt.ruling, message=message))
