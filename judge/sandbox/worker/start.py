"""Starts a program in its jail: cold, by fork and exec, or warm, from a fork server."""

from __future__ import annotations

import os
import resource
import select
import stat
import sys

from . import confine
from .fork_server import CHANNEL
from .inherited_limits import OPEN_FILES
from .jail import cached, kill, started
from .protocol import Channel, PeerGoneError, SandboxJob, close_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .jail import Jail, LimitsLevel
    from .protocol import WarmStart
    from .vfork import Spawner

    ExitReport = tuple[int, float, int]  # wait status, CPU seconds, peak memory

# With this much beyond the memory limit, endless recursion always meets that limit first.
_STACK_SLACK = 8 * 2**20
# Each thread reserves as much as the main stack, and the kernel refuses to reserve more than it has.
_LARGEST_STACK = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_HOOK = os.path.join(os.path.dirname(__file__), "hook")
_HOOK_SECONDS = 30.0  # for an interpreter to reach the hook
_MAX_REMEMBERED = 64


class ChildProcess:
    """A program that is the worker's own child."""

    warm = False
    fd: int | None = None  # becomes readable when the program has ended; else SIGCHLD tells

    def __init__(self, pid: int) -> None:
        self.pid = pid
        started.add(pid)

    def reap(self, *, wait: bool) -> ExitReport | None:
        pid, status, used = os.wait4(self.pid, 0 if wait else os.WNOHANG)
        if not pid:
            return None
        started.discard(pid)
        return status, used.ru_utime + used.ru_stime, used.ru_maxrss * RSS_UNIT


def stack_limit(job: SandboxJob) -> tuple[int, tuple[int, int]]:
    """Sets only the soft limit, since programs that recurse deeply often begin by asking for an endless stack."""
    size = min(job.memory + _STACK_SLACK, _LARGEST_STACK)
    kind, (soft, _) = confine.capped_rlimit(resource.RLIMIT_STACK, size - size % 2**16)
    return kind, (soft, resource.getrlimit(kind)[1])


def restrictions_for(job: SandboxJob, jail: Jail) -> dict[str, Any]:
    """Adds rlimits to the jail's restrictions. They are backstops: a verdict's limits are watched from outside."""
    rlimits = [
        confine.capped_rlimit(resource.RLIMIT_CPU, int(job.cpu * 2) + 2),
        confine.capped_rlimit(resource.RLIMIT_FSIZE, job.space),
        confine.capped_rlimit(resource.RLIMIT_NOFILE, OPEN_FILES),
        stack_limit(job),
    ]
    return {**jail.restrictions, "folder": jail.path, "rlimits": rlimits + jail.restrictions.get("rlimits", [])}


def environment(job: SandboxJob, jail: Jail) -> dict[str, str]:
    return {"HOME": jail.path, "TMPDIR": jail.path, **job.env}


def execute(
    spawner: Spawner | None,
    argv: tuple[str, ...],
    env: dict[str, str],
    restrictions: dict[str, Any],
    handles: dict[str, int],
) -> ChildProcess:
    """Starts a confined program, by vfork if there is a spawner and otherwise by fork."""
    if spawner:

        def spawn() -> int:
            return spawner.spawn(lambda: confine.enter(restrictions, handles), argv, env, handles["error_pipe"])

        return ChildProcess(confine.create(spawn, handles))
    pid = confine.fork(restrictions, handles)
    if pid == 0:
        try:
            os.execve(argv[0], argv, env)
        except BaseException as error:
            confine.give_up(handles["error_pipe"], error)
    return ChildProcess(pid)


def dry_run(level: LimitsLevel) -> None:
    """Takes a child through every step but the exec, since some hosts refuse only a late one."""
    job = SandboxJob(submission=True, cpu=1.0, memory=2**24, space=2**20, visible=((), ()))
    jail = level.open(job)
    reader, writer = os.pipe()
    streams = {"stdin": 0, "stdout": 1, "stderr": 2, "error_pipe": writer}
    pid = confine.fork(restrictions_for(job, jail), {**jail.handles, **streams})
    if pid == 0:
        os._exit(0)
    os.close(writer)
    error = os.read(reader, 4096)
    _, status = os.waitpid(pid, 0)
    os.close(reader)
    jail.end_processes(pid)
    jail.close()
    if status:
        raise OSError(error.decode() or "a confined process was killed")


def set_affinity(pid: int, cores: tuple[int, ...]) -> None:
    """Pins a process and its future children to cores. It only saves time, so a refusal does no harm."""
    try:
        if cores:
            os.sched_setaffinity(pid, cores)
    except OSError:
        pass


class WarmProcess(ChildProcess):
    """A program that is a fork server's child."""

    warm = True

    def __init__(self, pid: int, server: ForkServer) -> None:
        self.pid = pid
        self.fd = server.channel.fd
        self._server = server

    def reap(self, *, wait: bool) -> ExitReport:
        self._server.busy = False
        status, cpu, memory = self._server.receive()
        return status, cpu, memory * RSS_UNIT


class ForkServer:
    """The worker's end of one fork server. fork_server.py is the other."""

    def __init__(
        self, spawner: Spawner | None, job: SandboxJob, warm_start: WarmStart, jail: Jail, script: str, piped: bool
    ) -> None:
        position, imports, _ = warm_start
        self.busy = False
        self._jail = jail
        self.channel, theirs = Channel.pair()
        os.set_inheritable(theirs, True)
        # Python sets up its streams by their kind, before we get to swap them.
        pipe = os.pipe()
        file = os.open(os.devnull, os.O_RDWR)
        stdin, stdout = pipe if piped else (file, file)
        handles = {**jail.handles, "stdin": stdin, "stdout": stdout, "stderr": pipe[1], "error_pipe": file}
        self._env = environment(job, jail)
        env = {**self._env, "PYTHONPATH": _HOOK, CHANNEL: str(theirs)}
        restrictions = {"folder": jail.path, "rlimits": [stack_limit(job)]}
        self._process = execute(spawner, (*job.argv[:position], script), env, restrictions, handles)
        close_all([theirs])
        try:
            self.channel.send((job.env.get("PYTHONPATH"), imports))
            self.works = bool(select.select([self.channel.fd], [], [], _HOOK_SECONDS)[0])
            if self.works:
                self.channel.receive()
        except PeerGoneError:
            self.works = False
        close_all([*pipe, file])

    def fork(self, job: SandboxJob, position: int, jail: Jail, streams: dict[str, int]) -> ChildProcess:
        set_affinity(self._process.pid, job.cores)
        handles = {**jail.handles, **streams}
        folders = {name: value for name, value in environment(job, jail).items() if value != self._env[name]}
        request = (restrictions_for(job, jail), list(handles), job.argv[position + 1 :], folders)
        try:
            self.channel.send(request, list(handles.values()))
        except PeerGoneError:
            raise OSError("a fork server was killed") from None
        self.busy = True
        return WarmProcess(self.receive(), self)

    def receive(self) -> Any:
        try:
            return self.channel.receive()[0]
        except PeerGoneError:
            raise OSError("a fork server was killed") from None

    def close(self) -> None:
        kill(self._process.pid)
        self._process.reap(wait=True)
        self.channel.close()
        self._jail.close()


class Launcher:
    """Starts each program from a fork server where that works and pays, and otherwise cold."""

    def __init__(self, level: LimitsLevel, spawner: Spawner | None) -> None:
        self._level = level
        self._spawner = spawner
        self._seen: dict[object, object] = {}
        self._servers: dict[object, ForkServer] = {}
        self._reach_hook: dict[object, bool] = {}

    def start(self, job: SandboxJob, jail: Jail, streams: dict[str, int]) -> ChildProcess:
        if job.warm:
            piped = stat.S_ISFIFO(os.fstat(streams["stdin"]).st_mode)
            server = self._server(job, job.warm, piped)
            if server and server.works and not server.busy:
                return server.fork(job, job.warm[0], jail, streams)
        handles = {**jail.handles, **streams}
        return execute(self._spawner, job.argv, environment(job, jail), restrictions_for(job, jail), handles)

    def _server(self, job: SandboxJob, warm_start: WarmStart, piped: bool) -> ForkServer | None:
        position, _, visible = warm_start
        key = (job.argv[: position + 1], tuple(job.env.items()), warm_start, job.memory, piped)
        # A fork server costs more than a cold start, and many programs run only once.
        first_job = cached(self._seen, key, lambda: job, max_size=_MAX_REMEMBERED)
        if first_job is job and not job.repeated:
            return None

        def make(script: str) -> ForkServer:
            jail = self._level.open_for_fork_server(job, visible)
            return ForkServer(self._spawner, job, warm_start, jail, script, piped)

        def reaches_hook() -> bool:
            # An interpreter that missed the hook would run the script unconfined, so it first gets an empty one.
            trial = make(os.devnull)
            trial.close()
            return trial.works

        env = tuple(item for item in job.env.items() if item[0] != "PYTHONPATH")
        interpreter = (job.argv[:position], env)
        if not cached(self._reach_hook, interpreter, reaches_hook, max_size=_MAX_REMEMBERED):
            return None
        return cached(self._servers, key, lambda: make(job.argv[position]), ForkServer.close)
