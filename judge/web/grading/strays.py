"""Finds what is stored under a name that the course's files no longer have, and so counts nowhere."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.db.models import Count, Model, QuerySet
from msgspec import Struct

from judge.model.text import counted
from judge.web.models.accounts import Role
from judge.web.models.grants import Extension, ExtraAttempts, ScoreOverride
from judge.web.models.marking import Marking
from judge.web.models.work import Attempt
from judge.web.term import Term


class Stray(Struct, frozen=True, kw_only=True):
    """All that is stored under one name."""

    words: str
    owners: list[tuple[int, str]]  # the number and id of each account


def strays(term: Term) -> Iterator[Stray]:
    problems = [name for item in term.assignments for name in item.problems]
    graded = Attempt.objects.filter(kind=Attempt.Kind.GRADED)
    lost = set(graded.values_list("problem", flat=True).distinct()).difference(problems)
    by_problem = {
        "attempt": graded.filter(problem__in=lost),
        "override": ScoreOverride.objects.exclude(problem__in=problems),
        "grant": ExtraAttempts.objects.exclude(problem__in=problems),
    }
    for name, amount, owners in _gathered("problem", by_problem):
        why = "is a draft" if name in term.course.drafts else "is not in the course"
        remedy = "Take it out of drafts" if name in term.course.drafts else "If it was renamed, give it its old name"
        yield Stray(words=f"The problem {name} {why}, so its {amount} cannot count. {remedy}.", owners=owners)

    dated = [item.name for item in term.assignments if item.due]
    for name, amount, owners in _gathered("assignment", {"extension": Extension.objects.exclude(assignment__in=dated)}):
        remedy = "If it was renamed, give it its old name, or grant each extension again and remove the old one"
        words = f"The course has no assignment {name} with a deadline, so the {amount} for it cannot count. {remedy}."
        yield Stray(words=words, owners=owners)

    marked = Marking.objects.exclude(assignment__in=[item.name for item in term.assignments])
    for name, amount, owners in _gathered("assignment", {"marking": marked}):
        words = f"The course has no assignment {name}, so the {amount} by hand for it cannot count"
        yield Stray(words=f"{words}. If it was renamed, give it its old name, and they count again.", owners=owners)


def _gathered(column: str, stored: Mapping[str, QuerySet[Model]]) -> Iterator[tuple[str, str, list[tuple[int, str]]]]:
    """Each name in the column, how much students have under it, and who they are."""
    amounts: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    owners: dict[str, dict[int, str]] = defaultdict(dict)
    for noun, rows in stored.items():
        of_students = rows.filter(account__role=Role.STUDENT).values_list(column, "account", "account__key")
        for name, account, key, count in of_students.annotate(rows=Count("*")).order_by(column, "account"):
            amounts[name][noun] += count
            owners[name][account] = key
    for name, counts in amounts.items():
        yield name, " and ".join(counted(count, noun) for noun, count in counts.items()), list(owners[name].items())
