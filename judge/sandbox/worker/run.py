"""One running program: what it has used so far, and whether that is too much."""

from __future__ import annotations

import os
import resource
import time

from . import usage
from .job import MAX_TASKS
from .rooms import kill
from .start import RSS_UNIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .job import Job
    from .rooms import Room
    from .start import Ending, Process

    Starter = Callable[[Job, Room, dict[str, int]], Process]

PIPE_SIZE = 65536
_CUT = b"\n[...]\n"
_CLOSE_INTERVAL = 0.05  # between the looks that also read each thread and the work folder
_STARVED_FACTOR, _STARVED_SECONDS = 20, 30
_WORKER = "/proc/self"


class RunError(Exception):
    """The run says nothing about the program, and another try would fare no better."""


class Run:
    def __init__(self, job: Job, room: Room, stdin: int, stdout: int, start: Starter) -> None:
        self.job, self.room = job, room
        self.ending: Ending | None = None
        self.exceeded: str | None = None
        self.cpu = 0.0
        self.memory = 0
        self.queued = 0.0  # seconds for which the program was kept from a processor
        self.excused = 0.0  # further seconds that do not count as its wall time
        self.elapsed = 0.0
        self.waits_for: list[Run] = []  # the other side of a dialogue
        self.pids: list[int] = []
        self._usage = usage.Usage()
        self._queues: dict[str, float] = {}
        self._stdout = stdout
        self._head = self._tail = b""
        self._cut = False
        self._close_look_due = _CLOSE_INTERVAL
        self._oom_kills: int | None = None
        self.stderr, stderr = os.pipe()
        self._trouble, trouble = os.pipe()
        os.set_blocking(self.stderr, False)
        os.set_blocking(self._trouble, False)
        self._began = time.monotonic()
        self.process = start(job, room, {"stdin": stdin, "stdout": stdout, "stderr": stderr, "trouble": trouble})
        os.close(stderr)
        os.close(trouble)

    @property
    def failed(self) -> bool:
        return self.exceeded is not None or (self.ending is not None and self.ending[0] != 0)

    def read_stderr(self) -> int:
        """Keeps the start and the end. Returns how much there was to read."""
        try:
            data = os.read(self.stderr, PIPE_SIZE)
        except BlockingIOError:
            return 0
        half = self.job.stderr_kept // 2
        room = half - len(self._head)
        self._head += data[:room]
        tail = self._tail + data[room:]
        self._cut = self._cut or len(tail) > half
        self._tail = tail[-half:]
        return len(data)

    def look(self) -> None:
        """Measures the program, and stops it if it has passed a limit."""
        self.elapsed = time.monotonic() - self._began
        self._measure()
        closely = self.elapsed >= self._close_look_due
        if closely:
            self._close_look_due = self.elapsed + _CLOSE_INTERVAL
            self._measure_closely()
        if limit := self._passed(closely):
            self.stop(limit)
        elif closely and self._out_of_time():
            self.stop("wall")

    def threads(self) -> list[str]:
        return [task for pid in self.pids for task in usage.threads(pid)]

    def is_runnable(self) -> bool:
        return self.ending is None and (self._usage.runnable or any(map(usage.is_runnable, self.threads())))

    def _measure(self) -> None:
        before = self._usage
        if usage.HAS_PROC:
            self.pids = self.room.processes(self.process.pid)
            now = self._usage = usage.measure(self.pids)
        else:
            now = self._usage = usage.measure_group(self.process.pid)
        self.cpu = max(self.cpu, now.cpu)
        # A sum must last for two looks: between fork and exec, a child seems to hold all its parent's memory.
        self.memory = max(self.memory, now.peak, min(now.resident, before.resident))

    def _measure_closely(self) -> None:
        # Our own waits count too, since a program that writes much to stderr waits for us.
        queues = {task: usage.queue_seconds(task) for task in [*self.threads(), _WORKER]}
        self._queues.setdefault(_WORKER, queues[_WORKER])
        # Threads wait side by side, so only the longest wait has delayed the program.
        self.queued += max(total - self._queues.get(task, 0.0) for task, total in queues.items())
        self._queues = queues
        if self.job.submission:
            self.memory = max(self.memory, usage.shared_memory_bound(self.process.pid))
        if self._oom_kills is None:
            self._oom_kills = _oom_kills()

    def _out_of_time(self) -> bool:
        waited = self.elapsed - self.excused
        if waited > self.job.wall * _STARVED_FACTOR + _STARVED_SECONDS:
            raise RunError("the machine is too busy to run a program; try again when it has less to do")
        if waited - self.queued <= self.job.wall:
            return False
        # The wait that a thread is in now shows only when it is over.
        return not any(run.is_runnable() for run in (self, *self.waits_for))

    def _passed(self, folder_too: bool) -> str | None:
        job = self.job
        if self._usage.tasks > MAX_TASKS or self.memory > job.memory:
            return "memory"
        if os.fstat(self._stdout).st_size > job.output or (folder_too and self.room.overfull(job.space)):
            return "output"
        return "cpu" if self.cpu > job.cpu else None

    def stop(self, limit: str | None = None) -> None:
        if self.ending is None:
            self.exceeded = self.exceeded or limit
            kill(self.process.pid)
            self.reap(wait=True, killed=True)

    def reap(self, *, wait: bool = False, killed: bool = False) -> None:
        self.ending = self.process.reap(wait=wait)
        if self.ending is None:
            return
        self.elapsed = time.monotonic() - self._began
        self.room.end_processes(self.process.pid)
        status, cpu, memory = self.ending
        self.cpu = max(self.cpu, cpu)
        # A child's peak starts at the size of the worker that made it, which is no fault of the program.
        if memory > self.job.memory and memory <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT:
            memory = self.job.memory
        self.memory = max(self.memory, memory)
        self.exceeded = self.exceeded or self._passed(True)
        if status == 9 and not killed and not self.exceeded and self._oom_kills not in (None, _oom_kills()):
            raise RunError("the machine ran out of memory; close other programs, or run fewer jobs at once")

    def _check_room_to_write(self) -> None:
        if self.room.disk_is_full(try_it=self.failed or self.job.has_files):
            raise RunError(f"the disk that holds {os.path.dirname(self.room.path)} is full; free some space")
        if 0 <= resource.getrlimit(resource.RLIMIT_FSIZE)[1] <= os.fstat(self._stdout).st_size:
            raise RunError("the judge's own limit on the size of files cut an output short; raise `ulimit -f`")

    def facts(self) -> dict[str, Any]:
        """Call once, when nothing of the program is left."""
        assert self.ending is not None
        for _ in range(16):  # a program can make its pipe that much larger
            if self.read_stderr() < PIPE_SIZE:
                break
        try:
            trouble = os.read(self._trouble, 4096)
        except BlockingIOError:
            trouble = b""
        os.close(self.stderr)
        os.close(self._trouble)
        if trouble:
            raise OSError(f"cannot start {self.job.argv[0]}: {trouble.decode(errors='replace')}")
        if not self.exceeded:
            self._check_room_to_write()
        return {
            "status": os.waitstatus_to_exitcode(self.ending[0]),
            "exceeded": self.exceeded,
            "cpu_seconds": self.cpu,
            "wall_seconds": self.elapsed,
            "memory_bytes": self.memory,
            "stderr": self._head + (_CUT + self._tail[len(_CUT) :] if self._cut else self._tail),
            "warm": self.process.warm,
        }


def _oom_kills() -> int:
    return usage.field(usage.read("/proc/vmstat"), b"oom_kill ")
