"""One process on the student's machine: its environment, its limits and its end."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from judge.practice.student.hook import sitecustomize
from judge.practice.student.launch import CannotDecide, Ended, Launch, Limit
from judge.practice.student.runner import with_plain_line_ends

if TYPE_CHECKING:
    Stream = IO[bytes] | int

POLL_SECONDS = 0.002
_MAX_ERROR_BYTES = 2**28  # the judge puts up with any amount, and the student's disk cannot
_NOT_INHERITED = ("PYTHON", "PYTEST", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "NODE_", "FORCE_COLOR")
_WINDOWS_CRASHES = {
    0xC0000005: signal.SIGSEGV,
    0xC00000FD: signal.SIGSEGV,  # the stack has overflowed
    0xC0000094: signal.SIGFPE,
    0xC0000409: signal.SIGABRT,
    0xC000001D: signal.SIGILL,
}
_NO_VALGRIND = (
    "Your output is right and the compiler's sanitizers found no fault. "
    "The judge also looks for leaks and unset values with valgrind, which is not installed here."
)


class Child:
    """Its standard error goes to the file `errors`, and so does its output to `output`, unless `stdout` is given."""

    def __init__(
        self, launch: Launch, stdin: "Stream", output: IO[bytes], errors: IO[bytes], stdout: "Stream | None" = None
    ) -> None:
        self.exceeded: Limit = ""
        self._launch = launch
        self._output = output
        self._errors = errors
        self._deadline = time.monotonic() + launch.seconds
        try:
            self.process = subprocess.Popen(
                launch.argv,
                cwd=launch.folder,
                env=_environment(launch),
                stdin=stdin,
                stdout=output if stdout is None else stdout,
                stderr=errors,
                start_new_session=sys.platform != "win32",
                preexec_fn=_stack_setter(launch.memory_bytes),
            )
        except OSError as error:
            name = Path(launch.argv[0]).name
            raise CannotDecide(f"{name} does not start on this computer ({error.strerror}).") from None

    def is_running(self) -> bool:
        """It also stops the process, if that has gone beyond a limit."""
        if self.process.poll() is not None:
            return False
        self.exceeded = self._limit_reached()
        if self.exceeded:
            self.stop()
        return not self.exceeded

    def wait(self) -> None:
        pause = POLL_SECONDS
        while self.is_running():
            time.sleep(pause)
            pause = min(pause * 1.2, 0.02)

    def stop(self) -> None:
        """Ends the process and all that it has started."""
        if self.process.poll() is None:
            with suppress(OSError):  # it has just ended
                _kill(self.process.pid)
            self.process.kill()
            self.process.wait()

    def ended(self) -> Ended:
        status = self.process.wait()
        self._output.seek(0)
        self._errors.seek(0)
        output, errors = self._output.read(self._launch.output_bytes + 1), self._errors.read()
        if status == 127 and "valgrind" in self._launch.argv:
            raise CannotDecide(_NO_VALGRIND)
        if not self._launch.script:  # the hook has seen to Python's
            output = with_plain_line_ends(output)
        status = -_WINDOWS_CRASHES[status] if status in _WINDOWS_CRASHES else status
        return Ended(status, output, with_plain_line_ends(errors), self.exceeded)

    def _limit_reached(self) -> Limit:
        if _size(self._output) > self._launch.output_bytes or _size(self._errors) > _MAX_ERROR_BYTES:
            return "output"
        if _resident_bytes(self.process.pid) > self._launch.memory_bytes:
            return "memory"
        return "time" if time.monotonic() > self._deadline else ""


def _kill(pid: int) -> None:
    if sys.platform == "win32":  # where python.exe in a virtual environment only starts the real one
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        os.killpg(pid, signal.SIGKILL)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _resident_bytes(pid: int) -> int:
    """Zero on a system without /proc."""
    if sys.platform != "linux":
        return 0
    try:
        return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except (OSError, IndexError):
        return 0


def _environment(launch: Launch) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    env = {name: value for name, value in env.items() if not name.startswith(("LC_", "LANGUAGE"))}
    if launch.script:
        env["PYTHONPATH"] = str(Path(sitecustomize.__file__).parent)
        env[sitecustomize.PACKAGES] = os.pathsep.join(launch.packages)
    elif launch.is_submission and Path(launch.argv[0]).is_relative_to(launch.folder.parent):
        # On the judge no command starts, so system("pause") and system("clear") print nothing.
        env["COMSPEC" if sys.platform == "win32" else "PATH"] = str(launch.folder)
    return {**env, **launch.env}


def _stack_setter(size: int) -> Callable[[], None] | None:
    """On the judge, a program may use all of its memory as stack."""
    try:
        import resource
    except ImportError:
        return None

    def set_stack() -> None:
        most = resource.getrlimit(resource.RLIMIT_STACK)[1]
        with suppress(ValueError, OSError):
            wanted = size if most == resource.RLIM_INFINITY else min(size, most)
            resource.setrlimit(resource.RLIMIT_STACK, (wanted, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return set_stack
