"""Tells whether a program waits for input, from what /proc shows of its threads."""

from __future__ import annotations

import os

from . import seccomp, usage

_READS = seccomp.numbers("read", "readv")
_EPOLLS = seccomp.numbers("epoll_wait", "epoll_pwait", "epoll_pwait2")
_POLLS = seccomp.numbers("poll", "ppoll")
_SELECTS = seccomp.numbers("select", "pselect6")


def sleeping(threads: list[str]) -> dict[str, int]:
    """The threads that sleep, each with how often it has gone to sleep. One with the same count later never woke."""
    counts = {}
    for thread in threads:
        status = usage.read(f"{thread}/status")
        if b"\nState:\tS" in status or b"\nState:\tZ" in status:
            counts[thread] = usage.field(status, b"voluntary_ctxt_switches:")
    return counts


def awaits(thread: str, stdin: os.stat_result) -> bool:
    """Whether a sleeping thread would be woken by input. Where the kernel does not say, any sleep counts."""
    call = usage.read(f"{thread}/syscall").split()
    if not call or not _READS:
        return True
    if not call[0].isdigit():
        return False
    number, first, second = int(call[0]), int(call[1], 16), int(call[2], 16)
    if number in _READS:
        return _is_open_as(thread, first, stdin)
    if number in _EPOLLS:
        return any(_is_open_as(thread, fd, stdin) for fd in _watched_by_epoll(thread, first))
    # Only the program's memory says which files these watch. With no files, they are a way to sleep.
    if number in _POLLS:
        return second > 0
    return number in _SELECTS and first > 0


def _watched_by_epoll(thread: str, epoll: int) -> list[int]:
    lines = usage.read(f"{thread}/fdinfo/{epoll}").splitlines()
    return [int(line.split()[1]) for line in lines if line.startswith(b"tfd:")]


def _is_open_as(thread: str, fd: int, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.stat(f"{thread}/fd/{fd}"), file)
    except OSError:
        return False
