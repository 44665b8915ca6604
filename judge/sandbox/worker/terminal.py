"""Gives a program its input line by line, each when it waits for one, and notes how much it has written by then.

A line is given only when all earlier input is read and every thread sleeps, one of them for input. Nothing can change
then until we act, so what is noted does not depend on when we look.
"""

from __future__ import annotations

import os
import select
import termios
import time

from . import usage, waiting
from .monitor import PIPE_SIZE
from .protocol import close_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .monitor import MonitoredRun

_MAX_WAITS = 2000 if usage.HAS_PROC else 100  # then the rest of the input is given at once
_MAX_FINAL_WAITS = 16
_SHORTEST_PAUSE = 0.00005
_BUSY_SHARE = 0.25  # of the CPU limit, which other threads may use up while one waits, before we stop awaiting them
_END, _LITERAL = b"\x04", b"\x16"  # Ctrl-D and Ctrl-V
_PTY_PIECE = 4000 if usage.HAS_PROC else 500  # less than the longest line that a terminal holds


class PipedStreams:
    """A pipe for the input and the ordinary file for the output, for runtimes that show a prompt without a terminal."""

    def __init__(self, output: int) -> None:
        self.stdin, self.keyboard = os.pipe()
        self.stdout = output
        self.screens: list[int] = []  # where output arrives that we must copy
        self.devices: list[str] = []
        self.open = True

    def encode(self, data: bytes) -> bytes:
        return data

    def end_of_input(self) -> bytes:
        """Ends the input, or returns the key that does."""
        self.open = False
        os.close(self.keyboard)
        return b""

    def close(self) -> None:
        os.close(self.stdin)
        if self.open:
            os.close(self.keyboard)


class PtyStreams:
    """A pseudo-terminal that passes all bytes unchanged. C and Pascal show a prompt only if they have one."""

    open = True

    def __init__(self) -> None:
        self.keyboard, self.stdin = os.openpty()
        # An open file of its own, or a program that makes its input non-blocking would lose output.
        self.devices = [os.ttyname(self.stdin)]
        self.stdout = os.open(self.devices[0], os.O_WRONLY | os.O_NOCTTY)
        self.screens = [self.keyboard]
        _, _, control, _, in_speed, out_speed, keys = termios.tcgetattr(self.stdin)
        keys = [os.fpathconf(self.stdin, "PC_VDISABLE")] * len(keys)
        keys[termios.VEOF], keys[termios.VLNEXT] = _END, _LITERAL
        # Only a terminal that works by lines can give an end of file and stay open.
        by_lines = termios.ICANON | termios.IEXTEN
        termios.tcsetattr(self.stdin, termios.TCSANOW, [0, 0, control, by_lines, in_speed, out_speed, keys])

    def encode(self, data: bytes) -> bytes:
        """The keys to press. Ctrl-D after some text hands that over, with or without a line end."""
        keys = b""
        for start in range(0, len(data), _PTY_PIECE):
            piece = data[start : start + _PTY_PIECE]
            text, last = piece[:-1], piece[-1:]
            for special in (_LITERAL, _END, b"\n"):
                text = text.replace(special, _LITERAL + special)
            keys += text + (last if last == b"\n" else _LITERAL + last + _END)
        return keys

    def end_of_input(self) -> bytes:
        return _END

    def close(self) -> None:
        close_all([self.keyboard, self.stdin, self.stdout])


class TerminalRelay:
    """Stands between a program and the files that hold its input and output."""

    def __init__(self, kind: str, source: int, output: int) -> None:
        self.streams = PtyStreams() if kind == "pty" else PipedStreams(output)
        self.waits: list[int] = []
        self.final_waits: list[int] = []
        self._source, self._output = source, output
        self._size = os.fstat(source).st_size
        self._stdin = os.fstat(self.streams.stdin)
        self._position = 0  # in the source
        self._in_line = False  # more must be given before the program's next wait counts
        self._keys = b""  # what the program's input had no room for yet
        self._given_at = self._looked_at = time.monotonic()
        self._cpu_when_blocked: float | None = None
        self._busy_seconds = 0.0
        os.set_blocking(self.streams.keyboard, False)

    def unwritten(self) -> list[int]:
        """The files in which we wait for room."""
        return [self.streams.keyboard] if self._keys else []

    def next_look(self) -> float:
        """When to call `advance` again. The longer a program has gone without waiting, the less often we look."""
        return self._looked_at + max(_SHORTEST_PAUSE, (self._looked_at - self._given_at) / 2)

    def advance(self, run: MonitoredRun) -> None:
        """Copies the program's output, and gives it input if it waits for some."""
        self._copy_output()
        if run.ending:
            while self._copy_output():
                pass
            run.check_output()
            return
        if self._keys:
            self._press_keys()
            self._looked_at = time.monotonic()
        elif time.monotonic() >= self.next_look():
            if self.streams.open and self._is_waiting(run) and not self._copy_output():
                self._answer_wait()
                run.excused += time.monotonic() - self._looked_at
                self._given_at = time.monotonic()
            self._looked_at = time.monotonic()

    def _copy_output(self) -> bool:
        """Returns whether there was any. It copies only so much at once, so that the limits are still watched."""
        copied = 0
        for screen in self.streams.screens:
            try:
                while copied < PIPE_SIZE:
                    copied += os.write(self._output, os.read(screen, PIPE_SIZE))
            except BlockingIOError:
                pass
        return copied > 0

    def _is_waiting(self, run: MonitoredRun) -> bool:
        if select.select([self.streams.stdin], [], [], 0)[0]:
            return False
        if not usage.HAS_PROC:
            return not usage.measure_group(run.process.pid).runnable
        threads = _threads(run)
        asleep = waiting.sleeping(threads)
        reader = next((thread for thread in asleep if waiting.awaits(thread, self._stdin)), None)
        if reader is None:
            return False
        if self._busy_seconds > run.job.cpu * _BUSY_SHARE:
            return waiting.sleeping([reader]) == {reader: asleep[reader]}
        if len(asleep) == len(threads) and waiting.sleeping(_threads(run)) == asleep:
            return True
        if self._cpu_when_blocked is not None:
            self._busy_seconds += run.cpu - self._cpu_when_blocked
        self._cpu_when_blocked = run.cpu
        return False

    def _answer_wait(self) -> None:
        self._cpu_when_blocked = None
        shown = os.fstat(self._output).st_size
        if self._position < self._size:
            self.waits.append(shown)
            self._in_line = True
            self._keys = self.streams.encode(self._next_part())
        elif len(self.final_waits) < _MAX_FINAL_WAITS:
            self.final_waits.append(shown)
            self._keys = self.streams.end_of_input()
        else:
            self._keys = self.streams.end_of_input() * PIPE_SIZE
        self._press_keys()

    def _press_keys(self) -> None:
        """Writes as much of the current line as there is room for."""
        if self._keys:
            try:
                self._keys = self._keys[os.write(self.streams.keyboard, self._keys) :]
            except BlockingIOError:
                return
        if self._in_line and not self._keys:
            self._keys = self.streams.encode(self._next_part())

    def _next_part(self) -> bytes:
        """The next part of the current line. The last line that is observed takes all the rest with it."""
        by_line = len(self.waits) < _MAX_WAITS
        data = os.pread(self._source, 4096 if by_line else PIPE_SIZE, self._position)
        if by_line and b"\n" in data:
            data = data[: data.index(b"\n") + 1]
            self._in_line = False
        self._position += len(data)
        if self._position == self._size:
            self._in_line = False
        return data


def _threads(run: MonitoredRun) -> list[str]:
    threads = []
    for pid in run.jail.processes(run.process.pid):
        threads += usage.threads(pid)
    return threads
