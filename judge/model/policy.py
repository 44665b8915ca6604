"""Assignments and their deadlines, with every default filled in and every time in its zone."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

Counts = Literal["best", "last"]


class Period(Struct, frozen=True):
    days: int = 0  # on the calendar, so 23 or 25 hours when the clocks change
    seconds: float = 0

    def __bool__(self) -> bool:
        return bool(self.days or self.seconds)


class Late(Struct, frozen=True):
    penalty: float  # in percent of the score, for each period begun
    per: Period
    cap: float


class Policy(Struct, frozen=True, kw_only=True):
    """What each problem weighs, when work is due, and what lateness costs."""

    path: str = ""
    weights: dict[str, float] = {}
    due: datetime | None = None
    grace: Period = Period()
    late: Late | None = None
    extensions: dict[str, datetime] = {}
    closes: datetime | None = None  # only if the file states it; `course.times.closing` gives the rule
    always_open: bool = False  # a policy.yaml without `closes` refuses no work, even if it has no late policy

    def weight(self, problem: str) -> float:
        return self.weights.get(problem, 1)

    def extended(self, granted: Mapping[str, datetime]) -> Self:
        """With more extensions. None brings a deadline forward, even if `due` has since been moved past it."""
        if self.due is None or not granted:
            return self
        extensions = dict(self.extensions)
        for key, until in granted.items():
            if until.timestamp() > extensions.get(key, self.due).timestamp():
                extensions[key] = until.astimezone(self.due.tzinfo)
        return replace(self, extensions=extensions)


class Assignment(Struct, frozen=True, kw_only=True):
    name: str
    title: str  # the name, if the file gives none
    problems: tuple[str, ...]
    policy: Policy = Policy()
    release: datetime | None = None  # None if it is public from the start
    rubric: dict[str, float] = {}  # each item's maximum
    counts: Counts = "best"
    attempts: int | None = None
    holds_counterexamples: bool = False  # on the server, until the student's deadline
    weight: float = 1  # in the term's total

    @property
    def due(self) -> datetime | None:
        return self.policy.due

    @property
    def closes(self) -> datetime | None:
        """When work is no longer taken, before extensions, grace and slip days. None for never."""
        return self.policy.closes or (None if self.policy.late else self.due)

    def is_released(self, at: datetime) -> bool:
        return self.release is None or self.release.timestamp() <= at.timestamp()
