"""Connects a submission and an interactor, so that who fails first never depends on timing.

The worker keeps every end of both pipes. So nobody gets SIGPIPE, and a side sees end of file only when we say so.
"""

from __future__ import annotations

import os
import select
import time

from . import usage
from .monitor import PIPE_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .monitor import MonitoredRun

_IDLE_SECONDS = 1.0  # of idleness, which count as waiting for input, where the kernel does not say


class DialoguePipe:
    """One direction of a dialogue."""

    def __init__(self) -> None:
        self.reader, self.writer = os.pipe()
        self.open = True
        self._name = f"pipe:[{os.fstat(self.reader).st_ino}]"

    def give_end_of_file(self) -> None:
        if self.open:
            self.open = False
            # The number stays valid for those who still look at it.
            os.dup2(self.reader, self.writer, inheritable=False)

    def is_empty(self) -> bool:
        return not select.select([self.reader], [], [], 0)[0]

    def discard(self) -> int:
        return 0 if self.is_empty() else len(os.read(self.reader, PIPE_SIZE))

    def was_closed_by(self, run: MonitoredRun) -> bool:
        """Whether a program that still runs has closed its output."""
        if not run.pids or any(self._is_held_by(pid) for pid in run.pids):
            return False
        # A process that ends gives up its memory before its files, so this tells closing from ending.
        return b"\nVmRSS:" in usage.read(f"/proc/{run.process.pid}/status")

    def _is_held_by(self, pid: int) -> bool:
        try:
            return any(os.readlink(f"/proc/{pid}/fd/{fd}") == self._name for fd in os.listdir(f"/proc/{pid}/fd"))
        except OSError:
            return True

    def close(self) -> None:
        os.close(self.reader)
        os.close(self.writer)


class DialogueRelay:
    """The two pipes of a dialogue, and the rules for when each side sees end of file."""

    def __init__(self) -> None:
        self.answers = DialoguePipe()  # from the submission
        self.questions = DialoguePipe()  # from the interactor
        self.left_waiting = False  # the interactor wanted more than the submission ever wrote
        self._discarded = 0
        self._idle_since: float | None = None

    def unread(self, submission: MonitoredRun, interactor: MonitoredRun) -> list[int]:
        """The pipes whose readers have ended, and which we must empty in their place."""
        pairs = ((self.answers, interactor), (self.questions, submission))
        return [pipe.reader for pipe, reader in pairs if reader.ending and pipe.open]

    def advance(self, submission: MonitoredRun, interactor: MonitoredRun, *, polled: bool) -> None:
        """Passes on what has become of each side, and sets whose clock runs."""
        if interactor.ending:
            self.questions.give_end_of_file()
            self._discarded += self.answers.discard()
            if self._discarded > submission.job.output:
                submission.stop("output")
            return
        if submission.ending:
            self.questions.discard()
            if not submission.failed:
                self.answers.give_end_of_file()
        else:
            submission.waits_for = [interactor]
            submission.excused = interactor.cpu + interactor.queued
            # The interactor's clock stands still meanwhile, so a deadlock stops the submission.
            interactor.excused = interactor.elapsed
        if polled:
            self._pass_on_closings(submission, interactor)

    def _pass_on_closings(self, submission: MonitoredRun, interactor: MonitoredRun) -> None:
        if self.questions.open and not submission.ending and self.questions.was_closed_by(interactor):
            self.questions.give_end_of_file()
        silent = self.answers.open and (submission.ending or self.answers.was_closed_by(submission))
        if silent and self._waits_for_input(interactor):
            self.left_waiting = True
            self.answers.give_end_of_file()

    def _waits_for_input(self, interactor: MonitoredRun) -> bool:
        if not self.answers.is_empty() or interactor.is_runnable():
            self._idle_since = None
            return False
        threads = interactor.threads()
        places = b" ".join(usage.read(f"{task}/wchan") for task in threads)
        if b"nanosleep" in places and len(threads) == 1:
            self._idle_since = None
            return False
        if self._idle_since is None:
            self._idle_since = time.monotonic()
            return False
        return b"pipe_read" in places or time.monotonic() - self._idle_since > _IDLE_SECONDS

    def close(self) -> None:
        self.answers.close()
        self.questions.close()
