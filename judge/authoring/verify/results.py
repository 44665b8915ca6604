"""What verifying a problem found.

An error is wrong on every machine and under every secret. What depends on speed or on luck is a warning.
"""

from enum import StrEnum
from typing import Self

from msgspec import Struct

from judge.model.errors import Diagnostic
from judge.model.problem import Problem
from judge.model.report import Report


class CheckLevel(StrEnum):
    OK = "ok"
    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"
    JUDGE_ERROR = "judge error"


class CheckResult(Struct, frozen=True):
    """One thing that a check has to say, good or bad."""

    level: CheckLevel
    diagnostic: Diagnostic

    @classmethod
    def ok(cls, message: str) -> Self:
        return cls(CheckLevel.OK, Diagnostic(message))

    @classmethod
    def note(cls, message: str, fix: str = "") -> Self:
        return cls(CheckLevel.NOTE, Diagnostic(message, fix=fix))

    @classmethod
    def warning(cls, message: str, fix: str = "") -> Self:
        return cls(CheckLevel.WARNING, Diagnostic(message, fix=fix))

    @classmethod
    def error(cls, message: str, fix: str = "") -> Self:
        return cls(CheckLevel.ERROR, Diagnostic(message, fix=fix))

    @classmethod
    def judge_error(cls, message: str) -> Self:
        return cls(CheckLevel.JUDGE_ERROR, Diagnostic(message))


class SolutionRow(Struct, frozen=True):
    """One solution's line in the table of solutions against groups."""

    name: str
    report: Report
    as_expected: bool


class Verification(Struct, frozen=True):
    problem: Problem
    results: tuple[CheckResult, ...]
    rows: tuple[SolutionRow, ...] = ()

    def count(self, level: CheckLevel) -> int:
        return sum(result.level is level for result in self.results)


def or_passed(results: list[CheckResult], text: str) -> list[CheckResult]:
    """The results of a check, or else the words for its success."""
    return results or [CheckResult.ok(text)]


def as_warnings(diagnostics: list[Diagnostic]) -> list[CheckResult]:
    return [CheckResult(CheckLevel.WARNING, diagnostic) for diagnostic in diagnostics]
