"""Signing in at an OpenID Connect provider: the way there, and the way back."""

from typing import TYPE_CHECKING

from django.http import HttpResponse, HttpResponseRedirect
from django.urls import reverse

from judge.model.text import counted
from judge.model.units import KIB
from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import keep_unsent_code, page, unsent_code
from judge.web.http.routing import Request, Routes
from judge.web.people.identities import account_for
from judge.web.people.oidcsettings import RETURN_PATH
from judge.web.people.sessions import signed_in, start_session
from judge.web.views.signin import own_address

if TYPE_CHECKING:
    from judge.web.people.oidc import Provider

routes = Routes()

_WAITING = "oidc"  # in the session: the page that was asked for, and any code that was sent to it
_SECONDS = 3600
_MAX_CODE = 100 * KIB


@routes.post("sign-in/oidc", None)
def oidc_start(request: Request) -> HttpResponse:
    """It answers with a page that moves on, since the security policy lets no form be redirected to another site."""
    provider, target, code = _provider(request), request.typed("next", 2000), unsent_code(request)
    try:
        if len(code) > _MAX_CODE:
            raise Refusal(413, "Your code is too long to keep. Copy it from below, and open the sign-in page again.")
        if wait := provider.starts.spend(request.META.get("REMOTE_ADDR", ""), 1 + len(code) // KIB):
            raise Refusal(429, f"There were too many sign-ins from your address. Wait {counted(wait, 'second')}.")
        address = provider.start(request, request.server.address.origin + reverse("oidc_return"))
    except Refusal as refusal:
        return _refused(request, refusal, target, code)
    request.session[_WAITING] = [target, code]
    if signed_in(request) is None:
        request.session.set_expiry(_SECONDS)
    response = page(request, "oidc", address=address)
    response.headers["Refresh"] = f"0; url={address}"
    return response


@routes.get(RETURN_PATH, None)
def oidc_return(request: Request) -> HttpResponse:
    """The provider sends the browser here by a GET, which signs in only the browser that set out."""
    provider = _provider(request)
    target, code = request.session.get(_WAITING, ["", ""])
    try:
        account = account_for(provider.finish(request), provider.claim)
    except Refusal as refusal:
        response = _refused(request, refusal, target, code)
        if refusal.retry_after:  # the provider's answer is not spent yet
            response.headers["Refresh"] = refusal.retry_after
        return response
    start_session(request, account)
    target = own_address(target)
    keep_unsent_code(request, target, code)
    return HttpResponseRedirect(target, status=303)


def _provider(request: Request) -> "Provider":
    if request.server.provider is None:
        raise not_found("page")
    return request.server.provider


def _refused(request: Request, refusal: Refusal, target: str, code: str) -> HttpResponse:
    return page(request, "sign_in", status=refusal.status, next=target, code=code, error=str(refusal), key="")
