"""Runs a problem's own programs: generators, validators, the reference and the visualiser.

Whatever goes wrong with one of them is a JudgeError that names it.
"""

import shlex
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from judge.course.layout import ProblemSet
from judge.course.spec import split_command
from judge.engine.kinds.streams import split_output
from judge.engine.outcomes import ending, error_text, failure, solver_output, solver_request
from judge.engine.workbench import ENGINE_VERSION, Workbench, build_trusted
from judge.languages.building.builder import Executable
from judge.languages.reading.included import with_included
from judge.languages.reading.problem_programs import load_problem_program
from judge.languages.reading.source import files_under, read_file
from judge.model.errors import InputError, JudgeError
from judge.model.problem import Problem
from judge.model.program import SourceFile, digest
from judge.model.report import Verdict
from judge.model.run import Limits, RunOutcome, RunRequest
from judge.model.suite import Command, Suite
from judge.model.text import clean, excerpt
from judge.model.units import GIB, MIB

TRUSTED_LIMITS = Limits(time=20, memory=2 * GIB, output=256 * MIB)


class ProgramFailure(JudgeError):
    """One of a problem's programs failed on one input or with one set of arguments. The judge itself is sound."""


class Rejection(Exception):
    """The cause of an error about a test that a validator rejects."""


def identity(command: Command) -> str:
    """Changes whenever what the command prints could."""
    return digest(ENGINE_VERSION, command.program, command.args)


def reference_suite(suite: Suite) -> Suite:
    """The reference is held to the limits, but not to the languages and flags that are set for students."""
    languages = {name: replace(settings, flags=()) for name, settings in suite.rules.languages.items()}
    return replace(suite, rules=replace(suite.rules, allowed_languages=(), languages=languages))


class ProblemPrograms:
    def __init__(self, bench: Workbench, problem_set: ProblemSet, problem: Problem) -> None:
        self.bench = bench
        self.problem_set = problem_set
        self.problem = problem
        self._commands: dict[tuple[str, str], Command] = {}

    def command(self, role: str, text: str) -> Command:
        """A command of the spec, with its source read once."""
        if (role, text) not in self._commands:
            path, args = split_command(self.problem.folder, text)
            label = f"{role} {text.split()[0] if args else text} of {self.problem.name}"
            self._commands[role, text] = Command(label, load_problem_program(path, self.bench.catalog), args)
        return self._commands[role, text]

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
        if path is None:
            wanted = self.problem_set.reference_folder / f"{self.problem.name}.py"
            raise InputError(f"{self.problem.name} has no reference solver to answer its tests; add {wanted}")
        return Command(f"reference {path.name}", load_problem_program(path, self.bench.catalog))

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
        files = []
        for path in files_under(folder):
            data = read_file(path)
            is_binary = b"\0" in data
            files.append(SourceFile(path.relative_to(folder).as_posix(), data if is_binary else clean(data)))
        return tuple(files)

    def answer(self, data: bytes, seconds: float = 0) -> bytes:
        """What the reference prints, without its prompts. It is empty for a kind of test that has no answers."""
        if not self.problem.kind.has_answers:
            return b""
        outcome = self._run_reference(data, seconds)
        return split_output(self.problem.files, outcome).answer_without_spacing()

    def without_prompts(self, data: bytes, answer: bytes) -> bytes:
        """A stored answer, without the prompts that it holds because it was saved from the reference's output."""
        if not (self.problem.allow_prompts and self.problem_set.reference(self.problem.name)):
            return answer

        def bare() -> bytes:
            outcome = self._run_reference(data)
            split = split_output(self.problem.files, outcome)
            is_its_output = split.prompts and outcome.stdout.split() == answer.split()
            return split.answer_without_spacing() if is_its_output else answer

        try:
            return self.bench.cache.remember(digest("bare answer", self._answerer, data, answer), bytes, bare)
        except ProgramFailure:  # the stored answer does not need the reference, and verify reports this
            return answer

    def _run_reference(self, data: bytes, seconds: float = 0) -> RunOutcome:
        """It runs as a submission does, with the included files. One that is a whole program may do without them."""
        try:
            return self._run_solver(self._included_reference, data, seconds)
        except JudgeError:
            if self._included_reference != self.reference:
                with suppress(JudgeError):
                    outcome = self._run_solver(self.reference, data, seconds)
                    if solver_output(self.problem.files, outcome):
                        return outcome
            raise

    def _run_solver(self, solver: Command, data: bytes, seconds: float) -> RunOutcome:
        own = self.problem.limits
        limits = Limits(seconds or max(10, 5 * own.time), max(TRUSTED_LIMITS.memory, own.memory), TRUSTED_LIMITS.output)
        executable = build_trusted(self.bench, solver)
        request = solver_request(executable, self.problem.files, limits, data)
        return self._run(solver.label, executable, replace(request, terminal=self.problem.allow_prompts))

    @cached_property
    def _included_reference(self) -> Command:
        program = self.reference.program
        return replace(
            self.reference, program=with_included(program, self.included(program.language), self.bench.catalog)
        )

    def answer_key(self, input_hash: str) -> str:
        """Changes whenever the answer to this input could."""
        return digest("answer", self._answerer, input_hash)

    @cached_property
    def _answerer(self) -> str:
        if not self.problem.kind.has_answers:
            return ""
        return digest(identity(self._included_reference), self.problem.files, self.problem.allow_prompts)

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

    def _run(self, label: str, executable: Executable, request: RunRequest) -> RunOutcome:
        outcome = self.bench.runner.run(request)
        if fault := failure(executable, outcome, request.limits):
            raise ProgramFailure(f"the {label} {fault.message}")
        return outcome
