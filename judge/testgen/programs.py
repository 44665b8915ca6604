"""Runs a problem's own programs: generators, validators, the reference and the visualiser.

Whatever goes wrong with one of them is a JudgeError that names it.
"""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from judge.course.layout import ProblemSet
from judge.course.spec import split_command
from judge.engine.bench import build_trusted
from judge.engine.kinds import call_runner
from judge.engine.kinds.base import CallRunner, LoadedTest
from judge.engine.kinds.streams import ended_as_asked, program_request, split_output, with_waits
from judge.engine.outcomes import ending, error_text, failure, solver_output
from judge.engine.workbench import ENGINE_VERSION, Workbench
from judge.languages.building.builder import CompileError, Executable
from judge.languages.reading.included import with_included
from judge.languages.reading.problem_programs import load_problem_program
from judge.languages.reading.source import files_under, load_program, read_file
from judge.model.errors import InputError, JudgeError
from judge.model.problem import RANDOM, RANDOM_SEED, Kind, Problem
from judge.model.program import Program, SourceFile, digest
from judge.model.report import Verdict
from judge.model.run import Limits, RunOutcome, RunRequest
from judge.model.suite import Command, Suite, Test, TestOptions
from judge.model.text import clean, excerpt, unicode_encoding
from judge.model.units import GIB, MIB
from judge.testgen.rules import empty_suite, reference_suite

TRUSTED_LIMITS = Limits(time=20, memory=2 * GIB, output=256 * MIB)
_PLAIN = TestOptions()


class ProgramFailure(JudgeError):
    """One of a problem's programs failed on one input or with one set of arguments. The judge itself is sound."""


class Rejection(Exception):
    """The cause of an error about a test that a validator rejects."""


def cleaned(data: bytes) -> bytes:
    """A teacher's file, without byte-order mark and foreign line ends if it is text."""
    return data if b"\0" in data and not unicode_encoding(data) else clean(data)


def identity(command: Command) -> str:
    """Changes whenever what the command prints could."""
    return digest(ENGINE_VERSION, command.program, command.args)


class ProblemPrograms:
    def __init__(self, bench: Workbench, problem_set: ProblemSet, problem: Problem) -> None:
        self.bench = bench
        self.problem_set = problem_set
        self.problem = problem
        self._commands: dict[tuple[str, str], Command] = {}
        self._calls: Sequence[bytes] = ()

    def command(self, role: str, text: str) -> Command:
        """A command of the spec, with its source read once."""
        if text.startswith(RANDOM):
            return self._random_calls(text.removeprefix(RANDOM).removesuffix(RANDOM_SEED))
        if (role, text) not in self._commands:
            path, args = split_command(self.problem.folder, text)
            label = f"{role} {text.split()[0] if args else text} of {self.problem.name}"
            self._commands[role, text] = Command(label, load_problem_program(path, self.bench.catalog), args)
        return self._commands[role, text]

    def _random_calls(self, template: str) -> Command:
        """Our generator for the template of a `random` entry."""
        from judge.course import random_calls

        has_braces = self.bench.catalog.get(self.problem.library_language).family in ("c", "java")
        files = (
            SourceFile("random_calls.py", Path(random_calls.__file__).read_bytes()),
            SourceFile("template.json", msgspec.json.encode([template, "{}" if has_braces else "[]"])),
        )
        return Command(f"generator of random calls of {self.problem.name}", Program("python", files), ("{seed}",))

    def generator(self, text: str, seed: int) -> Command:
        command = self.command("generator", text)
        return Command(command.label, command.program, tuple(a.replace("{seed}", str(seed)) for a in command.args))

    def validators(self, group: str = "") -> list[Command]:
        """The problem's validators, and those of the named group."""
        own = next((g.validator for g in self.problem.groups if g.name == group), ())
        return [self.command("validator", text) for text in (*self.problem.validator, *own)]

    @cached_property
    def reference(self) -> Command:
        path = self.problem_set.reference(self.problem.name)
        catalog = self.bench.catalog
        if path is None:
            suffix = catalog.get(self.problem.library_language).suffixes[0] if self.problem.library else ".py"
            wanted = self.problem_set.reference_folder / f"{self.problem.name}{suffix}"
            raise InputError(f"{self.problem.name} has no reference solver to answer its tests; add {wanted}")
        if self.problem.library and path.is_dir():
            # No file of a library starts a program, so all of them count, as in a submission.
            return Command(f"reference {path.name}", load_program(path, catalog, problem=self.problem))
        return Command(f"reference {path.name}", load_problem_program(path, catalog))

    def generate(self, generator: Command) -> bytes:
        executable = build_trusted(self.bench, generator)
        label = f"{generator.label} (given {shlex.join(generator.args)})" if generator.args else generator.label
        return self._run(label, executable, executable.request(TRUSTED_LIMITS, args=generator.args)).stdout

    def validate(self, data: bytes, group: str = "") -> str | None:
        """Why the input is not valid, or None if it is."""
        for command in self.validators(group):
            executable = build_trusted(self.bench, command)
            outcome = self.bench.runner.run(executable.request(TRUSTED_LIMITS, stdin=data, args=command.args))
            fault = failure(executable, outcome, TRUSTED_LIMITS)
            if fault and fault.verdict is not Verdict.RE:
                raise ProgramFailure(f"the {command.label} {fault.message}")
            if outcome.status not in (0, 42):
                words = error_text(executable, outcome) or excerpt(outcome.stdout.strip(), 600)
                return f"the {command.label} rejects it: {words or 'it ' + ending(outcome.status)}"
        return None

    @property
    def validated(self) -> bool:
        """Whether a validator has a say on every input, whatever its group."""
        return bool(self.problem.validator) or all(group.validator for group in self.problem.groups)

    @property
    def inputs_are_allowed(self) -> bool:
        """Whether a searched input is sure to be one that the problem allows. A template gives no others."""
        return self.validated or not any(test.generate for group in self.problem.groups for test in group.tests)

    def objection(self, data: bytes) -> str | None:
        """Why the input would be valid in no group, or None if it is valid in some."""
        groups = {group.validator: group.name for group in self.problem.groups}
        complaint = None
        for name in [""] if () in groups else groups.values():
            if not (complaint := self.validate(data, name)):
                break
        return complaint

    def included(self, language: str) -> tuple[SourceFile, ...]:
        """The files that the problem adds to every submission in a language."""
        include = self.problem.settings(language).include
        if include is None:
            return ()
        folder = self.problem.folder / include
        paths = files_under(folder)
        return tuple(SourceFile(path.relative_to(folder).as_posix(), cleaned(read_file(path))) for path in paths)

    @cached_property
    def library(self) -> CallRunner:
        """The reference of a library problem, which is called just as a submission is."""
        program, wanted = self.reference.program, self.bench.catalog.get(self.problem.library_language)
        is_python = self.bench.catalog.get(program.language).family == wanted.family == "python"
        if program.language != wanted.name and not is_python:
            raise InputError(f"the {self.reference.label} must be in {wanted.title}, the language of the library")
        try:
            return self.caller(program, reference_suite(empty_suite(self)))
        except CompileError as error:
            raise JudgeError(f"the {self.reference.label} does not compile:\n{error}") from None

    def expect_calls(self, calls: Sequence[bytes]) -> None:
        """Names the problem's calls, so that `library` builds them all at once if it is needed."""
        self._calls = calls
        if "library" in vars(self):
            self.library.prepare(calls)

    def caller(self, program: Program, suite: Suite) -> CallRunner:
        """A runner that is ready for the expected calls. Raises CompileError."""
        tests = tuple(Test("", "", self.bench.cache.put_blob(call), "") for call in self._calls)
        runner_class = call_runner(self.bench.catalog.get(self.problem.library_language))
        runner = runner_class(self.bench, replace(suite, tests=tests), program)
        runner.prepare(self._calls)
        return runner

    def answer(self, data: bytes, seconds: float = 0, options: TestOptions = _PLAIN) -> bytes:
        """What the reference prints, without its prompts. It is empty for a kind of test that has no answers."""
        if not self.problem.kind.has_answers:
            return b""
        if self.problem.kind is Kind.CALL:
            library = self.library
            try:
                return library.answer(data, self._reference_limits(seconds))
            except JudgeError as error:
                raise ProgramFailure(f"the {self.reference.label} {error}") from None
        outcome = self._run_reference(LoadedTest(data, b"", options), seconds)
        return split_output(self.problem.files, outcome).answer_without_spacing()

    def without_prompts(self, data: bytes, answer: bytes, options: TestOptions) -> bytes:
        """A stored answer, without the prompts that it holds because it was saved from the reference's output."""
        if not (self.problem.allow_prompts and self.problem_set.reference(self.problem.name)):
            return answer

        def bare() -> bytes:
            outcome = self._run_reference(LoadedTest(data, b"", options))
            split = split_output(self.problem.files, outcome)
            is_its_output = split.prompts and outcome.stdout.split() == answer.split()
            return split.answer_without_spacing() if is_its_output else answer

        try:
            return self.bench.cache.remember(digest("bare answer", self._answerer, data, answer, options), bytes, bare)
        except ProgramFailure:  # the stored answer does not need the reference, and verify reports this
            return answer

    def doubtful_prompt(self, data: bytes, options: TestOptions) -> bytes:
        """A line that the reference prints between two reads, and that may be wrongly missing from its answer."""
        outcome = self._run_reference(LoadedTest(data, b"", options))
        return split_output(self.problem.files, outcome).doubtful_prompt()

    def _run_reference(self, test: LoadedTest, seconds: float = 0) -> RunOutcome:
        """It runs as a submission does, with the included files. One that is a whole program may do without them."""
        try:
            return self._run_solver(self._included_reference, test, seconds)
        except JudgeError:
            if self._included_reference != self.reference:
                with suppress(JudgeError):
                    outcome = self._run_solver(self.reference, test, seconds)
                    if solver_output(self.problem.files, outcome):
                        return outcome
            raise

    def _run_solver(self, solver: Command, test: LoadedTest, seconds: float) -> RunOutcome:
        executable = build_trusted(self.bench, solver)
        request = program_request(self.bench, executable, self.problem.files, self._reference_limits(seconds), test)
        outcome = self._run(solver.label, executable, request, test.options.exit)
        return with_waits(self.bench, request, outcome) if self.problem.allow_prompts else outcome

    def _reference_limits(self, seconds: float) -> Limits:
        own = self.problem.limits
        return Limits(seconds or max(10, 5 * own.time), max(TRUSTED_LIMITS.memory, own.memory), TRUSTED_LIMITS.output)

    @cached_property
    def _included_reference(self) -> Command:
        program = self.reference.program
        return replace(
            self.reference, program=with_included(program, self.included(program.language), self.bench.catalog)
        )

    def answer_key(self, input_hash: str, options: TestOptions = _PLAIN) -> str:
        """Changes whenever the answer to this input could."""
        return digest("answer", self._answerer, input_hash, options.args, options.given, options.exit)

    @cached_property
    def _answerer(self) -> str:
        if not self.problem.kind.has_answers:
            return ""
        return digest(
            identity(self._included_reference), self.problem.files, self.problem.allow_prompts, self.problem.library
        )

    def picture(self, data: bytes, answer: bytes, *, repeated: bool = False) -> str:
        """The visualiser's SVG; empty if there is no visualiser, or if it draws nothing. `repeated`: others follow."""
        if self.problem.visualiser is None:
            return ""
        command = self.command("visualiser", self.problem.visualiser)

        def draw() -> str:
            executable = build_trusted(self.bench, command)
            files = (("test.in", data), ("test.ans", answer))
            args = ("test.in", "test.ans", *command.args)
            request = replace(executable.request(TRUSTED_LIMITS, stdin=data, args=args, files=files), repeated=repeated)
            svg = self._run(command.label, executable, request).stdout.decode(errors="replace").strip()
            if svg and "<svg" not in svg:
                raise JudgeError(f"the {command.label} printed something other than SVG")
            return svg

        return self.bench.cache.remember(digest("picture", identity(command), data, answer), str, draw)

    def _run(self, label: str, executable: Executable, request: RunRequest, status: int | None = None) -> RunOutcome:
        outcome = ended_as_asked(executable, self.bench.runner.run(request), status)
        if fault := failure(executable, outcome, request.limits):
            raise ProgramFailure(f"the {label} {fault.message}")
        return outcome
