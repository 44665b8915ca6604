"""Builds a mount namespace whose read-only root holds nothing but what one kind of program may see."""

from __future__ import annotations

import errno
import os

from . import libc, seccomp, usage
from .job import DEVICES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Sight

# Landlock cannot name a folder that is yet to be mounted, so it names the one above.
BOX = "/judge-box"
WORK = f"{BOX}/work"
_LINKS = (
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/shm", WORK),
)
# A user namespace may not clear these, so a remount must repeat them. Its default for access times is to keep them.
_LOCKED = {b"nosuid": libc.NO_SUID, b"nodev": libc.NO_DEVICES, b"noexec": libc.NO_EXEC}


def enter_new_view(sight: Sight, root: str) -> None:
    """`root` is an empty folder to mount on. The caller's own namespace, which must be private, stays as it is."""
    libc.unshare(libc.NEW_MOUNTS)
    _mount_empty(root)
    paths, links = sight
    for path, shown, _ in paths:
        if shown:
            _bind(path, root + path)
        elif os.path.isdir(root + path):
            _mount_empty(root + path)
        elif os.path.exists(root + path):
            _bind(os.devnull, root + path)
    # Each program mounts its own /proc over this one. The kernel allows that only where one is in sight.
    for path in (*DEVICES, "/proc"):
        _bind(path, root + path)
    for path in (WORK, "/tmp"):
        os.makedirs(root + path, exist_ok=True)
    for link, target in (*links, *_LINKS):
        if not os.path.lexists(root + link):
            os.makedirs(os.path.dirname(root + link), exist_ok=True)
            os.symlink(target, root + link)
    os.chdir(root)
    libc.syscall("pivot_root", seccomp.number("pivot_root"), b".", b".")
    libc.detach(b".")
    os.chdir("/")
    _make_read_only()


def _mount_empty(target: str) -> None:
    libc.mount(b"none", os.fsencode(target), b"tmpfs", libc.NO_SUID | libc.NO_DEVICES, b"mode=755,size=1m")


def _bind(source: str, target: str) -> None:
    if not os.path.exists(target):
        os.makedirs(target if os.path.isdir(source) else os.path.dirname(target), exist_ok=True)
        if not os.path.isdir(source):
            os.close(os.open(target, os.O_CREAT | os.O_WRONLY, 0o644))
    libc.mount(os.fsencode(source), os.fsencode(target), None, libc.BIND | libc.RECURSIVE)


def _make_read_only() -> None:
    lines = usage.read("/proc/self/mountinfo").splitlines()
    if not lines:
        raise OSError("cannot list the mounts")
    for line in lines:
        fields = line.split(b" ")
        first, *escaped = fields[4].split(b"\\")
        path = first + b"".join(bytes([int(part[:3], 8)]) + part[3:] for part in escaped)
        flags = sum(_LOCKED.get(option, 0) for option in fields[5].split(b","))
        try:
            libc.mount(None, path, None, libc.REMOUNT | libc.BIND | libc.READ_ONLY | flags)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.EACCES, errno.EINVAL):  # covered, or out of reach
                raise
