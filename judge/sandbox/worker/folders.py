"""Measures and removes folders on disk, whatever a program has made of them. No link is followed."""

from __future__ import annotations

import os

FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
MAX_ENTRIES = 4096
_MAX_DEPTH = 64
_TOO_MUCH = 2**62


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
