"""A room is the fresh place in which one program runs. Here is the plainest: a folder on disk and a process group."""

from __future__ import annotations

import os

from . import usage
from .folders import FOLDER, remove_tree, space_used

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .job import Job, Sight

SIGKILL = 9
_NEARLY_FULL = 2**20

# The worker's children that are not orphans of some program.
started: set[int] = set()


class Room:
    path: str  # the work folder, as the program sees it
    folder: int
    guards: dict[str, Any]  # what the program applies to itself: see confine.py
    handles: dict[str, int]  # the open files that it needs for that
    may_fork = True

    def __init__(self, path: str) -> None:
        os.mkdir(path, 0o700)
        self.path = path
        self.folder = os.open(path, FOLDER)
        self.guards = {}
        self.handles = {}

    def processes(self, pid: int) -> list[int]:
        return usage.family([pid, *orphans()]) if self.may_fork else [pid]

    def overfull(self, space: int) -> bool:
        return space_used(self.folder) >= space

    def disk_is_full(self, *, try_it: bool) -> bool:
        """Only trying shows that a quota is used up."""
        disk = os.fstatvfs(self.folder)
        if disk.f_blocks and disk.f_bavail * disk.f_frsize < _NEARLY_FULL:
            return True
        if try_it:
            try:
                with open(f"{self.path}.trial", "wb") as file:
                    file.write(bytes(2**16))
                os.unlink(file.name)
            except OSError:
                return True
        return False

    def end_processes(self, pid: int) -> None:
        kill(-pid)

    def close(self) -> None:
        os.close(self.folder)
        remove_tree(self.path)


class Rooms:
    """Makes the rooms of one worker."""

    def __init__(self, home: str) -> None:
        self._home = home

    def open(self, job: Job) -> Room:
        return Room(self._new_path())

    def open_for_holder(self, job: Job, sight: Sight) -> Room:
        """A holder runs no code but ours, and must keep the power to confine its children."""
        return Room(self._new_path())

    def end_orphans(self) -> None:
        end_orphans()

    def _new_path(self) -> str:
        return f"{self._home}/{os.urandom(4).hex()}"


def kill(target: int) -> None:
    try:
        os.kill(target, SIGKILL)
    except (ProcessLookupError, PermissionError):
        pass


def orphans() -> list[int]:
    return [pid for pid in usage.children(os.getpid()) if pid not in started] if usage.HAS_PROC else []


def end_orphans() -> None:
    """Ends the processes that we adopted, and those that we adopt by ending them."""
    while found := orphans():
        for pid in usage.family(found):
            kill(pid)
        for pid in found:
            os.waitpid(pid, 0)
