"""A student's Python files as a library: which of them it is, and how it gets loaded in the sandbox."""

import marshal
import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath
from typing import Union

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.compare.literals import plain_data
from judge.engine.bench import Bench
from judge.engine.kinds.python_files import LibraryFiles
from judge.engine.kinds.python_harness.calling import MARK
from judge.engine.kinds.python_harness.loading import ENDLESS_INPUT
from judge.engine.outcomes import error_text, failure
from judge.languages.building.builder import CompileError, Executable
from judge.languages.building.recipe import SOURCES
from judge.model.errors import JudgeError
from judge.model.guess import Guess
from judge.model.program import Program, SourceFile
from judge.model.run import Limits, Profile, RunOutcome, RunRequest
from judge.model.suite import Suite
from judge.model.text import visible

_HARNESS = Path(__file__).with_name("python_harness")
_MAIN = b"import _ast\nfrom python_harness.calling import main\nmain()\n"
_Event = list[Union[int, str]]  # noqa: UP007 (a kit may run on Python 3.9)
# Version 2 gives the same bytes every time, but cannot hold the slices that are constants since Python 3.14.
_MARSHAL_VERSION = 2 if sys.version_info < (3, 14) else marshal.version
_MAX_REMOVED = 4  # statements, each of which may cost the time limit to find
_MAX_NOTES = 3
_MAX_LOG = 2**20
_TEST_BYTES = 2**16  # of each test, to look for names in
_REMEDY = "see the notes of judge run, and give an override if that was unfair"
_STATEMENT_REMOVED = Guess("was tested without a top-level statement that was in the way", _REMEDY)
_SLOW_TO_LOAD = Guess("spends much of the time limit of each test on its top-level code", _REMEDY)


class TopLevelStatement(Struct, frozen=True, array_like=True):
    file: int  # its index among the student's
    line: int
    column: int
    end_line: int
    end_column: int


class _Trial(Struct, frozen=True):
    """What the log of one loading tells."""

    running: list[TopLevelStatement]  # those that had not ended, the innermost last
    given_up: list[str]  # a sentence for each that ended early
    replaced: list[tuple[TopLevelStatement, str]]  # each with the name of a function or class that it took


class PythonLibrary:
    """Builds the library, and loads it once on trial.

    A top-level statement is removed if it does not come to an end, or replaces a function that the tests call.
    Raises CompileError if a file that it needs does not parse.
    """

    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        self._bench = bench
        self._suite = suite
        self._name = suite.rules.library
        self._language = program.language
        self._rules = suite.rules.for_language(program.language)
        language = bench.catalog.get(program.language)
        tests = source_of_tests(bench, suite) if len(program.files) > 1 else ""
        self._choice = LibraryFiles(program, self._name, self._rules.included, language, tests)
        self.files = list(self._choice.files)  # the student's, the library first
        self.notes = list(self._choice.notes)
        self.guesses = list(self._choice.guesses)
        self.removed: list[str] = []  # each statement that was taken out, and why
        self.executable = self._build()
        self.harness = self._build_harness()
        self._try_out(suite.rules.limits_for(program.language))

    @property
    def settings(self) -> dict[str, object]:
        """The arguments of `python_harness.loading.LibraryLoader`, for a run that can read `executable.readable`."""
        root = f"{self.executable.values['dir']}/{SOURCES}"
        entry = f"{self.executable.values['dir']}/{self.executable.values['main']}"
        paths = [entry, *(f"{root}/{file.name}" for file in self.files[1:])]
        folders = [path.rpartition("/")[0] for path in paths if not self._is_in_package(path, paths)]
        stem = PurePosixPath(self.files[0].name).stem
        return {
            "name": self._name,
            "files": paths,
            "aliases": [] if stem in sys.stdlib_module_names else [stem],
            "elsewhere": {name: f"{root}/{file}" for name, file in self._choice.elsewhere.items()},
            "folders": list(dict.fromkeys([*folders[:1], root, *folders[1:]])),
        }

    def request(self, call: bytes | None, limits: Limits) -> RunRequest:
        """The run that makes a call. Without one, it only loads the library."""
        modules = _modules_in_scope(call or b"", self._name)
        job = marshal.dumps((self.settings, call, modules), 2)  # a form that every Python reads
        request = self.harness.request(limits, stdin=job, files=self.executable.data)
        return replace(request, readable=(*request.readable, str(self.executable.values["dir"])), repeated=True)

    def _is_in_package(self, path: str, paths: list[str]) -> bool:
        return path.rpartition("/")[0] + "/__init__.py" in paths

    def _build(self) -> Executable:
        program = Program(self._language, (*self.files, *self._choice.others))
        own = [file.name for file in self.files]
        return self._bench.builder.build(program, Profile.SUBMISSION, self._rules.flags, own=own)

    def _build_harness(self) -> Executable:
        program = Program(self._language, (SourceFile("call.py", _MAIN), *harness_files()))
        try:
            harness = self._bench.builder.build(program, Profile.SUBMISSION, self._rules.flags)
        except CompileError as error:
            raise JudgeError(f"calls need Python 3.8 or later; set another tool in languages.yaml\n{error}") from None
        # It holds no student's code, so a fork server may import it once for all calls.
        return replace(harness, data=(), env=(*harness.env, ("JUDGE_PRELOAD", "python_harness.calling")))

    def _try_out(self, limits: Limits) -> None:
        """No test is in this run, so a student may read all that it shows."""
        while True:
            outcome = self._bench.runner.run(self.request(None, limits))
            trial = self._read_log(outcome)
            obstacle = self._obstacle(trial, outcome, limits)
            if obstacle is None or len(self.removed) == _MAX_REMOVED:
                break
            statement, why = obstacle
            self.removed.append(f"{self._place(statement)} {why}")
            self.files[statement.file] = _without(self.files[statement.file], statement)
            try:
                self.executable = self._build()
            except CompileError as error:
                raise JudgeError(f"{self.removed[-1]}, and the file does not parse without it\n{error}") from None
        if outcome.status > 0 and not outcome.stdout and outcome.stderr.startswith(b"Traceback"):
            raise JudgeError(f"the library cannot be loaded:\n{error_text(self.harness, outcome)}")
        if self.removed:
            self.guesses.append(_STATEMENT_REMOVED)
        if outcome.cpu_seconds > limits.time / 2:
            self.notes.append('loading is slow; put your own test code under `if __name__ == "__main__":`')
            self.guesses.append(_SLOW_TO_LOAD)
        self.notes += [f"{what}, so it was left out" for what in self.removed]
        given_up = trial.given_up[:_MAX_NOTES]
        self.notes += [f"{what} as the file loads, so the rest of it was skipped" for what in given_up]

    def _obstacle(self, trial: _Trial, outcome: RunOutcome, limits: Limits) -> tuple[TopLevelStatement, str] | None:
        """A statement with which the library cannot be tested, and what it does."""
        if trial.running:
            return trial.running[-1], self._why_stopped(outcome, limits)
        called = set(re.findall(r"\b(\w++)\(", source_of_tests(self._bench, self._suite))) if trial.replaced else set()
        for statement, name in trial.replaced:
            if name in called:
                return statement, f"replaces your {name} with a variable of the same name"
        return None

    def _why_stopped(self, outcome: RunOutcome, limits: Limits) -> str:
        if outcome.status == ENDLESS_INPUT:
            return "keeps asking for input as the file loads"
        fault = failure(self.harness, outcome, limits)
        reason = fault.message.partition("\n")[0] if fault else "ended the program"
        return f"{reason} as the file loaded"

    def _read_log(self, outcome: RunOutcome) -> _Trial:
        trial = _Trial([], [], [])
        if len(outcome.stdout) > _MAX_LOG:
            return trial
        try:
            for entry in outcome.stdout.split(MARK)[1:]:
                event, *details = msgspec.convert(plain_data(entry.decode()), _Event)
                if event == "begin":
                    trial.running.append(msgspec.convert(details, TopLevelStatement))
                    if not 0 <= trial.running[-1].file < len(self.files):
                        return _Trial([], [], [])
                    continue
                statement = trial.running.pop()
                if details[0]:
                    trial.given_up.append(f"{self._place(statement)} {visible(self.tidy(str(details[0])[:400]))}")
                trial.replaced.extend((statement, str(name)) for name in details[1:])
        except (ValueError, IndexError, msgspec.ValidationError):  # the student's code has written to the log
            return _Trial([], [], [])
        return trial

    def tidy(self, text: str) -> str:
        """Replaces our paths with the student's own file names."""
        return self.executable.tidy(text.encode(errors="backslashreplace")).decode(errors="replace")

    def _place(self, statement: TopLevelStatement) -> str:
        return f"the statement at line {statement.line} of {self.files[statement.file].name}"


def source_of_tests(bench: Bench, suite: Suite) -> str:
    inputs = dict.fromkeys(test.input for test in suite.tests)
    return "\n".join(bench.cache.blob(blob)[:_TEST_BYTES].decode(errors="replace") for blob in inputs)


def _without(file: SourceFile, statement: TopLevelStatement) -> SourceFile:
    """The file with `pass` in place of a statement. The other lines keep their numbers."""
    lines = file.data.split(b"\n")
    covered = lines[max(statement.line - 1, 0) : statement.end_line]
    if covered:
        replacement = b"pass" if len(covered) == 1 else b"(" + b"\n" * (len(covered) - 1) + b")"
        before, after = covered[0][: statement.column], covered[-1][statement.end_column :]
        lines[statement.line - 1 : statement.end_line] = [before + replacement + after]
    return SourceFile(file.name, b"\n".join(lines))


def _modules_in_scope(call: bytes, library: str) -> list[str]:
    """Those that a call need not import. One that leans on the reference's `import math` must work without it.

    The library's name means a function where it is called, or a student who lacks that function would raise TypeError.
    """
    text = call.decode(errors="replace")
    owners = set(re.findall(r"\b(\w++)\.", text))
    is_function = library not in owners and library in re.findall(r"(?<![\w.])(\w++)\(", text)
    return sorted(owners & sys.stdlib_module_names) + ([] if is_function else [library])


@cache
def harness_files() -> Sequence[SourceFile]:
    """The package python_harness, with bytecode for the judge's own Python: compiling it takes longer than a call."""
    files = []
    for path in sorted(_HARNESS.glob("*.py")):
        source = path.read_bytes()
        code = compile(source, path.name, "exec", dont_inherit=True, optimize=0)
        unchecked = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # see PEP 552
        cached = f"{_HARNESS.name}/__pycache__/{path.stem}.{sys.implementation.cache_tag}.pyc"
        files.append(SourceFile(f"{_HARNESS.name}/{path.name}", source))
        files.append(SourceFile(cached, unchecked + marshal.dumps(code, _MARSHAL_VERSION)))
    return tuple(files)
