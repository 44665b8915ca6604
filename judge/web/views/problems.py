"""A problem's page, with its statement, the form for handing in and earlier attempts; and the statement's files."""

import mimetypes
import secrets

from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse

from judge.pages.site.deadlines import shown_assignment
from judge.pages.site.links import BOOKLET, INDEX
from judge.pages.site.sources import PICTURES, site_path
from judge.service.live import LiveProblem
from judge.web.attempts.editor import Choice, Draft, choices, draft_of, read_form, typed_draft
from judge.web.attempts.handin import allowance, hand_in
from judge.web.attempts.outcomes import find_attempt
from judge.web.grading.grades import Grader
from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import POLICY, download, go_to, kept_code, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role
from judge.web.models.work import Attempt

routes = Routes()

_LISTED = 10  # earlier attempts, besides the one that counts
# Formulas and tables carry style attributes. No student's text is markup, so none can add one.
_STATEMENT_POLICY = f"{POLICY}; style-src-attr 'unsafe-inline'"
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@routes.form("problems/<str:name>", Role.STUDENT)
def problem(request: Request, name: str) -> HttpResponse:
    if moved := _site_page(request, name):
        return HttpResponseRedirect(moved)
    live = request.term.problem(name, request.account)
    offered = choices(request.term.version, live)
    if request.method != "POST":
        return _page(request, live, offered, _first_draft(request, offered))
    try:
        attempt = hand_in(request, read_form(request, name, offered))
    except Refusal as refusal:
        if request.wants_json:
            raise
        return _page(request, live, offered, typed_draft(request), refusal)
    if not request.wants_json:
        return go_to(request, "attempt", attempt.pk)
    addresses = {route: reverse(route, args=[attempt.pk]) for route in ("attempt", "attempt_status")}
    return JsonResponse({"id": attempt.pk, "is_trial": attempt.is_trial, **addresses}, status=202)


@routes.get("problems/<str:folder>/<path:rest>", Role.STUDENT)
def problem_file(request: Request, folder: str, rest: str) -> HttpResponse:
    """A statement names its files as the site does, relative to its own address."""
    term, address = request.term, f"{folder}/{rest}"
    for name, live in term.version.problems.items():
        if live.statement and address in live.statement.files and term.shows(name, request.account):
            data, filename = live.statement.files[address], address.rpartition("/")[2]
            if not filename.lower().endswith(tuple(PICTURES)):
                return download(data, filename)
            kind = mimetypes.guess_type(filename)[0] or f"image/{filename.rpartition('.')[2].lower()}"
            return HttpResponse(data, content_type=kind, headers={"Content-Security-Policy": _PICTURE_POLICY})
    raise not_found("file")


def _site_page(request: Request, name: str) -> str | None:
    """Where a statement's link to another page of the site leads here."""
    term = request.term
    if not name.endswith(".html") or name in term.course.order:
        return None
    for other in term.course.order:
        if name == site_path(f"{other}.html") and term.shows(other, request.account):
            return reverse("problem", args=[other])
    return reverse("home") if name in (INDEX, BOOKLET) else None


def _first_draft(request: Request, offered: list[Choice]) -> Draft | None:
    """None leaves the editor to the starter, or to the draft that the browser has kept."""
    if code := kept_code(request):
        return Draft(code=code)
    if (number := request.typed("from", 18)).isdecimal():
        return draft_of(find_attempt(request, int(number)), offered, request.term.version)
    return None


def _page(
    request: Request, live: LiveProblem, offered: list[Choice], draft: Draft | None, refusal: Refusal | None = None
) -> HttpResponse:
    term, me, name = request.term, request.account, live.problem.name
    assignment = term.assignment_of(name)
    record = Grader(term, [me]).records[0]
    standing = record.standings[assignment.name] if assignment else None
    counting = standing.counting.get(name) if standing else None
    own = Attempt.objects.filter(account=me, problem=name, kind__in=[Attempt.Kind.GRADED, Attempt.Kind.STAFF])
    attempts = list(own.order_by("-pk")[: None if request.typed("all") else _LISTED + 1])
    has_more = len(attempts) > _LISTED and not request.typed("all")
    if has_more:
        attempts[_LISTED:] = own.filter(pk=counting.id, pk__lte=attempts[_LISTED].pk) if counting else []
    response = page(
        request,
        "problem",
        status=refusal.status if refusal else 200,
        live=live,
        title=term.title(name),
        number=(assignment.problems.index(name) if assignment else 0) + 1,
        deadline=assignment and shown_assignment(term.course, assignment, is_released=assignment.is_released(term.now)),
        standing=standing,
        allowed=allowance(record, assignment, name, term.now),
        attempts=attempts,
        has_more=has_more,
        counting=counting.id if counting else None,
        choices=offered,
        draft=draft,
        error=str(refusal or ""),
        nonce=secrets.token_hex(16),
    )
    response.headers["Content-Security-Policy"] = _STATEMENT_POLICY
    return response
