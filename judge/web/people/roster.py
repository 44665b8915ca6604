"""Brings the students' accounts into line with a roster. Nobody's work is lost by that: an account is only closed."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from msgspec import Struct

from judge.lms.sheets.exports import csv_bytes, text_cell
from judge.lms.sheets.people import SheetPerson, read_roster
from judge.lms.sheets.table import Sheet
from judge.model.errors import InputError
from judge.model.program import digest
from judge.model.text import folded, visible
from judge.web.hosting.address import Address
from judge.web.models.accounts import Account
from judge.web.models.grants import LogEntry
from judge.web.people.accounts import issue_links, new_account

MAX_STUDENTS = 20_000
_FIELDS = ("name", "email", "aliases", "is_active", "from_roster")  # all that a roster changes
_UPLOADED = "A roster was uploaded"  # how its entry in the log begins


class RosterChange(Struct, frozen=True, kw_only=True):
    """The accounts are as they will be, and nothing of that is stored before `apply_roster`."""

    listed: list[Account] = []  # every student of the sheet
    added: list[Account] = []
    reopened: list[Account] = []
    edited: list[Account] = []  # all others that differ, but for the closed
    closed: list[Account] = []
    notes: list[str] = []  # what had to be guessed

    @property
    def stamp(self) -> str:
        """The same only for a change that adds, opens and closes the same accounts."""
        return digest(*([account.key for account in part] for part in (self.added, self.reopened, self.closed)))


def plan_roster(sheet: Sheet) -> RosterChange:
    """Raises InputError. Staff, and accounts that were made one by one, are never closed."""
    accounts = list(Account.objects.order_by("pk"))
    people = read_roster(sheet, {account.key for account in accounts})
    _check(sheet, people)
    before = {account.pk: _state(account) for account in accounts}
    change = RosterChange(notes=[f"{item.path} {item.reason}" for item in sheet.review])
    matcher = _Matcher(sheet, people, accounts, change.notes)
    for person in people:
        account = matcher.account(person)
        if account.is_staff:
            change.notes.append(f"{person} is on the staff, and so is no student")
            continue
        change.listed.append(account)
        if account.pk is None:
            change.added.append(account)
        elif not account.is_active:
            change.reopened.append(account)
        matcher.update(account, person)
    listed, reopened = ({account.pk for account in part} for part in (change.listed, change.reopened))
    for account in accounts:
        if account.from_roster and account.is_active and not account.is_staff and account.pk not in listed:
            change.closed.append(account)
        elif _state(account) != before[account.pk] and account.pk not in reopened:
            change.edited.append(account)
    return change


@transaction.atomic
def apply_roster(change: RosterChange, *, keep_open: bool = False) -> None:
    """With `keep_open`, the accounts that the roster lacks are not closed."""
    for account in change.closed:
        account.is_active = keep_open
    Account.objects.bulk_create(change.added)
    Account.objects.bulk_update([*change.reopened, *change.edited, *change.closed], _FIELDS, batch_size=100)


def log_upload(change: RosterChange, actor: Account, filename: str) -> str:
    """Of a change that has been applied. Returns it in words."""
    closed = [account for account in change.closed if not account.is_active]
    counts = {"added": change.added, "reopened": change.reopened, "updated": change.edited, "closed": closed}
    words = ", ".join(f"{len(part):,} {what}" for what, part in counts.items() if part) or "no change"
    entries = [LogEntry(actor=actor, account=one, change="Account closed, by a roster") for one in closed]
    entries += [LogEntry(actor=actor, account=one, change="Account reopened, by a roster") for one in change.reopened]
    entries.append(LogEntry(actor=actor, change=f"{_UPLOADED}, {visible(filename)}: {words}"))
    LogEntry.objects.bulk_create(entries)
    return words


def last_upload() -> datetime | None:
    """When a teacher last applied a roster from the page."""
    uploads = LogEntry.objects.filter(account=None, change__startswith=_UPLOADED)
    return uploads.order_by("pk").values_list("time", flat=True).last()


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


def _state(account: Account) -> list[object]:
    return [getattr(account, field) for field in _FIELDS]


class _Matcher:
    """Finds the account of each row, and sees to it that no id or alias stands for two accounts."""

    def __init__(
        self, sheet: Sheet, people: Sequence[SheetPerson], accounts: Sequence[Account], notes: list[str]
    ) -> None:
        self._sheet = sheet
        self._notes = notes
        self._owners = {folded(key): account for account in accounts for key in account.aliases}
        self._owners |= {account.folded_key: account for account in accounts}
        self._uses = Counter(key for person in people for key in {folded(key) for key in person.keys})
        self._named = {owner.folded_key for person in people if (owner := self._owners.get(folded(person.id)))}
        self._rows: dict[str, SheetPerson] = {}  # by the account's folded id

    def account(self, person: SheetPerson) -> Account:
        account = self._known(person) or self._new(person)
        if (other := self._rows.setdefault(account.folded_key, person)) is not person:
            message = f"this row and line {other.row.line} both stand for {account.key}"
            raise self._sheet.error(message, line=person.row.line, fix="remove one, or correct its id")
        return account

    def update(self, account: Account, person: SheetPerson) -> None:
        keys = [key for key in self._keys(person) if self._claim(key, account)]
        aliases = {folded(key): key for key in (*account.aliases, *keys) if folded(key) != account.folded_key}
        account.aliases = list(aliases.values())
        account.name = person.name or account.name
        account.email = next((folded(key) for key in keys if "@" in key), account.email)
        account.is_active = account.from_roster = True

    def _keys(self, person: SheetPerson) -> list[str]:
        """One that several rows share says nothing of who a row is."""
        return [key for key in person.keys if key and (key == person.id or self._uses[folded(key)] == 1)]

    def _known(self, person: SheetPerson) -> Account | None:
        """The one that has the row's id or, since the next roster may have other columns, another of its keys."""
        if account := self._owners.get(folded(person.id)):
            return account
        for key in self._keys(person):
            if (account := self._owners.get(folded(key))) and account.folded_key not in self._named:
                self._notes.append(f"{person} was taken for the account {account.key}, since both have {key}")
                return account
        return None

    def _new(self, person: SheetPerson) -> Account:
        try:
            return new_account(person.id)
        except InputError as error:
            raise self._sheet.error(str(error), line=person.row.line) from None

    def _claim(self, key: str, account: Account) -> bool:
        """A student's alias follows the roster, or an address on the wrong row could never be corrected."""
        owner = self._owners.setdefault(folded(key), account)
        if owner is account:
            return True
        if owner.is_staff or owner.folded_key == folded(key):
            self._notes.append(f"{key} stands for the account {owner.key}, so it was not given to {account.key}")
            return False
        self._notes.append(f"{key} was moved from the account {owner.key} to {account.key}")
        owner.aliases = [alias for alias in owner.aliases if folded(alias) != folded(key)]
        if owner.email == folded(key):
            owner.email = ""
        self._owners[folded(key)] = account
        return True
