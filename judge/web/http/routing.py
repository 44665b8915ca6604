"""Declares routes. Each says who may use it, and `gate` holds it to that."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpResponseBase
from django.urls import URLPattern, path
from django.utils import timezone
from msgspec import Struct

from judge.web.http.refusal import Refusal
from judge.web.models.accounts import Account, Role
from judge.web.term import Term

if TYPE_CHECKING:
    from judge.web.server import Server

SERVER_KEY, RECEIVED_KEY = "judge.server", "judge.received"  # in the WSGI environment
API = "api/"

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class Request(WSGIRequest):
    account: Account  # set by the gate, on every route that needs one

    @property
    def server(self) -> "Server":
        server: Server = self.environ[SERVER_KEY]
        return server

    @cached_property
    def term(self) -> Term:
        """As of the moment when the last byte of the request arrived."""
        received: datetime = self.environ.get(RECEIVED_KEY) or timezone.now()
        return Term(self.server.live.version, received)

    @property
    def is_api(self) -> bool:
        return self.path_info.startswith(f"/{API}")

    @property
    def wants_json(self) -> bool:
        return self.is_api or self.headers.get("Accept") == "application/json"

    def typed(self, name: str, most: int = 200) -> str:
        """A field of a form or of the query, trimmed and fit for any database. Empty if it is missing."""
        fields = self.POST if self.method == "POST" else self.GET
        text = fields.get(name, "").replace("\0", "").replace("\r\n", "\n").strip()
        if len(text) > most:
            raise Refusal(400, f"The field {name} is longer than {most:,} characters.")
        return text


class Access(Struct, frozen=True):
    role: Role | None  # the least that it needs; None for anybody
    methods: tuple[str, ...]


class Routes:
    """The routes of one module of views/. A route is named after its function. Only a POST may change anything."""

    def __init__(self) -> None:
        self.patterns: list[URLPattern] = []

    def get(self, pattern: str, role: Role | None) -> Callable[[View], View]:
        return self._route(pattern, Access(role, ("GET", "HEAD")))

    def post(self, pattern: str, role: Role | None) -> Callable[[View], View]:
        return self._route(pattern, Access(role, ("POST",)))

    def form(self, pattern: str, role: Role | None) -> Callable[[View], View]:
        """A page that is posted to its own address."""
        return self._route(pattern, Access(role, ("GET", "HEAD", "POST")))

    def _route(self, pattern: str, access: Access) -> Callable[[View], View]:
        def register(view: View) -> View:
            # The API takes no cookie, so no other site can speak for its user.
            vars(view).update(access=access, csrf_exempt=pattern.startswith(API))
            self.patterns.append(path(pattern, view, name=view.__name__))
            return view

        return register
