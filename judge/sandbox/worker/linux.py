"""The calls of Linux that Python does not offer, Landlock's among them. Each raises OSError when it fails."""

from __future__ import annotations

import ctypes
import os
import stat

NEW_MOUNTS, NEW_UTS, NEW_IPC, NEW_USER, NEW_PIDS, NEW_NETWORK = 0x20000, 1 << 26, 1 << 27, 1 << 28, 1 << 29, 1 << 30
READ_ONLY, NO_SUID, NO_DEVICES, NO_EXEC, REMOUNT, BIND, RECURSIVE, PRIVATE = 1, 2, 4, 8, 32, 4096, 16384, 1 << 18

_PDEATHSIG, _DUMPABLE, _SECCOMP, _SECUREBITS, _SUBREAPER, _NO_NEW_PRIVS, _AMBIENT = 1, 4, 22, 28, 36, 38, 47
_SIGKILL, _SIGCHLD, _SHARE_MEMORY, _SHARE_FILES = 9, 17, 0x100, 0x400
_SET_MASK = 2
_CAPABILITY_HEADER = (0x20080522).to_bytes(8, "little")

# Landlock: its system calls, and the rights that a rule can give.
_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, MAY_LIST = 1, 2, 4, 8
_MAKE_DEVICES, _TRUNCATE = 1 << 6 | 1 << 11, 1 << 14
MAY_READ = _EXECUTE | _READ_FILE | MAY_LIST
MAY_USE_DEVICE = _READ_FILE | _WRITE_FILE | _TRUNCATE
MAY_CHANGE = (1 << 15) - 1 & ~_MAKE_DEVICES
_FOR_FILES = _EXECUTE | MAY_USE_DEVICE
SCOPES_SIGNALS = 6  # the first version that does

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
    """Reopens our files in /proc, which a change of user closes even to ourselves."""
    _control(_DUMPABLE, 1)


def adopt_orphans() -> None:
    _control(_SUBREAPER, 1)


def never_gain_privileges() -> None:
    _control(_NO_NEW_PRIVS, 1)


def set_capabilities(mask: int) -> None:
    """Sets the effective, permitted and inheritable capabilities alike."""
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


class InitProcess:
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


def landlock_version() -> int:
    """Returns Landlock's ABI version, or 0 if the kernel has none or has it switched off."""
    try:
        return syscall("Landlock", _CREATE, None, 0, 1)
    except OSError:
        return 0


def _known_rights(abi: int) -> int:
    return (1 << min(12 + abi, 15)) - 1


def landlock_create(abi: int, *, scoped: bool) -> int:
    """Makes an empty rule set. `scoped` also confines signals and abstract sockets, where the kernel can."""
    scopes = 0b11 if scoped and abi >= SCOPES_SIGNALS else 0
    return syscall("Landlock", _CREATE, (_known_rights(abi) | scopes << 128).to_bytes(24, "little"), 24, 0)


def landlock_allow(ruleset: int, abi: int, path: str, rights: int) -> None:
    """Gives rights to a path and all beneath it. A link, or a path that is not there, gets no rule."""
    try:
        fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    try:
        mode = os.fstat(fd).st_mode
        rights &= _known_rights(abi)
        if not stat.S_ISDIR(mode):
            rights &= _FOR_FILES
        if rights and not stat.S_ISLNK(mode):
            syscall("Landlock", _ADD_RULE, ruleset, 1, (rights | fd << 64).to_bytes(12, "little"), 0)
    finally:
        os.close(fd)


def landlock_apply(ruleset: int) -> None:
    """From now on this process may do nothing to any path that the rule set does not name."""
    syscall("Landlock", _RESTRICT, ruleset, 0)
