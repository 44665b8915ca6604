"""The life of a supervisor and its worker, which serves jobs. Standard input is the socket to the judge."""

from __future__ import annotations

import os
import resource
import select
import time

from . import usage
from .confine import LINUX
from .dialogue import DialogueRelay
from .folders import make_scratch, remove_abandoned, remove_tree
from .jail import LimitsLevel, end_orphans, started
from .monitor import PIPE_SIZE, MonitoredRun, RunError
from .protocol import Channel, PeerGoneError, SandboxJob, close_all
from .start import Launcher, dry_run, set_affinity

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn

    from .jail import Jail
    from .monitor import Starter
    from .terminal import TerminalRelay
else:
    import _signal as signal

if LINUX:
    from . import linux, vfork

_INTERVAL = 0.005 if usage.HAS_PROC else 0.05


def main(isolation: str, scratch: str) -> NoReturn:
    """Runs both processes. `scratch` is a folder to make and remove, for the work folders that are kept on disk."""
    # No program may get a file that the judge's own parent left open.
    inherited = usage.names("/proc/self/fd") or usage.names("/dev/fd")
    os.closerange(3, max(map(int, inherited), default=2**16) + 1)
    judge = Channel(os.dup(0))
    os.dup2(1, 0)
    os.chdir("/")
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    server = None
    try:
        make_scratch(scratch)
        server = _fork_worker(judge, isolation, scratch)
        if server:
            judge.send(("ready", None))
            while True:
                server.serve()
    except PeerGoneError:
        pass
    except Exception as error:
        if isinstance(error, RunError):
            kind = "failed"
        elif server or not os.path.isdir(scratch):
            kind = "broke"
        else:
            kind = "refused"
        judge.send((kind, _describe(error)))
    finally:
        try:
            started.clear()
            if isolation != "namespaces":  # where the kernel does it
                end_orphans()
            remove_tree(scratch)
        finally:
            os._exit(0)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or repr(error)


def _fork_worker(judge: Channel, isolation: str, scratch: str) -> JobServer | None:
    """Returns in the worker once it is set up, and with None in the supervisor once the worker has ended."""
    if LINUX:
        linux.adopt_orphans()
    if isolation == "namespaces":
        from . import namespaces_jail

        namespaces_jail.enter()
    worker = os.fork()
    if worker:
        judge.close()
        remove_abandoned(os.path.dirname(scratch))
        os.waitpid(worker, 0)
        return None
    if LINUX:
        linux.adopt_orphans()
    if isolation == "namespaces":
        level: LimitsLevel = namespaces_jail.NamespacesLevel(scratch)
    elif isolation == "landlock":
        from .landlock_jail import LandlockLevel

        level = LandlockLevel(scratch)
    else:
        level = LimitsLevel(scratch)
    self_test = vfork.SelfTest() if LINUX and vfork.is_supported() else None
    dry_run(level)
    spawner = self_test.finish() if self_test else None
    return JobServer(judge, level, Launcher(level, spawner).start, _listen_for_children())


def _listen_for_children() -> int:
    """A pipe that becomes readable when a child ends."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    # Python ignores the last two, and programs would inherit that. A handler does not survive exec.
    for number in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, lambda *_: None)
    return reader


def _open_terminal(kind: str, jail: Jail, streams: list[int]) -> TerminalRelay:
    from .terminal import TerminalRelay

    terminal = TerminalRelay(kind, streams[0], streams[1])
    for device in terminal.streams.devices:
        jail.allow_device(device)
    return terminal


class JobServer:
    """The worker's loop."""

    def __init__(self, judge: Channel, level: LimitsLevel, start: Starter, child_ended: int) -> None:
        self._judge = judge
        self._level = level
        self._start = start
        self._child_ended = child_ended

    def serve(self) -> None:
        """Takes one job, or two that talk to each other, runs them to their end, and answers."""
        messages, streams = self._judge.receive()
        jobs = [SandboxJob(**fields) for fields in messages]
        set_affinity(0, jobs[0].cores)
        jails = [self._level.open(job) for job in jobs]
        has_files = any(job.has_files for job in jobs)
        if has_files:
            self._judge.send(("folders", None), [jail.folder for jail in jails])
            self._judge.receive()
        dialogue = DialogueRelay() if len(jobs) == 2 else None
        terminal = None
        if dialogue:
            answers, questions = dialogue.answers, dialogue.questions
            ends = [
                (questions.reader, answers.writer, answers.writer),
                (answers.reader, questions.writer, questions.writer),
            ]
        elif jobs[0].terminal:
            terminal = _open_terminal(jobs[0].terminal, jails[0], streams)
            ends = [(terminal.streams.stdin, terminal.streams.stdout, streams[1])]
        else:
            ends = [(streams[0], streams[1], streams[1])]
        runs: list[MonitoredRun] = []
        try:
            for job, jail, (stdin, stdout, output) in zip(jobs, jails, ends, strict=True):
                runs.append(MonitoredRun(job, jail, stdin, stdout, output, self._start))
            self._watch(runs, dialogue, terminal)
        finally:
            for run in runs:
                run.stop()
        if any(jail.may_fork for jail in jails):
            self._level.end_orphans()
        facts = [run.facts() for run in runs]
        if terminal:
            facts[0] |= {"waits": tuple(terminal.waits), "final_waits": tuple(terminal.final_waits)}
            terminal.streams.close()
        left_waiting = dialogue is not None and dialogue.left_waiting
        self._judge.send(("facts", (facts, left_waiting)))
        if has_files:
            self._judge.receive()
        close_all(streams)
        if dialogue:
            dialogue.close()
        for jail in jails:
            jail.close()

    def _watch(self, runs: list[MonitoredRun], dialogue: DialogueRelay | None, terminal: TerminalRelay | None) -> None:
        due = time.monotonic() + 2 * _INTERVAL  # most runs are over by then
        # After a small read, stderr is left until the next poll: waking for each line would slow the program.
        quiet: set[int] = set()
        while running := [run for run in runs if run.ending is None]:
            fds = [run.stderr for run in running if run.stderr not in quiet]
            fds += [run.process.fd for run in running if run.process.fd is not None]
            if dialogue:
                fds += dialogue.unread(*runs)
            if terminal:
                ready = self._wait(fds + terminal.streams.screens, terminal.unwritten(), min(due, terminal.next_look()))
            else:
                ready = self._wait(fds, [], due)
            polled = time.monotonic() >= due
            for run in running:
                if run.stderr in ready and run.read_stderr() < PIPE_SIZE // 16:
                    quiet.add(run.stderr)
                if (run.process.fd or self._child_ended) in ready:
                    run.reap()
                if polled and run.ending is None:
                    run.poll()
            if dialogue:
                dialogue.advance(*runs, polled=polled)
            if terminal:
                terminal.advance(runs[0])
            if polled:
                quiet.clear()
                due = time.monotonic() + _INTERVAL

    def _wait(self, fds: list[int], to_write: list[int], until: float) -> list[int]:
        fds = [self._judge.fd, self._child_ended, *fds]
        ready = select.select(fds, to_write, [], max(0.0, until - time.monotonic()))[0]
        if self._judge.fd in ready:
            raise PeerGoneError
        if self._child_ended in ready:
            os.read(self._child_ended, 4096)
        return ready
