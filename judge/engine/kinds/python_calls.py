"""Calls in Python: the result is a value or an exception, which is compared as data outside the sandbox."""

import ast
import re
from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from judge.compare.call_results import CallResult, compare_results
from judge.compare.literals import first_description, plain_data
from judge.engine.bench import Bench
from judge.engine.kinds.base import ERROR_BYTES, Attempt, CallRunner, LoadedTest, checker_of
from judge.engine.kinds.python_errors import RaisedException
from judge.engine.kinds.python_harness.calling import MARK
from judge.engine.kinds.python_harness.literals import literal
from judge.engine.kinds.python_library import PythonLibrary
from judge.engine.outcomes import error_text, failure
from judge.model.errors import JudgeError
from judge.model.problem import TestSource
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Limits, RunOutcome
from judge.model.suite import Suite
from judge.model.text import excerpt

_MAX_FACTS = 2**17  # bytes about one exception
# From a reference, these show a fault in it and are no result.
_FAULTS = ("NameError", "ImportError", "SyntaxError", "RecursionError", "EOFError")
_LEFT_EARLY = Ruling(Verdict.RE, "ended the program before the call had a result")


class _CallRun(Struct, frozen=True):
    """What one call did. It has no result if the process ended first."""

    printed: bytes = b""
    value: str | None = None
    raised: RaisedException | None = None

    @property
    def result(self) -> CallResult:
        return CallResult(self.value, self.raised.name if self.raised else None, self.printed or None)


class PythonCallRunner(CallRunner):
    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        self._bench = bench
        self._rules = rules = suite.rules
        self._checker = checker_of(bench, rules)
        self._library = PythonLibrary(bench, suite, program)
        self.notes = tuple(self._library.notes)
        self.guesses = tuple(self._library.guesses)

    @staticmethod
    def typed_answer(source: TestSource) -> bytes | None:
        printed = None if source.answer is None else source.answer.encode()
        if source.call is None and printed and CallResult.is_one(printed):  # an answer file, in the form that we write
            return printed
        value = None if source.returns is None else literal(ast.literal_eval(source.returns.strip()))[0]
        return CallResult(value, source.raises and source.raises.strip(), printed).text() or None

    def prepare(self, calls: Sequence[bytes]) -> None:
        """There is nothing to build for a call."""

    def objection(self, call: bytes) -> str:
        try:
            compile(call, "<call>", "exec", dont_inherit=True)
        except SyntaxError as error:
            return f"is not valid Python: {error.msg}, in line {error.lineno or 1} of the call"
        except (ValueError, RecursionError, MemoryError) as error:
            return f"is not valid Python: {error or 'it is nested too deeply'}"
        return "" if call.strip() else "is empty"

    def unknown_name(self, call: bytes, answer: bytes, limits: Limits) -> str:
        """Where the program is the reference: what a call or its typed exception names that it does not have."""
        raised = self._call(call, limits)[1].raised
        expected = CallResult.parse(answer).exception
        if raised is None or (expected and raised.is_instance(expected)):
            return ""
        if raised.misfit() or raised.is_instance("NameError"):
            return f"does not fit the reference: {self._library.tidy(raised.headline(call))}"
        if expected:
            return f"raises {raised.name} with the reference, and not {expected}"
        return ""

    def answer(self, call: bytes, limits: Limits) -> bytes:
        if self._library.removed:
            raise JudgeError(f"cannot be loaded: {self._library.removed[0]}")
        outcome, run = self._call(call, limits)
        where = f"on the call {excerpt(call.strip(), 200)}"
        if fault := self._failure(outcome, run, limits):
            raise JudgeError(f"fails {where}: it {fault.message}")
        raised = run.raised
        if raised and (raised.misfit() or any(map(raised.is_instance, _FAULTS))):
            fix = f"if the call is meant to do that, add 'raises: {raised.name}'"
            causes = [f"fails {where}; {fix}", self._traceback(raised), *self.notes]
            raise JudgeError("\n".join(causes))
        if description := first_description(run.value or ""):
            fix = "end the call with plain data, such as list(…), str(…) or an attribute"
            raise JudgeError(f"returns {description} {where}, which cannot be compared; {fix}")
        if run.value == "None" and self._may_print(call):
            return run.result._replace(printed=run.printed).text()
        return run.result.text()

    def attempt(self, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        outcome, run = self._call(test.input, allowance)
        ruling = self._failure(outcome, run, limits) or self._judge(test, run)
        return Attempt(ruling, outcome, run.result.text())

    def evidence(self, test: LoadedTest, attempt: Attempt) -> Evidence:
        run = _read_run(attempt.outcome.stdout)
        error = error_text(self._library.executable, attempt.outcome, ERROR_BYTES)
        if run.raised and attempt.ruling.verdict is not Verdict.AC:
            error = f"{error}\n{self._traceback(run.raised)}".lstrip("\n")
        return Evidence(excerpt(test.input), excerpt(test.answer), excerpt(attempt.output), error)

    def _call(self, call: bytes, limits: Limits) -> tuple[RunOutcome, _CallRun]:
        outcome = self._bench.runner.run(self._library.request(call, limits))
        if outcome.status == 1 and not outcome.stdout and outcome.exceeded is None:  # no student's code has run
            why = self.objection(call) or f"cannot be made:\n{error_text(self._library.harness, outcome)}"
            raise JudgeError(f"cannot run the call {excerpt(call.strip(), 200)}, since it {why}")
        return outcome, _read_run(outcome.stdout)

    def _failure(self, outcome: RunOutcome, run: _CallRun, limits: Limits) -> Ruling | None:
        """Why the call has no result that could count."""
        if run.raised and run.raised.name == "MemoryError":
            outcome = replace(outcome, status=1, stderr=b"MemoryError")
        fault = failure(self._library.executable, replace(outcome, stdout=run.printed), limits)
        if fault is None and run.value is None and run.raised is None:
            return _LEFT_EARLY
        return fault

    def _judge(self, test: LoadedTest, run: _CallRun) -> Ruling:
        expected = CallResult.parse(test.answer)
        result = run.result
        raised = run.raised
        if raised and expected.exception and raised.is_instance(expected.exception):
            result = result._replace(exception=expected.exception)
        elif raised and expected.exception and not raised.misfit():
            return Ruling(Verdict.WA, self._library.tidy(f"expected {expected.exception}, but raised {raised.summary}"))
        elif raised:
            return Ruling(Verdict.RE, f"{self._library.tidy(raised.headline(test.input))}\n{self._traceback(raised)}")
        if self._checker:
            return self._checker.check(test.input, test.answer, result.text(), test.options.checker_args)
        try:
            compared = compare_results(expected, result, self._rules)
        except ValueError as error:
            raise JudgeError(f"the answer to this call cannot be read ({error}); correct its answer file") from None
        return Ruling(Verdict(compared.verdict), compared.message)

    def _traceback(self, raised: RaisedException) -> str:
        return self._library.tidy(raised.traceback(self._library.files))

    def _may_print(self, call: bytes) -> bool:
        """Whether the call names a function of the reference that can print, so that its silence is a result."""
        names = set(re.findall(r"\w+", call.decode(errors="replace")))
        for file in self._library.files:
            try:
                tree = ast.parse(file.data)
            except SyntaxError:  # it is written for a later Python than ours
                continue
            functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name in names]
            if any("print(" in ast.unparse(function) for function in functions):
                return True
        return False


def _read_run(stdout: bytes) -> _CallRun:
    """Reads what `python_harness.calling` wrote."""
    _, _, after_loading = stdout.removeprefix(MARK).partition(MARK)
    printed, _, report = after_loading.partition(MARK)
    word, _, text = report.decode(errors="replace").partition(" ")
    if word == "returns" and "\n" not in text:
        return _CallRun(printed, value=text)
    if word == "raises" and len(text) <= _MAX_FACTS:
        try:
            return _CallRun(printed, raised=msgspec.convert(plain_data(text), RaisedException))
        except (ValueError, msgspec.ValidationError):
            pass
    return _CallRun(printed)
