"""The judge's end of one worker. worker/serve.py describes what the two say to each other."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from judge.model.errors import JudgeError
from judge.model.run import Exceeded, Isolation, RunOutcome, RunRequest
from judge.sandbox import transfer
from judge.sandbox.worker.channel import Channel, PeerGoneError, close_all
from judge.sandbox.worker.folders import remove_tree
from judge.sandbox.worker.job import Job

_BOOT = "import sys; sys.path.append(sys.argv[1]); from worker.main import main; main(*sys.argv[2:])"
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class WorkerLostError(Exception):
    """The worker was killed or broke down. Another may do better."""


class WorkerRefusedError(JudgeError):
    """The host does not let a worker set up its level."""


class Link:
    """Starting does not wait for the worker. One thread at a time may use a link, but any may hang up."""

    def __init__(self, level: Isolation, scratch: Path) -> None:
        self._home = str(scratch / f"worker-{os.urandom(6).hex()}")
        self._ready = False
        self._channel, theirs = Channel.pair()
        try:
            self._pid = os.posix_spawn(
                sys.executable,
                [sys.executable, "-I", "-S", "-Xutf8", "-c", _BOOT, str(Path(__file__).parent), level, self._home],
                {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, theirs, 0),
                    (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_RDWR, 0),
                    (os.POSIX_SPAWN_DUP2, 1, 2),
                ],
                setpgroup=0,  # out of reach of the terminal's Ctrl-C
                setsigmask=(),
                setsigdef=(signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM, signal.SIGCHLD),
            )
        finally:
            os.close(theirs)

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._receive()
            self._ready = True

    def run(self, requests: Sequence[RunRequest], jobs: Sequence[Job]) -> tuple[list[RunOutcome], bool]:
        """The outcomes of one program or of a dialogue, and whether an interactor was left waiting."""
        self.wait_until_ready()
        streams: list[int] = []
        folders: list[int] = []
        try:
            if len(requests) == 1:
                streams.append(transfer.nameless_file(requests[0].stdin, self._home))
                streams.append(transfer.nameless_file(None, self._home))
            self._send([vars(job) for job in jobs], streams)
            if any(job.has_files for job in jobs):
                folders = self._receive()[1]
                for folder, request in zip(folders, requests, strict=True):
                    transfer.fill(folder, request.files)
                self._send(None)
            (facts, left_waiting), _ = self._receive()
            outcomes = [
                _outcome(request, facts[index], streams[1] if streams else None, folders[index] if folders else None)
                for index, request in enumerate(requests)
            ]
            if folders:
                self._send(None)
            return outcomes, left_waiting
        finally:
            close_all(streams + folders)

    def _send(self, message: object, fds: Sequence[int] = ()) -> None:
        try:
            self._channel.send(message, fds)
        except PeerGoneError:
            raise WorkerLostError("its worker process was killed") from None

    def _receive(self) -> tuple[Any, list[int]]:
        try:
            (kind, content), fds = self._channel.receive()
        except PeerGoneError:
            raise WorkerLostError("its worker process was killed") from None
        if kind == "broke":
            raise WorkerLostError(content)
        if kind == "refused":
            raise WorkerRefusedError(content)
        if kind == "failed":
            raise JudgeError(content)
        return content, fds

    def hang_up(self) -> None:
        self._channel.hang_up()

    def close(self) -> None:
        """Returns when the worker, its programs and its folders are gone."""
        self._channel.hang_up()
        self._channel.close()
        with suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
        remove_tree(self._home)


def _outcome(request: RunRequest, facts: dict[str, Any], stdout: int | None, folder: int | None) -> RunOutcome:
    exceeded = facts.pop("exceeded")
    output = b"" if stdout is None else transfer.read_start(stdout, request.limits.output)
    files: dict[str, bytes] = {}
    if folder is not None and request.collect:
        files, cut = transfer.collect(folder, request.collect, request.limits.output)
        exceeded = exceeded or (Exceeded.OUTPUT if cut else None)
    return RunOutcome(exceeded=exceeded and Exceeded(exceeded), stdout=output, files=files, **facts)
