"""A jail is the fresh place in which one program runs, and a level makes the jails of one worker.

Here is the `limits` level, on which the others build: a folder on disk and a process group.
"""

from __future__ import annotations

import errno
import os

from . import usage
from .folders import FOLDER, remove_tree, space_used

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from .protocol import SandboxJob, Visibility

    Key = TypeVar("Key")
    Value = TypeVar("Value")

SIGKILL = 9
_NEARLY_FULL = 2**20
# A thread goes round generators, a validator, a reference, a checker and a submission.
_MAX_CACHED = 8

# The worker's children that are not orphans of some program.
started: set[int] = set()


class Jail:
    """One program's work folder, and what it needs to confine itself."""

    path: str  # the work folder, as the program sees it
    folder: int
    restrictions: dict[str, Any]  # what the program applies to itself: see confine.py
    handles: dict[str, int]  # the open files that it needs for that
    may_fork = True

    def __init__(self, path: str) -> None:
        os.mkdir(path, 0o700)
        self.path = path
        self.folder = os.open(path, FOLDER)
        self.restrictions = {}
        self.handles = {}

    def processes(self, pid: int) -> list[int]:
        return usage.family([pid, *orphans()]) if self.may_fork else [pid]

    def allow_device(self, path: str) -> None:
        """Lets the program open its terminal again, as /dev/stdin or /dev/stdout."""

    def overfull(self, space: int) -> bool:
        return space_used(self.folder) >= space

    def disk_is_full(self, *, try_it: bool) -> bool:
        """Whether the host has no space left. `try_it` writes a file, since only that shows a used-up quota."""
        disk = os.fstatvfs(self.folder)
        if disk.f_blocks and disk.f_bavail * disk.f_frsize < _NEARLY_FULL:
            return True
        if try_it:
            try:
                with open(f"{self.path}.trial", "wb") as file:
                    file.write(bytes(2**16))
                os.unlink(file.name)
            except OSError as error:
                return error.errno != errno.EFBIG
        return False

    def end_processes(self, pid: int) -> None:
        kill(-pid)

    def close(self) -> None:
        os.close(self.folder)
        remove_tree(self.path)


class LimitsLevel:
    """Makes jails that only hold a program to its limits."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch

    def open(self, job: SandboxJob) -> Jail:
        return Jail(self._new_path())

    def open_for_fork_server(self, job: SandboxJob, visible: Visibility) -> Jail:
        """Makes the jail of a fork server, which runs no code but ours and must be able to confine its children."""
        return Jail(self._new_path())

    def end_orphans(self) -> None:
        end_orphans()

    def _new_path(self) -> str:
        return f"{self._scratch}/{os.urandom(4).hex()}"


def cached(
    cache: dict[Key, Value],
    key: Key,
    make: Callable[[], Value],
    dispose: Callable[[Value], None] | None = None,
    max_size: int = _MAX_CACHED,
) -> Value:
    """Looks a key up in a small cache, from which the entry that was used longest ago is dropped."""
    value = cache.pop(key) if key in cache else make()
    cache[key] = value
    if len(cache) > max_size:
        oldest = cache.pop(next(iter(cache)))
        if dispose:
            dispose(oldest)
    return value


def kill(target: int) -> None:
    try:
        os.kill(target, SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass


def orphans() -> list[int]:
    if not usage.HAS_PROC:
        return []
    return [pid for pid in usage.children(os.getpid()) if pid not in started]


def end_orphans() -> None:
    """Ends the processes that we adopted, and those that we adopt by ending them."""
    while found := orphans():
        for pid in usage.family(found):
            kill(pid)
        for pid in found:
            os.waitpid(pid, 0)
