"""One built submission, and its verdict on one input."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from judge.compare.modes import compare
from judge.engine.checker import Arguments, Checker
from judge.engine.included import with_included
from judge.engine.kinds.interaction import converse
from judge.engine.outcomes import error_text, failure, solver_output, solver_request, thread_failure
from judge.engine.prompts import find_prompts, without_prompts
from judge.engine.workbench import Workbench
from judge.languages.building.builder import CompileError
from judge.model.errors import JudgeError
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Exceeded, Limits, Profile, RunOutcome
from judge.model.suite import Suite
from judge.model.text import excerpt

# A program may run on to this multiple of its time limit. If it ends by then, the work beside it may be to blame.
OVERTIME = 1.5
_PROMPT_ALONE = "only the prompt differs: print the answer alone, with no text that asks for input"


class Attempt(Struct, frozen=True):
    ruling: Ruling
    outcome: RunOutcome
    output: bytes


class Contestant:
    """Raises CompileError if the program does not build. Any method may raise JudgeError."""

    def __init__(self, bench: Workbench, suite: Suite, program: Program) -> None:
        problem = suite.problem
        if problem.allowed_languages and program.language not in problem.allowed_languages:
            allowed = ", ".join(bench.catalog.get(name).title for name in problem.allowed_languages)
            raise CompileError(f"{bench.catalog.get(program.language).title} is not allowed here; use {allowed}")
        self._runner = bench.runner
        self._problem = problem
        self._program = program
        self._many_tests = len(suite.tests) > 2
        self._checker = Checker(bench, suite.checker, problem.protocol) if suite.checker else None
        self._interactor = Checker(bench, suite.interactor, problem.protocol) if suite.interactor else None
        whole = with_included(program, suite.included.get(program.language, ()), bench.catalog)
        self._executable = bench.builder.build(whole, Profile.SUBMISSION, problem.settings(program.language).flags)
        self.limits = problem.limits_for(program.language)
        self.build_notes = self._executable.notes

    def attempt(self, data: bytes, answer: bytes, args: Arguments = None) -> Attempt:
        """A result that can count: one near the time limit is run again with nothing beside it."""
        allowance = replace(self.limits, time=self.limits.time * OVERTIME)
        first = self._once(data, answer, args, self.limits, allowance)
        if first.ruling.verdict is not Verdict.TLE or not self._near_limit(first.outcome):
            return first
        with self._runner.alone():
            return self._once(data, answer, args, self.limits, allowance)

    def attempt_within(self, data: bytes, answer: bytes, seconds: float, args: Arguments = None) -> Attempt:
        """One run under another time limit, for searches and measurements."""
        limits = replace(self.limits, time=seconds)
        return self._once(data, answer, args, limits, limits)

    def evidence(self, data: bytes, answer: bytes, attempt: Attempt) -> Evidence:
        errors = error_text(self._executable, attempt.outcome, 2000)
        if self._interactor:  # its input and answer files are the interactor's secrets
            return Evidence("", "", "", errors)
        return Evidence(excerpt(data), excerpt(answer), excerpt(attempt.output), errors)

    def _near_limit(self, outcome: RunOutcome) -> bool:
        if outcome.exceeded is Exceeded.WALL:  # a sleeper would only sleep again
            return outcome.cpu_seconds > self.limits.time / 4
        return outcome.exceeded is None

    def _once(self, data: bytes, answer: bytes, args: Arguments, limits: Limits, allowance: Limits) -> Attempt:
        if self._interactor:
            ruling, outcome, log = converse(
                self._runner, self._executable, self._interactor, (data, answer, args), limits, allowance
            )
            if ruling.verdict is Verdict.AC and self._checker:
                ruling = self._checker.check(data, answer, log, args)
            return Attempt(ruling, outcome, b"")
        request = solver_request(self._executable, self._problem.files, allowance, data)
        outcome = self._runner.run(replace(request, repeated=self._many_tests))
        output = solver_output(self._problem.files, outcome)
        ruling = failure(self._executable, outcome, limits) or self._judge(data, answer, output, args)
        if ruling.verdict in (Verdict.WA, Verdict.PE):
            ruling = thread_failure(self._executable, outcome, limits) or ruling
        return Attempt(ruling, outcome, output)

    def _judge(self, data: bytes, answer: bytes, output: bytes, args: Arguments) -> Ruling:
        ruling = self._compare(data, answer, output, args)
        if ruling.verdict is Verdict.AC:
            return ruling
        for bare in without_prompts(output, answer, self._prompts):
            try:
                second = self._compare(data, answer, bare, args)
            except JudgeError:
                if self._problem.allow_prompts:
                    raise
                break  # the verdict stands; this run was only for a better message
            if second.verdict is Verdict.AC:
                if self._problem.allow_prompts:
                    return second
                return replace(ruling, message=f"{_PROMPT_ALONE}; {ruling.message}")
        return ruling

    def _compare(self, data: bytes, answer: bytes, output: bytes, args: Arguments) -> Ruling:
        if self._checker:
            return self._checker.check(data, answer, output, args)
        return compare(answer, output, self._problem)

    @cached_property
    def _prompts(self) -> list[bytes]:
        return find_prompts(self._program)
