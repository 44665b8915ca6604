"""Checks a library problem's calls before any student meets them, since a wrong one would fail everybody.

A call must compile with the reference. Without one it must parse and fit the problem's headers, and the author is
warned of what neither those nor the starter can vouch for.
"""

import re
from collections.abc import Sequence
from functools import cached_property, partial

from msgspec import Struct

from judge.course.spec import spec_path
from judge.engine.kinds.base import CallRunner
from judge.engine.kinds.python_calls import PythonCallRunner
from judge.engine.kinds.statement_calls import StatementCallRunner
from judge.engine.parallel import as_finished
from judge.engine.workbench import ENGINE_VERSION
from judge.files.yamlfile import Document
from judge.languages.building.builder import CompileError
from judge.languages.calls.c_names import declared_names
from judge.languages.calls.harness import Cause
from judge.languages.reading.problem_programs import load_problem_program
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import Spec
from judge.model.program import Program, SourceFile, digest
from judge.model.text import counted, excerpt
from judge.testgen.programs import ProblemPrograms
from judge.testgen.rules import empty_suite

_FAMILIES = ("python", "c", "java", "javascript")
_SYNTAX_ERROR = (
    r"\bexpected\b|does not parse|is missing$|closes nothing|never closed|missing terminating|stray "
    r"|illegal start|not a statement|unclosed"
)


class PlannedCall(Struct, frozen=True):
    text: bytes
    test: str
    origin: str  # the generator's command, or the file that holds it
    is_generated: bool = False
    typed_answer: bytes = b""


class _Finding(Struct, frozen=True):
    error: str = ""
    doubt: str = ""


def check_language(programs: ProblemPrograms) -> None:
    problem = programs.problem
    language = programs.bench.catalog.get(problem.library_language)
    if problem.library and language.family not in _FAMILIES:
        fix = "choose Python, C, C++, Java or JavaScript, or remove `library` and add a driver with `include`"
        document = Document(spec_path(problem.folder), Spec)
        raise document.error(("allowed_languages",), f"a library cannot be in {language.title}", fix)


class CallChecker:
    def __init__(self, programs: ProblemPrograms, calls: Sequence[PlannedCall]) -> None:
        self._programs = programs
        self._problem = programs.problem
        self._calls = calls
        self._language = programs.bench.catalog.get(self._problem.library_language)
        self._has_reference = programs.problem_set.reference(self._problem.name) is not None
        self._rules = empty_suite(programs).rules.for_language(self._language.name)

    def check(self) -> None:
        """Raises InputError for a call that the author wrote, and JudgeError for one of a generator."""
        bench = self._programs.bench
        model = self._programs.reference.program if self._has_reference else self._starter
        toolchain = bench.builder.toolchain(self._language.name)
        key = digest(ENGINE_VERSION, toolchain, self._has_reference, model, self._rules, self._problem.library)

        def examine(call: PlannedCall) -> _Finding:
            return bench.cache.remember(
                digest("call", key, call.text, call.typed_answer), _Finding, partial(self._examine, call)
            )

        findings = dict(as_finished(examine, self._calls, bench.machine.jobs))
        wrong = [call for call in self._calls if findings[call].error]
        if wrong and wrong[0].is_generated and not self._is_from_template(wrong[0]):
            call = wrong[0]
            what = f"test {call.test} (from {call.origin}) is not a valid call: {findings[call].error}"
            raise JudgeError(f"{what}\n{excerpt(call.text, 300)}")
        if wrong:
            fix = "correct the call, or the reference" if self._has_reference else "correct the call"
            diagnostics = [self._diagnostic(call, findings[call].error, fix) for call in wrong[:10]]
            raise InputError(*dict.fromkeys(diagnostics))
        if doubtful := [call for call in self._calls if findings[call].doubt]:
            what = f"{counted(len(doubtful), 'call')} could not be checked, and may fail everybody"
            doubt = findings[doubtful[0]].doubt
            bench.warn(self._diagnostic(doubtful[0], f"{what} (here, {doubt})", "add a reference solution"))

    def _examine(self, planned: PlannedCall) -> _Finding:
        call = planned.text
        if self._has_reference:
            reference = self._programs.library
            if objection := reference.objection(call):
                return _Finding(error=objection)
            if planned.typed_answer and isinstance(reference, PythonCallRunner):  # nothing else runs this call on it
                return _Finding(error=reference.unknown_name(call, planned.typed_answer, self._problem.limits))
            flagged = self._flagged_reference
            objection = flagged.objection(call) if flagged else ""
            return _Finding(error=objection and f"with the problem's flags, {objection}")
        runner = self._nothing
        if not isinstance(runner, StatementCallRunner):
            return _Finding(error=runner.objection(call))
        fault = runner.fault(call)
        if fault is None or fault.cause is Cause.UNDEFINED:
            return _Finding()
        if fault.cause is Cause.INVALID and self._holds_for_any_library(fault.message):
            return _Finding(error=fault.message)
        if isinstance(self._started, StatementCallRunner):
            fault = self._started.fault(call)
        return _Finding(doubt=fault.message if fault and fault.cause is not Cause.UNDEFINED else "")

    def _holds_for_any_library(self, message: str) -> bool:
        """Other errors may come from a standard name, such as stack, which the student's own would replace."""
        headers = [file for file in self._rules.included if self._language.is_header(file.name)]
        given = set().union(*(declared_names(file.data.decode(errors="replace")) for file in headers))
        return bool(re.search(_SYNTAX_ERROR, message)) or not given.isdisjoint(re.findall(r"\w+", message))

    @cached_property
    def _starter(self) -> Program | None:
        starter = self._problem.starter
        if starter is None or not self._language.is_source(starter):
            return None
        try:
            program = load_problem_program(self._problem.folder / starter, self._programs.bench.catalog)
        except InputError:
            return None
        return Program(self._language.name, program.files)

    @cached_property
    def _started(self) -> CallRunner | None:
        return self._runner(self._starter) if self._starter else None

    @cached_property
    def _flagged_reference(self) -> CallRunner | None:
        """The reference is built without the students' flags, and a call may not compile under them."""
        if not self._rules.flags or self._language.family not in ("c", "java"):
            return None
        return self._runner(Program(self._language.name, self._programs.reference.program.files))

    @cached_property
    def _nothing(self) -> CallRunner:
        """The runner of an empty library."""
        empty = Program(self._language.name, (SourceFile(f"empty_library{self._language.suffixes[0]}", b""),))
        try:
            return self._programs.caller(empty, empty_suite(self._programs))
        except CompileError as error:
            raise JudgeError(f"the included files of {self._problem.name} do not compile:\n{error}") from None

    def _runner(self, program: Program) -> CallRunner | None:
        try:
            return self._programs.caller(program, empty_suite(self._programs))
        except CompileError:
            return None

    def _is_from_template(self, call: PlannedCall) -> bool:
        sources = [source for group in self._problem.groups for source in group.tests]
        return any(source.random and source.command == call.origin for source in sources)

    def _diagnostic(self, call: PlannedCall, message: str, fix: str) -> Diagnostic:
        document = Document(spec_path(self._problem.folder), Spec)
        for group_number, group in enumerate(self._problem.groups):
            for number, source in enumerate(group.tests):
                entry = ("groups", group_number, "tests", number)
                if not call.test.startswith(f"{group.name}/"):
                    break
                if call.is_generated and source.command == call.origin:
                    return document.diagnostic((*entry, "random" if source.random else "generate"), message, fix)
                if not call.is_generated and source.call is not None and source.call.encode() == call.text:
                    return document.diagnostic((*entry, "call"), message, fix)
        return Diagnostic(message, str(self._problem.folder / call.origin), fix=fix)
