"""The worker's loop: take one job, or two that talk to each other, run them to their end, and answer.

judge:  jobs, with the standard input and output of a single job
worker: ("folders", None), with the work folders     only if a job has files; the judge answers when it has filled them
worker: ("facts", (facts of each job, whether the interactor was left waiting))
judge:  None                                         only if a job has files, when it has collected them

A new worker first says ("ready", None), or ("refused", why) if the host does not allow its level. In place of any
answer it may send ("failed", why) or ("broke", why), and end. The second is worth a retry.
"""

from __future__ import annotations

import os
import select
import time

from . import usage
from .channel import PeerGoneError, close_all
from .dialogue import Dialogue
from .job import Job
from .run import PIPE_SIZE, Run
from .start import move_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .channel import Channel
    from .rooms import Rooms
    from .run import Starter

_INTERVAL = 0.005 if usage.HAS_PROC else 0.05


class Server:
    def __init__(self, judge: Channel, rooms: Rooms, start: Starter, child_ended: int) -> None:
        self._judge, self._rooms, self._start, self._child_ended = judge, rooms, start, child_ended

    def serve(self) -> None:
        messages, streams = self._judge.receive()
        jobs = [Job(**fields) for fields in messages]
        move_to(0, jobs[0].cores)
        rooms = [self._rooms.open(job) for job in jobs]
        has_files = any(job.has_files for job in jobs)
        if has_files:
            self._judge.send(("folders", None), [room.folder for room in rooms])
            self._judge.receive()
        dialogue = Dialogue() if len(jobs) == 2 else None
        ends = streams
        if dialogue:
            answers, questions = dialogue.answers, dialogue.questions
            ends = [questions.reader, answers.writer, answers.reader, questions.writer]
        runs: list[Run] = []
        try:
            for index, job in enumerate(jobs):
                runs.append(Run(job, rooms[index], ends[2 * index], ends[2 * index + 1], self._start))
            self._watch(runs, dialogue)
        finally:
            for run in runs:
                run.stop()
        if any(room.may_fork for room in rooms):
            self._rooms.end_orphans()
        self._judge.send(("facts", ([run.facts() for run in runs], bool(dialogue and dialogue.left_waiting))))
        if has_files:
            self._judge.receive()
        close_all(streams)
        if dialogue:
            dialogue.close()
        for room in rooms:
            room.close()

    def _watch(self, runs: list[Run], dialogue: Dialogue | None) -> None:
        due = time.monotonic() + 2 * _INTERVAL  # most runs are over by then
        # After a small read, stderr is left until the next look: waking for each line would slow the program.
        quiet: set[int] = set()
        while running := [run for run in runs if run.ending is None]:
            fds = [run.stderr for run in running if run.stderr not in quiet]
            fds += [run.process.fd for run in running if run.process.fd is not None]
            ready = self._wait(fds + (dialogue.unread(*runs) if dialogue else []), due)
            looked = time.monotonic() >= due
            for run in running:
                if run.stderr in ready and run.read_stderr() < PIPE_SIZE // 16:
                    quiet.add(run.stderr)
                if (run.process.fd or self._child_ended) in ready:
                    run.reap()
                if looked and run.ending is None:
                    run.look()
            if dialogue:
                dialogue.advance(*runs, looked=looked)
            if looked:
                quiet.clear()
                due = time.monotonic() + _INTERVAL

    def _wait(self, fds: list[int], until: float) -> list[int]:
        fds = [self._judge.fd, self._child_ended, *fds]
        ready = select.select(fds, [], [], max(0.0, until - time.monotonic()))[0]
        if self._judge.fd in ready:
            raise PeerGoneError
        if self._child_ended in ready:
            os.read(self._child_ended, 4096)
        return ready
