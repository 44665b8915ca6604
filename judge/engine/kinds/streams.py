"""Tests of standard streams: the submission reads an input, and its output is compared or given to a checker."""

from functools import cached_property

from msgspec.structs import replace

from judge.compare.modes import compare
from judge.engine.kinds.base import Attempt, KindRunner, LoadedTest
from judge.engine.outcomes import failure, solver_output, solver_request, thread_failure
from judge.engine.prompts import find_prompts, without_prompts
from judge.engine.workbench import Workbench
from judge.languages.building.builder import Executable
from judge.model.errors import JudgeError
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Limits
from judge.model.suite import Suite
from judge.model.text import excerpt

_PROMPT_ALONE = "only the prompt differs: print the answer alone, with no text that asks for input"


class StreamsRunner(KindRunner):
    def __init__(self, bench: Workbench, suite: Suite, program: Program) -> None:
        super().__init__(bench, suite, program)
        self._program = program
        self._many_tests = len(suite.tests) > 2

    def attempt(self, submission: Executable, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        request = solver_request(submission, self._rules.files, allowance, test.input)
        outcome = self._runner.run(replace(request, repeated=self._many_tests))
        output = solver_output(self._rules.files, outcome)
        ruling = failure(submission, outcome, limits) or self._judge(test, output)
        if ruling.verdict in (Verdict.WA, Verdict.PE):
            ruling = thread_failure(submission, outcome, limits) or ruling
        return Attempt(ruling, outcome, output)

    def evidence(self, test: LoadedTest, attempt: Attempt, error: str) -> Evidence:
        return Evidence(excerpt(test.input), excerpt(test.answer), excerpt(attempt.output), error)

    def _judge(self, test: LoadedTest, output: bytes) -> Ruling:
        ruling = self._compare(test, output)
        if ruling.verdict is Verdict.AC:
            return ruling
        for bare in without_prompts(output, test.answer, self._prompts):
            try:
                second = self._compare(test, bare)
            except JudgeError:
                if self._rules.allow_prompts:
                    raise
                break  # the verdict stands; this run was only for a better message
            if second.verdict is Verdict.AC:
                if self._rules.allow_prompts:
                    return second
                return replace(ruling, message=f"{_PROMPT_ALONE}; {ruling.message}")
        return ruling

    def _compare(self, test: LoadedTest, output: bytes) -> Ruling:
        if self._checker:
            return self._checker.check(test.input, test.answer, output, test.checker_args)
        compared = compare(test.answer, output, self._rules)
        return Ruling(Verdict(compared.verdict), compared.message)

    @cached_property
    def _prompts(self) -> list[bytes]:
        return find_prompts(self._program)
