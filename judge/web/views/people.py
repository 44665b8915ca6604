"""Everybody's accounts: the roster, sign-in links, tokens and roles."""

import base64
import binascii
from pathlib import Path

from django.db import transaction
from django.http import HttpResponse

from judge.lms.sheets.table import Sheet
from judge.model.errors import InputError
from judge.model.text import counted
from judge.model.units import MIB, show_size
from judge.web.http.refusal import Refusal
from judge.web.http.rendering import download, go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Account, Credential, Role
from judge.web.models.work import Attempt
from judge.web.people.accounts import LINK_LIFE, valid_credentials
from judge.web.people.manage import (
    add_person,
    change_role,
    end_tokens,
    find_person,
    invite_newcomers,
    new_link,
    newcomers,
    set_open,
)
from judge.web.people.roster import apply_roster, log_upload, plan_roster

routes = Routes()

_MAX_ROSTER = 8 * MIB


@routes.get("staff/people", Role.ASSISTANT)
def people(request: Request) -> HttpResponse:
    return _page(request)


@routes.post("staff/people/roster", Role.TEACHER)
def upload_roster(request: Request) -> HttpResponse:
    """It first shows what would change. That page sends the file back, with the `stamp` of what it showed."""
    encoding, stamp = request.typed("encoding"), request.typed("stamp")
    try:
        name, data = _roster_file(request)
        sheet = Sheet(Path(name), encoding or None, data)
        with transaction.atomic():
            change = plan_roster(sheet)
            if stamp == change.stamp:
                apply_roster(change, keep_open=bool(request.typed("keep_open")))
                words = log_upload(change, request.account, name)
                return go_to(request, "people", notice=f"The roster is applied: {words}.")
    except (InputError, Refusal) as error:
        return _page(request, error)
    form = {"name": name, "data": base64.b64encode(data).decode(), "encoding": encoding, "stamp": change.stamp}
    return page(request, "roster", status=409 if stamp else 200, change=change, form=form, is_stale=bool(stamp))


@routes.post("staff/people/links", Role.TEACHER)
def links(request: Request) -> HttpResponse:
    sheet = invite_newcomers(request.account, request.server.address, without_link=not request.typed("renew"))
    return download(sheet, "links.csv", "text/csv; charset=utf-8")


@routes.post("staff/people/add", Role.TEACHER)
def new_person(request: Request) -> HttpResponse:
    try:
        key, name, email = (request.typed(field) for field in ("key", "name", "email"))
        account = add_person(request.account, key, name, email, _role(request))
    except (InputError, Refusal) as error:
        return _page(request, error)
    return _link_page(request, account.pk)


@routes.post("staff/people/<int:person>/link", Role.ASSISTANT)
def person_link(request: Request, person: int) -> HttpResponse:
    return _link_page(request, person)


@routes.post("staff/people/<int:person>/revoke", Role.ASSISTANT)
def person_tokens(request: Request, person: int) -> HttpResponse:
    count = end_tokens(request.account, person)
    return go_to(request, "staff_student", person, notice=f"{counted(count, 'token')} revoked.")


@routes.post("staff/people/<int:person>/role", Role.TEACHER)
def person_role(request: Request, person: int) -> HttpResponse:
    role, was_staff = _role(request), find_person(person).is_staff
    change_role(request.account, person, role)
    if role is not Role.STUDENT and not was_staff and find_person(person).is_active:
        notice = "Their password and tokens no longer work, so send them this link."
        if Attempt.objects.filter(account=person, kind=Attempt.Kind.GRADED).exists():
            notice += " Their work is kept, but is in no grades while they are on the staff."
        return _link_page(request, person, notice)
    notice = f"The role is now {role.label.lower()}."
    if person == request.account.pk and role is Role.STUDENT:
        return go_to(request, "home", notice=notice)
    return go_to(request, "staff_student", person, notice=notice)


@routes.post("staff/people/<int:person>/access", Role.TEACHER)
def person_access(request: Request, person: int) -> HttpResponse:
    is_open = {"open": True, "closed": False}.get(request.typed("access"))
    if is_open is None:
        raise Refusal(400, "Choose whether the account is open or closed.")
    set_open(request.account, person, is_open=is_open)
    notice = "The account is open again." if is_open else "The account is closed. Its work and its grades are kept."
    return go_to(request, "staff_student", person, notice=notice)


def _role(request: Request) -> Role:
    role = Role.__members__.get(request.typed("role").upper())
    if role is None:
        raise Refusal(400, "Choose student, assistant or teacher as the role.")
    return role


def _roster_file(request: Request) -> tuple[str, bytes]:
    if upload := request.FILES.get("roster"):
        name, data = upload.name, upload.read()
    elif "data" in request.POST:
        try:
            name, data = request.typed("name", 1000), base64.b64decode(request.POST["data"], validate=True)
        except (binascii.Error, ValueError):
            raise Refusal(400, "The form is damaged. Choose the roster again.") from None
    else:
        raise Refusal(400, "Choose a roster, as a CSV or .xlsx file.")
    if len(data) > _MAX_ROSTER:
        raise Refusal(413, f"The roster is larger than {show_size(_MAX_ROSTER)}. Export one class alone.")
    return name or "roster", data


def _link_page(request: Request, person: int, remark: str = "") -> HttpResponse:
    link = new_link(request.account, person, request.server.address)
    return page(request, "new_link", person=find_person(person), link=link, days=LINK_LIFE.days, remark=remark)


def _page(request: Request, error: InputError | Refusal | None = None) -> HttpResponse:
    return page(
        request,
        "people",
        status=error.status if isinstance(error, Refusal) else 400 if error else 200,
        error=str(error or ""),
        sent=request.POST.dict() if "key" in request.POST else {},
        accounts=sorted(Account.objects.all(), key=lambda one: (not one.is_active, -one.role, one.key)),
        invited=set(valid_credentials(Credential.Kind.LINK).values_list("account", flat=True)),
        newcomers=newcomers().count(),
        uninvited=newcomers(without_link=True).count(),
        days=LINK_LIFE.days,
    )
