"""One person's page for staff, with all their attempts, and the exceptions that staff make for them."""

from collections import defaultdict
from collections.abc import Callable

from django.http import HttpResponse

from judge.model.grades import show_time
from judge.web.grading.grades import Grader
from judge.web.grading.grants import Grants, own_marks, review_overrides
from judge.web.http.refusal import Refusal
from judge.web.http.rendering import go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Account, Credential, Role
from judge.web.models.grants import Extension, ExtraAttempts, ScoreOverride
from judge.web.models.work import Attempt
from judge.web.people.accounts import valid_credentials
from judge.web.people.manage import find_person, may_let_in
from judge.web.term import Term

routes = Routes()

_MAX_REASON = 1000


@routes.get("staff/people/<int:person>", Role.ASSISTANT)
def staff_student(request: Request, person: int) -> HttpResponse:
    return _page(request, find_person(person))


@routes.post("staff/people/<int:person>/extension", Role.ASSISTANT)
def extension(request: Request, person: int) -> HttpResponse:
    name = request.typed("assignment", 1000)
    if request.typed("remove"):
        return _grant(request, person, lambda grants: grants.end_extension(name))
    return _grant(
        request, person, lambda grants: grants.extend(name, request.typed("until")) + _caveats(request, person, name)
    )


@routes.post("staff/people/<int:person>/attempts", Role.ASSISTANT)
def extra_attempts(request: Request, person: int) -> HttpResponse:
    problem = request.typed("problem", 1000)
    if request.typed("remove"):
        return _grant(request, person, lambda grants: grants.end_attempts(problem))
    return _grant(request, person, lambda grants: grants.allow_attempts(problem, request.typed("count")))


@routes.post("staff/people/<int:person>/override", Role.ASSISTANT)
def override(request: Request, person: int) -> HttpResponse:
    problem, is_added = request.typed("problem", 1000), request.typed("how") == "add"
    if request.typed("remove"):
        return _grant(request, person, lambda grants: grants.end_override(problem))
    return _grant(request, person, lambda grants: grants.override(problem, request.typed("points"), is_added=is_added))


def _grant(request: Request, person: int, change: Callable[[Grants], str]) -> HttpResponse:
    """A form that is refused comes back as it was filled in."""
    account = find_person(person)
    try:
        words = change(Grants(request.term, request.account, account, request.typed("reason", _MAX_REASON)))
    except Refusal as refusal:
        return _page(request, account, refusal)
    return go_to(request, "staff_student", person, notice=f"{words}.")


def _caveats(request: Request, person: int, name: str) -> str:
    """What staff may not expect of an extension. `request.term` is from before it was granted."""
    term, account = request.term, find_person(person)
    assignment = term.assignment(name, request.account)
    own = Grader(Term(term.version, term.now), [account]).records[0].standings[name].extension
    caveats = []
    if own and own.timestamp() > Extension.objects.get(account=account, assignment=name).until.timestamp():
        caveats.append(f"The course's file gives a later one, which counts: {show_time(own)}")
    readable = filter(None, map(term.version.problems.get, assignment.problems))
    if any(term.public.reveals(live.problem) for live in readable):
        caveats.append("The assignment had closed, so students may have seen the tests that are shown after it")
    return "".join(f". {caveat}" for caveat in caveats)


def _page(request: Request, account: Account, refusal: Refusal | None = None) -> HttpResponse:
    term = request.term
    grader = Grader(term, [account])
    marks = {} if account.is_staff else own_marks(term, grader)
    graded = [item for item in term.assignments if item.problems and item.problems[0] in marks]
    grades = {item.name: grader.class_grades(item).students[0] for item in graded}
    attempts: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in Attempt.objects.filter(account=account).order_by("-pk"):
        attempts[attempt.problem].append(attempt)
    return page(
        request,
        "staff_student",
        status=refusal.status if refusal else 200,
        error=str(refusal or ""),
        sent=request.POST.dict() if refusal else {},
        term=term,
        person=account,
        record=grader.records[0],
        grades=grades,
        marks=marks,
        review=list(review_overrides(list(marks), list(grades.values()))),
        attempts=dict(attempts),
        extensions={row.assignment: row for row in Extension.objects.filter(account=account)},
        extras={row.problem: row for row in ExtraAttempts.objects.filter(account=account)},
        overrides={row.problem: row for row in ScoreOverride.objects.filter(account=account)},
        tokens=valid_credentials(Credential.Kind.TOKEN).filter(account=account).count(),
        may_let_in=may_let_in(request.account, account),
    )
