"""The settings for sign-in by OpenID Connect. Reading them needs neither Django nor Authlib."""

import os
from importlib.util import find_spec
from urllib.parse import urlsplit

from msgspec import Struct

from judge.model.errors import Diagnostic, InputError
from judge.web.hosting.address import is_loopback

SECRET_VARIABLE = "JUDGE_OIDC_SECRET"
RETURN_PATH = "sign-in/oidc/return"
EMAIL = "email"


class OidcSettings(Struct, frozen=True, kw_only=True):
    issuer: str
    client: str
    secret: str
    claim: str  # the one that names a person as the roster does


def read_oidc_settings(issuer: str | None, client: str | None, claim: str | None) -> OidcSettings | None:
    """Takes the secret out of the environment, so that no program that the server starts inherits it."""
    secret = os.environ.pop(SECRET_VARIABLE, "").strip()
    if not (issuer or client or claim):
        return None
    if not (issuer and client):
        fix = "give both: the provider's issuer, and the client id that it gave this server"
        raise InputError(Diagnostic("--oidc and --oidc-client go together", fix=fix))
    issuer = issuer.strip().removesuffix("/.well-known/openid-configuration")
    if not _is_protected(issuer):
        fix = "give the provider's issuer, with HTTPS, such as https://accounts.google.com"
        raise InputError(Diagnostic(f"cannot use {issuer}", key="--oidc", fix=fix))
    if not secret:
        raise InputError(Diagnostic("the client's secret is missing", key="--oidc", fix=f"set {SECRET_VARIABLE}"))
    if not (find_spec("authlib") and find_spec("requests")):
        fix = "install the extra: pip install '.[server,oidc]' in a clone of course-judge"
        raise InputError(Diagnostic("needs Authlib and requests", key="--oidc", fix=fix))
    return OidcSettings(issuer=issuer, client=client.strip(), secret=secret, claim=claim or EMAIL)


def _is_protected(issuer: str) -> bool:
    try:
        parts = urlsplit(issuer)
    except ValueError:
        return False
    host = parts.hostname or ""
    return bool(host) and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(host)))
