"""Reads a policy, which is the whole of policy.yaml or a part of an assignment in course.yaml."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from judge.course.layout import ProblemSet
from judge.course.times import parse_period
from judge.course.typedtime import EXAMPLE, only_reading, parse_moment, parse_zone
from judge.files.spelling import locate
from judge.files.yamlfile import Document, Key
from judge.model.course import LateSection, PolicySection
from judge.model.errors import Diagnostic, InputError, Warn, suggest
from judge.model.grades import show_time
from judge.model.policy import Late, Period, Policy

POLICY_FILE = "policy.yaml"


def course_policy(problem_set: ProblemSet, given: Path | None, warn: Warn | None) -> Policy:
    """The policy in the given file, or else the set's own."""
    path = given or locate(problem_set.root / POLICY_FILE)
    return load_policy(path, problem_set.names(), warn) if os.path.lexists(path) else Policy()


def load_policy(path: Path, problems: Collection[str], warn: Warn | None = None) -> Policy:
    document = Document(path, PolicySection, warn)
    for name in document.value.weights:
        if name not in problems:
            raise document.error(("weights", name), "there is no such problem", suggest(name, problems))
    reader = PolicyReader(document)
    policy = reader.policy(document.value, reader.zone(document.value.zone), Policy())
    return replace(policy, always_open=policy.closes is None)


def parse_after_due(text: str, due: datetime) -> datetime:
    """Reads a period after `due`, or a date and time in its zone. A mistake is an InputError that names no file."""
    with suppress(ValueError, OverflowError):
        period = parse_period(text)
        day = due
        if period.days:
            day = only_reading(due.replace(tzinfo=None) + timedelta(days=period.days), due.tzinfo)
        return datetime.fromtimestamp(day.timestamp() + period.seconds, due.tzinfo)
    try:
        moment = parse_moment(text, due.tzinfo)
    except InputError as error:
        mistake = error.diagnostics[0]
        if mistake.fix != EXAMPLE:
            raise
        raise InputError(replace(mistake, fix=f"{EXAMPLE}, or one period such as 7d or 36h")) from None
    if moment.timestamp() < due.timestamp():
        message = f"{show_time(moment)} is earlier than due, {show_time(due)}"
        raise InputError(Diagnostic(message, fix="write a later time, or a period such as 2d"))
    return moment


class PolicyReader:
    """Reads the values that stand under the key `within`, and gives each mistake its line."""

    def __init__(self, document: Document[Any], within: Key = ()) -> None:
        self._document = document
        self._within = within

    def error(self, key: Key, message: str, fix: str) -> InputError:
        return self._document.error((*self._within, *key), message, fix)

    def policy(self, given: PolicySection, zone: tzinfo | None, defaults: Policy) -> Policy:
        """Of `defaults`, the grace and the late policy are used."""
        policy = Policy(path=str(self._document.path), weights=given.weights)
        grace = defaults.grace if given.grace is None else self.period(("grace",), given.grace)
        if given.due is None:
            stated = {
                "grace": given.grace and grace,
                "late": given.late,
                "extensions": given.extensions,
                "closes": given.closes,
            }
            for key, value in stated.items():
                if value:
                    raise self.error((key,), "has no effect without a due time", "add 'due: 2026-03-02 23:59'")
            return policy
        due = self.moment(("due",), given.due, zone)
        closes = None
        if given.closes is not None:
            closes = self._after_due(("closes",), given.closes, due)
        extensions = {key: self._after_due(("extensions", key), text, due) for key, text in given.extensions.items()}
        late = self.late(given.late) or defaults.late
        return replace(policy, due=due, grace=grace, late=late, extensions=extensions, closes=closes)

    def late(self, given: LateSection | None) -> Late | None:
        if given is None:
            return None
        per = self.period(("late", "per"), given.per)
        if not per.days and per.seconds < 1:
            raise self.error(("late", "per"), "must be at least a second", "write a period such as 1h or 1d")
        return Late(given.penalty, per, given.cap)

    def period(self, key: Key, text: str) -> Period:
        try:
            return parse_period(text)
        except ValueError as error:
            raise self.error(key, f"cannot use {text[:60]!r}", str(error)) from None

    def zone(self, name: str | None) -> tzinfo | None:
        with self._placed(("zone",)):
            return None if name is None else parse_zone(name)

    def moment(self, key: Key, text: str, zone: tzinfo | None, *, is_start: bool = False) -> datetime:
        with self._placed(key):
            return parse_moment(text, zone, is_start=is_start)

    def _after_due(self, key: Key, text: str, due: datetime) -> datetime:
        with self._placed(key):
            return parse_after_due(text, due)

    @contextmanager
    def _placed(self, key: Key) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            mistake = error.diagnostics[0]
            raise self.error(key, mistake.message, mistake.fix) from None
