"""Shares the machine between threads: it bounds the runs under way, and finds a quiet moment for a second run.

Work beside a program can raise its CPU time, so a result near the limit counts only if nothing ran beside it. Runs
that somebody waits for are not stopped for that. The second run waits for a pause in them, and is repeated if one
comes in. It does hold back background runs, such as a class's, where only the time for the whole batch matters.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from judge.model.run import Dialogue, Isolation, Runner, RunOutcome, RunRequest

T = TypeVar("T")

PAUSE_SECONDS = 0.1  # longer than the gap between two tests of one submission
PATIENCE_SECONDS = 30.0  # after this, a second run that has found no pause holds back all others, once


class _ThreadRole(threading.local):
    background = False


class Scheduler:
    """A runner for any number of threads, of which `jobs` run at a time. A second run comes on top of those."""

    def __init__(self, runner: Runner, jobs: int) -> None:
        self._runner = runner
        self.jobs = jobs
        self._role = _ThreadRole()
        self._second_run = threading.Lock()  # one at a time
        self._change = threading.Condition()
        self._running = 0
        self._started = 0
        self._last_foreground = 0.0  # when a run that somebody waits for last ended
        self._alone: int | None = None  # the thread that makes its second run
        self._holds_all = False

    @property
    def isolation(self) -> Isolation:
        return self._runner.isolation

    def run(self, request: RunRequest) -> RunOutcome:
        with self._turn():
            return self._runner.run(request)

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        with self._turn():
            return self._runner.interact(submission, interactor)

    @contextmanager
    def background(self) -> Iterator[None]:
        """Marks this thread's runs as part of a batch."""
        before, self._role.background = self._role.background, True
        try:
            yield
        finally:
            self._role.background = before

    def alone(self, work: Callable[[], T], *, doubtful: Callable[[T], bool]) -> T:
        """Does the work until its result is not `doubtful`, or until no other thread's run has overlapped it."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._second_run, self._holding_back():
            while True:
                started = self._await_pause(deadline)
                result = work()
                if self._started == started or not doubtful(result):
                    return result

    @contextmanager
    def _holding_back(self) -> Iterator[None]:
        with self._change:
            self._alone = threading.get_ident()
        try:
            yield
        finally:
            with self._change:
                self._alone, self._holds_all = None, False
                self._change.notify_all()

    def _await_pause(self, deadline: float) -> int:
        """Returns how many runs had started when the pause began."""
        with self._change:
            while True:
                now = time.monotonic()
                self._holds_all = now >= deadline
                if not self._running and now >= self._last_foreground + PAUSE_SECONDS:
                    return self._started
                self._change.wait(PAUSE_SECONDS / 4)

    def _may_start(self) -> bool:
        held_back = self._alone is not None and (self._holds_all or self._role.background)
        return self._running < self.jobs and not held_back

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self._alone == threading.get_ident():
            yield
            return
        with self._change:
            self._change.wait_for(self._may_start)
            self._running += 1
            self._started += 1
        try:
            yield
        finally:
            with self._change:
                self._running -= 1
                if not self._role.background:
                    self._last_foreground = time.monotonic()
                self._change.notify_all()
