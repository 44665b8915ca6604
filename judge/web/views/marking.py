"""Staff's pages for marking by hand: the list of an assignment, and one student's work beside the rubric."""

from collections import Counter

from django.http import HttpResponse, JsonResponse
from django.middleware.csrf import get_token

from judge.model.policy import Assignment
from judge.model.text import points
from judge.web.grading.grades import Grader, the_class
from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.marking import fields
from judge.web.marking.code import read_work, shown_work
from judge.web.marking.fields import Edit, Seen, read_edit, reusable_comments, stored_fields
from judge.web.marking.names import Names
from judge.web.marking.release import set_released
from judge.web.marking.saving import Clash, save
from judge.web.marking.stored import Paper, is_released, papers
from judge.web.marking.turns import claim, claim_next, other_markers
from judge.web.models.accounts import Account, Role

routes = Routes()

_HIDES_NAMES = "hides names"  # in the session


@routes.get("staff/marking/<str:name>", Role.ASSISTANT)
def marking(request: Request, name: str) -> HttpResponse:
    assignment = request.term.assignment(name, request.account)
    found = _all_papers(request, assignment)
    markers = Account.objects.filter(pk__in={paper.marking.marker_id for paper in found if paper.marking})
    return page(
        request,
        "marking",
        assignment=assignment,
        papers=found,
        states=Counter(paper.state for paper in found),
        names=_names(request),
        markers={marker.pk: marker.name or marker.key for marker in markers},
        others=other_markers(request.account, assignment),
        is_released=is_released(assignment),
    )


@routes.post("staff/marking/<str:name>/next", Role.ASSISTANT)
def next_unmarked(request: Request, name: str) -> HttpResponse:
    return _go_to_next(request, request.term.assignment(name, request.account))


@routes.post("staff/marking/<str:name>/names", Role.ASSISTANT)
def hide_names(request: Request, name: str) -> HttpResponse:
    request.session[_HIDES_NAMES] = request.typed("hidden") == "yes"
    return go_to(request, "marking", request.term.assignment(name, request.account).name)


@routes.post("staff/marking/<str:name>/release", Role.ASSISTANT)
def release_marks(request: Request, name: str) -> HttpResponse:
    released = request.typed("released") == "yes"
    set_released(request.account, request.term.assignment(name, request.account), released=released)
    notice = "Students can now see their marks and comments." if released else "Students no longer see these marks."
    return go_to(request, "marking", name, notice=notice)


@routes.form("staff/marking/<str:name>/<int:person>", Role.ASSISTANT)
def mark(request: Request, name: str, person: int) -> HttpResponse:
    assignment = request.term.assignment(name, request.account)
    grader = Grader(request.term, [_student(person)])
    if request.method != "POST":
        return _paper_page(request, assignment, grader)
    edit = read_edit(request)
    if "open" in request.POST:  # a click on a line, without JavaScript
        return _paper_page(request, assignment, grader, edit)
    try:
        is_saved = save(request.account, assignment, grader.records[0], edit)
    except Refusal as refusal:
        return _paper_page(request, assignment, grader, edit, refusal)
    notice = _saved(papers(assignment, grader.records)[0], _names(request)) if is_saved else ""
    if request.typed("then") == "next":
        return _go_to_next(request, assignment, person, notice)
    return go_to(request, "mark", name, person, notice=notice)


@routes.form("staff/marking/<str:name>/<int:person>/presence", Role.ASSISTANT)
def marker_presence(request: Request, name: str, person: int) -> HttpResponse:
    """An open page posts here to keep its claim. Before it saves, it asks whether it would get through."""
    assignment = request.term.assignment(name, request.account)
    student = _student(person)
    if request.method == "POST":
        claim(request.account, assignment, student)
    return JsonResponse({"other": other_markers(request.account, assignment).get(person), "csrf": get_token(request)})


def _student(person: int) -> Account:
    student = Account.objects.filter(pk=person, role=Role.STUDENT).first()
    if student is None:
        raise not_found("student")
    return student


def _names(request: Request) -> Names:
    return Names(hidden=request.session.get(_HIDES_NAMES, False))


def _all_papers(request: Request, assignment: Assignment) -> list[Paper]:
    return _names(request).in_order(papers(assignment, Grader(request.term, the_class()).records))


def _go_to_next(request: Request, assignment: Assignment, after: int | None = None, notice: str = "") -> HttpResponse:
    found = _all_papers(request, assignment)
    left = sum(paper.needs_marker for paper in found)
    if paper := claim_next(request.account, assignment, found, after):
        return go_to(request, "mark", assignment.name, paper.account.pk, notice=f"{notice} {left:,} to go.".strip())
    end = "Nobody else is free to be marked." if left else "Everything is marked."
    return go_to(request, "marking", assignment.name, notice=f"{notice} {end}".strip())


def _saved(paper: Paper, names: Names) -> str:
    given = ", ".join(f"{item} {points(number)}" for item, number in paper.points.items())
    words = f"Saved for {names.label(paper)}{given and ': '}{given}."
    return f"{words} It is flagged, since another attempt counts than was marked." if paper.changed else words


def _paper_page(
    request: Request, assignment: Assignment, grader: Grader, edit: Edit | None = None, refusal: Refusal | None = None
) -> HttpResponse:
    """An edit that was not saved comes back over what is stored, with the attempts that it was made on."""
    clash = refusal if isinstance(refusal, Clash) else None
    paper = clash.paper if clash else papers(assignment, grader.records)[0]
    work = read_work(paper, edit.seen.shown if edit else paper.counting)
    shown = {problem: one.attempt.pk for problem, one in work.items()}
    stored = stored_fields(paper)
    seen = Seen(shown=shown, marked=paper.marked, fields=stored)
    if edit and not clash:  # the marker has not been told of what others have changed meanwhile
        before = {name: edit.seen.fields.get(name, "") for name in edit.changes}
        seen = Seen(shown=shown, marked=edit.seen.marked, fields=stored | before)
    values = stored | (edit.changes if edit else {})
    opened = request.typed("open") if edit else ""
    return page(
        request,
        "mark",
        status=refusal.status if refusal else 200,
        error=str(refusal or ""),
        theirs=clash.theirs if clash else {},
        term=request.term,
        assignment=assignment,
        paper=paper,
        work=shown_work(request.term, grader, paper, work),
        names=_names(request),
        fields=fields,
        seen=seen,
        values={opened: "", **values},
        opened=opened,
        edit=edit,
        other=other_markers(request.account, assignment).get(paper.account.pk),
        reusable=reusable_comments(assignment),
        is_released=is_released(assignment),
    )
