"""Waitress keeps a large request in a temporary file. If that fails, it hangs up without a word."""

import errno
import io
from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer


class Spool(OverflowableBuffer):
    """Takes the rest of a request that it cannot keep, and leaves the fault to whoever reads it: the gate words it."""

    _fault: OSError | None = None
    _length = 0

    def append(self, s: bytes) -> None:
        self._length += len(s)
        if self._fault is None:
            try:
                super().append(s)
            except OSError as error:
                # Python says that there is no temporary folder if it has never been able to write to one.
                number = errno.ENOSPC if isinstance(error, FileNotFoundError) else error.errno
                self._fault = OSError(number, f"no room for a temporary file: {error.strerror}")
                self.close()

    def __len__(self) -> int:
        return self._length

    def getfile(self) -> Any:
        return _Unreadable(self._fault) if self._fault else super().getfile()

    def close(self) -> None:
        with suppress(OSError):  # it tries once more to write
            super().close()


class _Unreadable(io.RawIOBase):
    def __init__(self, fault: OSError) -> None:
        self._fault = fault

    def readinto(self, _: object) -> int:
        raise self._fault
