"""The log of who changed which grade or account, when and why."""

from urllib.parse import urlencode

from django.db.models import Q
from django.http import HttpResponse

from judge.web.http.rendering import page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role
from judge.web.models.grants import LogEntry
from judge.web.people.accounts import find_account

routes = Routes()

_PAGE = 200  # entries


@routes.get("staff/log", Role.ASSISTANT)
def log(request: Request) -> HttpResponse:
    """The latest first. `who` finds the entries about one person, and those by them."""
    query = {name: request.typed(name) for name in ("who", "assignment")}
    entries = LogEntry.objects.select_related("actor", "account").order_by("-pk")
    person = find_account(query["who"])
    if query["who"]:
        entries = entries.filter(Q(account=person) | Q(actor=person)) if person else entries.none()
    if query["assignment"]:
        entries = entries.filter(assignment=query["assignment"])
    if (before := request.typed("before", 18)).isdecimal():
        entries = entries.filter(pk__lt=int(before))
    found = list(entries[: _PAGE + 1])
    older = urlencode({**query, "before": found[_PAGE - 1].pk}) if len(found) > _PAGE else ""
    titles = {item.name: item.title for item in request.term.assignments}
    return page(request, "log", entries=found[:_PAGE], query=query, person=person, older=older, titles=titles)
