"""Brings the students' accounts into line with a roster. Nobody's work is lost by that: an account is only closed."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction
from msgspec import Struct

from judge.lms.sheets.exports import csv_bytes, text_cell
from judge.lms.sheets.people import SheetPerson, read_roster
from judge.lms.sheets.table import Sheet
from judge.model.errors import InputError
from judge.model.text import folded
from judge.web.accounts import issue_links, new_account
from judge.web.address import Address
from judge.web.models.accounts import Account

MAX_STUDENTS = 20_000


class RosterChange(Struct, frozen=True, kw_only=True):
    added: list[Account] = []
    reopened: list[Account] = []
    closed: list[Account] = []
    notes: list[str] = []  # what had to be guessed


@transaction.atomic
def apply_roster(path: Path, encoding: str | None = None) -> RosterChange:
    """Raises InputError, and then changes nothing. Staff, and accounts that were made one by one, are never closed."""
    sheet = Sheet(path, encoding)
    accounts = list(Account.objects.all())
    people = read_roster(sheet, {account.key for account in accounts})
    _check(sheet, people)
    owners = {folded(key): account for account in accounts for key in (*account.aliases, account.key)}
    uses = Counter(key for person in people for key in {folded(key) for key in person.keys})
    change = RosterChange(notes=[f"{item.path} {item.reason}" for item in sheet.review])
    rows: dict[str, SheetPerson] = {}  # by the account's folded id
    for person in people:
        keys = [key for key in person.keys if key and (key == person.id or uses[folded(key)] == 1)]
        account = _account(sheet, person, keys, owners)
        if (other := rows.setdefault(account.folded_key, person)) is not person:
            message = f"this row and line {other.row.line} both stand for {account.key}"
            raise sheet.error(message, line=person.row.line, fix="remove one, or correct its id")
        if account.is_staff:
            change.notes.append(f"{person} is on the staff, and so is no student")
            continue
        if account.folded_key != folded(person.id):
            change.notes.append(f"{person} was taken for the account {account.key}, which has the same other key")
        if account.pk is None:
            change.added.append(account)
        elif not account.is_active:
            change.reopened.append(account)
        _update(account, person, [key for key in keys if owners.setdefault(folded(key), account) is account])
    for account in accounts:
        if account.from_roster and account.is_active and not account.is_staff and account.folded_key not in rows:
            account.is_active = False
            account.save(update_fields=["is_active"])
            change.closed.append(account)
    return change


def links_sheet(accounts: Sequence[Account], address: Address) -> bytes:
    """Issues a link for each account, and lists them for a mail merge."""
    rows = [["id", "name", "email", "link"]]
    for account, link in zip(accounts, issue_links(accounts, address), strict=True):
        rows.append([*map(text_cell, (account.key, account.name, account.email)), link])
    return csv_bytes(rows)


def _check(sheet: Sheet, people: Sequence[SheetPerson]) -> None:
    if len(people) > MAX_STUDENTS:
        raise sheet.error(f"lists more than {MAX_STUDENTS:,} students")
    for person in people:
        if not person.id:
            fix = "give every student an id or an e-mail address, under a header such as id"
            raise sheet.error(f"{person} has no id", line=person.row.line, fix=fix)


def _account(sheet: Sheet, person: SheetPerson, keys: Sequence[str], owners: dict[str, Account]) -> Account:
    """The one that has the row's id or, since the next roster may have other columns, another of its keys."""
    for key in keys:
        if folded(key) in owners:
            return owners[folded(key)]
    try:
        return new_account(person.id)
    except InputError as error:
        raise sheet.error(str(error), line=person.row.line) from None


def _update(account: Account, person: SheetPerson, keys: Sequence[str]) -> None:
    aliases = {folded(key): key for key in (*account.aliases, *keys) if folded(key) != account.folded_key}
    account.aliases = list(aliases.values())
    account.name = person.name or account.name
    account.email = next((folded(key) for key in keys if "@" in key), account.email)
    account.is_active = account.from_roster = True
    account.save()
