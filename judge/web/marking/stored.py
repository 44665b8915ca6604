"""Reads the marks by hand of one student or of the class, in a fixed number of queries."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from django.db.models import Q
from msgspec import Struct

from judge.model.policy import Assignment
from judge.model.program import SourceFile, digest
from judge.web.models.accounts import Account
from judge.web.models.grants import ScoreOverride
from judge.web.models.marking import LineComment, Marking, Release, SecondLook

if TYPE_CHECKING:
    from judge.web.grading.grades import Record

State = Literal["asked", "flagged", "unmarked", "marked", "no work"]


class Paper(Struct, kw_only=True):
    """One student's work in one assignment, with what staff have made of it."""

    assignment: Assignment
    account: Account
    counting: dict[str, int]  # the numbers of the attempts that count, by problem
    has_work: bool  # or points from an override; without either, the rubric gives 0 by itself
    marking: Marking | None = None
    comments: list[LineComment] = []
    requests: list[SecondLook] = []  # the oldest first

    @property
    def given(self) -> Mapping[str, float]:
        """All points that are stored, whatever has become of the rubric since."""
        return self.marking.points if self.marking else {}

    @property
    def points(self) -> dict[str, float]:
        """Those that the rubric still allows."""
        given, rubric = self.given, self.assignment.rubric
        return {item: given[item] for item, most in rubric.items() if item in given and given[item] <= round(most, 2)}

    @property
    def marked(self) -> dict[str, int] | None:
        """The attempts that the marks belong to."""
        return self.marking.attempts if self.marking else None

    @property
    def changed(self) -> list[str]:
        """The problems in which another attempt counts than was marked."""
        marked = self.marked
        return [] if marked is None else [name for name in self.counting if marked.get(name) != self.counting[name]]

    @property
    def open_request(self) -> SecondLook | None:
        return next((request for request in self.requests if request.answered is None), None)

    @property
    def is_marked(self) -> bool:
        return self.marked is not None and len(self.points) == len(self.assignment.rubric)

    @property
    def needs_marker(self) -> bool:
        return self.state not in ("marked", "no work")

    @property
    def state(self) -> State:
        if self.open_request:
            return "asked"
        if self.changed:
            return "flagged"
        if self.is_marked:
            return "marked"
        return "unmarked" if self.has_work else "no work"


def papers(assignment: Assignment, records: "Sequence[Record]") -> list[Paper]:
    """In the order of the records."""
    own = Q(account=records[0].account) if len(records) == 1 else Q()
    overrides = ScoreOverride.objects.filter(own, Q(score__gt=0) | Q(add__gt=0), problem__in=assignment.problems)
    overridden = set(overrides.values_list("account", flat=True))
    found = {}
    for record in records:
        counting = {problem: one.id for problem, one in record.standings[assignment.name].counting.items()}
        account = record.account
        has_work = bool(counting) or account.pk in overridden
        found[account.pk] = Paper(assignment=assignment, account=account, counting=counting, has_work=has_work)
    markings = Marking.objects.filter(own, assignment=assignment.name)
    by_marking = {}
    for marking in markings:
        if paper := found.get(marking.account_id):
            paper.marking = marking
            by_marking[marking.pk] = paper
    for comment in LineComment.objects.filter(marking__in=markings).order_by("problem", "file", "line", "pk"):
        if paper := by_marking.get(comment.marking_id):
            paper.comments.append(comment)
    for request in SecondLook.objects.filter(own, assignment=assignment.name).order_by("pk"):
        if paper := found.get(request.account_id):
            paper.requests.append(request)
    return list(found.values())


def is_released(assignment: Assignment) -> bool:
    return Release.objects.filter(assignment=assignment.name).exists()


def version_of(problem: str, file: SourceFile) -> str:
    return digest(problem, file.name, file.data)[:16]
