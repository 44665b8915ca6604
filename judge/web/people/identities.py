"""Finds the account of a person for whom an OpenID provider vouches. It never makes one.

The first sign-in goes by what the roster knows, and ties the account to the provider's lasting name for the person.
From then on that alone counts, since an address can change, or pass to somebody else. A sign-in link undoes the tie.
"""

from collections.abc import Mapping

from django.db import transaction

from judge.model.text import folded, visible
from judge.web.http.refusal import Refusal
from judge.web.models.accounts import Account
from judge.web.people.accounts import FIRST_TEACHER, find_account
from judge.web.people.oidcsettings import EMAIL

# The second is Microsoft's, and says that the owner of the address's domain vouches for it.
_VERIFIED = ("email_verified", "xms_edov")
_ASK = "Ask your teacher for a sign-in link."


@transaction.atomic
def account_for(claims: Mapping[str, object], claim: str) -> Account:
    """`claim` names the person as the roster does. Raises a Refusal if they may not sign in."""
    issuer = f"{claims['iss']} "
    identity = issuer + visible(str(claims["sub"]))
    account = Account.objects.filter(identity=identity).first() or _on_roster(_key(claims, claim))
    if not account.is_active:
        raise Refusal(403, "You are no longer on this course's roster. If that is a mistake, tell your teacher.")
    if account.identity != identity:
        is_taken = account.identity is not None and account.identity.startswith(issuer)
        if is_taken or not Account.objects.filter(pk=account.pk, identity=account.identity).update(identity=identity):
            raise Refusal(403, f"Another account at your provider has already signed in as {account.key}. {_ASK}")
    return account


def _key(claims: Mapping[str, object], claim: str) -> str:
    value = claims.get(claim)
    if type(value) not in (str, int) or not str(value).strip():
        raise Refusal(403, f"Your provider did not send your {claim}, so you cannot be found on the roster. {_ASK}")
    key = visible(str(value))
    is_verified = any(str(claims.get(name)).lower() in ("true", "1") for name in _VERIFIED)
    if claim == EMAIL and not (is_verified and "@" in key):
        raise Refusal(403, f"Your provider does not say that it has verified the address {key}. {_ASK}")
    return key


def _on_roster(key: str) -> Account:
    # Folding turns ß into ss, and so one domain into another.
    is_lookalike = folded(key).isascii() and not key.isascii()
    # We chose the first teacher's id, so whoever has that name at the provider is somebody else.
    account = None if is_lookalike or folded(key) == FIRST_TEACHER else find_account(key)
    if account is None:
        remedy = "Sign in with the account that your teacher knows, or ask them for a sign-in link."
        raise Refusal(403, f"{key} is not on this course's roster. {remedy}")
    return account
