"""Interactive tests: the submission talks to an interactor, which gives the verdict.

Once one side fails, the other often does too, for want of input. The blame goes by cause and never by the clock:

1. The submission failed while the interactor waited for more from it: the submission's failure.
2. The interactor broke its protocol: a judge error.
3. The interactor rejected what it had read: its verdict, whatever the submission did afterwards.
4. The interactor accepted: the submission's failure if there is one.
"""

from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.checker import CHECKER_LIMITS, LOG, Checker
from judge.engine.kinds.base import Attempt, LoadedTest, ProgramRunner
from judge.engine.outcomes import failure
from judge.model.errors import JudgeError
from judge.model.program import Program
from judge.model.report import Evidence, Ruling, Verdict
from judge.model.run import Dialogue, Exceeded, Limits
from judge.model.suite import Suite

_FLUSH = "the interactor was waiting too: flush the output after each line"


class InteractionRunner(ProgramRunner):
    def __init__(self, bench: Bench, suite: Suite, program: Program) -> None:
        super().__init__(bench, suite, program)
        if suite.rules.interactor is None:
            raise JudgeError(f"the suite of {suite.name} lacks its interactor")
        self._interactor = Checker(bench, suite.rules.interactor, suite.rules.protocol)

    def attempt(self, test: LoadedTest, limits: Limits, allowance: Limits) -> Attempt:
        # The interactor's share of a long dialogue grows with the submission's.
        own_limits = replace(CHECKER_LIMITS, time=CHECKER_LIMITS.time + allowance.time)
        own_request = self._interactor.request(test.input, test.answer, b"", own_limits, test.options.checker_args)
        dialogue = self._bench.runner.interact(self._submission.request(allowance), own_request)
        ruling = self._blame(dialogue, failure(self._submission, dialogue.submission, limits), own_limits)
        if ruling.verdict is Verdict.AC and self._checker:
            log = dialogue.interactor.files.get(LOG, b"")
            ruling = self._checker.check(test.input, test.answer, log, test.options.checker_args)
        return Attempt(ruling, dialogue.submission, b"")

    def evidence(self, test: LoadedTest, attempt: Attempt) -> Evidence:
        """The input and the answer are the interactor's secrets."""
        return Evidence("", "", "", self._error(attempt))

    def _blame(self, dialogue: Dialogue, fault: Ruling | None, own_limits: Limits) -> Ruling:
        if fault and dialogue.abandoned:
            if dialogue.submission.exceeded is Exceeded.WALL:
                return replace(fault, message=f"{fault.message}; {_FLUSH}")
            return fault
        ruling = self._interactor.ruling(dialogue.interactor, own_limits, "the interactor rejected the dialogue")
        return fault if fault and ruling.verdict is Verdict.AC else ruling
