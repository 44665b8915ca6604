"""What verifying a problem found.

An error is wrong on every machine and under every secret. What depends on speed or on luck is a warning.
"""

from enum import StrEnum

from msgspec import Struct

from judge.model.problem import Problem
from judge.model.report import Report


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"
    JUDGE_ERROR = "judge error"


class Finding(Struct, frozen=True):
    level: Level
    text: str


class Row(Struct, frozen=True):
    """One solution's line in the table of solutions against groups."""

    name: str
    report: Report
    as_filed: bool


class Verification(Struct, frozen=True):
    problem: Problem
    findings: tuple[Finding, ...]
    rows: tuple[Row, ...] = ()

    def count(self, level: Level) -> int:
        return sum(finding.level is level for finding in self.findings)


def or_passed(findings: list[Finding], text: str) -> list[Finding]:
    """The findings of a check, or else the words for its success."""
    return findings or [Finding(Level.OK, text)]
