"""Example solutions, and the verdicts that their folders stand for."""

from pathlib import Path

from msgspec import Struct

from judge.files.junk import is_never_program
from judge.model.problem import Problem
from judge.model.report import Report, Verdict

_WRONG = frozenset({Verdict.WA, Verdict.PE})
_SLOW = frozenset({Verdict.TLE})
_CRASH = frozenset({Verdict.RE, Verdict.MLE, Verdict.OLE})
_ANY = _WRONG | _SLOW | _CRASH


class Expectation(Struct, frozen=True):
    """What a folder's solutions should get. With neither `verdict` nor `required`, it is some points but not all."""

    words: str
    verdict: Verdict | None = None  # that of the first failed test
    required: frozenset[Verdict] = frozenset()  # some test gets one of these...
    permitted: frozenset[Verdict] = _ANY  # ...and no failed test gets any but these

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.AC

    @property
    def slow(self) -> bool:
        return self.verdict is Verdict.TLE or self.required == _SLOW

    def met_by(self, report: Report) -> bool:
        if self.verdict:
            return report.verdict is self.verdict
        if self.required:
            failures = _failures(report)
            return bool(failures & self.required) and failures <= self.permitted
        return 0 < (report.score or 0) < report.max_score

    def may_yet_be_met(self, report: Report) -> bool:
        """Whether the tests that were skipped could still give a required verdict."""
        failures = _failures(report)
        if not self.required or not failures:
            return False
        return failures <= self.permitted - self.required


def _failures(report: Report) -> set[Verdict]:
    return {test.verdict for test in report.tests} - {Verdict.AC, Verdict.SKIPPED}


_VERDICTS = [verdict for verdict in Verdict if verdict not in (Verdict.JE, Verdict.SKIPPED)]
# Where the versions of the Kattis format differ, the more lenient rule holds.
EXPECTATIONS = {verdict.lower(): Expectation(verdict.value, verdict) for verdict in _VERDICTS} | {
    "accepted": Expectation("AC", Verdict.AC),
    "wrong_answer": Expectation("WA, and no other failure", required=_WRONG, permitted=_WRONG),
    "time_limit_exceeded": Expectation("TLE, and no crash", required=_SLOW, permitted=_SLOW | _WRONG),
    "run_time_error": Expectation("RE on some test", required=_CRASH),
    "rejected": Expectation("a failure on some test", required=_ANY),
    "brute_force": Expectation("TLE or RE, and never WA", required=_SLOW | _CRASH, permitted=_SLOW | _CRASH),
    "partially_accepted": Expectation("some points, but not all"),
}


class ExampleSolution(Struct, frozen=True):
    name: str  # relative to solutions/
    path: Path
    expected: Expectation | None  # None outside the folders that we know


def filed_solutions(problem: Problem) -> list[ExampleSolution]:
    """Each file or folder in solutions/FOLDER/, the accepted ones first. An unknown folder is one entry."""
    found = []
    for folder in _entries(problem.folder / "solutions"):
        expected = EXPECTATIONS.get(folder.name.lower())
        if expected and folder.is_dir():
            found += [ExampleSolution(f"{folder.name}/{path.name}", path, expected) for path in _entries(folder)]
        else:
            found.append(ExampleSolution(folder.name, folder, None))
    return sorted(found, key=lambda example: not (example.expected and example.expected.accepted))


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if not is_never_program(path.name))
