"""The result of one program on one problem. These values are for staff: they may quote hidden tests."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from judge.model.guess import Guess, Stake
from judge.model.run import Exceeded


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    PE = "PE"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RE = "RE"
    CE = "CE"
    JE = "JE"
    SKIPPED = "SKIPPED"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Verdict.AC: "accepted",
    Verdict.WA: "wrong answer",
    Verdict.PE: "wrong spacing",
    Verdict.TLE: "time limit exceeded",
    Verdict.MLE: "memory limit exceeded",
    Verdict.OLE: "output limit exceeded",
    Verdict.RE: "runtime error",
    Verdict.CE: "compile error",
    Verdict.JE: "judge error",
    Verdict.SKIPPED: "not run",
}


class Ruling(Struct, frozen=True):
    """What a comparison or a checker makes of one output."""

    verdict: Verdict
    message: str = ""  # a student may see it, unless the test is hidden
    staff_message: str = ""  # a student never sees it
    share: float = 1.0  # with AC: the part of the test's worth that was earned
    points: float | None = None  # with AC: the same in points, where a checker says it that way
    guesses: tuple[Guess, ...] = ()


class Evidence(Struct, frozen=True):
    """Excerpts of one run, as text that is safe to show."""

    input: str
    expected: str
    output: str
    error: str


class TestResult(Struct, frozen=True, kw_only=True, gc=False):
    name: str
    group: str
    title: str = ""
    ruling: Ruling
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    memory_bytes: int = 0
    exceeded: Exceeded | None = None
    evidence: Evidence | None = None  # kept for failed samples, and for tests of groups that can be shown

    @property
    def verdict(self) -> Verdict:
        return self.ruling.verdict


class GroupResult(Struct, frozen=True, kw_only=True):
    name: str
    verdict: Verdict  # that of its first failed test; SKIPPED if a group that it requires failed
    score: float
    max_score: float
    passed: int
    tests: int
    hint: str = ""


class Report(Struct, frozen=True, kw_only=True):
    problem: str
    language: str
    verdict: Verdict
    score: float | None  # None with JE: our failure is neither a zero nor a pass
    max_score: float
    isolation: str
    tests: tuple[TestResult, ...] = ()
    groups: tuple[GroupResult, ...] = ()  # without the samples
    message: str = ""  # with CE, the compiler's words for the student; with JE, the cause, for staff alone
    notes: tuple[str, ...] = ()  # repairs made to the source
    guesses: tuple[Guess, ...] = ()  # made on reading and building; each ruling has its own
    host: str = ""  # where it ran


def guesses_that_matter(report: Report | None, further: Sequence[Guess] = ()) -> list[str]:
    """The guesses that may have changed a report's score, each with its remedy."""
    guesses = list(further)
    harmless = Stake.GAIN
    if report:
        guesses += [*report.guesses, *(guess for test in report.tests for guess in test.ruling.guesses)]
        harmless = Stake.COST if report.score == report.max_score else Stake.GAIN
    return [f"{guess.what}; {guess.remedy}" for guess in dict.fromkeys(guesses) if guess.stake is not harmless]


class Counterexample(Struct, frozen=True, kw_only=True):
    """A valid input on which a program fails. One for a student is derived from no hidden test."""

    verdict: Verdict
    message: str
    evidence: Evidence
    picture: str = ""  # SVG from the problem's visualiser
    whole_input: bytes = b""  # of which the evidence may hold only the start
