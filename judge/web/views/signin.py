"""Signing in by password or by a one-time link, and signing out."""

from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from judge.web.http.refusal import Refusal
from judge.web.http.rendering import go_to, keep_unsent_code, page, unsent_code
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Credential, Role
from judge.web.people.accounts import LINK_PATH, find_credential
from judge.web.people.passwords import check_password, new_password
from judge.web.people.sessions import start_session

routes = Routes()

_SPENT = "This link has been used, or has expired. Sign in with your password, or ask your teacher for a new link."


@routes.form("sign-in", None)
def sign_in(request: Request) -> HttpResponse:
    """The form carries along any code that was sent after a session had ended."""
    key, target, code = request.typed("key", 300), request.typed("next", 2000), unsent_code(request)
    if request.method != "POST":
        return page(request, "sign_in", next=target, code="", error="", key="")
    try:
        account = check_password(request, key, request.POST.get("password", ""))
    except Refusal as refusal:
        return page(request, "sign_in", status=refusal.status, next=target, code=code, error=str(refusal), key=key)
    start_session(request, account)
    target = own_address(target)
    keep_unsent_code(request, target, code)
    return HttpResponseRedirect(target, status=303)


def own_address(target: str) -> str:
    """Where to go after signing in: the page that was asked for, if it is one of this server's."""
    home = reverse("home")
    return target if target.startswith(home) and url_has_allowed_host_and_scheme(target, None) else home


@routes.form(f"{LINK_PATH}<str:code>", None)
def link(request: Request, code: str) -> HttpResponse:
    """Only a POST spends it, since mail filters open every link."""
    credential = find_credential(Credential.Kind.LINK, code)
    if credential is None:
        raise Refusal(404, _SPENT)
    account = credential.account
    if request.method != "POST":
        return page(request, "link", owner=account, error="")
    if not request.server.is_demo:
        try:
            account.set_password(new_password(request, account))
        except Refusal as refusal:
            return page(request, "link", status=refusal.status, owner=account, error=str(refusal))
    with transaction.atomic():
        if not credential.delete()[0]:
            raise Refusal(404, _SPENT)
        account.identity = None  # the wrong person may have been tied to it
        account.save(update_fields=["password", "identity"])
        start_session(request, account)
    return go_to(request, "home")


@routes.post("sign-out", Role.STUDENT)
def sign_out(request: Request) -> HttpResponse:
    request.session.flush()
    return go_to(request, "sign_in")
