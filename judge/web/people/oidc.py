"""Asks an OpenID Connect provider who somebody is. Authlib checks every answer, and `identities` finds the account."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingStateError
from authlib.integrations.django_client import OAuth
from django.http import HttpRequest
from joserfc.errors import JoseError

from judge.model.errors import Diagnostic, Warn
from judge.web.http.refusal import Refusal
from judge.web.http.throttle import Throttle
from judge.web.people.oidcsettings import OidcSettings

log = logging.getLogger("judge")

_TIMEOUT_SECONDS = 10
_AT_ONCE = 4  # of the server's threads, so that a provider that hangs leaves the others to the pages
_KNOWN = {"accounts.google.com": "Google", "login.microsoftonline.com": "Microsoft"}
# The errors of requests are OSErrors, and an answer of the wrong shape gives one of the last four.
_FAILURES = (AuthlibBaseError, JoseError, OSError, ValueError, KeyError, RuntimeError, TypeError)


class Provider:
    def __init__(self, settings: OidcSettings, warn: Warn) -> None:
        host = urlsplit(settings.issuer).hostname or ""
        self.name = _KNOWN.get(host, host)
        self.claim = settings.claim
        self.starts = Throttle(1000, 600)  # by address, since each start stores a session
        self._issuer = settings.issuer
        self._turns = threading.Semaphore(_AT_ONCE)
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client,
            client_secret=settings.secret,
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
            },
        )
        self._check(warn)

    def _check(self, warn: Warn) -> None:
        """A provider that is down does not keep the server from starting. It is asked again at each sign-in."""
        try:
            self._client.load_server_metadata()
        except _FAILURES as error:
            fix = "check the issuer's address, which for Microsoft names your own tenant; passwords and links work"
            warn(Diagnostic(f"cannot use {self._issuer}: {error}", key="--oidc", fix=fix))

    def start(self, request: HttpRequest, way_back: str) -> str:
        """Where to send the browser. The session keeps what ties the answer to this browser."""
        with self._asking():
            return str(self._client.authorize_redirect(request, way_back).url)

    def finish(self, request: HttpRequest) -> dict[str, Any]:
        """The claims about the person who has come back."""
        if request.GET.get("error") == "access_denied":
            raise Refusal(403, f"The sign-in was cancelled, or {self.name} did not allow it.")
        with self._asking():
            token = self._client.authorize_access_token(request)
            claims = dict(token["userinfo"])  # those of the ID token, which Authlib has checked
            if self.claim not in claims and "userinfo_endpoint" in self._client.server_metadata:
                claims |= self._client.userinfo(token=token)
                claims["iss"] = token["userinfo"]["iss"]
            return claims

    @contextmanager
    def _asking(self) -> Iterator[None]:
        if not self._turns.acquire(timeout=0.2):
            raise Refusal(503, f"Many are waiting for {self.name}. Try again in a moment.", retry_after=2)
        try:
            yield
        except MismatchingStateError:
            raise Refusal(400, "This sign-in is out of date, or began in another browser. Try again.") from None
        except _FAILURES as error:
            log.error("a sign-in with %s failed: %s: %.300s", self._issuer, type(error).__name__, error)
            remedy = "Try again, or tell your teacher; the server's log says why."
            raise Refusal(502, f"The sign-in with {self.name} failed. {remedy}") from None
        finally:
            self._turns.release()
