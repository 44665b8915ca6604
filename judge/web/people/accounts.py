"""Makes accounts, and issues and checks their links and tokens."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judge.model.errors import Diagnostic, InputError
from judge.model.text import folded
from judge.web.hosting.address import Address
from judge.web.models.accounts import Account, Credential, Role

FIRST_TEACHER = "teacher"  # the id of the account that the first start makes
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
    account = account_with_key(key) or new_account(key, role or Role.STUDENT)
    if not account.is_active:
        account.is_active, account.from_roster = True, False
    account.save()
    if role and role != account.role:
        set_role(account, role)
    return account


@transaction.atomic
def set_role(account: Account, role: Role) -> None:
    """A student who joins the staff needs a new link, since any assistant may have let themselves in as them."""
    if role > account.role == Role.STUDENT:
        account.set_unusable_password()  # that ends its sessions too
        account.identity = None
        Credential.objects.filter(account=account).delete()
    account.role = role
    account.save(update_fields=["role", "password", "identity"])


def account_with_key(key: str) -> Account | None:
    """By its id, its e-mail address or any alias."""
    if account := find_account(key):
        return account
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


def valid_credentials(kind: Credential.Kind) -> QuerySet[Credential]:
    valid = Credential.objects.filter(kind=kind, account__is_active=True)
    return valid.filter(created__gt=timezone.now() - LINK_LIFE) if kind is Credential.Kind.LINK else valid


def find_credential(kind: Credential.Kind, secret: str) -> Credential | None:
    return valid_credentials(kind).select_related("account").filter(digest=_digest(secret)).first()


def _digest(secret: str) -> str:
    """A quick hash is enough, since the secrets are random and long."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
