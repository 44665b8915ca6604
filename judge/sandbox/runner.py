"""The sandbox as the rest of the judge sees it: a pool of workers, at the best level that the host allows."""

import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.run import Dialogue, Isolation, RunOutcome, RunRequest
from judge.sandbox.connection import WorkerConnection, WorkerLostError, WorkerRefusedError, job_for
from judge.sandbox.visible_paths import VisiblePaths

Result = TypeVar("Result")

_ATTEMPTS = 3
_CLOSING_SECONDS = 10


class Sandbox:
    """Runs commands from any number of threads.

    `scratch` is a folder for temporary files. `isolation` forces a level. `hidden` paths cannot be read even where
    they lie in one that a program may read, but a readable path inside a hidden one is seen.
    """

    def __init__(
        self, *, scratch: Path, isolation: Isolation | None = None, warm: bool = True, hidden: Iterable[Path] = ()
    ) -> None:
        self._scratch = scratch.resolve()
        self._forced = isolation
        self._warm = warm
        self._visible_paths = VisiblePaths([*hidden, self._scratch])
        self._level: Isolation | None = None
        self._obstacles: dict[Isolation, str] = {}
        self._probing = threading.Lock()
        self._pool = threading.Condition()
        self._idle: dict[WorkerConnection, int] = {}  # each with the thread that used it last
        self._busy: set[WorkerConnection] = set()
        self._closed = False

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
        with self._probing, self._pool, suppress(OSError):
            if self._level is None and not (self._idle or self._closed or self._obstacles):
                self._idle[WorkerConnection(self._next_level(), self._scratch)] = threading.get_ident()

    def hide(self, paths: Iterable[Path]) -> None:
        """Keeps further paths from every run that starts from now on."""
        self._visible_paths.hide(paths)

    def run(self, request: RunRequest) -> RunOutcome:
        return self._perform(request)[0][0]

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        (first, second), left_waiting = self._perform(submission, interactor)
        return Dialogue(first, second, abandoned=left_waiting and not first.ok)

    def close(self) -> None:
        """Ends the runs under way, which raise JudgeError, and waits until nothing of them is left."""
        with self._pool:
            self._closed = True
            idle, self._idle = self._idle, {}
            for link in (*idle, *self._busy):
                link.hang_up()
            self._pool.wait_for(lambda: not self._busy, _CLOSING_SECONDS)
        for link in idle:
            link.close()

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
        """Only a refusal lowers the level. A worker that was killed says nothing about the host."""
        if level is not Isolation.LIMITS and sys.platform != "linux":
            self._obstacles[level] = "this needs Linux"
            return
        try:
            self._attempt(level, WorkerConnection.wait_until_ready)
            self._level = level
        except WorkerRefusedError as refusal:
            self._obstacles[level] = str(refusal)

    def _perform(self, *requests: RunRequest) -> tuple[list[RunOutcome], bool]:
        def work(link: WorkerConnection) -> tuple[list[RunOutcome], bool]:
            return link.run(requests, [job_for(request, self._visible_paths, warm=self._warm) for request in requests])

        return self._attempt(self.isolation, work)

    def _attempt(self, level: Isolation, work: Callable[[WorkerConnection], Result]) -> Result:
        for _ in range(_ATTEMPTS):
            link, healthy = None, False
            try:
                link = self._take(level)
                result = work(link)
                healthy = True
                return result
            except (WorkerLostError, OSError) as error:
                reason = str(error)
            finally:
                if link:
                    self._give_back(link, healthy)
        raise JudgeError(f"the sandbox failed: {reason}")

    def _take(self, level: Isolation) -> WorkerConnection:
        """The thread's last worker if it is free, since that one holds its warm interpreters."""
        with self._pool:
            if self._closed:
                raise JudgeError("the run was stopped")
            me = threading.get_ident()
            link = max(self._idle, key=lambda link: self._idle[link] == me, default=None) or WorkerConnection(
                level, self._scratch
            )
            self._idle.pop(link, None)
            self._busy.add(link)
            return link

    def _give_back(self, link: WorkerConnection, healthy: bool) -> None:
        with self._pool:
            if healthy and not self._closed:
                self._busy.remove(link)
                self._idle[link] = threading.get_ident()
                return
        try:
            link.close()
        finally:
            with self._pool:
                self._busy.remove(link)
                self._pool.notify_all()
