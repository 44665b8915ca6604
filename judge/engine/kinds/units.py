"""Unit tests: each case of a teacher's pytest, unittest or JUnit file is one test.

A test's input is the source of its case. Its options hold the teacher's files (`given`, with the unit file first), and
the framework and the case's id (`case`). A harness runs that one case and writes a `CaseResult` to a file, so a process
that leaves early has none. The harness also times the case, since the framework's start is not the student's time.
"""

import signal
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.kinds.base import ERROR_BYTES, Attempt, KindRunner, LoadedTest
from judge.engine.outcomes import ending, error_text, failure
from judge.languages.building.builder import Executable
from judge.languages.language import Language
from judge.model.errors import JudgeError
from judge.model.guess import Guess
from judge.model.program import Program, SourceFile
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Exceeded, Limits, RunOutcome, RunRequest
from judge.model.suite import Suite, TestOptions
from judge.model.text import excerpt
from judge.model.units import GIB, MIB

RESULT = "judge-result.json"  # the harness makes it before any of the student's code runs, and fills it at the end
FRAMEWORK_SECONDS = 6.0
FRAMEWORK_BYTES = 48 * MIB
_LISTING_LIMITS = Limits(time=60, memory=2 * GIB, output=256 * MIB)
_SKIPPED = Guess(
    "makes the unit file skip a case, which counts as a failure",
    "if that case is optional, give an override",
)


class UnitFile(Struct, frozen=True):
    framework: str  # unittest, pytest, junit4 or junit5
    files: tuple[SourceFile, ...]  # the unit file, then what it needs, by their paths in the problem's folder

    @property
    def path(self) -> str:
        return self.files[0].name

    def work_files(self, language: Language) -> dict[str, bytes]:
        """Data is there twice, since a test may expect to start in the problem's folder or in its own."""
        folder = f"{PurePosixPath(self.path).parent}/"
        data = {file.name.removeprefix(folder): file.data for file in self.files if not language.is_code(file.name)}
        return data | {file.name: file.data for file in self.files}


class UnitCase(Struct, frozen=True):
    id: str  # the same for every submission
    title: str
    source: str = ""
    skipped: bool = False  # or expected to fail, so that it asks nothing of a student


class CaseListing(Struct, frozen=True):
    cases: tuple[UnitCase, ...] = ()
    error: str = ""  # why the cases cannot be collected
    file: str = ""
    line: int = 0


class CaseResult(Struct, frozen=True):
    status: Literal["passed", "failed", "error", "skipped", "timeout"]
    message: str = ""
    trace: str = ""  # the student's lines alone
    seconds: float = 0.0


class UnitRunner(KindRunner):
    """The base of the runners of each language. A program without files stands in for a missing reference."""

    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        self._bench = bench
        self._rules = suite.rules
        self._program = program
        self._language = bench.catalog.get(program.language)
        self._built: dict[tuple[tuple[str, str], ...], tuple[UnitFile, Executable]] = {}
        for test in suite.tests:
            if test.options.case:
                self._prepared(test.options)

    @abstractmethod
    def _build(self, unit: UnitFile) -> Executable:
        """The harness, with all that it needs as its data. It takes `list`, or `run CASE SECONDS`, as arguments."""

    @abstractmethod
    def _arguments(self, unit: UnitFile) -> Sequence[str]:
        """The harness's arguments that come first."""

    def listing(self, unit: UnitFile) -> CaseListing:
        executable = self._build(unit)
        outcome = self._bench.runner.run(self._request(unit, executable, _LISTING_LIMITS, "list"))
        if fault := failure(executable, outcome, _LISTING_LIMITS):
            return CaseListing(error=f"it {fault.message}")
        try:
            return msgspec.json.decode(outcome.files.get(RESULT, b""), type=CaseListing)
        except ValueError:
            return CaseListing(error="it ended the program")

    def attempt(self, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        unit, executable = self._prepared(test.options)
        padded = Limits(allowance.time + FRAMEWORK_SECONDS, allowance.memory + FRAMEWORK_BYTES, allowance.output)
        case = test.options.case.partition(" ")[2]
        request = self._request(unit, executable, padded, "run", case, str(allowance.time))
        outcome = self._bench.runner.run(replace(request, repeated=True))
        if RESULT not in outcome.files and outcome.exceeded is None and not executable.ran_out_of_memory(outcome):
            self._check_harness(unit, executable, padded)
        result = _result(outcome)
        outcome = _without_framework(outcome, result, allowance)
        return Attempt(_ruling(executable, outcome, result, limits), outcome, outcome.stdout)

    def evidence(self, test: LoadedTest, attempt: Attempt) -> Evidence:
        _, executable = self._prepared(test.options)
        result = _result(attempt.outcome)
        error = _told(executable, result) if result else ""
        error = error or error_text(executable, attempt.outcome, ERROR_BYTES)
        return Evidence(excerpt(test.input), "", excerpt(attempt.output), error)

    def _check_harness(self, unit: UnitFile, executable: Executable, limits: Limits) -> None:
        """Raises JudgeError if the harness cannot start, even where it runs none of the student's code."""
        outcome = self._bench.runner.run(self._request(unit, executable, limits, "start"))
        if RESULT not in outcome.files:
            raise JudgeError(f"{unit.framework} {ending(outcome.status)}: {error_text(executable, outcome)}")

    def _request(self, unit: UnitFile, executable: Executable, limits: Limits, *args: str) -> RunRequest:
        files = unit.work_files(self._language).items()
        return executable.request(limits, args=(*self._arguments(unit), *args), files=files, collect=[RESULT])

    def _prepared(self, options: TestOptions) -> tuple[UnitFile, Executable]:
        if options.given not in self._built:
            files = tuple(SourceFile(name, self._bench.cache.blob(blob)) for name, blob in options.given)
            unit = UnitFile(options.case.partition(" ")[0], files)
            self._built[options.given] = unit, self._build(unit)
        return self._built[options.given]


def unit_runner(language: Language) -> type[UnitRunner]:
    if language.family == "python":
        from judge.engine.kinds.python_units import PythonUnitRunner

        return PythonUnitRunner
    if language.family == "java":
        from judge.engine.kinds.java_units import JavaUnitRunner

        return JavaUnitRunner
    raise JudgeError(f"unit tests are for Python and Java; in {language.title}, write each test as a call")


def _result(outcome: RunOutcome) -> CaseResult | None:
    try:
        return msgspec.json.decode(outcome.files.get(RESULT, b""), type=CaseResult)
    except (ValueError, RecursionError):
        return None


def _without_framework(outcome: RunOutcome, result: CaseResult | None, allowance: Limits) -> RunOutcome:
    """The outcome with the time of the case alone. A forged time gains at most what the framework is allowed."""
    timer_has_ended = hasattr(signal, "SIGPROF") and outcome.status == -signal.SIGPROF  # Windows has no such signal
    if timer_has_ended or (result and result.status == "timeout"):
        return replace(outcome, exceeded=Exceeded.CPU, cpu_seconds=allowance.time)
    seconds = max(result.seconds if result else 0.0, outcome.cpu_seconds - FRAMEWORK_SECONDS, 0.0)
    return replace(outcome, cpu_seconds=min(seconds, outcome.cpu_seconds))


def _ruling(executable: Executable, outcome: RunOutcome, result: CaseResult | None, limits: Limits) -> Ruling:
    if fault := failure(executable, outcome, limits):
        return fault
    if result is None:
        return Ruling(Verdict.RE, "ended the program before the test was over")
    if result.status == "passed":
        return Ruling(Verdict.AC)
    if result.status == "skipped":
        return Ruling(Verdict.WA, _told(executable, result), guesses=(_SKIPPED,))
    return Ruling(Verdict.WA if result.status == "failed" else Verdict.RE, _told(executable, result))


def _told(executable: Executable, result: CaseResult) -> str:
    message = excerpt(executable.tidy(result.message.encode()), 1200)
    trace = excerpt(executable.tidy(result.trace.encode()), 800, tail=True)
    return f"{message}\n{trace}".strip()
