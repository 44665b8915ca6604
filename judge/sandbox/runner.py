"""The sandbox as the rest of the judge sees it: a pool of workers, at the best level that the host allows."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from msgspec.structs import replace

from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.run import Dialogue, Exceeded, Isolation, RunOutcome, RunRequest
from judge.sandbox.connection import WorkerConnection, WorkerLostError, WorkerRefusedError, job_for
from judge.sandbox.visible_paths import VisiblePaths
from judge.sandbox.worker import inherited_limits

Result = TypeVar("Result")

_ATTEMPTS = 3
_CLOSING_SECONDS = 10
_TERMINATED = (-signal.SIGTERM, 128 + signal.SIGTERM)  # the second is Java's way to say so
# More than a batch has between two runs, so that it does not have to start workers over and over.
_MAX_IDLE = max(8, 2 * (os.cpu_count() or 1))
_IDLE_SECONDS = 300.0


class Sandbox:
    """Runs commands from any number of threads.

    `scratch` is a folder for temporary files. `isolation` forces a level. `hidden` paths cannot be read even where
    they lie in one that a program may read, but a readable path inside a hidden one is seen. `max_idle` and
    `idle_seconds` bound the workers that are kept for later runs.
    """

    def __init__(
        self,
        *,
        scratch: Path,
        isolation: Isolation | None = None,
        warm: bool = True,
        hidden: Iterable[Path] = (),
        max_idle: int = _MAX_IDLE,
        idle_seconds: float = _IDLE_SECONDS,
    ) -> None:
        inherited_limits.raise_soft_limits()
        scratch = scratch.resolve()
        self._forced = isolation
        self._warm = warm
        self._visible_paths = VisiblePaths([*hidden, scratch])
        self._level: Isolation | None = None
        self._obstacles: dict[Isolation, str] = {}
        self._probing = threading.Lock()
        self._pool = WorkerPool(scratch, max_idle, idle_seconds)

    @property
    def isolation(self) -> Isolation:
        with self._probing:
            while self._level is None:
                self._probe(self._next_level())
            return self._level

    @property
    def obstacles(self) -> Mapping[Isolation, str]:
        """What failed at each level that was tried before the one in use."""
        return self._obstacles if self.isolation else {}

    def start(self) -> None:
        """Starts the first worker without waiting for it. Whatever fails is reported by the first run."""
        with self._probing, suppress(OSError):
            if self._level is None and not self._obstacles:
                self._pool.start_one(self._next_level())

    def hide(self, paths: Iterable[Path]) -> None:
        """Keeps further paths from every run that starts from now on."""
        self._visible_paths.hide(paths)

    def run(self, request: RunRequest) -> RunOutcome:
        outcome = self._perform(request)[0][0]
        if request.terminal and (outcome.exceeded is Exceeded.WALL or outcome.cpu_seconds > request.limits.time / 2):
            return _with_ordinary_times(outcome, self.run(replace(request, terminal=False)))
        return outcome

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        (first, second), left_waiting = self._perform(submission, interactor)
        return Dialogue(first, second, abandoned=left_waiting and not first.ok)

    def close(self) -> None:
        """Ends the runs under way, which raise JudgeError, and waits until nothing of them is left."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _next_level(self) -> Isolation:
        for level in [self._forced] if self._forced else reversed(Isolation):
            if level not in self._obstacles:
                return level
        if level is Isolation.LIMITS:
            raise JudgeError(f"the sandbox cannot start: {self._obstacles[level]}")
        message = f"the isolation level {level} is out of reach here ({self._obstacles[level]})"
        raise InputError(Diagnostic(message, fix="leave out --isolation, or see judge doctor"))

    def _probe(self, level: Isolation) -> None:
        """Tries a level. Only a refusal rules it out: a worker that was killed says nothing about the host."""
        if level is not Isolation.LIMITS and sys.platform != "linux":
            self._obstacles[level] = "this needs Linux"
            return
        try:
            self._attempt(level, WorkerConnection.wait_until_ready)
            self._level = level
        except WorkerRefusedError as refusal:
            self._obstacles[level] = str(refusal)

    def _perform(self, *requests: RunRequest) -> tuple[list[RunOutcome], bool]:
        def work(worker: WorkerConnection) -> tuple[list[RunOutcome], bool]:
            jobs = [job_for(request, self._visible_paths, warm=self._warm) for request in requests]
            return worker.run(requests, jobs)

        result = self._attempt(self.isolation, work)
        # systemd and SLURM stop a job by a signal to all its processes. A program that sent its own will do so again.
        if any(outcome.status in _TERMINATED for outcome in result[0]):
            return self._attempt(self.isolation, work)
        return result

    def _attempt(self, level: Isolation, work: Callable[[WorkerConnection], Result]) -> Result:
        """Does the work on a worker, and again on another if that one is lost."""
        for _ in range(_ATTEMPTS):
            try:
                with self._pool.borrow(level) as worker:
                    return work(worker)
            except (WorkerLostError, OSError) as error:
                reason = str(error)
        suspect = inherited_limits.behind_error(reason)
        if suspect is not None:
            raise JudgeError(inherited_limits.explain(suspect))
        raise JudgeError(f"the sandbox failed: {reason}")


def _with_ordinary_times(at_terminal: RunOutcome, ordinary: RunOutcome) -> RunOutcome:
    """Joins two runs of one request. Writing to a terminal is slow, and that must not cost a program its verdict."""
    if at_terminal.exceeded is None and ordinary.exceeded is None:
        return replace(at_terminal, cpu_seconds=ordinary.cpu_seconds, wall_seconds=ordinary.wall_seconds)
    last_wait = max(at_terminal.waits + at_terminal.final_waits, default=0)
    if ordinary.stdout.startswith(memoryview(at_terminal.stdout)[:last_wait]):
        return replace(ordinary, waits=at_terminal.waits, final_waits=at_terminal.final_waits)
    return ordinary


class WorkerPool:
    """Lends workers to threads. It keeps at most `max_idle` of them unused, and none for over `idle_seconds`."""

    def __init__(self, scratch: Path, max_idle: int, idle_seconds: float) -> None:
        self._scratch = scratch
        self._max_idle = max_idle
        self._idle_seconds = idle_seconds
        self._change = threading.Condition()
        self._idle: list[_IdleWorker] = []  # the longest idle first
        self._busy: set[WorkerConnection] = set()  # lent out, or being closed
        self._timer: threading.Timer | None = None
        self._closed = False

    def start_one(self, level: Isolation) -> None:
        """Starts a worker ahead of need, unless there is one."""
        with self._change:
            if not (self._idle or self._closed):
                self._add_idle(WorkerConnection(level, self._scratch))

    @contextmanager
    def borrow(self, level: Isolation) -> Iterator[WorkerConnection]:
        """Lends a worker. After any error its state is unknown, so it is closed."""
        worker = self._take(level)
        try:
            yield worker
        except BaseException:
            self._retire(worker)
            raise
        self._give_back(worker)

    def close(self) -> None:
        with self._change:
            self._closed = True
            if self._timer:
                self._timer.cancel()
            idle = [entry.worker for entry in self._idle]
            self._idle.clear()
            for worker in (*idle, *self._busy):
                worker.hang_up()
            self._change.wait_for(lambda: not self._busy, _CLOSING_SECONDS)
        for worker in idle:
            worker.close()

    def _take(self, level: Isolation) -> WorkerConnection:
        """Prefers the thread's last worker, for its fork servers, and then the last used, so that spares expire."""
        with self._change:
            if self._closed:
                raise JudgeError("the run was stopped")
            if self._idle:
                own = [entry for entry in self._idle if entry.thread == threading.get_ident()]
                chosen = (own or self._idle)[-1]
                self._idle.remove(chosen)
                worker = chosen.worker
            else:
                worker = WorkerConnection(level, self._scratch)
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: WorkerConnection) -> None:
        with self._change:
            if not self._closed and len(self._idle) < self._max_idle:
                self._busy.remove(worker)
                self._add_idle(worker)
                return
        self._retire(worker)

    def _add_idle(self, worker: WorkerConnection) -> None:
        self._idle.append(_IdleWorker(worker, threading.get_ident(), time.monotonic() + self._idle_seconds))
        self._set_timer()

    def _set_timer(self) -> None:
        """Has `_expire` called when the longest idle worker is due. The caller holds the lock."""
        if self._idle and self._timer is None:
            self._timer = threading.Timer(self._idle[0].expires - time.monotonic(), self._expire)
            self._timer.daemon = True
            self._timer.start()

    def _expire(self) -> None:
        expired = []
        with self._change:
            while self._idle and self._idle[0].expires <= time.monotonic():
                expired.append(self._idle.pop(0).worker)
            self._busy.update(expired)
            self._timer = None
            self._set_timer()
        for worker in expired:
            self._retire(worker)

    def _retire(self, worker: WorkerConnection) -> None:
        """Closes a busy worker. The caller must not hold the lock, since that takes a while."""
        try:
            worker.close()
        finally:
            with self._change:
                self._busy.remove(worker)
                self._change.notify_all()


class _IdleWorker(NamedTuple):
    worker: WorkerConnection
    thread: int  # the one that used it last
    expires: float
