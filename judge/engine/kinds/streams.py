"""Tests of standard streams: the submission reads an input, and its output is compared or given to a checker."""

import glob

from msgspec.structs import replace

from judge.compare.prompts import SplitOutput, split_prompts
from judge.compare.quoting import common_prefix
from judge.engine.bench import Bench
from judge.engine.checker import crashed
from judge.engine.kinds.base import Attempt, LoadedTest, ProgramRunner, rule_on_text
from judge.engine.outcomes import NO_MORE_INPUT, failure, solver_output, thread_failure
from judge.engine.patterns import matches
from judge.languages.building.builder import Executable
from judge.model.errors import JudgeError
from judge.model.guess import Guess
from judge.model.problem import Files
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Limits, RunOutcome, RunRequest
from judge.model.suite import Suite
from judge.model.text import excerpt
from judge.model.units import MIB

_WATCHED_BYTES = 8 * MIB  # of output, in which prompts are looked for
_PROMPT_ALONE = "only the prompt differs: print the answer alone, with no text that asks for input"
_PROMPT_TOO = "print the answer alone, with no text that asks for input; apart from that"
_UNCLEAR_PROMPTS = Guess(
    "fails a test that it would pass if more or less of what it prints before a read were taken for a prompt",
    "look at its output with judge run, and give an override if you accept it",
)
_LAST_WAIT = Guess(
    'prints the answer, but fails by reading past the end of the input, as a last "Press Enter to exit" does',
    "give an override if you accept that",
)


class StreamsRunner(ProgramRunner):
    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        super().__init__(bench, suite, program)
        self._many_tests = len(suite.tests) > 2
        self._may_prompt = True  # until a run as at a terminal shows that it does not

    def attempt(self, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        request = program_request(self._bench, self._submission, self._rules.files, allowance, test)
        request = replace(request, repeated=self._many_tests)
        outcome = self._bench.runner.run(request)
        ruling = self._judge_ending(test, outcome, limits) or self._judge_output(test, request, outcome)
        if ruling.verdict is Verdict.AC:
            ruling = self._judge_pattern(test, outcome) or self._judge_files(test, outcome) or ruling
        if ruling.verdict in (Verdict.WA, Verdict.PE):
            ruling = thread_failure(self._submission, outcome, limits) or ruling
        return Attempt(ruling, outcome, solver_output(self._rules.files, outcome))

    def evidence(self, test: LoadedTest, attempt: Attempt) -> Evidence:
        return Evidence(excerpt(test.input), excerpt(test.answer), excerpt(attempt.output), self._error(attempt))

    def _judge_ending(self, test: LoadedTest, outcome: RunOutcome, limits: Limits) -> Ruling | None:
        wanted = test.options.exit
        fault = failure(self._submission, ended_as_asked(self._submission, outcome, wanted), limits)
        if fault is None and wanted and outcome.status != wanted:
            return Ruling(Verdict.WA, f"ended with exit status {outcome.status}, and {wanted} was expected")
        if fault and NO_MORE_INPUT in fault.message and test.answer.strip() and test.answer.strip() in outcome.stdout:
            return replace(fault, guesses=(_LAST_WAIT,))
        return fault

    def _judge_output(self, test: LoadedTest, request: RunRequest, outcome: RunOutcome) -> Ruling:
        if not test.options.compares_output:
            return Ruling(Verdict.AC)
        if self._rules.allow_prompts:
            return self._judge_without_prompts(test, with_waits(self._bench, request, outcome))
        output = solver_output(self._rules.files, outcome)
        ruling = self._compare(test, output)
        if ruling.verdict is not Verdict.AC and self._may_prompt and len(output) > len(test.answer):
            return self._explain_prompts(ruling, test, with_waits(self._bench, request, outcome))
        return ruling

    def _judge_pattern(self, test: LoadedTest, outcome: RunOutcome) -> Ruling | None:
        pattern = test.options.matches
        if pattern is None or matches(self._bench, pattern, outcome.stdout):
            return None
        return Ruling(Verdict.WA, f"nothing on standard output matches the regular expression {pattern}")

    def _judge_files(self, test: LoadedTest, outcome: RunOutcome) -> Ruling | None:
        for name, blob in test.options.writes:
            if name not in outcome.files:
                return Ruling(Verdict.WA, f"did not write the file {name}")
            ruling = self._compare(replace(test, answer=self._bench.cache.blob(blob)), outcome.files[name])
            if ruling.verdict is not Verdict.AC:
                return replace(ruling, message=f"in the file {name}, {ruling.message}")
        return None

    def _judge_without_prompts(self, test: LoadedTest, outcome: RunOutcome) -> Ruling:
        split = split_output(self._rules.files, outcome)
        ruling = self._compare_answer(test, split)
        if ruling.verdict is Verdict.AC or not (outcome.waits or outcome.final_waits):
            return ruling
        printed = solver_output(self._rules.files, outcome)
        as_printed = self._accepted(test, printed) if split.prompts else None
        if as_printed and split.prompts_could_be_labels():
            return as_printed
        cuts = {*outcome.waits[:1], *outcome.waits[-1:], *outcome.final_waits[:1]} - {0}
        readings = [printed[cut:] for cut in cuts]
        answer, _, open_line = split.answer_without_spacing().rpartition(b"\n")
        if open_line and len(printed) in outcome.final_waits:  # such as "Press Enter to exit"
            readings.append(answer.rstrip(b"\n") + b"\n")
        if as_printed or any(self._accepted(test, reading) for reading in readings):
            return replace(ruling, guesses=(_UNCLEAR_PROMPTS,))
        return ruling

    def _explain_prompts(self, ruling: Ruling, test: LoadedTest, outcome: RunOutcome) -> Ruling:
        """Where prompts are not allowed, the verdict stands, and a second run only gives a better message."""
        split = split_output(self._rules.files, outcome)
        self._may_prompt = bool(split.prompts)
        if not self._may_prompt:
            return ruling
        if self._accepted(test, split.answer()) or self._accepted(test, split.answer_without_spacing()):
            return replace(ruling, message=f"{_PROMPT_ALONE}; {ruling.message}")
        if self._checker or test.answer.startswith(split.rest[0] + split.prompts[0]):  # the answer has that text too
            return ruling
        return replace(ruling, message=f"{_PROMPT_TOO}, {self._compare_answer(test, split).message}")

    def _compare_answer(self, test: LoadedTest, split: SplitOutput) -> Ruling:
        """The white space around a prompt may be the prompt's or the answer's."""
        tight, spaced = split.answer_without_spacing(), split.answer()
        ruling = self._compare(test, tight)
        if ruling.verdict is Verdict.AC or spaced == tight:
            return ruling
        return self._accepted(test, spaced) or ruling

    def _accepted(self, test: LoadedTest, output: bytes) -> Ruling | None:
        """The ruling on another form of an output that has failed, if that form is right."""
        try:
            ruling = self._compare(test, output)
        except JudgeError:  # a checker may choke on text that the program never gave as its answer
            return None
        return ruling if ruling.verdict is Verdict.AC else None

    def _compare(self, test: LoadedTest, output: bytes) -> Ruling:
        return rule_on_text(self._rules, self._checker, test, output)


def program_request(bench: Bench, executable: Executable, files: Files, limits: Limits, test: LoadedTest) -> RunRequest:
    """The input is on standard input, and also in the input file if the problem names one."""
    given = [(name, bench.cache.blob(blob)) for name, blob in test.options.given]
    written = [name for name, _ in test.options.writes]
    if files.input:
        given.append((files.input, test.input))
    if files.output:
        written.append(files.output)
    collect = map(glob.escape, written)
    return executable.request(limits, stdin=test.input, args=test.options.args, files=given, collect=collect)


def ended_as_asked(executable: Executable, outcome: RunOutcome, status: int | None) -> RunOutcome:
    """The outcome with the status 0, if the program chose the status that its test asks for."""
    if status and outcome.status == status and not crashed(executable, outcome):
        return replace(outcome, status=0)
    return outcome


def with_waits(bench: Bench, request: RunRequest, outcome: RunOutcome) -> RunOutcome:
    """An ordinary run's outcome, with the places where a second run, as at a terminal, waited for input.

    Only the ordinary run is judged, since some programs read or print otherwise at a terminal. The places count as far
    as the two outputs agree.
    """
    limits = replace(request.limits, output=min(request.limits.output, _WATCHED_BYTES))
    typed = bench.runner.run(replace(request, terminal=True, limits=limits))
    agreed = common_prefix(outcome.stdout, typed.stdout)
    waits, final_waits = ([wait for wait in found if wait <= agreed] for found in (typed.waits, typed.final_waits))
    return replace(outcome, waits=tuple(waits), final_waits=tuple(final_waits))


def split_output(files: Files, outcome: RunOutcome) -> SplitOutput:
    """The prompts and the answer of a run `with_waits`. An output file holds no prompts."""
    if files.output in outcome.files:
        return SplitOutput([solver_output(files, outcome)], [])
    return split_prompts(outcome.stdout, outcome.waits, outcome.final_waits)
