"""The calls of Linux's C library that Python does not offer. Each raises OSError when it fails."""

from __future__ import annotations

import ctypes
import os

_PDEATHSIG, _SUBREAPER = 1, 36
SIGKILL = 9

library = ctypes.CDLL(None, use_errno=True)
_prctl = library.prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


def checked(result: int, what: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{what}: {os.strerror(number)}")
    return result


def prctl(option: int, first: int, second: int = 0) -> None:
    checked(_prctl(option, first, second, 0, 0), "prctl")


def die_with_parent() -> None:
    prctl(_PDEATHSIG, SIGKILL)


def adopt_orphans() -> None:
    prctl(_SUBREAPER, 1)
