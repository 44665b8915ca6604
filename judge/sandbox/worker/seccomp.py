"""The allow-list of system calls, and its translation into a BPF program.

A call that is refused fails with an error number. Nothing is killed for trying, since runtimes probe what they may do.
"""

from __future__ import annotations

import errno
import os
import sys

from .protocol import OWN_PID

TYPE_CHECKING = False
if TYPE_CHECKING:
    Code = tuple[bytes, ...]
    # The number of each call, as (x86-64, AArch64). None: that machine has no such call.
    Table = dict[str, tuple[int, int | None]]

# fmt: off
# Harmless whatever their arguments, since Landlock or the mounts decide which paths they reach.
ALLOWED: Table = {
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67), "pwrite64": (18, 68),
    "preadv": (295, 69), "pwritev": (296, 70), "preadv2": (327, 286), "pwritev2": (328, 287), "lseek": (8, 62),
    "close": (3, 57), "close_range": (436, 436), "dup": (32, 23), "dup2": (33, None), "dup3": (292, 24),
    "sendfile": (40, 71), "copy_file_range": (326, 285), "fsync": (74, 82), "fdatasync": (75, 83),
    "ftruncate": (77, 46), "fallocate": (285, 47), "fadvise64": (221, 223), "flock": (73, 32), "creat": (85, None),
    "stat": (4, None), "fstat": (5, 80), "lstat": (6, None), "newfstatat": (262, 79), "statx": (332, 291),
    "statfs": (137, 43), "fstatfs": (138, 44), "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439),
    "readlink": (89, None), "readlinkat": (267, 78), "getdents": (78, None), "getdents64": (217, 61),
    "getcwd": (79, 17), "chdir": (80, 49), "fchdir": (81, 50), "umask": (95, 166),
    "mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None), "rename": (82, None), "renameat": (264, 38),
    "renameat2": (316, 276), "unlink": (87, None), "unlinkat": (263, 35), "link": (86, None), "linkat": (265, 37),
    "symlink": (88, None), "symlinkat": (266, 36),
    "brk": (12, 214), "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216), "mprotect": (10, 226),
    "madvise": (28, 233), "msync": (26, 227), "membarrier": (324, 283),
    "pipe": (22, None), "pipe2": (293, 59), "eventfd": (284, None), "eventfd2": (290, 19), "poll": (7, None),
    "ppoll": (271, 73), "select": (23, None), "pselect6": (270, 72), "epoll_create": (213, None),
    "epoll_create1": (291, 20), "epoll_ctl": (233, 21), "epoll_wait": (232, None), "epoll_pwait": (281, 22),
    "epoll_pwait2": (441, 441), "recvfrom": (45, 207), "sendto": (44, 206), "recvmsg": (47, 212), "shutdown": (48, 210),
    "getsockname": (51, 204), "getpeername": (52, 205), "getsockopt": (55, 209),
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "rt_sigpending": (127, 136),
    "rt_sigsuspend": (130, 133), "rt_sigtimedwait": (128, 137), "sigaltstack": (131, 132),
    "restart_syscall": (219, 128), "pause": (34, None),
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "clock_nanosleep": (230, 115), "nanosleep": (35, 101),
    "gettimeofday": (96, 169), "time": (201, None), "times": (100, 153), "alarm": (37, None), "getitimer": (36, 102),
    "setitimer": (38, 103), "timer_create": (222, 107), "timer_settime": (223, 110), "timer_gettime": (224, 108),
    "timer_delete": (226, 111), "timerfd_create": (283, 85), "timerfd_settime": (286, 86), "timerfd_gettime": (287, 87),
    "futex": (202, 98), "set_robust_list": (273, 99), "set_tid_address": (218, 96), "rseq": (334, 293),
    "arch_prctl": (158, None), "sched_yield": (24, 124), "sched_getaffinity": (204, 123), "sched_getparam": (143, 121),
    "sched_getscheduler": (145, 120), "sched_get_priority_max": (146, 125), "sched_get_priority_min": (147, 126),
    "getcpu": (309, 168),
    "execve": (59, 221), "exit": (60, 93), "exit_group": (231, 94), "wait4": (61, 260), "waitid": (247, 95),
    "getpid": (39, 172), "gettid": (186, 178), "getppid": (110, 173), "getpgrp": (111, None), "getuid": (102, 174),
    "geteuid": (107, 175), "getgid": (104, 176), "getegid": (108, 177), "getresuid": (118, 148),
    "getresgid": (120, 150), "getgroups": (115, 158), "capget": (125, 90), "getrlimit": (97, 163),
    "setrlimit": (160, 164), "getrusage": (98, 165), "getrandom": (318, 278), "uname": (63, 160), "sysinfo": (99, 179),
}
# Landlock does not guard these, or not in all its versions.
METADATA: Table = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "utime": (132, None), "utimes": (235, None),
    "utimensat": (280, 88), "truncate": (76, 45),
}
# `_rules` has a rule for each, or we call it ourselves.
OTHERS: Table = {
    "open": (2, None), "openat": (257, 56), "clone": (56, 220), "fork": (57, None), "vfork": (58, None),
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "prlimit64": (302, 261), "prctl": (157, 167),
    "fcntl": (72, 25), "ioctl": (16, 29), "socket": (41, 198), "socketpair": (53, 199), "setsid": (112, 157),
    "setpgid": (109, 154), "listxattr": (194, 11), "llistxattr": (195, 12),
    "flistxattr": (196, 13), "pivot_root": (155, 41),
}
# fmt: on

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


def numbers(*names: str) -> set[int | None]:
    """The numbers of some allowed calls, or none on a processor that the tables do not cover."""
    try:
        return {ALLOWED[name][_machine()[0]] for name in names}
    except OSError:
        return set()


def _step(code: int, value: int, yes: int = 0, no: int = 0) -> bytes:
    return bytes((code, 0, yes, no)) + value.to_bytes(4, "little")


_ALLOW: Code = (_step(_RETURN, 0x7FFF0000),)


def _fail(error: int) -> Code:
    return (_step(_RETURN, 0x00050000 | error),)


_DENY = _fail(errno.EPERM)


def _when(argument: int, values: tuple[int, ...], then: Code, otherwise: Code, mask: int = 0) -> Code:
    """Branches on whether an argument has one of the values. The kernel reads only the low 32 bits of these."""
    steps = [_step(_LOAD, _ARGUMENTS + 8 * argument)]
    if mask:
        steps.append(_step(_AND, mask))
    for index, value in enumerate(values):
        tests_left = len(values) - 1 - index
        steps.append(_step(_IF_EQUAL, value, tests_left + len(otherwise)))
    return (*steps, *otherwise, *then)


def _rules(*, submission: bool, own_mounts: bool, own_signals: bool) -> dict[str, Code]:
    rules = dict.fromkeys(ALLOWED, _ALLOW)
    if own_mounts:
        metadata = _ALLOW
    elif submission:
        metadata = _DENY
    else:
        # Tools stop when they cannot set a file's mode or time, and nothing that they make depends on it.
        metadata = _fail(0)
    rules |= dict.fromkeys(METADATA, metadata)
    rules["truncate"] = _ALLOW if own_mounts else _DENY
    for name, flags in (("open", 1), ("openat", 2)):
        # Early versions of Landlock let a file be emptied through an open that does not ask to write.
        emptying = _when(flags, (os.O_TRUNC, os.O_TRUNC | 3), _fail(errno.EACCES), _ALLOW, os.O_TRUNC | 3)
        rules[name] = _ALLOW if own_mounts else emptying
    if submission:
        rules["clone"] = _when(0, (_CLONE_THREAD,), _ALLOW, _DENY, _CLONE_ESCAPES | _CLONE_THREAD | _CLONE_VFORK)
    else:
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
    no = 0 if low else jump(left, rest)
    first_on_right = right[0][0]
    return [_step(_IF_AT_LEAST, first_on_right, yes, no), *low, *high]


def program(*, submission: bool, own_mounts: bool, own_signals: bool, machine: str = "") -> bytes:
    """Compiles the filter.

    `own_mounts`: all but the work folder is read-only. `own_signals`: no signal can reach another program.
    """
    column, arch = _MACHINES[machine] if machine else _machine()
    table = ALLOWED | METADATA | OTHERS
    rules = _rules(submission=submission, own_mounts=own_mounts, own_signals=own_signals)
    by_number = {table[name][column]: code for name, code in rules.items()}
    # Libraries fall back to an older call when a newer one seems not to exist.
    unknown = _fail(errno.ENOSYS)
    ranges: list[tuple[int, Code]] = []
    for call in range(max(call or 0 for call in by_number) + 2):
        code = by_number.get(call, unknown)
        if not ranges or ranges[-1][1] != code:
            ranges.append((call, code))
    endings = sorted(dict.fromkeys(code for _, code in ranges), key=len)
    start = [_step(_LOAD, _ARCH), _step(_IF_EQUAL, arch, 1), *unknown, _step(_LOAD, _NUMBER)]
    steps = start + _search(ranges, endings, 0)
    for code in endings:
        steps += code
    return b"".join(steps)
