"""Shares the work out, so that markers who ask for the next student at the same time get different ones."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from judge.model.policy import Assignment
from judge.web.marking.stored import Paper
from judge.web.models.accounts import Account
from judge.web.models.marking import Claim

_LASTS = timedelta(minutes=10)  # an open page renews its claim


def claim(marker: Account, assignment: Assignment, student: Account) -> None:
    values = {"assignment": assignment.name, "account": student, "time": timezone.now()}
    Claim.objects.update_or_create(marker=marker, defaults=values)


def other_markers(marker: Account, assignment: Assignment) -> dict[int, str]:
    """Who else has a student open, by that student's pk."""
    claims = Claim.objects.filter(assignment=assignment.name, time__gt=timezone.now() - _LASTS).exclude(marker=marker)
    return {one.account_id: one.marker.name or one.marker.key for one in claims.select_related("marker")}


@transaction.atomic
def claim_next(marker: Account, assignment: Assignment, papers: Sequence[Paper], after: int | None) -> Paper | None:
    """The first that needs a marker and has none, going round from the student whose pk is `after`."""
    place = next((index for index, paper in enumerate(papers) if paper.account.pk == after), -1)
    taken = other_markers(marker, assignment)
    for paper in (*papers[place + 1 :], *papers[: max(place, 0)]):
        if paper.needs_marker and paper.account.pk not in taken:
            claim(marker, assignment, paper.account)
            return paper
    Claim.objects.filter(marker=marker).delete()
    return None
