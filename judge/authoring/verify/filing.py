"""Example solutions, and what the folder that each is filed in promises."""

from pathlib import Path

from msgspec import Struct

from judge.model.problem import Problem
from judge.model.report import Report, Verdict

_WRONG = frozenset({Verdict.WA, Verdict.PE})
_SLOW = frozenset({Verdict.TLE})
_CRASH = frozenset({Verdict.RE, Verdict.MLE, Verdict.OLE})
_ANY = _WRONG | _SLOW | _CRASH
_LEFTOVERS = (".bak", ".class", ".exe", ".md", ".o", ".orig", ".out", ".pyc", ".txt", ".yaml", "~", "__pycache__")


class Promise(Struct, frozen=True):
    """With neither `verdict` nor `required`, it promises some points but not all."""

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

    def kept_by(self, report: Report) -> bool:
        if self.verdict:
            return report.verdict is self.verdict
        if self.required:
            return bool(_failures(report) & self.required) and _failures(report) <= self.permitted
        return 0 < (report.score or 0) < report.max_score

    def open_after(self, report: Report) -> bool:
        """Whether the tests that were skipped could still keep the promise."""
        return bool(self.required and _failures(report)) and _failures(report) <= self.permitted - self.required


def _failures(report: Report) -> set[Verdict]:
    return {test.verdict for test in report.tests} - {Verdict.AC, Verdict.SKIPPED}


_VERDICTS = [verdict for verdict in Verdict if verdict not in (Verdict.JE, Verdict.SKIPPED)]
# Where the versions of the Kattis format differ, the more lenient rule holds.
PROMISES = {verdict.lower(): Promise(verdict.value, verdict) for verdict in _VERDICTS} | {
    "accepted": Promise("AC", Verdict.AC),
    "wrong_answer": Promise("WA, and no other failure", required=_WRONG, permitted=_WRONG),
    "time_limit_exceeded": Promise("TLE, and no crash", required=_SLOW, permitted=_SLOW | _WRONG),
    "run_time_error": Promise("RE on some test", required=_CRASH),
    "rejected": Promise("a failure on some test", required=_ANY),
    "brute_force": Promise("TLE or RE, and never WA", required=_SLOW | _CRASH, permitted=_SLOW | _CRASH),
    "partially_accepted": Promise("some points, but not all"),
}


class Filed(Struct, frozen=True):
    name: str  # relative to solutions/
    path: Path
    promise: Promise | None  # None outside the folders that we know


def filed_solutions(problem: Problem) -> list[Filed]:
    """Each file or folder in solutions/FOLDER/, the accepted ones first. An unknown folder is one entry."""
    found = []
    for folder in _entries(problem.folder / "solutions"):
        if folder.is_dir() and (promise := PROMISES.get(folder.name.lower())):
            found += [Filed(f"{folder.name}/{path.name}", path, promise) for path in _entries(folder)]
        else:
            found.append(Filed(folder.name, folder, None))
    return sorted(found, key=lambda filed: not (filed.promise and filed.promise.accepted))


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if not path.name.endswith(_LEFTOVERS))
