"""An assignment as staff see it while it runs: the live view, everybody's grades, and similar programs."""

from django.http import HttpResponse
from django.urls import reverse
from msgspec.structs import replace

from judge.grading.statistics import failure, summarise
from judge.model.policy import Assignment
from judge.web.attempts.queue import Lane
from judge.web.grading.classview import STUCK_AFTER, ClassView
from judge.web.grading.strays import strays
from judge.web.http.rendering import go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Account, Role

routes = Routes()


@routes.get("staff/assignments/<str:name>", Role.ASSISTANT)
def live(request: Request, name: str) -> HttpResponse:
    assignment, view = _view(request, name)
    grades = view.reviewed()
    waiting, running = request.server.judging.queue.lengths()
    return _page(
        request,
        "live",
        assignment,
        grades=grades,
        overview=replace(summarise(grades), faults=[], settled=[]),  # the server's own list has those, and more
        faults=view.judge_errors(),
        strays=list(strays(request.term)),
        not_started=view.not_started(),
        stuck=view.stuck(),
        stuck_after=STUCK_AFTER,
        waiting=[waiting[lane] for lane in (Lane.VERDICT, Lane.RETRY, Lane.SEARCH, Lane.REGRADE)],
        running=running,
        now=request.term.now,
    )


@routes.post("staff/assignments/<str:name>/retry", Role.ASSISTANT)
def retry(request: Request, name: str) -> HttpResponse:
    request.term.assignment(name, request.account)
    request.server.live.doubt()
    request.server.judging.queue.wake()
    return go_to(request, "live", name, notice="The judge is trying again. What still fails stays on this page.")


@routes.get("staff/assignments/<str:name>/grades", Role.ASSISTANT)
def live_grades(request: Request, name: str) -> HttpResponse:
    assignment, view = _view(request, name)
    values = {"overview": summarise(view.grades), "failure": failure, "outcome": lambda mark: mark.outcome}
    return _page(request, "live_grades", assignment, grades=view.grades, **values)


@routes.get("staff/assignments/<str:name>/similar", Role.ASSISTANT)
def similar(request: Request, name: str) -> HttpResponse:
    assignment, view = _view(request, name)
    groups, numbers = view.similar()
    pair_pages = {pair: reverse("side_by_side", args=both) for pair, both in numbers.items()}
    return _page(request, "similar", assignment, groups=groups, pair_pages=pair_pages)


def _view(request: Request, name: str) -> tuple[Assignment, ClassView]:
    assignment = request.term.assignment(name, request.account)
    return assignment, ClassView(request.server, request.term, assignment)


def _page(request: Request, template: str, assignment: Assignment, **values: object) -> HttpResponse:
    """The macros of the overview take `students` and `links`, both by id."""
    accounts = list(Account.objects.only("key", "name", "aliases"))
    students = {account.key: account.student for account in accounts}
    links = {account.key: reverse("staff_student", args=[account.pk]) for account in accounts}
    return page(request, template, status=200, assignment=assignment, students=students, links=links, **values)
