"""What the judge and a worker say to each other, and the socket that carries it.

judge:  jobs, with the standard input and output of a single job
worker: ("folders", None), with the work folders     only if a job has files; the judge answers when it has filled them
worker: ("facts", (facts of each job, whether the interactor was left waiting))
judge:  None                                         only if a job has files, when it has collected them

A new worker first says ("ready", None), or ("refused", why) if the host does not allow its level. In place of any
answer it may send ("failed", why) or ("broke", why), and end. The second is worth a retry.
"""

from __future__ import annotations

import _socket
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    # Real paths, parents first, each with whether it is shown or hidden and its inode; then (link, target) pairs.
    Visibility = tuple[tuple[tuple[str, bool, int], ...], tuple[tuple[str, str], ...]]
    # The script's place in argv, the modules to import ahead, and what the fork server sees.
    WarmStart = tuple[int, tuple[str, ...], Visibility]

MAX_TASKS = 256  # threads and processes of one program together
OWN_PID = 0x7EEDBEEF  # in a system-call filter; a child puts its pid in place of this
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
TERMINALS = "/dev/pts"
_HEADER = 4
_FD_SPACE = _socket.CMSG_SPACE(16 * 4)


class SandboxJob:
    """What the judge tells a worker about one program. It travels as the dictionary of its fields."""

    argv: tuple[str, ...]
    env: dict[str, str]
    submission: bool  # gets threads but no processes
    cpu: float
    wall: float
    memory: int
    output: int
    space: int  # what the work folder may hold
    stderr_kept: int
    visible: Visibility
    has_files: bool  # the judge fills the work folder, or takes files from it
    warm: WarmStart | None
    repeated: bool
    terminal: str | None  # "pty" or "pipe", if the input is given line by line through one
    cores: tuple[int, ...]  # those that the asking thread may use; none where the system cannot say

    def __init__(self, **fields: object) -> None:
        self.__dict__ = fields


class PeerGoneError(Exception):
    """The process at the other end has ended."""


class Channel:
    """One end of a socket pair, for messages and open files. Both ends are ours: no program ever holds one."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, fd)
        self._socket.setblocking(True)
        os.set_inheritable(fd, False)

    @classmethod
    def pair(cls) -> tuple[Channel, int]:
        """Our end, and the descriptor of the other."""
        ours, theirs = _socket.socketpair()
        return cls(ours.detach()), theirs.detach()

    def send(self, message: Any, fds: Sequence[int] = ()) -> None:
        body = marshal.dumps(message)
        data = len(body).to_bytes(_HEADER, "little") + body
        ancillary = []
        if fds:
            rights = b"".join([fd.to_bytes(4, sys.byteorder) for fd in fds])
            ancillary.append((_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights))
        try:
            sent = self._socket.sendmsg([data], ancillary)
            if sent < len(data):
                self._socket.sendall(data[sent:])
        except ConnectionError:
            raise PeerGoneError from None

    def receive(self) -> tuple[Any, list[int]]:
        try:
            header, extra, _, _ = self._socket.recvmsg(_HEADER, _FD_SPACE, _socket.MSG_WAITALL)
            fds: list[int] = []
            for _, _, rights in extra:
                fds.extend(memoryview(rights).cast("i"))
            for fd in fds:
                os.set_inheritable(fd, False)
            size = int.from_bytes(self._complete(header, _HEADER), "little")
            return marshal.loads(self._complete(b"", size)), fds
        except ConnectionError:
            raise PeerGoneError from None

    def _complete(self, data: bytes, size: int) -> bytes:
        while len(data) < size:
            more = self._socket.recv(size - len(data))
            if not more:
                raise PeerGoneError
            data += more
        return data

    def hang_up(self) -> None:
        """Wakes both ends, even where another thread is reading."""
        try:
            self._socket.shutdown(_socket.SHUT_RDWR)
        except OSError:
            pass

    def close(self) -> None:
        self._socket.close()


def close_all(fds: Sequence[int]) -> None:
    for fd in fds:
        os.close(fd)
