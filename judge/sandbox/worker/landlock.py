"""Sets of Landlock rules. A process that applies one may do nothing to any path that it does not name."""

from __future__ import annotations

import os
import stat

from . import libc

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446

_EXECUTE, _WRITE_FILE, _READ_FILE, LIST = 1, 2, 4, 8
_MAKE_DEVICES, _TRUNCATE = 1 << 6 | 1 << 11, 1 << 14
READ = _EXECUTE | _READ_FILE | LIST
USE_DEVICE = _READ_FILE | _WRITE_FILE | _TRUNCATE
CHANGE = (1 << 15) - 1 & ~_MAKE_DEVICES
_FOR_FILES = _EXECUTE | USE_DEVICE
SCOPES_SIGNALS = 6  # the first version that does


def version() -> int:
    """0 if the kernel has no Landlock, or has it switched off."""
    try:
        return libc.syscall("Landlock", _CREATE, None, 0, 1)
    except OSError:
        return 0


def _rights(abi: int) -> int:
    return (1 << min(12 + abi, 15)) - 1


def create(abi: int, *, scoped: bool) -> int:
    """`scoped` also keeps signals and abstract sockets from reaching outside, where the kernel can."""
    scopes = 0b11 if scoped and abi >= SCOPES_SIGNALS else 0
    return libc.syscall("Landlock", _CREATE, (_rights(abi) | scopes << 128).to_bytes(24, "little"), 24, 0)


def allow(ruleset: int, abi: int, path: str, rights: int) -> None:
    """For the path and all beneath it. A link, or a path that is not there, gets no rule."""
    try:
        fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    try:
        mode = os.fstat(fd).st_mode
        rights &= _rights(abi) if stat.S_ISDIR(mode) else _rights(abi) & _FOR_FILES
        if rights and not stat.S_ISLNK(mode):
            libc.syscall("Landlock", _ADD_RULE, ruleset, 1, (rights | fd << 64).to_bytes(12, "little"), 0)
    finally:
        os.close(fd)


def apply(ruleset: int) -> None:
    libc.syscall("Landlock", _RESTRICT, ruleset, 0)
