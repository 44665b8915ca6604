"""The verdict on a dialogue between a submission and an interactor.

Once one side fails, the other often does too, for want of input. The blame goes by cause and never by the clock:

1. The submission failed while the interactor waited for more from it: the submission's failure.
2. The interactor broke its protocol: a judge error.
3. The interactor rejected what it had read: its verdict, whatever the submission did afterwards.
4. The interactor accepted: the submission's failure if there is one.
"""

from msgspec.structs import replace

from judge.engine.checker import CHECKER_LIMITS, LOG, Arguments, Checker
from judge.engine.outcomes import failure
from judge.languages.building.builder import Executable
from judge.model.report import Ruling, Verdict
from judge.model.run import Exceeded, Limits, Runner, RunOutcome

_FLUSH = "the interactor was waiting too: flush the output after each line"


def converse(
    runner: Runner,
    submission: Executable,
    interactor: Checker,
    test: tuple[bytes, bytes, Arguments],
    limits: Limits,
    allowance: Limits,
) -> tuple[Ruling, RunOutcome, bytes]:
    """The ruling, the submission's outcome and the interactor's log. The submission may run on to `allowance`."""
    data, answer, args = test
    # The interactor's share of a long dialogue grows with the submission's.
    own_limits = replace(CHECKER_LIMITS, time=CHECKER_LIMITS.time + allowance.time)
    dialogue = runner.interact(submission.request(allowance), interactor.request(data, answer, b"", own_limits, args))
    fault = failure(submission, dialogue.submission, limits)
    if fault and dialogue.abandoned:
        if dialogue.submission.exceeded is Exceeded.WALL:
            fault = replace(fault, message=f"{fault.message}; {_FLUSH}")
        return fault, dialogue.submission, b""
    ruling = interactor.ruling(dialogue.interactor, own_limits, "the interactor rejected the dialogue")
    if fault and ruling.verdict is Verdict.AC:
        ruling = fault
    return ruling, dialogue.submission, dialogue.interactor.files.get(LOG, b"")
