"""Messages and open files over a socket. Both ends are ours: no program ever holds one."""

from __future__ import annotations

import _socket
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_HEADER = 4
_FD_SPACE = _socket.CMSG_SPACE(16 * 4)


class PeerGoneError(Exception):
    """The process at the other end has ended."""


class Channel:
    """One end of a socket pair."""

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
        rights = b"".join([fd.to_bytes(4, sys.byteorder) for fd in fds])
        try:
            sent = self._socket.sendmsg([data], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)] if fds else [])
            if sent < len(data):
                self._socket.sendall(data[sent:])
        except ConnectionError:
            raise PeerGoneError from None

    def receive(self) -> tuple[Any, list[int]]:
        try:
            header, extra, _, _ = self._socket.recvmsg(_HEADER, _FD_SPACE, _socket.MSG_WAITALL)
            fds = [fd for _, _, rights in extra for fd in memoryview(rights).cast("i")]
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
