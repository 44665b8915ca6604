"""Stands before every route: checks who asks, words every refusal, and sets the headers that protect each answer."""

import errno
import logging
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.contrib.sessions.exceptions import SessionInterrupted
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation, TooManyFieldsSent, TooManyFilesSent
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.urls import reverse

from judge.model.errors import InputError
from judge.web.hosting.database import is_full
from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import POLICY, page, unsent_code
from judge.web.http.routing import Access, Request
from judge.web.models.accounts import Account, Credential, Role
from judge.web.people.accounts import LINK_PATH, find_credential
from judge.web.people.sessions import signed_in

log = logging.getLogger("judge")

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NOT_SAVED = "Nothing that you just sent was saved. Keep your work, try again soon, and tell your teacher."


class Sessions(SessionMiddleware):
    """Django saves a session after the view has done its work, so a failure here must not say that nothing was done."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        try:
            return super().process_response(request, response)
        except (SessionInterrupted, DatabaseError, InterfaceError):
            log.error("a session could not be saved")
            return response


class Gate:
    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        response = self._get_response(request)
        if request.path_info.startswith(f"/{LINK_PATH}"):  # or a proxy would log the link with each stylesheet
            response.headers["Referrer-Policy"] = "strict-origin"
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if not response.streaming:  # without a length, the connection would not be kept
            response.headers["Content-Length"] = len(response.content)
        return response

    def process_view(self, request: Request, view: Any, *_: object) -> HttpResponse | None:
        try:
            return _admit(request, view.access)
        except Exception as error:
            return self.process_exception(request, error)

    def process_exception(self, request: Request, error: Exception) -> HttpResponse:
        return refuse(request, _as_refusal(request, error))


def _admit(request: Request, access: Access) -> HttpResponse | None:
    """None if the request may go on."""
    if request.path_info != "/healthz":
        request.get_host()  # a page elsewhere could point its own host name at this server
    if "\0" in request.path_info:
        raise not_found("page")
    if access.role is not None:
        account = _bearer(request) if request.is_api else signed_in(request)
        if account is None:
            return _ask_to_sign_in(request)
        request.account = account
        if account.role < access.role:
            raise Refusal(403, "This is for teachers." if account.is_staff else "This is for staff.")
    if request.method not in access.methods:
        response = refuse(request, Refusal(405, f"This address takes only {', '.join(access.methods)}."))
        response.headers["Allow"] = ", ".join(access.methods)
        return response
    if request.method == "POST":
        _ = request.POST  # read here, so that a malformed form is refused in our words
    return None


def _bearer(request: Request) -> Account | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    credential = find_credential(Credential.Kind.TOKEN, token.strip()) if scheme.lower() == "bearer" else None
    return credential.account if credential else None


def _ask_to_sign_in(request: Request) -> HttpResponse:
    if request.is_api:
        response = refuse(request, Refusal(401, "Send a valid token, as Authorization: Bearer TOKEN."))
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    if request.wants_json:
        return refuse(request, Refusal(401, "You are no longer signed in, so nothing was sent."))
    if request.method != "POST":
        return HttpResponseRedirect(f"{reverse('sign_in')}?{urlencode({'next': request.get_full_path()})}")
    code = request.POST.get("code", "")
    message = "You are no longer signed in, so nothing was sent. Sign in, and send it again."
    return page(request, "sign_in", status=401, next=request.path if code else "", code=code, error=message, key="")


def refuse(request: Request, refusal: Refusal) -> HttpResponse:
    response: HttpResponse
    if request.wants_json:
        response = JsonResponse({"error": str(refusal), **refusal.details}, status=refusal.status)
    else:
        response = page(request, "refusal", status=refusal.status, refusal=refusal, code=unsent_code(request))
    if refusal.retry_after:
        response.headers["Retry-After"] = refusal.retry_after
    return response


def _as_refusal(request: Request, error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestDataTooBig | TooManyFilesSent | TooManyFieldsSent):
        return Refusal(413, "That is too much data, or too many files. Hand in only your source code, or a zip of it.")
    if isinstance(error, SuspiciousOperation | MultiPartParserError):
        return Refusal(400, "The request is malformed, or is for another address than this server's.")
    if isinstance(error, InputError) and getattr(request, "account", Account()).role > Role.STUDENT:
        return Refusal(400, str(error))  # it may name the course's files, which is for staff alone
    is_database, is_disk_full = isinstance(error, DatabaseError | InterfaceError), _is_disk_full(error)
    route = request.resolver_match.url_name if request.resolver_match else ""  # a path may hold a secret
    log.error("%s failed: %s", route, error, exc_info=None if is_database or is_disk_full else error)
    if is_database:
        connection.close()
    if is_disk_full:
        return Refusal(507, f"The server's disk is full. {_NOT_SAVED}")
    if is_database:
        return Refusal(503, f"The server cannot use its database. {_NOT_SAVED}", retry_after=5)
    return Refusal(500, f"The server has failed, through no fault of yours. {_NOT_SAVED}")


def _is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_full(error)


def stale_form(request: Request, reason: str = "") -> HttpResponse:
    """Django's answer to a POST that does not prove that it came from our own page."""
    return refuse(
        request, Refusal(403, "The form is out of date, so nothing was sent. Reload its page, and try again.")
    )


def bad_request(request: Request, exception: Exception) -> HttpResponse:
    return refuse(request, _as_refusal(request, exception))


def no_route(request: Request, exception: Exception) -> HttpResponse:
    return refuse(request, not_found("page"))


def our_fault(request: Request) -> HttpResponse:
    return refuse(request, Refusal(500, f"The server has failed. {_NOT_SAVED}"))
