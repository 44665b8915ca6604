"""The interface of a kind of test."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from msgspec import Struct

from judge.compare.modes import compare
from judge.engine.bench import Bench
from judge.engine.checker import Checker
from judge.engine.outcomes import error_text
from judge.languages.building.builder import Executable
from judge.languages.reading.included import with_included
from judge.model.guess import Guess
from judge.model.problem import TestSource
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Limits, Profile, RunOutcome
from judge.model.suite import Rules, Suite, TestOptions

ERROR_BYTES = 2000  # of standard error, in evidence


class LoadedTest(Struct, frozen=True):
    """The contents of one test."""

    input: bytes
    answer: bytes
    options: TestOptions = TestOptions()


class Attempt(Struct, frozen=True):
    """One run of a submission on one test, and the ruling on it."""

    ruling: Ruling
    outcome: RunOutcome
    output: bytes  # in the form of the test's answer


def checker_of(bench: Bench, rules: Rules) -> Checker | None:
    return Checker(bench, rules.checker, rules.protocol) if rules.checker else None


def rule_on_text(rules: Rules, checker: Checker | None, test: LoadedTest, output: bytes) -> Ruling:
    """The checker's ruling on some printed text, or else that of the problem's comparison."""
    if checker:
        return checker.check(test.input, test.answer, output, test.options.checker_args)
    compared = compare(test.answer, output, rules)
    return Ruling(Verdict(compared.verdict), compared.message)


class KindRunner(ABC):
    """Runs one submission on the tests of one kind.

    Making it builds the submission. That raises CompileError where the student is at fault, and any method may raise
    JudgeError.
    """

    notes: tuple[str, ...] = ()  # for the student: what building added to the program's own notes
    guesses: tuple[Guess, ...] = ()

    @abstractmethod
    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None: ...

    @abstractmethod
    def attempt(self, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        """The ruling goes by `limits`, though the submission may run on to `allowance`."""

    @abstractmethod
    def evidence(self, test: LoadedTest, attempt: Attempt) -> Evidence:
        """What a reader may see of an attempt on a test that is no secret."""


class ProgramRunner(KindRunner):
    """The base of the kinds that run the submission as a whole program."""

    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        self._bench = bench
        self._rules = rules = suite.rules
        self._checker = checker_of(bench, rules)
        own = rules.for_language(program.language)
        whole = with_included(program, own.included, bench.catalog)
        students = [file.name for file in whole.files if file not in own.included]
        self._submission: Executable = bench.builder.build(whole, Profile.SUBMISSION, own.flags, own=students)
        self.notes = (*whole.notes[len(program.notes) :], *self._submission.notes)
        self.guesses = (*whole.guesses[len(program.guesses) :], *self._submission.guesses)

    def _error(self, attempt: Attempt) -> str:
        return error_text(self._submission, attempt.outcome, ERROR_BYTES)


class CallRunner(KindRunner):
    """The base of the kinds that call a library. A test's input is the call, and its answer is readable text."""

    @staticmethod
    @abstractmethod
    def typed_answer(source: TestSource) -> bytes | None:
        """The answer that a spec's `returns`, `raises` and `answer` stand for, or None if it gives none of them."""

    @abstractmethod
    def prepare(self, calls: Sequence[bytes]) -> None:
        """Gets ready for these calls at once, where that is cheaper than one by one."""

    @abstractmethod
    def answer(self, call: bytes, limits: Limits) -> bytes:
        """The result of a call, where the program is the reference. Raises JudgeError if there is none."""

    @abstractmethod
    def objection(self, call: bytes) -> str:
        """Why a call does not parse, or does not compile with this program. Empty if it does."""
