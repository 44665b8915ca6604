"""Tests of standard streams: the submission reads an input, and its output is compared or given to a checker."""

from msgspec.structs import replace

from judge.compare.modes import compare
from judge.compare.prompts import SplitOutput, split_prompts
from judge.engine.kinds.base import Attempt, KindRunner, LoadedTest
from judge.engine.outcomes import failure, solver_output, solver_request, thread_failure
from judge.engine.workbench import Workbench
from judge.languages.building.builder import Executable
from judge.model.errors import JudgeError
from judge.model.guess import Guess
from judge.model.problem import Files
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Limits, RunOutcome
from judge.model.suite import Suite
from judge.model.text import excerpt

_PROMPT_ALONE = "only the prompt differs: print the answer alone, with no text that asks for input"
_PROMPT_TOO = "print the answer alone, with no text that asks for input; apart from that"
_UNCLEAR_PROMPTS = Guess(
    "fails a test that it would pass if more or less of what it prints between two reads were taken for a prompt",
    "look at its output with judge run, and give an override if you accept it",
)


class StreamsRunner(KindRunner):
    def __init__(self, bench: Workbench, suite: Suite, program: Program) -> None:
        super().__init__(bench, suite, program)
        self._many_tests = len(suite.tests) > 2
        self._may_prompt = True  # until a run as at a terminal shows that it does not

    def attempt(self, submission: Executable, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        outcome = self._run(submission, test, allowance, terminal=self._rules.allow_prompts)
        output = solver_output(self._rules.files, outcome)
        ruling = failure(submission, outcome, limits)
        if ruling is None and self._rules.allow_prompts:
            ruling = self._judge_without_prompts(test, outcome)
        elif ruling is None:
            ruling = self._compare(test, output)
            if ruling.verdict is not Verdict.AC and self._may_prompt and len(output) > len(test.answer):
                ruling = self._explain_prompts(ruling, test, self._run(submission, test, allowance, terminal=True))
        if ruling.verdict in (Verdict.WA, Verdict.PE):
            ruling = thread_failure(submission, outcome, limits) or ruling
        return Attempt(ruling, outcome, output)

    def evidence(self, test: LoadedTest, attempt: Attempt, error: str) -> Evidence:
        return Evidence(excerpt(test.input), excerpt(test.answer), excerpt(attempt.output), error)

    def _run(self, submission: Executable, test: LoadedTest, limits: Limits, *, terminal: bool) -> RunOutcome:
        request = solver_request(submission, self._rules.files, limits, test.input)
        return self._runner.run(replace(request, repeated=self._many_tests, terminal=terminal))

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
        if as_printed or any(self._accepted(test, printed[cut:]) for cut in cuts):
            return replace(ruling, guesses=(_UNCLEAR_PROMPTS,))
        return ruling

    def _explain_prompts(self, ruling: Ruling, test: LoadedTest, at_terminal: RunOutcome) -> Ruling:
        """Where prompts are not allowed, the verdict stands, and a second run only gives a better message."""
        split = split_output(self._rules.files, at_terminal)
        self._may_prompt = at_terminal.ok and bool(split.prompts)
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
        if self._checker:
            return self._checker.check(test.input, test.answer, output, test.checker_args)
        compared = compare(test.answer, output, self._rules)
        return Ruling(Verdict(compared.verdict), compared.message)


def split_output(files: Files, outcome: RunOutcome) -> SplitOutput:
    """The prompts and the answer of a run as at a terminal. An output file holds no prompts."""
    if files.output in outcome.files:
        return SplitOutput([solver_output(files, outcome)], [])
    return split_prompts(outcome.stdout, outcome.waits, outcome.final_waits)
