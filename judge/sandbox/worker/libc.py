"""The calls of Linux's C library that Python does not offer. Each raises OSError when it fails."""

from __future__ import annotations

import ctypes
import os

NEW_MOUNTS, NEW_UTS, NEW_IPC, NEW_USER, NEW_PIDS, NEW_NETWORK = 0x20000, 1 << 26, 1 << 27, 1 << 28, 1 << 29, 1 << 30
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT, BIND, RECURSIVE, PRIVATE = 1, 2, 4, 8, 32, 4096, 16384, 1 << 18

_PDEATHSIG, _DUMPABLE, _SECCOMP, _SECUREBITS, _SUBREAPER, _NO_NEW_PRIVS, _AMBIENT = 1, 4, 22, 28, 36, 38, 47
_SIGKILL, _SIGCHLD, _SHARE_MEMORY, _SHARE_FILES = 9, 17, 0x100, 0x400
_SET_MASK = 2
_CAPABILITY_HEADER = (0x20080522).to_bytes(8, "little")

_library = ctypes.CDLL(None, use_errno=True)
# Looked up once, since a forked child pays for every page that it touches.
_capset, _mount, _setns, _unshare = _library.capset, _library.mount, _library.setns, _library.unshare
_prctl, _syscall = _library.prctl, _library.syscall
_long = ctypes.c_long
_ZERO = _long(0)


def _checked(result: int, what: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{what}: {os.strerror(number)}")
    return result


def syscall(what: str, number: int, *arguments: int | bytes | None) -> int:
    widened = [_long(value) if isinstance(value, int) else value for value in arguments]
    return _checked(_syscall(_long(number), *widened), what)


def _control(option: int, first: int, second: int | bytes = 0) -> None:
    value = _long(second) if isinstance(second, int) else second
    _checked(_prctl(option, _long(first), value, _ZERO, _ZERO), "prctl")


def die_with_parent() -> None:
    _control(_PDEATHSIG, _SIGKILL)


def stay_inspectable() -> None:
    """A change of user closes a process's files in /proc, even to itself."""
    _control(_DUMPABLE, 1)


def adopt_orphans() -> None:
    _control(_SUBREAPER, 1)


def never_gain_privileges() -> None:
    _control(_NO_NEW_PRIVS, 1)


def set_capabilities(mask: int) -> None:
    """The effective, permitted and inheritable sets alike."""
    _checked(_capset(_CAPABILITY_HEADER, mask.to_bytes(4, "little") * 3 + bytes(12)), "capset")


def pass_on_capabilities(mask: int) -> None:
    """From now on we have just these. They survive exec and a change of user, and root is nothing special."""
    _control(_SECUREBITS, 0b1111)
    set_capabilities(mask)
    for capability in range(32):
        if mask >> capability & 1:
            _control(_AMBIENT, 2, capability)


def filter_system_calls(program: bytes) -> None:
    address = ctypes.c_void_p.from_buffer(ctypes.c_char_p(program)).value or 0
    _control(_SECCOMP, 2, (len(program) // 8 | address << 64).to_bytes(16, "little"))


def memory_file(name: bytes, flags: int) -> int:
    return _checked(_library.memfd_create(name, flags), "memfd_create")


def unshare(kinds: int) -> None:
    _checked(_unshare(kinds), "unshare")


def enter_namespace(fd: int) -> None:
    _checked(_setns(fd, 0), "setns")


def mount(source: bytes | None, target: bytes, kind: bytes | None, flags: int, options: bytes | None = None) -> None:
    if _mount(source, target, kind, _long(flags), options) < 0:
        _checked(-1, f"mount {os.fsdecode(target)}")


def detach(target: bytes) -> None:
    _checked(_library.umount2(target, 2), "umount")


def set_host_name(name: bytes) -> None:
    _checked(_library.sethostname(name, _long(len(name))), "sethostname")


class Idler:
    """The first process of a new pid namespace. It shares our memory and only sleeps, so it costs next to nothing."""

    def __init__(self) -> None:
        self._stack = ctypes.create_string_buffer(16384)
        top = ctypes.c_void_p(ctypes.addressof(self._stack) + len(self._stack) - 64 & ~15)
        flags = _SHARE_MEMORY | _SHARE_FILES | NEW_PIDS | _SIGCHLD
        # It has our signal handlers, and no program may run one of those in our memory.
        _library.sigprocmask(_SET_MASK, b"\xff" * 128, None)
        pid = _library.clone(_library.pause, top, flags, None)
        _library.sigprocmask(_SET_MASK, bytes(128), None)
        self.pid = _checked(pid, "clone")
