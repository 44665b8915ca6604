"""Makes accounts, and issues and checks their links and tokens."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from judge.model.errors import Diagnostic, InputError
from judge.model.text import folded
from judge.web.address import Address
from judge.web.models.accounts import Account, Credential, Role

LINK_PATH = "link/"
LINK_LIFE = timedelta(days=30)
LONGEST_KEY = 200


def new_account(key: str, role: Role = Role.STUDENT) -> Account:
    """Not saved yet, and without a password."""
    if not key or key != key.strip() or not key.isprintable() or len(key) > LONGEST_KEY:
        fix = f"use up to {LONGEST_KEY} letters, digits and signs, such as s001"
        raise InputError(Diagnostic(f"{key[:LONGEST_KEY]!r} cannot be an id", fix=fix))
    account = Account(key=key, folded_key=folded(key), role=role)
    account.set_unusable_password()
    return account


def find_account(typed: str) -> Account | None:
    """By its id or its e-mail address, in any letter case."""
    key = folded(typed.strip())
    if not key:
        return None
    return Account.objects.filter(folded_key=key).first() or Account.objects.filter(email=key).first()


@transaction.atomic
def ensure_account(key: str, role: Role | None = None) -> Account:
    """Makes the account if it is new, and opens it if it was closed. Without a `role`, it keeps its own."""
    account = find_account(key) or _with_alias(key) or new_account(key)
    account.role = role or account.role
    if not account.is_active:
        account.is_active, account.from_roster = True, False
    account.save()
    return account


def _with_alias(key: str) -> Account | None:
    others = Account.objects.only("aliases")
    return next((Account.objects.get(pk=one.pk) for one in others if folded(key) in map(folded, one.aliases)), None)


@transaction.atomic
def issue_links(accounts: Sequence[Account], address: Address) -> list[str]:
    """A new one-time link for each account. Their earlier links stop working."""
    Credential.objects.filter(account__in=accounts, kind=Credential.Kind.LINK).delete()
    codes = [secrets.token_urlsafe(24) for _ in accounts]
    Credential.objects.bulk_create(
        Credential(account=account, kind=Credential.Kind.LINK, digest=_digest(code))
        for account, code in zip(accounts, codes, strict=True)
    )
    return [f"{address.url}{LINK_PATH}{code}" for code in codes]


def issue_token(account: Account, label: str = "") -> str:
    token = f"cj_{secrets.token_urlsafe(32)}"
    Credential.objects.create(account=account, kind=Credential.Kind.TOKEN, digest=_digest(token), label=label)
    return token


def revoke_tokens(account: Account) -> int:
    return Credential.objects.filter(account=account, kind=Credential.Kind.TOKEN).delete()[0]


def find_credential(kind: Credential.Kind, secret: str) -> Credential | None:
    valid = Credential.objects.select_related("account").filter(kind=kind, account__is_active=True)
    if kind is Credential.Kind.LINK:
        valid = valid.filter(created__gt=timezone.now() - LINK_LIFE)
    return valid.filter(digest=_digest(secret)).first()


def _digest(secret: str) -> str:
    """A quick hash is enough, since the secrets are random and long."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
