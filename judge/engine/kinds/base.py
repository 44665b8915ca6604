"""The interface of a kind of test."""

from abc import ABC, abstractmethod

from msgspec import Struct

from judge.engine.checker import Arguments, Checker
from judge.engine.workbench import Workbench
from judge.languages.building.builder import Executable
from judge.model.program import Program
from judge.model.report import Evidence, Ruling
from judge.model.run import Limits, RunOutcome
from judge.model.suite import Suite


class LoadedTest(Struct, frozen=True):
    """The contents of one test."""

    input: bytes
    answer: bytes
    checker_args: Arguments = None


class Attempt(Struct, frozen=True):
    """One run of a submission on one test, and the ruling on it."""

    ruling: Ruling
    outcome: RunOutcome
    output: bytes


class KindRunner(ABC):
    """Runs one submission on tests of one kind. Making it builds the problem's programs, and may raise JudgeError."""

    def __init__(self, bench: Workbench, suite: Suite, program: Program) -> None:
        self._runner = bench.runner
        self._rules = rules = suite.rules
        self._checker = Checker(bench, rules.checker, rules.protocol) if rules.checker else None

    @abstractmethod
    def attempt(self, submission: Executable, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        """The ruling goes by `limits`, though the submission may run on to `allowance`."""

    @abstractmethod
    def evidence(self, test: LoadedTest, attempt: Attempt, error: str) -> Evidence:
        """What a reader may see of an attempt on a test that is no secret."""
