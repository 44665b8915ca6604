"""Runs one submission's tests under the tools, whatever the kind of test, and says in a sentence what they find."""

import copy
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.kinds.base import KindRunner, LoadedTest
from judge.engine.kinds.streams import StreamsRunner
from judge.engine.memcheck.sanitizers import Sanitizers
from judge.engine.memcheck.tool import FAULT_STATUS, REPORT, REPORT_BYTES, UNNAMED_FAULT, MemoryFault, MemoryTool, Stack
from judge.engine.memcheck.valgrind import Valgrind
from judge.engine.scheduler import Scheduler
from judge.languages.building.builder import CompileError
from judge.languages.building.recipe import SOURCES
from judge.model.errors import JudgeError
from judge.model.problem import Kind
from judge.model.program import Program, SourceFile
from judge.model.run import Dialogue, Isolation, Limits, Profile, Runner, RunOutcome, RunRequest
from judge.model.suite import Rules, Suite
from judge.model.text import visible
from judge.model.units import GIB, MIB

BuildKinds = Callable[[Bench, Suite, Program], Mapping[Kind, KindRunner]]

_LONGEST_SECONDS = 120.0
# The ordinary build has ruled on warnings, and these others would blind a tool or keep it from linking.
_DROPPED_FLAGS = ("-Werror", "-fsanitize", "-static", "-flto", "-march", "-D_FORTIFY_SOURCE")
_FAULTY = {
    "overflow": b"int main(int count, char **words) { return 2147483647 + count == 0; }\n",
    "leak": b"#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; i++) if (!malloc(9)) break; }\n",
}


class Memcheck:
    """The builds are made when they are first needed."""

    def __init__(self, bench: Bench, suite: Suite, program: Program, build_kinds: BuildKinds) -> None:
        self._bench = bench
        self._suite = suite
        self._build_kinds = build_kinds
        self._names: dict[str, str] = {}  # the student's name for each path in a report
        self._program = self._with_fixed_paths(program)
        self._builds: dict[str, Mapping[Kind, KindRunner]] = {}  # by the tool's name
        compiler = bench.builder.toolchain(program.language)
        self._tools: list[Callable[[], MemoryTool]] = [
            partial(Sanitizers, compiler),
            partial(Valgrind, bench.builder.toolchains),
        ]

    def check(self, test: LoadedTest, ordinary: RunOutcome) -> str | None:
        """The first fault, which is empty for a clean run. None if a tool could not follow the program to its end.

        Raises JudgeError if a tool is missing or broken.
        """
        tools = [make() for make in self._tools]
        is_whole = True
        for tool in tools:
            fault, outcome = self._inspect(tool, test, ordinary)
            if fault:
                return self._sentence(fault)
            is_whole = is_whole and outcome.exceeded is None and outcome.status >= 0
        return "" if is_whole else None

    def explain(self, test: LoadedTest, ordinary: RunOutcome) -> str:
        """Why a run failed, if whichever tools work can tell."""
        for make in self._tools:
            with suppress(JudgeError):
                fault, _ = self._inspect(make(), test, ordinary)
                if fault and not fault.is_leak:
                    return self._sentence(fault)
        return ""

    def _inspect(
        self, tool: MemoryTool, test: LoadedTest, ordinary: RunOutcome
    ) -> tuple[MemoryFault | None, RunOutcome]:
        limits = _tool_limits(self._suite.rules.limits_for(self._program.language), ordinary)
        try:
            self._built_for(tool)[test.options.kind or self._suite.rules.kind].attempt(test, limits, limits)
        except _InterceptedError as intercepted:
            request = replace(tool.request(intercepted.submission), collect=(f"{REPORT}*",))
            interactor = intercepted.interactor
        else:
            raise JudgeError(f"the test does not run when the program is built for {tool.name}")
        runner = self._bench.runner
        outcome = runner.interact(request, interactor).submission if interactor else runner.run(request)
        report = b"\n".join(outcome.files.values())[:REPORT_BYTES].decode(errors="replace")
        fault = tool.fault(report, outcome)
        if fault is None and outcome.status == FAULT_STATUS != ordinary.status:
            fault = UNNAMED_FAULT  # the program has removed the report, or has left the folder
        return fault, outcome

    def _built_for(self, tool: MemoryTool) -> Mapping[Kind, KindRunner]:
        if tool.name not in self._builds:
            language = self._program.language
            own = self._suite.rules.for_language(language).flags
            kept = [flag for flag in own if flag != "-s" and not flag.startswith(_DROPPED_FLAGS)]
            # With an -O among the flags, the recipe leaves out those that forgive an overflow.
            suite = self._suite.with_flags(language, (*kept, "-O0", "-g", *tool.flags))
            bench = copy.copy(self._bench)
            bench.runner = Scheduler(_Interceptor(self._bench.runner), bench.runner.jobs)
            try:
                self._builds[tool.name] = self._build_kinds(bench, suite, self._program)
            except (CompileError, JudgeError) as error:
                raise JudgeError(f"memcheck cannot build for {tool.name}; {tool.install}\n{error}") from None
        return self._builds[tool.name]

    def _with_fixed_paths(self, program: Program) -> Program:
        """Gives each of the student's files a path that reports will use, however a build renames or includes it."""
        language = self._bench.catalog.get(program.language)
        teachers = {file.name for file in self._suite.rules.for_language(program.language).included}
        files = []
        for number, file in enumerate(program.files):
            is_usable = file.name.isascii() and file.name.isprintable() and not set(file.name) & set('"\\')
            name = file.name if is_usable and file.name not in teachers else f"student-{number}"
            path = f"{SOURCES}/{name}"
            self._names[path] = file.name
            directive = f'#line 1 "{path}"\n'.encode() if language.is_code(file.name) else b""
            files.append(SourceFile(file.name, directive + file.data))
        return replace(program, files=tuple(files))

    def _sentence(self, fault: MemoryFault) -> str:
        sentence = f"the program {visible(fault.what)}"
        place, freed, made = map(self._place, (fault.stack, fault.freed, fault.made))
        if freed:
            sentence += f"; it was freed at {freed}"
        elif made and not place:  # the problem's own code met the fault
            sentence += f"; that memory comes from {made}"
        return f"{place}: {sentence}" if place else sentence

    def _place(self, stack: Stack) -> str:
        """The innermost line that is the student's own."""
        for path, line in stack:
            for ours, name in self._names.items():
                if f"/{path}".endswith(f"/{ours}"):
                    return f"{name}, line {line}"
        return ""


def _tool_limits(limits: Limits, ordinary: RunOutcome) -> Limits:
    """Unoptimised C++ under valgrind is hundreds of times slower than the ordinary build."""
    seconds = min(15 + 500 * ordinary.cpu_seconds, max(_LONGEST_SECONDS, 2 * limits.time))
    return Limits(seconds, GIB + 3 * limits.memory, limits.output + 8 * MIB)


class _InterceptedError(Exception):
    def __init__(self, submission: RunRequest, interactor: RunRequest | None = None) -> None:
        self.submission = submission
        self.interactor = interactor


class _Interceptor:
    """A runner that hands back the run which a kind asks for, since only the kind knows how to start its tests."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @property
    def isolation(self) -> Isolation:
        return self._runner.isolation

    def run(self, request: RunRequest) -> RunOutcome:
        if request.profile is Profile.SUBMISSION:
            raise _InterceptedError(request)
        return self._runner.run(request)

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        raise _InterceptedError(submission, interactor)


def self_test(bench: Bench, language: str) -> None:
    """Raises JudgeError unless each tool finds a fault that was made for it."""

    def build_kinds(bench: Bench, suite: Suite, program: Program) -> dict[Kind, KindRunner]:
        return {Kind.STREAMS: StreamsRunner(bench, suite, program)}

    passed = RunOutcome(status=0, exceeded=None, cpu_seconds=0, wall_seconds=0, memory_bytes=0, stdout=b"", stderr=b"")
    for fault, source in _FAULTY.items():
        program = Program(language, (SourceFile(fault + bench.catalog.get(language).suffixes[0], source),))
        said = Memcheck(bench, Suite("", Rules()), program, build_kinds).check(LoadedTest(b"", b""), passed)
        if not said or fault not in said.partition(":")[2]:
            raise JudgeError(f"the tools do not find the line of a known {fault}; use GCC and an up-to-date valgrind")
