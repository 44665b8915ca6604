"""Makes, measures and removes folders on disk, whatever a program has made of them. No link is followed."""

from __future__ import annotations

import fcntl
import os
import time

from .usage import names

FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
MAX_ENTRIES = 4096
_MAX_DEPTH = 64
_TOO_MUCH = 2**62
_LOCK = "lock"
_GRACE_SECONDS = 2 * 86400
_LEAVING_SECONDS = 2


def make_scratch(path: str) -> None:
    """Makes a worker's folder, with a lock that is held for as long as this process or a fork of it lives."""
    os.makedirs(path, 0o700)
    try:
        fcntl.flock(os.open(f"{path}/{_LOCK}", os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX)
    except OSError:
        pass  # a worker is of use even on a file system without locks


def wait_until_unused(path: str) -> None:
    """Gives the processes that still hold a worker's lock a moment to end."""
    deadline = time.monotonic() + _LEAVING_SECONDS
    while time.monotonic() < deadline:
        try:
            _try_lock(path)
        except BlockingIOError:
            time.sleep(0.01)
            continue
        except OSError:
            pass  # the folder is gone, or has no lock
        return


def _try_lock(path: str) -> None:
    with open(f"{path}/{_LOCK}", "r+b", buffering=0) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def remove_abandoned(parent: str) -> None:
    """Removes the folders of workers that ended without clearing up, as in a power cut."""
    for name in names(parent):
        path = f"{parent}/{name}"
        if name.startswith("worker-") and _is_abandoned(path):
            remove_tree(path)


def _is_abandoned(path: str) -> bool:
    """Whether the folder is old and nobody holds its lock. A young one may be about to get its lock."""
    try:
        if os.lstat(path).st_mtime > time.time() - _GRACE_SECONDS:
            return False
        _try_lock(path)
    except FileNotFoundError:
        return True
    except OSError:
        return False  # the lock is held, or we cannot tell
    return True


def space_used(folder: int) -> int:
    """Bytes in an open folder. More entries or levels than we care to walk count as too much."""
    entries = 0

    def walk(fd: int, depth: int) -> int:
        nonlocal entries
        total = 0
        for name in os.listdir(fd):
            entries += 1
            if entries > MAX_ENTRIES or depth > _MAX_DEPTH:
                return _TOO_MUCH
            try:
                total += os.lstat(name, dir_fd=fd).st_size
                inner = os.open(name, FOLDER, dir_fd=fd)
            except PermissionError:
                return _TOO_MUCH  # a folder that was made unreadable could hide anything
            except OSError:
                continue
            try:
                total += walk(inner, depth + 1)
            finally:
                os.close(inner)
        return total

    return walk(folder, 0)


def remove_tree(path: str) -> None:
    """Moves inner folders to the top rather than descending, so that depth is no obstacle. Never raises."""
    try:
        os.rmdir(path)
    except FileNotFoundError:
        pass
    except OSError:
        try:
            _flatten_and_remove(path)
        except OSError:
            pass


def _flatten_and_remove(top: str) -> None:
    if os.path.islink(top) or not os.path.isdir(top):
        os.unlink(top)
        return
    os.chmod(top, 0o700)
    pending = [top]
    while pending:
        folder = pending.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
                pending.append(f"{top}/{os.urandom(8).hex()}")
                os.rename(entry.path, pending[-1])
            else:
                os.unlink(entry.path)
        if folder != top:
            os.rmdir(folder)
    os.rmdir(top)
