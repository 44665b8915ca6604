"""Rooms at the namespaces level.

The worker enters user, network, IPC and UTS namespaces once. Each room is a new pid namespace, and a copy of a kept
view with a new work folder in memory. When the room's first process ends, the kernel ends every other.
"""

from __future__ import annotations

import os
import resource

from . import landlock, libc, seccomp, usage
from .channel import close_all
from .confine import within_reach
from .folders import FOLDER, MAX_ENTRIES
from .job import DEVICES, MAX_TASKS
from .recent import recall
from .rooms import Room, Rooms, kill
from .view import BOX, WORK, enter_new_view

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job, Sight

_NOBODY = 65534
_DAC_OVERRIDE, _SETUID, _CHROOT, _PTRACE, _ADMIN = 1 << 1, 1 << 7, 1 << 18, 1 << 19, 1 << 21
_WORKER_CAPABILITIES = _DAC_OVERRIDE | _SETUID | _CHROOT | _PTRACE | _ADMIN


def enter() -> None:
    """Moves the keeper into the namespaces. Its next child is the first process there."""
    user, group = os.geteuid(), os.getegid()
    kinds = libc.NEW_USER | libc.NEW_MOUNTS | libc.NEW_PIDS | libc.NEW_NETWORK | libc.NEW_IPC | libc.NEW_UTS
    if user == 0:
        _unshare_and_map_everyone(kinds)
    else:
        libc.unshare(kinds)
    if not usage.read("/proc/self/uid_map"):
        _write("/proc/self/uid_map", f"{user} {user} 1")
    if not usage.read("/proc/self/gid_map"):
        _write("/proc/self/setgroups", "deny")
        _write("/proc/self/gid_map", f"{group} {group} 1")
    libc.mount(None, b"/", None, libc.RECURSIVE | libc.PRIVATE)
    libc.set_host_name(b"judge")


def _unshare_and_map_everyone(kinds: int) -> None:
    """Only a process outside the namespace may map ids other than its own, and only if it has the right to."""
    reader, writer = os.pipe()
    helper = os.fork()
    if helper == 0:
        try:
            os.close(writer)
            os.read(reader, 1)
            for name in ("uid_map", "gid_map"):
                ranges = [line.split() for line in usage.read(f"/proc/self/{name}").decode().splitlines()]
                _write(f"/proc/{os.getppid()}/{name}", "\n".join(f"{low} {low} {count}" for low, _, count in ranges))
        finally:
            os._exit(0)
    try:
        libc.unshare(kinds)
    finally:
        close_all([reader, writer])
        os.waitpid(helper, 0)


def _leave_root() -> bool:
    """The kernel does not limit the threads of root, so root's programs run as `nobody`, where that id is mapped."""
    if os.geteuid() != 0:
        return False
    try:
        os.setresuid(_NOBODY, _NOBODY, _NOBODY)
    except OSError:
        return False
    libc.stay_inspectable()
    return True


def _write(path: str, text: str) -> None:
    try:
        with open(path, "wb", buffering=0) as file:
            file.write(text.encode())
    except OSError as error:
        raise OSError(error.errno, f"{os.path.basename(path)}: {error.strerror}") from None


def _namespace(name: str) -> int:
    return os.open(f"/proc/{name}", os.O_RDONLY)


class SealedRoom(Room):
    def __init__(self, folder: int, mounts: int, idler: libc.Idler | None) -> None:
        self.path = WORK
        self.folder = folder
        self.guards = {}
        self.handles = {"mounts": mounts}
        self._idler = idler

    def processes(self, pid: int) -> list[int]:
        return usage.family([pid, *usage.children(self._idler.pid)]) if self.may_fork and self._idler else [pid]

    def overfull(self, space: int) -> bool:
        disk = os.fstatvfs(self.folder)
        return disk.f_bfree == 0 or disk.f_ffree == 0

    def disk_is_full(self, *, try_it: bool) -> bool:
        return False

    def end_processes(self, pid: int) -> None:
        if self._idler:
            kill(self._idler.pid)
            os.waitpid(self._idler.pid, 0)
            self._idler = None

    def close(self) -> None:
        os.close(self.folder)
        for name in self.handles.keys() & {"mounts", "pids"}:
            os.close(self.handles[name])


class SealedRooms(Rooms):
    def __init__(self, home: str) -> None:
        super().__init__(home)
        libc.unshare(libc.NEW_MOUNTS)  # the keeper keeps the host's /proc
        libc.mount(b"proc", b"/proc", b"proc", libc.NO_SUID | libc.NO_DEVICES | libc.NO_EXEC)
        libc.pass_on_capabilities(_WORKER_CAPABILITIES)
        libc.never_gain_privileges()
        self._host, self._pids = _namespace("self/ns/mnt"), _namespace("self/ns/pid")
        self._abi = landlock.version()
        self._views: dict[Sight, dict[str, int]] = {}
        self._filters: dict[bool, bytes] = {}
        # As `nobody`, a program still reads what root could in the same view: a build may have mode 700.
        capabilities = _DAC_OVERRIDE if _leave_root() else 0
        self._guards = {"capabilities": capabilities, "rlimits": [within_reach(resource.RLIMIT_NPROC, MAX_TASKS)]}

    def open(self, job: Job) -> Room:
        view = self._view(job.sight)
        libc.enter_namespace(view["mounts"])
        libc.unshare(libc.NEW_MOUNTS)
        options = b"mode=700,size=%d,nr_inodes=%d" % (job.space, MAX_ENTRIES)
        libc.mount(b"work", WORK.encode(), b"tmpfs", libc.NO_SUID | libc.NO_DEVICES, options)
        folder, mounts = os.open(WORK, FOLDER), _namespace("self/ns/mnt")
        libc.enter_namespace(self._host)
        idler = libc.Idler()
        room = SealedRoom(folder, mounts, idler)
        room.may_fork = not job.submission
        room.handles = {**view, "mounts": mounts, "workers_pids": self._pids, "pids": _namespace(f"{idler.pid}/ns/pid")}
        if job.submission not in self._filters:
            program = seccomp.program(submission=job.submission, own_mounts=True, own_signals=True)
            self._filters[job.submission] = program
        room.guards = {**self._guards, "filter": self._filters[job.submission]}
        return room

    def open_for_holder(self, job: Job, sight: Sight) -> Room:
        return SealedRoom(os.open("/", FOLDER), os.dup(self._view(sight)["mounts"]), None)

    def end_orphans(self) -> None:
        """None is ever left."""

    def _view(self, sight: Sight) -> dict[str, int]:
        def make() -> dict[str, int]:
            enter_new_view(sight, self._home)
            view = {"mounts": _namespace("self/ns/mnt")}
            if self._abi:
                rules = view["rules"] = landlock.create(self._abi, scoped=True)
                landlock.allow(rules, self._abi, "/", landlock.READ)
                landlock.allow(rules, self._abi, BOX, landlock.CHANGE)
                for device in DEVICES:
                    landlock.allow(rules, self._abi, device, landlock.USE_DEVICE)
            libc.enter_namespace(self._host)
            return view

        return recall(self._views, sight, make, lambda view: close_all(list(view.values())))
