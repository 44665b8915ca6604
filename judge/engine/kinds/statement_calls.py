"""Calls in C, C++, Java and JavaScript: a call is statements, and what they print is compared.

A running call can read its own program, and a student's macro can copy any call that is compiled with it. So calls
share a build only if students may see them at the same time.
"""

import re
import threading
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.kinds.base import ERROR_BYTES, Attempt, CallRunner, LoadedTest, checker_of, rule_on_text
from judge.engine.outcomes import failure, thread_failure
from judge.languages.calls.builds import BuiltCall, CallBuilder
from judge.languages.calls.harness import END, INVALID, MISSING, START, CallFault, Cause, Harness, shortened
from judge.languages.language import Language
from judge.languages.reading import lexical
from judge.languages.reading.definitions import defined_names
from judge.model.errors import JudgeError
from judge.model.problem import SAMPLE, Kind, TestSource
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Limits, RunOutcome
from judge.model.suite import Suite
from judge.model.text import excerpt

MAX_CALLS = 250  # in one build, which has a time limit
_FUNCTION_CALL = r"(?<![\w.>:])(\w++)\s*+\("  # neither a method nor std::name
_CHECK_LIMITS = Limits(time=10)
_NOT_RUN = RunOutcome(status=1, exceeded=None, cpu_seconds=0, wall_seconds=0, memory_bytes=0, stdout=b"", stderr=b"")


def statement_call_runner(language: Language) -> type[CallRunner]:
    _harness_class(language)
    return StatementCallRunner


def _harness_class(language: Language) -> type[Harness]:
    if language.family == "c":
        from judge.languages.calls.c import CHarness

        return CHarness
    if language.family == "java":
        from judge.languages.calls.java import JavaHarness

        return JavaHarness
    if language.family == "javascript":
        from judge.languages.calls.javascript import JavaScriptHarness

        return JavaScriptHarness
    raise JudgeError(f"calls are not supported in {language.title}")


class _CallBatch:
    """Calls that are built together, when the first of them is needed."""

    def __init__(self, builder: CallBuilder, calls: Sequence[str]) -> None:
        self.builder = builder
        self._calls = calls
        self._lock = threading.Lock()
        self._results: dict[str, BuiltCall | CallFault] = {}

    def results(self) -> dict[str, BuiltCall | CallFault]:
        with self._lock:
            self._results = self._results or self.builder.build(self._calls)
            return self._results


class StatementCallRunner(CallRunner):
    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        self._bench = bench
        self._rules = rules = suite.rules
        self._program = program
        self._checker = checker_of(bench, rules)
        self._batches: dict[str, _CallBatch] = {}
        audiences = _calls_by_audience(bench, suite)
        self._suite_calls = [call for calls in audiences for call in calls]
        self._builder = self._new_builder(self._suite_calls)
        for calls in audiences:
            self._add_batches(self._builder, calls)
        self._read_findings()

    def _new_builder(self, calls: Sequence[str]) -> CallBuilder:
        language = self._bench.catalog.get(self._program.language)
        own = self._rules.for_language(language.name)
        harness = _harness_class(language)(self._program, own.included, self._rules.library, language, calls)
        return CallBuilder(self._bench.builder, harness, own.flags)

    def _add_batches(self, builder: CallBuilder, calls: Sequence[str]) -> None:
        new = [call for call in dict.fromkeys(calls) if call not in self._batches]
        for start in range(0, len(new), MAX_CALLS):
            part = new[start : start + MAX_CALLS]
            self._batches.update(dict.fromkeys(part, _CallBatch(builder, part)))

    def _read_findings(self) -> None:
        """A warning may quote a call, so a build with calls only tells whether one without them is worth making."""
        self.notes = tuple(self._builder.harness.notes)
        self.guesses = tuple(self._builder.harness.guesses)
        first = self._built(self._suite_calls[0]) if self._suite_calls else None
        if isinstance(first, BuiltCall) and not first.executable.notes:
            return
        alone = self._builder.alone()
        self.notes += alone.notes
        self.guesses += alone.guesses or (first.executable.guesses if isinstance(first, BuiltCall) else ())

    @staticmethod
    def typed_answer(source: TestSource) -> bytes | None:
        return None if source.answer is None else source.answer.encode()

    def prepare(self, calls: Sequence[bytes]) -> None:
        """The calls share a build, which is made when the first of them is needed."""
        new = [call for call in map(_text, calls) if call not in self._batches]
        if new:
            # Without the suite's calls, these are all that tells which of the student's files and classes are meant.
            self._add_batches(self._builder if self._suite_calls else self._new_builder(new), new)

    def attempt(self, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        attempt = self._run(test.input, limits, allowance)
        text = _text(test.input)
        # An exercise may be named like a standard function, such as strlen, which must not stand in for it.
        if attempt.ruling.verdict is Verdict.AC and self._unwritten:
            for name in sorted(self._unwritten.intersection(re.findall(_FUNCTION_CALL, lexical.code_of(text, "c")))):
                return replace(attempt, ruling=Ruling(Verdict.RE, self._builder.harness.missing(name)), output=b"")
        built = self._built(text)
        if isinstance(built, CallFault):
            return attempt
        ruling = attempt.ruling
        if ruling.verdict is Verdict.AC:
            ruling = rule_on_text(self._rules, self._checker, test, attempt.output)
        if ruling.verdict in (Verdict.WA, Verdict.PE):
            ruling = thread_failure(built.executable, attempt.outcome, limits) or ruling
        if ruling.verdict is not Verdict.AC and (advice := self._batches[text].builder.harness.advice(text)):
            ruling = replace(ruling, message=f"{advice}; {ruling.message}")
        return replace(attempt, ruling=ruling)

    @cached_property
    def _unwritten(self) -> set[str]:
        """The reference's names that neither the student's code mentions nor the included files define."""
        names = set(self._rules.reference_names)
        for file in self._program.files if names else ():
            names -= set(re.findall(r"\w+", lexical.code_of(_text(file.data), "c")))
        for file in self._rules.for_language(self._program.language).included if names else ():
            names -= defined_names(_text(file.data), "c")
        return names

    def evidence(self, test: LoadedTest, attempt: Attempt) -> Evidence:
        error = excerpt(attempt.outcome.stderr.rstrip(), ERROR_BYTES, tail=True)
        return Evidence(excerpt(test.input), excerpt(test.answer), excerpt(attempt.output), error)

    def answer(self, call: bytes, limits: Limits) -> bytes:
        attempt = self._run(call, limits, limits)
        if attempt.ruling.verdict is not Verdict.AC:
            raise JudgeError(f"fails on the call: {attempt.ruling.message}")
        return attempt.output

    def objection(self, call: bytes) -> str:
        fault = self.fault(call)
        return fault.message if fault else ""

    def fault(self, call: bytes) -> CallFault | None:
        """The objection to a call, with its cause."""
        text = _text(call)
        built = self._built(text)
        if isinstance(built, CallFault):
            return built
        harness = self._batches[text].builder.harness
        if harness.compiles_calls:
            return harness.undefined_fault(text, built.undefined)
        outcome = self._bench.runner.run(harness.request(built.executable, built.number, text, _CHECK_LIMITS))
        return _reported_fault(harness, outcome)

    def _built(self, call: str) -> BuiltCall | CallFault:
        self.prepare([call.encode()])
        return self._batches[call].results()[call]

    def _run(self, call: bytes, limits: Limits, allowance: Limits) -> Attempt:
        """The ruling is AC if the call ran to its end, whatever it printed."""
        text = _text(call)
        built = self._built(text)
        if isinstance(built, CallFault):
            return Attempt(Ruling(Verdict.RE, built.message), _NOT_RUN, b"")
        harness = self._batches[text].builder.harness
        outcome = self._bench.runner.run(harness.request(built.executable, built.number, text, allowance))
        fault = _reported_fault(harness, outcome)
        _, started, printed = outcome.stdout.partition(START.encode())
        printed, ended, _ = printed.partition(END.encode())
        printed = printed.partition(MISSING.encode())[0]
        error = built.executable.tidy(harness.own_trace(outcome.stderr))
        outcome = replace(outcome, stdout=printed, stderr=error)
        ruling = failure(built.executable, outcome, limits)
        if ruling and ruling.verdict is Verdict.RE:
            fault = fault or harness.undefined_fault(text, built.undefined)
        if fault:
            ruling = Ruling(Verdict.RE, fault.message)
            outcome = replace(outcome, status=1)  # the harness ended it, so there is no crash to explain
        elif ruling and not started:
            ruling = replace(ruling, message=f"while it was loaded, before the call, it {ruling.message}")
        elif not ruling and not ended:
            ruling = Ruling(Verdict.RE, "ended the program before the call had finished; return instead of exiting")
        return Attempt(ruling or Ruling(Verdict.AC), outcome, printed)


def _text(call: bytes) -> str:
    return call.decode(errors="replace")


def _reported_fault(harness: Harness, outcome: RunOutcome) -> CallFault | None:
    """What the harness found to be wrong with the call only when it ran."""
    if outcome.ok:
        return None
    ending = _text(outcome.stdout[-1000:])
    if ending.startswith(INVALID):
        return CallFault(shortened(f"the call does not parse: {ending.removeprefix(INVALID)}"))
    _, mark, name = ending.rpartition(MISSING)
    return CallFault(harness.missing(name), Cause.UNDECLARED) if mark else None


def _calls_by_audience(bench: Bench, suite: Suite) -> list[list[str]]:
    """The suite's calls that are shown now, those that are shown after the deadline, and the hidden ones."""
    shown = {SAMPLE: "always"} | {group.name: group.show for group in suite.groups}
    calls: dict[str, list[str]] = {"always": [], "after_due": [], "never": []}
    for test in suite.tests:
        if (test.options.kind or suite.rules.kind) is Kind.CALL:
            calls[shown.get(test.group, "never")].append(_text(bench.cache.blob(test.input)))
    return list(calls.values())
