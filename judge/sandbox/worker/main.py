"""The life of a keeper and its worker. Standard input is the socket to the judge."""

from __future__ import annotations

import os
import resource
import time

from .channel import Channel, PeerGoneError
from .confine import LINUX
from .folders import remove_tree
from .rooms import Rooms, end_orphans, started
from .run import RunError
from .serve import Server
from .start import rehearse
from .usage import names
from .warm import Holders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn
else:
    import _signal as signal

if LINUX:
    from . import libc

_STALE_SECONDS = 2 * 86400


def main(level: str, home: str) -> NoReturn:
    """`home` is a folder to make and remove, for the work folders of the levels that keep them on disk."""
    # No program may get a file that the judge's own parent left open.
    os.closerange(3, max(map(int, names("/proc/self/fd") or names("/dev/fd")), default=2**16) + 1)
    judge = Channel(os.dup(0))
    os.dup2(1, 0)
    os.chdir("/")
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    server = None
    try:
        os.makedirs(home, 0o700)
        if server := _split(judge, level, home):
            judge.send(("ready", None))
            while True:
                server.serve()
    except PeerGoneError:
        pass
    except Exception as error:
        kind = "failed" if isinstance(error, RunError) else "broke" if server or not os.path.isdir(home) else "refused"
        judge.send((kind, _describe(error)))
    finally:
        try:
            started.clear()
            if level != "namespaces":  # where the kernel does it
                end_orphans()
            remove_tree(home)
        finally:
            os._exit(0)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or repr(error)


def _split(judge: Channel, level: str, home: str) -> Server | None:
    """Returns in the worker once it is set up, and with None in the keeper once the worker has ended."""
    if LINUX:
        libc.adopt_orphans()
    if level == "namespaces":
        from . import namespaces

        namespaces.enter()
    if worker := os.fork():
        judge.close()
        _sweep(os.path.dirname(home))
        os.waitpid(worker, 0)
        return None
    if LINUX:
        libc.adopt_orphans()
    if level == "namespaces":
        rooms: Rooms = namespaces.SealedRooms(home)
    elif level == "landlock":
        from .fenced import FencedRooms

        rooms = FencedRooms(home)
    else:
        rooms = Rooms(home)
    server = Server(judge, rooms, Holders(rooms).start, _listen_for_children())
    rehearse(rooms)
    return server


def _sweep(scratch: str) -> None:
    """Removes what a power cut left. Should a worker so old still live, it is replaced."""
    for name in names(scratch):
        try:
            if name.startswith("worker-") and os.lstat(f"{scratch}/{name}").st_mtime < time.time() - _STALE_SECONDS:
                remove_tree(f"{scratch}/{name}")
        except OSError:
            continue


def _listen_for_children() -> int:
    """A pipe that becomes readable when a child ends."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    # Python ignores the last two, and programs would inherit that. A handler does not survive exec.
    for number in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, lambda *_: None)
    return reader
