"""Changes that staff make to one account. Each is logged, and none removes any work."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from judge.model.text import counted, folded, visible
from judge.web.hosting.address import Address
from judge.web.http.refusal import Refusal, not_found
from judge.web.models.accounts import Account, Credential, Role
from judge.web.models.grants import LogEntry
from judge.web.people.accounts import (
    account_with_key,
    issue_links,
    new_account,
    revoke_tokens,
    set_role,
    valid_credentials,
)
from judge.web.people.roster import links_sheet


def find_person(number: int, *, lock: bool = False) -> Account:
    account = (Account.objects.select_for_update() if lock else Account.objects).filter(pk=number).first()
    if account is None:
        raise not_found("person")
    return account


def may_let_in(actor: Account, account: Account) -> bool:
    """Whoever issues a link can use it. So an assistant may do that, and revoke tokens, for students alone."""
    return actor.role == Role.TEACHER or not account.is_staff


def newcomers(*, without_link: bool = False) -> QuerySet[Account]:
    """The students who have never signed in."""
    students = Account.objects.filter(role=Role.STUDENT, is_active=True, last_login=None).order_by("pk")
    has_link = Exists(valid_credentials(Credential.Kind.LINK).filter(account=OuterRef("pk")))
    return students.exclude(has_link) if without_link else students


@transaction.atomic
def invite_newcomers(actor: Account, address: Address, *, without_link: bool) -> bytes:
    """Returns the sheet of their new links."""
    students = list(newcomers(without_link=without_link))
    if not students:
        raise Refusal(
            409, "Each of those students has signed in or has a link by now. The page People offers new ones."
        )
    _log(actor, None, f"Links were issued for {counted(len(students), 'student')} who had never signed in")
    return links_sheet(students, address)


@transaction.atomic
def add_person(actor: Account, key: str, name: str, email: str, role: Role) -> Account:
    account = new_account(key, role)
    if email and ("@" not in email or " " in email or not email.isprintable()):
        raise Refusal(400, f"{visible(email)} is no e-mail address.")
    for own in filter(None, (key, email)):
        if other := account_with_key(own):
            closed = "" if other.is_active else ", which is closed and can be reopened on its page"
            raise Refusal(409, f"{own} already stands for the account {other.key}{closed}.")
    account.name, account.email = name, folded(email or (key if "@" in key else ""))
    account.aliases = [email] if email and folded(email) != account.folded_key else []
    account.save()
    _log(actor, account, f"Added as {role.label.lower()}")
    return account


@transaction.atomic
def new_link(actor: Account, number: int, address: Address) -> str:
    account = _in_reach(actor, number)
    if not account.is_active:
        raise Refusal(409, "This account is closed, so a link would not work. A teacher can reopen it.")
    _log(actor, account, "A new sign-in link was issued")
    return issue_links([account], address)[0]


@transaction.atomic
def end_tokens(actor: Account, number: int) -> int:
    account = _in_reach(actor, number)
    if count := revoke_tokens(account):
        _log(actor, account, f"{counted(count, 'token')} revoked")
    return count


@transaction.atomic
def change_role(actor: Account, number: int, role: Role) -> None:
    if role is not Role.TEACHER:
        _keep_a_teacher(number)
    account = find_person(number, lock=True)
    if account.role != role:
        _log(actor, account, f"Role: {Role(account.role).label.lower()} → {role.label.lower()}")
        set_role(account, role)


@transaction.atomic
def set_open(actor: Account, number: int, *, is_open: bool) -> None:
    """No roster closes an account that was reopened here, until one has listed it again."""
    if not is_open:
        _keep_a_teacher(number)
    account = find_person(number, lock=True)
    if account.is_active != is_open:
        account.is_active, account.from_roster = is_open, False
        account.save(update_fields=["is_active", "from_roster"])
        _log(actor, account, "Account reopened" if is_open else "Account closed")


def _in_reach(actor: Account, number: int) -> Account:
    account = find_person(number, lock=True)
    if not may_let_in(actor, account):
        raise Refusal(403, "Only a teacher may do that for a member of staff.")
    return account


def _keep_a_teacher(leaving: int) -> None:
    """The lock keeps two teachers from removing each other at once."""
    teachers = Account.objects.select_for_update().filter(role=Role.TEACHER, is_active=True).order_by("pk")
    if [teacher.pk for teacher in teachers] == [leaving]:
        raise Refusal(409, "This is the last teacher. Make somebody else a teacher first.")


def _log(actor: Account, account: Account | None, change: str) -> None:
    LogEntry.objects.create(actor=actor, account=account, change=change)
