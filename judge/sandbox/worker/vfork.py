"""Starts a program without copying the worker, which would cost more than all the rest of a short run.

As with vfork, the child borrows our memory, and we stand still until it execs. It may run Python, but it must not exec
from inside Python, or our interpreter would be left in the middle of a call. So it follows a chain of glibc contexts,
each of which starts when the one before returns:

    prepare(), in Python  ->  execve(...)  ->  dprintf(error_pipe, "%m")  ->  _exit(127)

The path that execve gets stays empty until `prepare` has succeeded. All this rests on glibc's internals, so
each worker proves it first, with `SelfTest`. Where that fails, and on other C libraries and processors, programs are
started by a plain fork.
"""

from __future__ import annotations

import ctypes
import errno
import os
import resource
import select

from .jail import end_orphans, kill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_SHARE_MEMORY, _STAND_STILL, _SIGCHLD = 0x100, 0x4000, 17
_CONTEXT_WORDS = 1024  # more than a ucontext_t needs
_LINK, _STACK, _STACK_SIZE = 1, 2, 4  # the words of a ucontext_t
_SMALL, _LARGE = 2**16, 2**19
_PATH_MAX = 4096
_SELF_TEST_SECONDS = 2.0

_library = ctypes.PyDLL(None, use_errno=True)  # keeps the interpreter's lock, which the child borrows too
_word = ctypes.c_void_p


def is_supported() -> bool:
    """Whether this is the processor and the C library that `Spawner` is written for, with stack to spare."""
    stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
    enough_stack = stack == resource.RLIM_INFINITY or stack >= 8 * _LARGE
    return enough_stack and os.uname().machine == "x86_64" and hasattr(_library, "gnu_get_libc_version")


def _vector(items: list[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    """Makes a C array of strings that ends in a null pointer."""
    return (ctypes.c_char_p * (len(items) + 1))(*items)


class Spawner:
    """Holds the chain of contexts, and starts one program after another with it."""

    def __init__(self) -> None:
        self._contexts = [(_word * _CONTEXT_WORDS)() for _ in range(4)]
        # Python checks that it runs on its thread's own stack, so the child takes parts of ours that we never reach.
        top = (_word.in_dll(_library, "__libc_stack_end").value or 0) - _LARGE & ~0xFFF
        self._first_stack = _word(top)
        top -= _SMALL
        for index in reversed(range(4)):
            context = self._contexts[index]
            size = _SMALL if index else _LARGE
            _library.getcontext(context)
            top -= size
            context[_STACK], context[_STACK_SIZE] = top, size
            context[_LINK] = ctypes.addressof(self._contexts[index + 1]) if index < 3 else None
        self._callback = ctypes.PYFUNCTYPE(None)(self._in_child)
        self._path = ctypes.create_string_buffer(_PATH_MAX)
        self._work: tuple[Callable[[], None], bytes] | None = None
        self._error: BaseException | None = None

    def spawn(self, prepare: Callable[[], None], argv: Iterable[str], env: dict[str, str], error_pipe: int) -> int:
        """Returns the child's pid. What `prepare` raises is raised here; why an exec failed goes to `error_pipe`."""
        words = [os.fsencode(word) for word in argv]
        pairs = [os.fsencode(f"{name}={value}") for name, value in env.items()]
        if b"\0" in b"".join(words + pairs):
            raise ValueError("embedded null byte")
        # The vectors must outlive the call, and so have names.
        arguments, variables = _vector(words), _vector(pairs)
        self._work = (prepare, words[0])
        self._error = None
        self._path.value = b""
        first, second, third, last = self._contexts
        _library.makecontext(first, self._callback, 0)
        _library.makecontext(second, _library.execve, 3, self._path, arguments, variables)
        _library.makecontext(third, _library.dprintf, 2, _word(error_pipe), b"%m")
        _library.makecontext(last, _library._exit, 1, _word(127))
        pid: int = _library.clone(
            _library.setcontext, self._first_stack, _SHARE_MEMORY | _STAND_STILL | _SIGCHLD, first
        )
        if pid < 0:
            raise OSError(ctypes.get_errno(), f"clone: {os.strerror(ctypes.get_errno())}")
        if self._work:
            os._exit(1)  # the child was killed inside our interpreter, which nothing can trust now
        if self._error:
            os.waitpid(pid, 0)
            raise self._error
        return pid

    def _in_child(self) -> None:
        try:
            assert self._work
            prepare, path = self._work
            prepare()
            self._path.value = path
        except BaseException as error:
            self._error = error
        self._work = None


class SelfTest:
    """Tries a `Spawner` in a forked copy of the worker, where a crash or a hang harms nothing.

    The worker may finish setting up meanwhile. It must call `finish` before it starts any program.
    """

    def __init__(self) -> None:
        self._reader, writer = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                os.setsid()
                if _works(Spawner()):
                    os.write(writer, b"passed")
            finally:
                os._exit(0)
        os.close(writer)

    def finish(self) -> Spawner | None:
        """Ends all that the test started, and returns a spawner if it passed."""
        answered = select.select([self._reader], [], [], _SELF_TEST_SECONDS)[0]
        passed = bool(answered) and os.read(self._reader, 16) == b"passed"
        os.close(self._reader)
        kill(self._pid)
        kill(-self._pid)
        os.waitpid(self._pid, 0)
        if passed:
            return Spawner()
        end_orphans()  # or one would be counted as a process of the first program
        return None


def _works(spawner: Spawner) -> bool:
    """Goes each way through the chain: an exec that succeeds, one that fails, and a `prepare` that raises."""
    shell = ("/bin/sh", "-c", 'echo "$0 $WORD"; exit 7', "argument")
    if _output_and_status(spawner, shell) != (b"argument variable\n", 7):
        return False
    reason, status = _output_and_status(spawner, (f"{os.devnull}/missing",))
    if not reason or status != 127:
        return False
    try:
        spawner.spawn(lambda: os.close(-1), shell, {}, 2)
    except OSError as error:
        return error.errno == errno.EBADF
    return False


def _output_and_status(spawner: Spawner, argv: tuple[str, ...]) -> tuple[bytes, int]:
    reader, writer = os.pipe()

    def prepare() -> None:
        os.dup2(writer, 1)

    pid = spawner.spawn(prepare, argv, {"WORD": "variable"}, writer)
    os.close(writer)
    _, status = os.waitpid(pid, 0)
    output = os.read(reader, 4096)
    os.close(reader)
    return output, os.waitstatus_to_exitcode(status)
