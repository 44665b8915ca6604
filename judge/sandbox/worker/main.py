"""The life of a keeper and its worker. Standard input is the socket to the judge."""

from __future__ import annotations

import os
import resource

from .channel import Channel, PeerGoneError
from .confine import LINUX
from .folders import remove_tree
from .rooms import Rooms, end_orphans, started
from .run import RunError
from .serve import Server
from .start import start_cold

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn
else:
    import _signal as signal

if LINUX:
    from . import libc


def main(level: str, home: str) -> NoReturn:
    """`home` is a folder to make and remove, for the work folders of the levels that keep them on disk."""
    os.closerange(3, 2**20 if LINUX else 2**12)
    judge = Channel(os.dup(0))
    os.dup2(1, 0)
    os.chdir("/")
    os.umask(0o022)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        _keep(judge, level, home)
    except PeerGoneError:
        pass
    except Exception as error:
        judge.send(("failed" if isinstance(error, RunError) else "broke", str(error) or repr(error)))
    finally:
        started.clear()
        end_orphans()
        remove_tree(home)
        os._exit(0)


def _keep(judge: Channel, level: str, home: str) -> None:
    os.makedirs(home, 0o700)
    if LINUX:
        libc.adopt_orphans()
    if worker := os.fork():
        judge.close()
        os.waitpid(worker, 0)
        return
    if LINUX:
        libc.adopt_orphans()
    server = Server(judge, Rooms(home), start_cold, _listen_for_children())
    judge.send(("ready", None))
    while True:
        server.serve()


def _listen_for_children() -> int:
    """A pipe that becomes readable when a child ends."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    # Python ignores the last two, and programs would inherit that. A handler does not survive exec.
    for number in (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, lambda *_: None)
    return reader
