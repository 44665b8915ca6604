"""The order in which jobs are done. It is kept in memory; the database only remembers which there are.

Students take turns, and each has one job under way at a time. A verdict that takes long stops holding up its slot,
so a few endless loops delay nobody. Work that nobody is waiting for starts only when no verdict could.
"""

import threading
import time
from collections import deque
from enum import IntEnum

from msgspec import Struct

SLOW_SECONDS = 1.0


class Lane(IntEnum):
    """The most urgent first."""

    VERDICT = 0
    RETRY = 1  # after a judge error
    SEARCH = 2
    REGRADE = 3


class Ticket(Struct, frozen=True, kw_only=True):
    job: int
    attempt: int
    owner: int
    lane: Lane


def most_at_once(slots: int) -> int:
    """Quick verdicts, as many slow ones, and background work."""
    return 2 * slots + _background_slots(slots)


def _background_slots(slots: int) -> int:
    return max(1, slots - 1)


class FairQueue:
    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._change = threading.Condition()
        self._known: set[int] = set()  # every job that is resting, waiting or under way
        self._resting: dict[Ticket, float] = {}  # each with the time at which it may start
        self._waiting: dict[Lane, dict[int, deque[Ticket]]] = {lane: {} for lane in Lane}  # owners, in their turns
        self._running: dict[Ticket, float] = {}  # each with its start
        self.is_closed = False

    def add(self, ticket: Ticket) -> None:
        """A job that is already here keeps its place."""
        with self._change:
            if ticket.job not in self._known:
                self._known.add(ticket.job)
                self._line_up(ticket)
                self._change.notify()

    def take(self) -> Ticket | None:
        """Waits for the next job that may start. None once the queue is closed."""
        with self._change:
            while not self.is_closed:
                if ticket := self._next():
                    line = self._waiting[ticket.lane][ticket.owner]
                    line.popleft()
                    if not line:
                        del self._waiting[ticket.lane][ticket.owner]
                    self._running[ticket] = time.monotonic()
                    self._change.notify()
                    return ticket
                self._change.wait(SLOW_SECONDS / 4 if self._known else None)
            return None

    def finish(self, ticket: Ticket, again: Ticket | None = None, after: float = 0) -> None:
        """Ends a job, or has it done `again` after so many seconds. Its owner goes to the back."""
        with self._change:
            del self._running[ticket]
            owners = self._waiting[ticket.lane]
            if ticket.owner in owners:
                owners[ticket.owner] = owners.pop(ticket.owner)
            if again:
                self._resting[again] = time.monotonic() + after
            else:
                self._known.remove(ticket.job)

    def wake(self) -> None:
        """Ends the rest of every job."""
        with self._change:
            self._resting = dict.fromkeys(self._resting, 0)
            self._change.notify()

    def resize(self, slots: int) -> None:
        with self._change:
            self._slots = slots
            self._change.notify()

    def close(self) -> None:
        with self._change:
            self.is_closed = True
            self._change.notify_all()

    def place(self, owner: int, attempt: int) -> int:
        """An attempt's place among those that wait for a verdict, from 1. It is 0 if it does not wait."""
        with self._change:
            owners = self._waiting[Lane.VERDICT]
            own = [ticket.attempt for ticket in owners.get(owner, ())]
            if attempt not in own:
                return 0
            turns, place = own.index(attempt) + 1, 0
            for other, line in owners.items():
                place += min(len(line), turns)
                if other == owner:
                    turns -= 1
            return place

    def waiting_of(self, owner: int) -> int:
        with self._change:
            return len(self._waiting[Lane.VERDICT].get(owner, ()))

    def lengths(self) -> tuple[dict[Lane, int], int]:
        """How many jobs wait in each lane, and how many are under way."""
        with self._change:
            waiting = {lane: sum(map(len, owners.values())) for lane, owners in self._waiting.items()}
            for ticket in self._resting:
                waiting[ticket.lane] += 1
            return waiting, len(self._running)

    def _line_up(self, ticket: Ticket) -> None:
        self._waiting[ticket.lane].setdefault(ticket.owner, deque()).append(ticket)

    def _next(self) -> Ticket | None:
        now = time.monotonic()
        for ticket in [ticket for ticket, until in self._resting.items() if until <= now]:
            del self._resting[ticket]
            self._line_up(ticket)
        verdicts = [start for ticket, start in self._running.items() if ticket.lane is Lane.VERDICT]
        quick = sum(now - start < SLOW_SECONDS for start in verdicts)
        if quick >= self._slots or len(verdicts) >= 2 * self._slots:
            return None
        has_room = len(self._running) - len(verdicts) < _background_slots(self._slots)
        busy = {(ticket.lane, ticket.owner) for ticket in self._running}
        for lane in Lane if has_room else [Lane.VERDICT]:
            for owner, line in self._waiting[lane].items():
                if (lane, owner) not in busy:
                    return line[0]
        return None
