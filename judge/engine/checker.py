"""Calls a checker or an interactor as Kattis or testlib does, and reads its ruling.

Anything outside the protocol is a JudgeError, and never the student's fault.
Only what the program addresses to the student becomes a ruling's `message`.
"""

import math
import re

from judge.engine.bench import Bench, build_trusted
from judge.engine.outcomes import ending, error_text, failure
from judge.languages.building.builder import Executable
from judge.model.errors import JudgeError
from judge.model.report import Ruling, Verdict
from judge.model.run import Limits, RunOutcome, RunRequest
from judge.model.suite import Command
from judge.model.text import excerpt
from judge.model.units import GIB, MIB

CHECKER_LIMITS = Limits(time=10, memory=2 * GIB, output=64 * MIB)
LOG = "test.out"  # under testlib, what a checker reads as the output and an interactor writes
IGNORE_SCORES = "--ignore-score-files"  # among a command's arguments it is meant for us, and is not passed on
_TESTLIB_VERDICTS = {0: Verdict.AC, 1: Verdict.WA, 2: Verdict.PE, 4: Verdict.PE, 7: Verdict.AC, 8: Verdict.PE}
# An uncaught exception ends these runtimes with a status that is also one of testlib's verdicts.
_CRASHES = {
    "python": rb'^Traceback \(most recent call last\):\n  File "',
    "java": rb'^Exception in thread ".*\n(.*\n)*?\tat ',
    "javascript": rb"^Node\.js v\d+\S*\s*\Z|^    at .*:\d+:\d+\)?\s*\Z",
    "pascal": rb"^Runtime error \d+ at \$",
}


def crashed(executable: Executable, outcome: RunOutcome) -> bool:
    """Whether the exit status is the runtime's for an uncaught exception, and not one that the program chose."""
    pattern = _CRASHES.get(executable.language.family)
    return bool(outcome.status and pattern and re.search(pattern, outcome.stderr, re.MULTILINE))


class Checker:
    def __init__(self, bench: Bench, command: Command, protocol: str) -> None:
        self._bench = bench
        self._command = command
        self._testlib = protocol == "testlib"
        self._ignores_scores = IGNORE_SCORES in command.args
        self._executable = build_trusted(bench, command)

    def check(self, data: bytes, answer: bytes, output: bytes, args: tuple[str, ...] | None = None) -> Ruling:
        """`args` are a group's own arguments, or None for those of the command."""
        request = self.request(data, answer, output, CHECKER_LIMITS, args)
        return self.ruling(self._bench.runner.run(request), CHECKER_LIMITS, "the checker rejected the output")

    def request(
        self, data: bytes, answer: bytes, output: bytes, limits: Limits, args: tuple[str, ...] | None
    ) -> RunRequest:
        """For an interactor the output is empty."""
        files = (("test.in", data), ("test.ans", answer))
        args = passed_on(self._command.args if args is None else args)
        if self._testlib:
            args = ("test.in", LOG, "test.ans", *args)
            return self._executable.request(limits, args=args, files=(*files, (LOG, output)), collect=(LOG,))
        args = ("test.in", "test.ans", "feedback/", *args)
        collect = ("feedback/*.txt", "feedback/nextpass.in")
        return self._executable.request(
            limits, stdin=output, args=args, files=(*files, ("feedback/", b"")), collect=collect
        )

    def ruling(self, outcome: RunOutcome, limits: Limits, rejection: str) -> Ruling:
        """`rejection` is what a rejected student is told, if the program tells them nothing."""
        fault = failure(self._executable, outcome, limits)
        if fault and fault.verdict is not Verdict.RE:
            raise self._broken(fault.message)
        return self._testlib_ruling(outcome, rejection) if self._testlib else self._kattis_ruling(outcome, rejection)

    def _kattis_ruling(self, outcome: RunOutcome, rejection: str) -> Ruling:
        if outcome.status not in (42, 43):
            raise self._broken(f"{ending(outcome.status)}; it must exit with 42 to accept or 43 to reject", outcome)
        if "feedback/nextpass.in" in outcome.files:
            raise self._broken("asked for a second pass, which is not supported")
        points = self._score_file(outcome, "score")
        share = self._score_file(outcome, "score_multiplier")
        for_student = _feedback(outcome, "teammessage")
        for_staff = _feedback(outcome, "judgemessage") or error_text(self._executable, outcome)
        if outcome.status == 43:
            if points or share:
                raise self._broken("rejected the output and yet gave it a score; it must exit with 42 to give one")
            return Ruling(Verdict.WA, for_student or rejection, for_staff)
        if share is not None and (share > 1 or points is not None):
            raise self._broken("must write either score.txt or a score_multiplier.txt of at most 1")
        return Ruling(Verdict.AC, for_student, for_staff, 1.0 if share is None else share, points)

    def _score_file(self, outcome: RunOutcome, name: str) -> float | None:
        if self._ignores_scores or f"feedback/{name}.txt" not in outcome.files:
            return None
        return self._number(_feedback(outcome, name), f"{name}.txt")

    def _testlib_ruling(self, outcome: RunOutcome, rejection: str) -> Ruling:
        verdict = _TESTLIB_VERDICTS.get(outcome.status)
        if verdict is None or crashed(self._executable, outcome):
            raise self._broken(ending(outcome.status), outcome)
        words = excerpt(outcome.stderr.strip(), 1000)
        if outcome.status == 7:
            found = re.search(rb"^points\s+(\S+)", outcome.stderr, re.MULTILINE)
            return Ruling(verdict, "", words, points=self._number(excerpt(found[1]) if found else "", "its points"))
        return Ruling(verdict, "" if verdict is Verdict.AC else rejection, words)

    def _number(self, text: str, place: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise self._broken(f"gave {text[:40]!r} for {place}, which must be a number of 0 or more")
        return value

    def _broken(self, what: str, outcome: RunOutcome | None = None) -> JudgeError:
        said = [error_text(self._executable, outcome), _feedback(outcome, "judgeerror")] if outcome else []
        return JudgeError("\n".join([f"the {self._command.label} {what}", *filter(None, said)]))


def passed_on(args: tuple[str, ...]) -> tuple[str, ...]:
    """Those of a command's arguments that the program gets."""
    return tuple(arg for arg in args if arg != IGNORE_SCORES)


def _feedback(outcome: RunOutcome, name: str) -> str:
    return excerpt(outcome.files.get(f"feedback/{name}.txt", b"").strip(), 1000)
