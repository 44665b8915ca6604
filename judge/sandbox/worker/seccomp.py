"""The allow-list of system calls, and its translation into a BPF program.

A call that is refused fails with an error number. Nothing is killed for trying, since runtimes probe what they may do.
"""

from __future__ import annotations

import errno
import os
import sys

from .job import OWN_PID
from .syscalls import ALLOWED, METADATA, OTHERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    Code = tuple[bytes, ...]

# The column in the tables, and the kernel's AUDIT_ARCH value.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data

_CLONE_THREAD, _CLONE_VFORK = 0x10000, 0x4000
_CLONE_ESCAPES = 0x7E028000  # new namespaces, and CLONE_PARENT
_AF_UNIX, _SOCK_STREAM, _SOCK_SEQPACKET = 1, 1, 5
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# Duplicating, flags, locks and a pipe's size. Not F_SETOWN, which signals, nor leases, which block others.
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 1030, 1032)
_PRCTLS = (15, 16)  # a thread's name


def _machine() -> tuple[int, int]:
    name = os.uname().machine
    if name not in _MACHINES or sys.maxsize < 2**32:
        raise OSError(f"there is no system-call filter for {name} processors, nor for 32-bit Python")
    return _MACHINES[name]


def number(name: str) -> int:
    return OTHERS[name][_machine()[0]] or 0


def _step(code: int, value: int, yes: int = 0, no: int = 0) -> bytes:
    return bytes((code, 0, yes, no)) + value.to_bytes(4, "little")


_ALLOW: Code = (_step(_RETURN, 0x7FFF0000),)


def _fail(error: int) -> Code:
    return (_step(_RETURN, 0x00050000 | error),)


_DENY = _fail(errno.EPERM)


def _when(argument: int, values: tuple[int, ...], then: Code, otherwise: Code, mask: int = 0) -> Code:
    """Looks at the low 32 bits, which are all that the kernel reads of these arguments."""
    load = (_step(_LOAD, _ARGUMENTS + 8 * argument), *([_step(_AND, mask)] if mask else []))
    tests = [_step(_IF_EQUAL, value, len(values) - 1 - index + len(otherwise)) for index, value in enumerate(values)]
    return (*load, *tests, *otherwise, *then)


def _rules(*, submission: bool, own_mounts: bool, own_signals: bool) -> dict[str, Code]:
    rules = dict.fromkeys(ALLOWED, _ALLOW)
    # Tools stop when they cannot set a file's mode or time, and nothing that they make depends on it.
    rules |= dict.fromkeys(METADATA, _ALLOW if own_mounts else _DENY if submission else _fail(0))
    rules["truncate"] = _ALLOW if own_mounts else _DENY
    for name, flags in (("open", 1), ("openat", 2)):
        # Early versions of Landlock let a file be emptied through an open that does not ask to write.
        emptying = _when(flags, (os.O_TRUNC, os.O_TRUNC | 3), _fail(errno.EACCES), _ALLOW, os.O_TRUNC | 3)
        rules[name] = _ALLOW if own_mounts else emptying
    rules["clone"] = _when(0, (_CLONE_THREAD,), _ALLOW, _DENY, _CLONE_ESCAPES | _CLONE_THREAD | _CLONE_VFORK)
    if not submission:
        rules["clone"] = _when(0, (0,), _ALLOW, _DENY, _CLONE_ESCAPES)
    rules["fork"] = rules["vfork"] = _DENY if submission else _ALLOW
    rules["setsid"] = rules["setpgid"] = _ALLOW if own_mounts and not submission else _DENY
    signals = _ALLOW if own_signals else _when(0, (0, OWN_PID), _ALLOW, _DENY)
    rules["kill"] = rules["tkill"] = rules["tgkill"] = signals
    rules["prlimit64"] = _when(0, (0,), _ALLOW, _DENY)
    rules["prctl"] = _when(0, _PRCTLS, _ALLOW, _fail(errno.EINVAL))
    rules["fcntl"] = _when(1, _FCNTLS, _ALLOW, _fail(errno.EINVAL))
    rules["ioctl"] = _when(1, _IOCTLS, _ALLOW, _fail(errno.ENOTTY))
    rules["listxattr"] = rules["llistxattr"] = rules["flistxattr"] = _fail(errno.EOPNOTSUPP)  # as shutil expects
    rules["socket"] = _fail(errno.EACCES)
    # Unlike a datagram socket, a connected pair cannot send to any other address.
    connected = _when(1, (_SOCK_STREAM, _SOCK_SEQPACKET), _ALLOW, _DENY, 0xF)
    rules["socketpair"] = _when(0, (_AF_UNIX,), connected, _DENY)
    return rules


def _search(ranges: list[tuple[int, Code]], endings: list[Code], after: int) -> list[bytes]:
    """A binary search for the range that holds the call. `after` steps lie between it and the shared endings."""

    def jump(side: list[tuple[int, Code]], rest: int) -> int:
        return rest + sum(map(len, endings[: endings.index(side[0][1])]))

    left, right = ranges[: len(ranges) // 2], ranges[len(ranges) // 2 :]
    high = _search(right, endings, after) if len(right) > 1 else []
    low = _search(left, endings, after + len(high)) if len(left) > 1 else []
    rest = len(low) + len(high) + after
    yes = len(low) if high else jump(right, rest)
    return [_step(_IF_AT_LEAST, right[0][0], yes, 0 if low else jump(left, rest)), *low, *high]


def program(*, submission: bool, own_mounts: bool, own_signals: bool, machine: str = "") -> bytes:
    """`own_mounts`: all but the work folder is read-only. `own_signals`: no signal can reach another program."""
    column, arch = _MACHINES[machine] if machine else _machine()
    numbers = ALLOWED | METADATA | OTHERS
    rules = _rules(submission=submission, own_mounts=own_mounts, own_signals=own_signals)
    by_number = {numbers[name][column]: code for name, code in rules.items()}
    # Libraries fall back to an older call when a newer one seems not to exist.
    unknown = _fail(errno.ENOSYS)
    ranges: list[tuple[int, Code]] = []
    for call in range(max(call or 0 for call in by_number) + 2):
        code = by_number.get(call, unknown)
        if not ranges or ranges[-1][1] != code:
            ranges.append((call, code))
    endings = sorted(dict.fromkeys(code for _, code in ranges), key=len)
    start = [_step(_LOAD, _ARCH), _step(_IF_EQUAL, arch, 1), *unknown, _step(_LOAD, _NUMBER)]
    return b"".join([*start, *_search(ranges, endings, 0), *(step for code in endings for step in code)])
