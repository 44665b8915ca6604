"""The sandbox as the rest of the judge sees it: a pool of workers behind `Runner`."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from judge.model.errors import JudgeError
from judge.model.run import STDERR_KEPT, Dialogue, Isolation, Profile, RunOutcome, RunRequest
from judge.model.units import MIB
from judge.sandbox.link import Link, WorkerLostError
from judge.sandbox.worker.job import Job

_ATTEMPTS = 3


class Sandbox:
    """Runs commands from any number of threads. `scratch` is a folder for temporary files."""

    def __init__(
        self, *, scratch: Path, isolation: Isolation | None = None, warm: bool = True, hidden: Iterable[Path] = ()
    ) -> None:
        self._scratch = scratch.resolve()
        self._lock = threading.Condition()
        self._idle: dict[Link, int] = {}  # each with the thread that used it last
        self._busy: set[Link] = set()
        self._closed = False

    @property
    def isolation(self) -> Isolation:
        return Isolation.LIMITS

    def start(self) -> None:
        """Starts the first worker without waiting for it."""

    def run(self, request: RunRequest) -> RunOutcome:
        return self._perform(request)[0][0]

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        (first, second), left_waiting = self._perform(submission, interactor)
        return Dialogue(first, second, abandoned=left_waiting and not first.ok)

    def close(self) -> None:
        """Ends the runs under way, which raise JudgeError, and returns when nothing of them is left."""
        with self._lock:
            self._closed = True
            links = [*self._idle, *self._busy]
            self._idle.clear()
            for link in links:
                link.hang_up()
            links = [link for link in links if link not in self._busy]
        for link in links:
            link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _perform(self, *requests: RunRequest) -> tuple[list[RunOutcome], bool]:
        jobs = [_job(request) for request in requests]
        for _ in range(_ATTEMPTS):
            link = self._take()
            healthy = False
            try:
                result = link.run(requests, jobs)
                healthy = True
                return result
            except (WorkerLostError, OSError) as error:
                reason = str(error)
            finally:
                self._give_back(link, healthy)
        raise JudgeError(f"the sandbox failed: {reason}")

    def _take(self) -> Link:
        with self._lock:
            if self._closed:
                raise JudgeError("the run was stopped")
            me = threading.get_ident()
            link = max(self._idle, key=lambda link: self._idle[link] == me, default=None)
            link = link or Link(self.isolation, self._scratch)
            self._idle.pop(link, None)
            self._busy.add(link)
            return link

    def _give_back(self, link: Link, healthy: bool) -> None:
        with self._lock:
            self._busy.discard(link)
            if healthy and not self._closed:
                self._idle[link] = threading.get_ident()
                return
        link.close()


def _job(request: RunRequest) -> Job:
    limits = request.limits
    submission = request.profile is Profile.SUBMISSION
    env = dict(request.env)
    program = request.argv[0]
    if os.sep not in program:
        import shutil

        program = shutil.which(program, path=env.get("PATH", os.defpath)) or program
    return Job(
        argv=(program, *request.argv[1:]),
        env=env,
        submission=submission,
        cpu=limits.time,
        wall=limits.wall,
        memory=limits.memory,
        output=limits.output,
        space=limits.output + sum(len(content) for _, content in request.files) + (64 if submission else 512) * MIB,
        stderr_kept=STDERR_KEPT,
        has_files=bool(request.files or request.collect),
    )
