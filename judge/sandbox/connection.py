"""The judge's end of one worker: turns requests into jobs, and the answers into outcomes. See worker/protocol.py."""

import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judge.model.errors import JudgeError
from judge.model.run import STDERR_KEPT, Exceeded, Isolation, Profile, RunOutcome, RunRequest
from judge.model.units import MIB
from judge.sandbox import transfer
from judge.sandbox.visible_paths import VisiblePaths
from judge.sandbox.worker import inherited_limits
from judge.sandbox.worker.folders import remove_tree, wait_until_unused
from judge.sandbox.worker.protocol import Channel, PeerGoneError, SandboxJob, close_all

if TYPE_CHECKING:
    from judge.sandbox.worker.protocol import WarmStart

_BOOT = "import sys; sys.path.append(sys.argv[1]); from worker.main import main; main(*sys.argv[2:])"
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_CATCHABLE_SIGNALS = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
_SPARE_SPACE = {Profile.SUBMISSION: 64 * MIB, Profile.BUILD: 512 * MIB, Profile.TRUSTED: 512 * MIB}
_OUR_CODE = os.path.dirname(__file__)
_HARMLESS_FLAGS = r"-[BOPbsu]+|-[WX].+"  # none keeps sitecustomize from running, or takes the script's place
# A real terminal would change what these write: Python's prompts would go to standard error, Node would echo and
# add colours, and Java would choose another encoding. They show a prompt without one.
_NEEDS_NO_PTY = r"python|pypy|node|java$"
_IMPORT_LINE = r"^(?:import +([\w, ]+)|from +(\w+) +import)"
# Importing these ahead changes nothing for the script. `random` seeds itself again after a fork.
_IMPORTED_AHEAD = frozenset(
    """argparse array bisect collections copy dataclasses datetime decimal enum fractions functools hashlib heapq
    itertools json math operator pathlib queue random re statistics string typing""".split()  # noqa: SIM905
)


class WorkerLostError(Exception):
    """The worker was killed or broke down. Another may do better."""


class WorkerRefusedError(JudgeError):
    """The host does not let a worker set up its level."""


class WorkerConnection:
    """Starts a worker, without waiting for it. One thread at a time may use it, but any may hang up."""

    def __init__(self, level: Isolation, scratch: Path) -> None:
        self._scratch = str(scratch / f"worker-{os.urandom(6).hex()}")
        self._ready = False
        self._channel, theirs = Channel.pair()
        try:
            self._pid = os.posix_spawn(
                sys.executable,
                [sys.executable, "-I", "-S", "-Xutf8", "-c", _BOOT, str(Path(__file__).parent), level, self._scratch],
                {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, theirs, 0),
                    (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_RDWR, 0),
                    (os.POSIX_SPAWN_DUP2, 1, 2),
                ],
                setpgroup=0,  # out of reach of the terminal's Ctrl-C
                setsigmask=(),
                setsigdef=_CATCHABLE_SIGNALS,
            )
        finally:
            os.close(theirs)

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._receive()
            self._ready = True

    def run(self, requests: Sequence[RunRequest], jobs: Sequence[SandboxJob]) -> tuple[list[RunOutcome], bool]:
        """Runs one program or a dialogue. Returns the outcomes, and whether an interactor was left waiting."""
        self.wait_until_ready()
        streams: list[int] = []
        folders: list[int] = []
        try:
            if len(requests) == 1:
                streams.append(transfer.nameless_file(requests[0].stdin, self._scratch))
                streams.append(transfer.nameless_file(None, self._scratch))
            self._send([vars(job) for job in jobs], streams)
            if any(job.has_files for job in jobs):
                folders = self._receive()[1]
                for folder, request in zip(folders, requests, strict=True):
                    transfer.fill(folder, request.files)
                self._send(None)
            (facts, left_waiting), _ = self._receive()
            stdout = streams[1] if streams else None
            outcomes = []
            for index, request in enumerate(requests):
                work_folder = folders[index] if folders else None
                outcomes.append(_outcome(request, facts[index], stdout, work_folder))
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
        if kind == "refused" and inherited_limits.behind_error(content) is not None:
            raise WorkerLostError(content)  # which says nothing about the level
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
        wait_until_unused(self._scratch)  # a worker outlives a killed supervisor, and may still be building a root
        remove_tree(self._scratch)


def _outcome(request: RunRequest, facts: dict[str, Any], stdout: int | None, folder: int | None) -> RunOutcome:
    limit = facts.pop("exceeded")
    exceeded = Exceeded(limit) if limit else None
    output = b"" if stdout is None else transfer.read_start(stdout, request.limits.output)
    files: dict[str, bytes] = {}
    if folder is not None and request.collect:
        files, cut = transfer.collect(folder, request.collect, request.limits.output)
        if cut and exceeded is None:
            exceeded = Exceeded.OUTPUT
    return RunOutcome(exceeded=exceeded, stdout=output, files=files, **facts)


def job_for(request: RunRequest, visible_paths: VisiblePaths, *, warm: bool) -> SandboxJob:
    """Turns a request into the plain values that a worker understands."""
    limits, env = request.limits, dict(request.env)
    program = request.argv[0]
    if os.sep not in program:
        import shutil

        program = shutil.which(program, path=env.get("PATH", os.defpath)) or program
    terminal = None
    if request.terminal and (request.warm or re.match(_NEEDS_NO_PTY, os.path.basename(program))):
        terminal = "pipe"
        env["PYTHONUNBUFFERED"] = "1"
    elif request.terminal:
        terminal = "pty"
    return SandboxJob(
        argv=(program, *request.argv[1:]),
        env=env,
        submission=request.profile is Profile.SUBMISSION,
        cpu=limits.time,
        wall=limits.wall,
        memory=limits.memory,
        output=limits.output,
        space=limits.output + sum(len(content) for _, content in request.files) + _SPARE_SPACE[request.profile],
        stderr_kept=STDERR_KEPT,
        visible=visible_paths.of(request.readable),
        has_files=bool(request.files or request.collect),
        warm=_warm_start(request, env, visible_paths) if warm and request.warm else None,
        repeated=request.repeated,
        terminal=terminal,
        cores=tuple(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else (),
    )


def _warm_start(request: RunRequest, env: dict[str, str], visible_paths: VisiblePaths) -> "WarmStart | None":
    """What a fork server needs for this request, or None if the request must start cold."""
    position = _script_position(request.argv)
    if position >= len(request.argv):
        return None
    script = request.argv[position]
    search = env["PYTHONPATH"].split(os.pathsep) if "PYTHONPATH" in env else []
    if not all(os.path.isabs(path) for path in (script, *search)):
        return None
    return position, _imports(script, tuple(search)), visible_paths.of((*request.readable, _OUR_CODE))


def _script_position(argv: tuple[str, ...]) -> int:
    """The index of the first argument that is not one of Python's harmless flags."""
    position = 1
    while position < len(argv):
        if argv[position] in ("-W", "-X"):
            position += 2
        elif re.fullmatch(_HARMLESS_FLAGS, argv[position]):
            position += 1
        else:
            break
    return position


@lru_cache(256)
def _imports(script: str, search: tuple[str, ...]) -> tuple[str, ...]:
    """The common modules that the script starts by importing, unless some file of its own may stand in for one."""
    try:
        names = [name for folder in (os.path.dirname(script), *search) for name in os.listdir(folder)]
        with open(script, errors="replace") as file:
            source = file.read(65536)
    except OSError:
        return ()
    if any(name.partition(".")[0] in sys.stdlib_module_names for name in names):
        return ()
    imported: list[str] = []
    for after_import, after_from in re.findall(_IMPORT_LINE, source, re.MULTILINE):
        imported += re.findall(r"\w+", after_import or after_from)
    return tuple(name for name in dict.fromkeys(imported) if name in _IMPORTED_AHEAD)
