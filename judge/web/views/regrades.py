"""Regrading after a test is mended: staff see whose scores would move, and a teacher applies that or drops it."""

from django.http import HttpResponse

from judge.model.text import counted
from judge.web.attempts.regrade import Regrade
from judge.web.http.refusal import Refusal
from judge.web.http.rendering import go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role

routes = Routes()


@routes.get("staff/regrades", Role.ASSISTANT)
def regrades(request: Request) -> HttpResponse:
    term = request.term
    statuses = [Regrade(term, name).status() for name, live in term.version.problems.items() if live.suite]
    return page(request, "regrades", term=term, statuses=statuses)


@routes.get("staff/regrades/<str:problem>", Role.ASSISTANT)
def regrade(request: Request, problem: str) -> HttpResponse:
    found = _regrade(request, problem)
    status = found.status()
    moves = found.moves() if status.is_ready else []
    return page(request, "regrade", title=request.term.title(problem), state=status, moves=moves, digest=found.digest)


@routes.post("staff/regrades/<str:problem>/start", Role.TEACHER)
def start_regrade(request: Request, problem: str) -> HttpResponse:
    found = _regrade(request, problem)
    found.start(request.server.judging)
    notice = "" if found.status().is_started else "No attempt at this problem has a score, so there is nothing to do."
    return go_to(request, "regrade", problem, notice=notice)


@routes.post("staff/regrades/<str:problem>/apply", Role.TEACHER)
def apply_regrade(request: Request, problem: str) -> HttpResponse:
    found, reason = _regrade(request, problem), request.typed("reason", 1000)
    if not reason:
        raise Refusal(400, "Give a reason, for the log.")
    if request.typed("digest") != found.digest:
        raise Refusal(
            409, "The tests have changed since you opened that page, so nothing was applied. Look at it again."
        )
    moved = found.apply(request.server.judging, request.account, reason)
    return go_to(
        request, "regrades", notice=f"The regrade of {problem} is applied. It moved {counted(moved, 'score')}."
    )


@routes.post("staff/regrades/<str:problem>/drop", Role.TEACHER)
def drop_regrade(request: Request, problem: str) -> HttpResponse:
    _regrade(request, problem).drop()
    return go_to(request, "regrades", notice=f"The regrade of {problem} is dropped. No mark has changed.")


def _regrade(request: Request, problem: str) -> Regrade:
    request.term.problem(problem, request.account)
    return Regrade(request.term, problem)
