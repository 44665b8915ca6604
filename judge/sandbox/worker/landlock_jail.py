"""Jails at the `landlock` level: a folder on disk, with rules in place of mounts.

A rule holds for all that lies beneath its path, so a folder with something hidden in it is allowed entry by entry.
That takes hundreds of rules, which are cached. A second, small set names the work folder of one run. Both must agree.
"""

from __future__ import annotations

import os

from . import linux, seccomp, usage
from .jail import Jail, LimitsLevel, cached
from .protocol import DEVICES, TERMINALS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import SandboxJob, Visibility

_DAC_OVERRIDE = 1 << 1


class LandlockJail(Jail):
    def allow_device(self, path: str) -> None:
        linux.landlock_allow(self.handles["own_rules"], self.restrictions["landlock"], path, linux.MAY_USE_DEVICE)

    def close(self) -> None:
        os.close(self.handles["own_rules"])
        super().close()


class LandlockLevel(LimitsLevel):
    """Makes jails in which Landlock and the system-call filter keep a program from the host."""

    def __init__(self, scratch: str) -> None:
        super().__init__(scratch)
        self._abi = linux.landlock_version()
        if not self._abi:
            raise OSError("the kernel has no Landlock, or has it switched off")
        linux.never_gain_privileges()
        self._rule_sets: dict[Visibility, int] = {}
        self._filters: dict[bool, bytes] = {}
        # Root keeps its way into other users' folders, where a toolchain or the cache may lie.
        effective = usage.read("/proc/self/status").partition(b"CapEff:")[2].split()
        self._capabilities = int(effective[0], 16) & _DAC_OVERRIDE if effective else 0

    def open(self, job: SandboxJob) -> Jail:
        jail = LandlockJail(self._new_path())
        rules = linux.landlock_create(self._abi, scoped=True)
        for path, shown, _ in job.visible[0]:
            if shown:
                linux.landlock_allow(rules, self._abi, path, linux.MAY_READ)
        self._allow_writing(rules, jail.path)
        jail.may_fork = not job.submission
        jail.handles = {"rules": self._shared_rules(job.visible), "own_rules": rules}
        jail.restrictions = {"capabilities": self._capabilities, "landlock": self._abi, "filter": self._filter(job)}
        return jail

    def open_for_fork_server(self, job: SandboxJob, visible: Visibility) -> Jail:
        jail = Jail(self._new_path())
        jail.handles = {"rules": self._shared_rules(visible)}
        return jail

    def _filter(self, job: SandboxJob) -> bytes:
        if job.submission not in self._filters:
            scoped = self._abi >= linux.SCOPES_SIGNALS and not job.submission
            program = seccomp.program(submission=job.submission, own_mounts=False, own_signals=scoped)
            self._filters[job.submission] = program
        return self._filters[job.submission]

    def _allow_writing(self, rules: int, folder: str) -> None:
        linux.landlock_allow(rules, self._abi, folder, linux.MAY_CHANGE)
        for device in DEVICES:
            linux.landlock_allow(rules, self._abi, device, linux.MAY_USE_DEVICE)

    def _shared_rules(self, visible: Visibility) -> int:
        def make() -> int:
            rules = linux.landlock_create(self._abi, scoped=False)
            hidden = [path for path, shown, _ in visible[0] if not shown]
            for path, shown, _ in visible[0]:
                if shown:
                    self._allow_around(rules, path, hidden)
            linux.landlock_allow(rules, self._abi, "/proc", linux.MAY_READ)
            linux.landlock_allow(rules, self._abi, TERMINALS, linux.MAY_USE_DEVICE)  # a run's own rules name just one
            self._allow_writing(rules, self._scratch)
            return rules

        return cached(self._rule_sets, visible, make, os.close)

    def _allow_around(self, rules: int, path: str, hidden: list[str]) -> None:
        inside = [other for other in hidden if other.startswith(path.rstrip("/") + "/")]
        if not inside:
            linux.landlock_allow(rules, self._abi, path, linux.MAY_READ)
            return
        # Python lists its library's folder to import from it. So hidden names can be listed too, but not read.
        linux.landlock_allow(rules, self._abi, path, linux.MAY_LIST)
        for name in usage.names(path):
            entry = os.path.join(path, name)
            if entry not in inside:
                self._allow_around(rules, entry, inside)
