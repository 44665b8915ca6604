"""Calls a checker or an interactor as Kattis or testlib does, and reads its ruling.

Anything outside the protocol is a JudgeError, and never the student's fault.
"""

import math
import re

from judge.engine.outcomes import ending, error_text, failure
from judge.engine.staff import build_staff
from judge.engine.workbench import Workbench
from judge.model.errors import JudgeError
from judge.model.report import Ruling, Verdict
from judge.model.run import Limits, RunOutcome, RunRequest
from judge.model.suite import Command
from judge.model.text import excerpt
from judge.model.units import GIB, MIB

CHECKER_LIMITS = Limits(time=10, memory=2 * GIB, output=64 * MIB)
_TESTLIB_VERDICTS = {0: Verdict.AC, 1: Verdict.WA, 2: Verdict.PE, 4: Verdict.PE, 7: Verdict.AC, 8: Verdict.PE}
_REJECTED = "the checker rejected the output"
_TRACEBACK = b"Traceback (most recent call last):"


class Checker:
    def __init__(self, bench: Workbench, command: Command, protocol: str) -> None:
        self._bench = bench
        self._command = command
        self._testlib = protocol == "testlib"
        self._executable = build_staff(bench, command)

    def check(self, data: bytes, answer: bytes, output: bytes) -> Ruling:
        request = self.request(data, answer, output, CHECKER_LIMITS)
        return self.ruling(self._bench.runner.run(request), CHECKER_LIMITS)

    def request(self, data: bytes, answer: bytes, output: bytes, limits: Limits) -> RunRequest:
        """For an interactor the output is empty, and under testlib its file becomes the log."""
        files = (("test.in", data), ("test.ans", answer))
        if self._testlib:
            args = ("test.in", "test.out", "test.ans", *self._command.args)
            return self._executable.request(
                limits, args=args, files=(*files, ("test.out", output)), collect=("test.out",)
            )
        args = ("test.in", "test.ans", "feedback/", *self._command.args)
        return self._executable.request(
            limits, stdin=output, args=args, files=(*files, ("feedback/", b"")), collect=("feedback/*",)
        )

    def ruling(self, outcome: RunOutcome, limits: Limits) -> Ruling:
        fault = failure(self._executable, outcome, limits)
        if fault and fault.verdict is not Verdict.RE:
            raise self._broken(fault.message)
        return self._testlib_ruling(outcome) if self._testlib else self._kattis_ruling(outcome)

    def _kattis_ruling(self, outcome: RunOutcome) -> Ruling:
        if outcome.status not in (42, 43):
            raise self._broken(f"{ending(outcome.status)}; it must exit with 42 to accept or 43 to reject", outcome)

        def text(name: str) -> str:
            return excerpt(outcome.files.get(f"feedback/{name}.txt", b"").strip(), 1000)

        if outcome.status == 43:
            return Ruling(Verdict.WA, text("teammessage") or _REJECTED, text("judgemessage"))
        points, share = (
            self._number(text(name), f"{name}.txt") if f"feedback/{name}.txt" in outcome.files else None
            for name in ("score", "score_multiplier")
        )
        if share is not None and (share > 1 or points is not None):
            raise self._broken("must write either score.txt or a score_multiplier.txt of at most 1")
        return Ruling(Verdict.AC, text("teammessage"), text("judgemessage"), 1.0 if share is None else share, points)

    def _testlib_ruling(self, outcome: RunOutcome) -> Ruling:
        verdict = _TESTLIB_VERDICTS.get(outcome.status)
        # An uncaught exception ends Python and Java with status 1, which is also testlib's wrong answer.
        if verdict is None or _TRACEBACK in outcome.stderr or outcome.stderr.startswith(b"Exception in thread"):
            raise self._broken(ending(outcome.status), outcome)
        words = excerpt(outcome.stderr.strip(), 1000)
        if outcome.status == 7:
            found = re.match(r"points\s+(\S+)", words)
            return Ruling(verdict, "", words, points=self._number(found[1] if found else "", "its points"))
        return Ruling(verdict, "" if verdict is Verdict.AC else _REJECTED, words)

    def _number(self, text: str, place: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise self._broken(f"gave {text[:40]!r} for {place}, which must be a number of 0 or more")
        return value

    def _broken(self, what: str, outcome: RunOutcome | None = None) -> JudgeError:
        errors = error_text(self._executable, outcome) if outcome else ""
        return JudgeError(f"the {self._command.label} {what}\n{errors}".rstrip())
