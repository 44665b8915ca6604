"""Starts a program in a room, by fork and exec."""

from __future__ import annotations

import os
import resource
import sys

from . import confine
from .job import Job
from .rooms import started

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .rooms import Room, Rooms

    Ending = tuple[int, float, int]  # wait status, CPU seconds, peak memory

if confine.LINUX:
    from . import vfork

_SPAWNER = vfork.spawner() if confine.LINUX else None
_OPEN_FILES = 512
# With this much beyond the memory limit, endless recursion always meets that limit first.
_STACK_SLACK = 8 * 2**20
# Each thread reserves as much as the main stack, and the kernel refuses to reserve more than it has.
_LARGEST_STACK = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Process:
    """A program that is the worker's own child."""

    warm = False
    fd: int | None = None  # becomes readable when the program has ended; else SIGCHLD tells

    def __init__(self, pid: int) -> None:
        self.pid = pid
        started.add(pid)

    def reap(self, *, wait: bool) -> Ending | None:
        pid, status, used = os.wait4(self.pid, 0 if wait else os.WNOHANG)
        if not pid:
            return None
        started.discard(pid)
        return status, used.ru_utime + used.ru_stime, used.ru_maxrss * RSS_UNIT


def stack_limit(job: Job) -> tuple[int, tuple[int, int]]:
    """The hard limit stays, since programs that recurse deeply often begin by asking for an endless stack."""
    size = min(job.memory + _STACK_SLACK, _LARGEST_STACK)
    kind, (soft, _) = confine.within_reach(resource.RLIMIT_STACK, size - size % 2**16)
    return kind, (soft, resource.getrlimit(kind)[1])


def guards_for(job: Job, room: Room) -> dict[str, Any]:
    """The limits here are backstops. Those that decide a verdict are watched from outside."""
    rlimits = [
        confine.within_reach(resource.RLIMIT_CPU, int(job.cpu * 2) + 2),
        confine.within_reach(resource.RLIMIT_FSIZE, job.space),
        confine.within_reach(resource.RLIMIT_NOFILE, _OPEN_FILES),
        stack_limit(job),
    ]
    return {**room.guards, "folder": room.path, "rlimits": rlimits + room.guards.get("rlimits", [])}


def environment(job: Job, room: Room) -> dict[str, str]:
    return {"HOME": room.path, "TMPDIR": room.path, **job.env}


def execute(argv: tuple[str, ...], env: dict[str, str], guards: dict[str, Any], handles: dict[str, int]) -> Process:
    if spawner := _SPAWNER:

        def spawn() -> int:
            return spawner.spawn(lambda: confine.enter(guards, handles), argv, env, handles["trouble"])

        return Process(confine.create(spawn, handles))
    pid = confine.fork(guards, handles)
    if pid == 0:
        try:
            os.execve(argv[0], argv, env)
        except BaseException as error:
            confine.give_up(handles["trouble"], error)
    return Process(pid)


def start_cold(job: Job, room: Room, streams: dict[str, int]) -> Process:
    return execute(job.argv, environment(job, room), guards_for(job, room), {**room.handles, **streams})


def rehearse(rooms: Rooms) -> None:
    """Takes a child through every step but the exec, since some hosts refuse only a late one."""
    job = Job(submission=True, cpu=1.0, memory=2**24, space=2**20, sight=((), ()))
    room = rooms.open(job)
    reader, writer = os.pipe()
    pid = confine.fork(guards_for(job, room), {**room.handles, "stdin": 0, "stdout": 1, "stderr": 2, "trouble": writer})
    if pid == 0:
        os._exit(0)
    os.close(writer)
    trouble, status = os.read(reader, 4096), os.waitpid(pid, 0)[1]
    os.close(reader)
    room.end_processes(pid)
    room.close()
    if status:
        raise OSError(trouble.decode() or "a confined process was killed")


def move_to(pid: int, cores: tuple[int, ...]) -> None:
    """The process's children inherit its cores. It only saves time, so a refusal does no harm."""
    try:
        if cores:
            os.sched_setaffinity(pid, cores)
    except OSError:
        pass
