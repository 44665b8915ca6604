"""Rooms at the Landlock level: a folder on disk, with rules in place of mounts.

A rule holds for all that lies beneath its path, so a folder with something hidden in it is allowed entry by entry.
That takes hundreds of rules, which are kept. A second, small set names the work folder of one run. Both must agree.
"""

from __future__ import annotations

import os

from . import landlock, libc, seccomp, usage
from .job import DEVICES
from .recent import recall
from .rooms import Room, Rooms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job, Sight

_DAC_OVERRIDE = 1 << 1


class FencedRoom(Room):
    def close(self) -> None:
        os.close(self.handles["own_rules"])
        super().close()


class FencedRooms(Rooms):
    def __init__(self, home: str) -> None:
        super().__init__(home)
        self._abi = landlock.version()
        if not self._abi:
            raise OSError("the kernel has no Landlock, or has it switched off")
        libc.never_gain_privileges()
        self._kept: dict[Sight, int] = {}
        self._filters: dict[bool, bytes] = {}
        # Root keeps its way into other users' folders, where a toolchain or the cache may lie.
        effective = usage.read("/proc/self/status").partition(b"CapEff:")[2].split()
        self._capabilities = int(effective[0], 16) & _DAC_OVERRIDE if effective else 0

    def open(self, job: Job) -> Room:
        room = FencedRoom(self._new_path())
        rules = landlock.create(self._abi, scoped=True)
        for path, shown, _ in job.sight[0]:
            if shown:
                landlock.allow(rules, self._abi, path, landlock.READ)
        self._allow_writing(rules, room.path)
        room.may_fork = not job.submission
        room.handles = {"rules": self._shared_rules(job.sight), "own_rules": rules}
        room.guards = {"capabilities": self._capabilities, "landlock": self._abi, "filter": self._filter(job)}
        return room

    def open_for_holder(self, job: Job, sight: Sight) -> Room:
        room = Room(self._new_path())
        room.handles = {"rules": self._shared_rules(sight)}
        return room

    def _filter(self, job: Job) -> bytes:
        if job.submission not in self._filters:
            scoped = self._abi >= landlock.SCOPES_SIGNALS and not job.submission
            program = seccomp.program(submission=job.submission, own_mounts=False, own_signals=scoped)
            self._filters[job.submission] = program
        return self._filters[job.submission]

    def _allow_writing(self, rules: int, folder: str) -> None:
        landlock.allow(rules, self._abi, folder, landlock.CHANGE)
        for device in DEVICES:
            landlock.allow(rules, self._abi, device, landlock.USE_DEVICE)

    def _shared_rules(self, sight: Sight) -> int:
        def make() -> int:
            rules = landlock.create(self._abi, scoped=False)
            hidden = [path for path, shown, _ in sight[0] if not shown]
            for path, shown, _ in sight[0]:
                if shown:
                    self._allow_around(rules, path, hidden)
            landlock.allow(rules, self._abi, "/proc", landlock.READ)
            self._allow_writing(rules, self._home)
            return rules

        return recall(self._kept, sight, make, os.close)

    def _allow_around(self, rules: int, path: str, hidden: list[str]) -> None:
        inside = [other for other in hidden if other.startswith(path.rstrip("/") + "/")]
        if not inside:
            landlock.allow(rules, self._abi, path, landlock.READ)
            return
        # Python lists its library's folder to import from it. So hidden names can be listed too, but not read.
        landlock.allow(rules, self._abi, path, landlock.LIST)
        for name in usage.names(path):
            if (entry := os.path.join(path, name)) not in inside:
                self._allow_around(rules, entry, inside)
