"""Monitors one running program: what it has used so far, and whether that is too much."""

from __future__ import annotations

import os
import resource
import time

from . import inherited_limits, usage
from .folders import space_used
from .jail import kill
from .protocol import MAX_TASKS
from .start import RSS_UNIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .jail import Jail
    from .protocol import SandboxJob
    from .start import ChildProcess, ExitReport

    Starter = Callable[[SandboxJob, Jail, dict[str, int]], ChildProcess]

PIPE_SIZE = 65536
_CUT = b"\n[...]\n"
_FULL_POLL_INTERVAL = 0.05  # between the polls that also read each thread and the work folder
_STARVED_FACTOR, _STARVED_SECONDS = 20, 30
_WORKER = "/proc/self"


class RunError(Exception):
    """The run says nothing about the program, and another try would fare no better."""


class MonitoredRun:
    """Starts a program, and keeps its measurements until it has ended."""

    def __init__(self, job: SandboxJob, jail: Jail, stdin: int, stdout: int, output: int, start: Starter) -> None:
        """`output` is where all that the program writes to `stdout` ends up."""
        too_low = inherited_limits.too_low_to_start(job)
        if too_low is not None:
            raise RunError(inherited_limits.explain(too_low))
        self.job, self.jail = job, jail
        self.ending: ExitReport | None = None
        self.exceeded: str | None = None
        self.cpu = 0.0
        self.memory = 0
        self.queued = 0.0  # seconds for which the program was kept from a processor
        self.excused = 0.0  # further seconds that do not count as its wall time
        self.elapsed = 0.0
        self.waits_for: list[MonitoredRun] = []  # the other side of a dialogue
        self.pids: list[int] = []
        self._usage = usage.ResourceUsage()
        self._queues: dict[str, float] = {}
        self._queues_read_at = 0.0
        self._held_up = False  # since then, its standard error may have been full
        self._stdout = output
        self._head = self._tail = b""
        self._cut = False
        self._full_poll_due = _FULL_POLL_INTERVAL
        self._oom_kills: int | None = None
        self.stderr, stderr = os.pipe()
        self._error_pipe, error_pipe = os.pipe()
        os.set_blocking(self.stderr, False)
        os.set_blocking(self._error_pipe, False)
        self._began = time.monotonic()
        self.process = start(job, jail, {"stdin": stdin, "stdout": stdout, "stderr": stderr, "error_pipe": error_pipe})
        os.close(stderr)
        os.close(error_pipe)

    @property
    def failed(self) -> bool:
        return self.exceeded is not None or (self.ending is not None and self.ending[0] != 0)

    def read_stderr(self) -> int:
        """Reads standard error, of which the start and the end are kept. Returns how much there was to read."""
        try:
            data = os.read(self.stderr, PIPE_SIZE)
        except BlockingIOError:
            return 0
        self._held_up = self._held_up or len(data) >= PIPE_SIZE // 4
        half = self.job.stderr_kept // 2
        free = half - len(self._head)
        self._head += data[:free]
        tail = self._tail + data[free:]
        self._cut = self._cut or len(tail) > half
        self._tail = tail[-half:]
        return len(data)

    def poll(self) -> None:
        """Measures the program, and stops it if it has passed a limit."""
        self.elapsed = time.monotonic() - self._began
        self._measure()
        in_full = self.elapsed >= self._full_poll_due
        if in_full:
            self._full_poll_due = self.elapsed + _FULL_POLL_INTERVAL
            self._measure_in_full()
        limit = self._exceeded_limit(in_full)
        if limit:
            self.stop(limit)
        elif in_full and self._out_of_time():
            self.stop("wall")

    def threads(self) -> list[str]:
        return [task for pid in self.pids for task in usage.threads(pid)]

    def is_runnable(self) -> bool:
        return self.ending is None and (self._usage.runnable or any(map(usage.is_runnable, self.threads())))

    def _measure(self) -> None:
        before = self._usage
        if usage.HAS_PROC:
            self.pids = self.jail.processes(self.process.pid)
            now = self._usage = usage.measure(self.pids)
        else:
            now = self._usage = usage.measure_group(self.process.pid)
        self.cpu = max(self.cpu, now.cpu)
        # A sum must last for two polls: between fork and exec, a child seems to hold all its parent's memory.
        self.memory = max(self.memory, now.peak, min(now.resident, before.resident))

    def _measure_in_full(self) -> None:
        self._measure_queueing()
        if self.job.submission:
            self.memory = max(self.memory, usage.shared_memory_bound(self.process.pid))
        if self._oom_kills is None:
            self._oom_kills = _oom_kills()

    def _measure_queueing(self) -> None:
        queues = {task: usage.queue_seconds(task) for task in [*self.threads(), _WORKER]}
        self._queues.setdefault(_WORKER, queues[_WORKER])
        delays = {task: total - self._queues.get(task, 0.0) for task, total in queues.items()}
        # Our own delay counts only if the program waited for us, or in place of a thread's that we could not read.
        if not self._held_up and self._queues.keys() <= queues.keys():
            delays[_WORKER] = 0.0
        # Threads may queue in turn or side by side. A single delay may have begun before this interval.
        interval = self.elapsed - self._queues_read_at
        self.queued += max(*delays.values(), min(sum(delays.values()), interval))
        self._queues, self._queues_read_at, self._held_up = queues, self.elapsed, False

    def _out_of_time(self) -> bool:
        waited = self.elapsed - self.excused
        if waited > self.job.wall * _STARVED_FACTOR + _STARVED_SECONDS:
            raise RunError("the machine is too busy to run a program; try again when it has less to do")
        if waited - self.queued <= self.job.wall:
            return False
        # The wait that a thread is in now shows only when it is over.
        if any(run.is_runnable() for run in (self, *self.waits_for)):
            return False
        self._measure_queueing()
        return waited - self.queued > self.job.wall

    def _exceeded_limit(self, folder_too: bool) -> str | None:
        job = self.job
        if self._usage.tasks > MAX_TASKS or self.memory > job.memory:
            return "memory"
        if os.fstat(self._stdout).st_size > job.output or (folder_too and self.jail.overfull(job.space)):
            return "output"
        return "cpu" if self.cpu > job.cpu else None

    def check_output(self) -> None:
        """Takes account of output that arrived after the program's end."""
        self.exceeded = self.exceeded or self._exceeded_limit(False)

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
        self.jail.end_processes(self.process.pid)
        status, cpu, memory = self.ending
        self.cpu = max(self.cpu, cpu)
        # A child's peak starts at the size of the worker that made it, which is no fault of the program.
        if memory > self.job.memory and memory <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT:
            memory = self.job.memory
        self.memory = max(self.memory, memory)
        self.exceeded = self.exceeded or self._exceeded_limit(True)
        if status == 9 and not killed and not self.exceeded and self._oom_kills not in (None, _oom_kills()):
            raise RunError("the machine ran out of memory; close other programs, or run fewer jobs at once")

    def _check_space_to_write(self) -> None:
        if self.jail.disk_is_full(try_it=self.failed or self.job.has_files):
            raise RunError(f"the disk that holds {os.path.dirname(self.jail.path)} is full; free some space")

    def _check_inherited_limits(self, status: int, stderr: bytes) -> None:
        if inherited_limits.caps_files(self.job):
            written = max(os.fstat(self._stdout).st_size, space_used(self.jail.folder))
            if inherited_limits.cut_a_file(written):
                raise RunError(inherited_limits.explain(resource.RLIMIT_FSIZE))
        if self.failed:
            # The signal with which we stopped a program is no sign of anything.
            suspect = inherited_limits.behind_failure(self.job, 0 if self.exceeded else status, self.cpu, stderr)
            if suspect is not None:
                raise RunError(inherited_limits.explain(suspect))

    def facts(self) -> dict[str, Any]:
        """Returns the fields of the outcome. Call it once, when nothing of the program is left."""
        assert self.ending is not None
        for _ in range(16):  # a program can make its pipe that much larger
            if self.read_stderr() < PIPE_SIZE:
                break
        try:
            error = os.read(self._error_pipe, 4096)
        except BlockingIOError:
            error = b""
        os.close(self.stderr)
        os.close(self._error_pipe)
        if error:
            raise OSError(f"cannot start {self.job.argv[0]}: {error.decode(errors='replace')}")
        if not self.exceeded:
            self._check_space_to_write()
        stderr = self._head + self._tail
        if self._cut:
            stderr = self._head + _CUT + self._tail[len(_CUT) :]
        status = os.waitstatus_to_exitcode(self.ending[0])
        if self.exceeded in (None, "wall"):
            self._check_inherited_limits(status, stderr)
        return {
            "status": status,
            "exceeded": self.exceeded,
            "cpu_seconds": self.cpu,
            "wall_seconds": self.elapsed - self.excused if self.job.terminal else self.elapsed,
            "memory_bytes": self.memory,
            "stderr": stderr,
            "warm": self.process.warm,
        }


def _oom_kills() -> int:
    return usage.field(usage.read("/proc/vmstat"), b"oom_kill ")
