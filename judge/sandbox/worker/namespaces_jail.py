"""Jails at the `namespaces` level.

The worker enters user, network, IPC and UTS namespaces once. Each jail is a new pid namespace, and a copy of a cached
read-only root with a new work folder in memory. When the jail's init process ends, the kernel ends every other.
"""

from __future__ import annotations

import errno
import os
import resource

from . import linux, seccomp, usage
from .confine import capped_rlimit
from .folders import FOLDER, MAX_ENTRIES
from .jail import Jail, LimitsLevel, cached, kill
from .protocol import DEVICES, MAX_TASKS, TERMINALS, close_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .protocol import SandboxJob, Visibility

_NOBODY = 65534
_DAC_OVERRIDE, _SETUID, _CHROOT, _PTRACE, _ADMIN = 1 << 1, 1 << 7, 1 << 18, 1 << 19, 1 << 21
_WORKER_CAPABILITIES = _DAC_OVERRIDE | _SETUID | _CHROOT | _PTRACE | _ADMIN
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
_LOCKED = {b"nosuid": linux.NO_SUID, b"nodev": linux.NO_DEVICES, b"noexec": linux.NO_EXEC}


def enter() -> None:
    """Moves the supervisor into the namespaces. Its next child is the first process there."""
    user, group = os.geteuid(), os.getegid()
    kinds = linux.NEW_USER | linux.NEW_MOUNTS | linux.NEW_PIDS | linux.NEW_NETWORK | linux.NEW_IPC | linux.NEW_UTS
    if user == 0:
        _unshare_and_map_everyone(kinds)
    else:
        linux.unshare(kinds)
    if not usage.read("/proc/self/uid_map"):
        _write("/proc/self/uid_map", f"{user} {user} 1")
    if not usage.read("/proc/self/gid_map"):
        _write("/proc/self/setgroups", "deny")
        _write("/proc/self/gid_map", f"{group} {group} 1")
    linux.mount(None, b"/", None, linux.RECURSIVE | linux.PRIVATE)
    linux.set_host_name(b"judge")


def _unshare_and_map_everyone(kinds: int) -> None:
    """Unshares with every id mapped to itself. Only a process outside may map those, so a child does it."""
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
        linux.unshare(kinds)
    finally:
        close_all([reader, writer])
        os.waitpid(helper, 0)


def _leave_root() -> bool:
    """Turns root into `nobody`, where that id is mapped, since the kernel does not limit the threads of root."""
    if os.geteuid() != 0:
        return False
    try:
        os.setresuid(_NOBODY, _NOBODY, _NOBODY)
    except OSError:
        return False
    linux.stay_inspectable()
    return True


def _write(path: str, text: str) -> None:
    try:
        with open(path, "wb", buffering=0) as file:
            file.write(text.encode())
    except OSError as error:
        raise OSError(error.errno, f"{os.path.basename(path)}: {error.strerror}") from None


def _namespace(name: str) -> int:
    return os.open(f"/proc/{name}", os.O_RDONLY)


class NamespacesJail(Jail):
    """A mount namespace with a work folder in memory and, except for a fork server, a pid namespace."""

    def __init__(self, folder: int, mounts: int, init: linux.InitProcess | None) -> None:
        self.path = WORK
        self.folder = folder
        self.restrictions = {}
        self.handles = {"mounts": mounts}
        self._init = init

    def processes(self, pid: int) -> list[int]:
        if self.may_fork and self._init:
            return usage.family([pid, *usage.children(self._init.pid)])
        return [pid]

    def overfull(self, space: int) -> bool:
        disk = os.fstatvfs(self.folder)
        return disk.f_bfree == 0 or disk.f_ffree == 0

    def disk_is_full(self, *, try_it: bool) -> bool:
        return False

    def end_processes(self, pid: int) -> None:
        if self._init:
            kill(self._init.pid)
            os.waitpid(self._init.pid, 0)
            self._init = None

    def close(self) -> None:
        os.close(self.folder)
        for name in self.handles.keys() & {"mounts", "pids"}:
            os.close(self.handles[name])


class NamespacesLevel(LimitsLevel):
    """Makes jails that have their own root and their own process ids."""

    def __init__(self, scratch: str) -> None:
        super().__init__(scratch)
        linux.unshare(linux.NEW_MOUNTS)  # the supervisor keeps the host's /proc
        linux.mount(b"proc", b"/proc", b"proc", linux.NO_SUID | linux.NO_DEVICES | linux.NO_EXEC)
        linux.pass_on_capabilities(_WORKER_CAPABILITIES)
        linux.never_gain_privileges()
        self._host, self._pids = _namespace("self/ns/mnt"), _namespace("self/ns/pid")
        self._abi = linux.landlock_version()
        self._roots: dict[Visibility, dict[str, int]] = {}
        self._filters: dict[bool, bytes] = {}
        # As `nobody`, a program still reads what root could in the same jail: a build may have mode 700.
        capabilities = _DAC_OVERRIDE if _leave_root() else 0
        self._restrictions = {
            "capabilities": capabilities,
            "rlimits": [capped_rlimit(resource.RLIMIT_NPROC, MAX_TASKS)],
        }

    def open(self, job: SandboxJob) -> Jail:
        root = self._root(job.visible)
        linux.enter_namespace(root["mounts"])
        linux.unshare(linux.NEW_MOUNTS)
        options = b"mode=700,size=%d,nr_inodes=%d" % (job.space, MAX_ENTRIES)
        linux.mount(b"work", WORK.encode(), b"tmpfs", linux.NO_SUID | linux.NO_DEVICES, options)
        folder, mounts = os.open(WORK, FOLDER), _namespace("self/ns/mnt")
        linux.enter_namespace(self._host)
        init = linux.InitProcess()
        jail = NamespacesJail(folder, mounts, init)
        jail.may_fork = not job.submission
        jail.handles = {**root, "mounts": mounts, "workers_pids": self._pids, "pids": _namespace(f"{init.pid}/ns/pid")}
        if job.submission not in self._filters:
            program = seccomp.program(submission=job.submission, own_mounts=True, own_signals=True)
            self._filters[job.submission] = program
        jail.restrictions = {**self._restrictions, "filter": self._filters[job.submission]}
        return jail

    def open_for_fork_server(self, job: SandboxJob, visible: Visibility) -> Jail:
        return NamespacesJail(os.open("/", FOLDER), os.dup(self._root(visible)["mounts"]), None)

    def end_orphans(self) -> None:
        """Does nothing, since orphans end with their pid namespace."""

    def _root(self, visible: Visibility) -> dict[str, int]:
        """Returns the mount namespace and the Landlock rules for these paths, as open files."""

        def make() -> dict[str, int]:
            _enter_new_root(visible, self._scratch)
            root = {"mounts": _namespace("self/ns/mnt")}
            if self._abi:
                rules = linux.landlock_create(self._abi, scoped=True)
                root["rules"] = rules
                linux.landlock_allow(rules, self._abi, "/", linux.MAY_READ)
                linux.landlock_allow(rules, self._abi, BOX, linux.MAY_CHANGE)
                for device in DEVICES:
                    linux.landlock_allow(rules, self._abi, device, linux.MAY_USE_DEVICE)
            linux.enter_namespace(self._host)
            if self._abi:
                # The root holds no terminal, so a program can reach only its own, as /dev/stdin or /dev/stdout.
                linux.landlock_allow(root["rules"], self._abi, TERMINALS, linux.MAY_USE_DEVICE)
            return root

        return cached(self._roots, visible, make, lambda root: close_all(list(root.values())))


def _enter_new_root(visible: Visibility, root: str) -> None:
    """Enters a new mount namespace whose read-only root holds nothing but the visible paths.

    `root` is an empty folder to mount on. The caller's own namespace, which must be private, stays as it is.
    """
    linux.unshare(linux.NEW_MOUNTS)
    _mount_empty(root)
    paths, links = visible
    for path, shown, _ in paths:
        if shown:
            _bind(path, root + path)
        elif os.path.isdir(root + path):
            _mount_empty(root + path)
        elif os.path.exists(root + path):
            _bind(os.devnull, root + path)
    # Each program mounts its own /proc over this one. The kernel allows that only where one is visible.
    for path in (*DEVICES, "/proc"):
        _bind(path, root + path)
    for path in (WORK, "/tmp"):
        os.makedirs(root + path, exist_ok=True)
    for link, target in (*links, *_LINKS):
        if not os.path.lexists(root + link):
            os.makedirs(os.path.dirname(root + link), exist_ok=True)
            os.symlink(target, root + link)
    os.chdir(root)
    linux.syscall("pivot_root", seccomp.number("pivot_root"), b".", b".")
    linux.detach(b".")
    os.chdir("/")
    _make_read_only()


def _mount_empty(target: str) -> None:
    linux.mount(b"none", os.fsencode(target), b"tmpfs", linux.NO_SUID | linux.NO_DEVICES, b"mode=755,size=1m")


def _bind(source: str, target: str) -> None:
    if not os.path.exists(target):
        os.makedirs(target if os.path.isdir(source) else os.path.dirname(target), exist_ok=True)
        if not os.path.isdir(source):
            os.close(os.open(target, os.O_CREAT | os.O_WRONLY, 0o644))
    linux.mount(os.fsencode(source), os.fsencode(target), None, linux.BIND | linux.RECURSIVE)


def _make_read_only() -> None:
    lines = usage.read("/proc/self/mountinfo").splitlines()
    if not lines:
        raise OSError("cannot list the mounts")
    for line in lines:
        fields = line.split(b" ")
        path = _unescape(fields[4])
        flags = sum(_LOCKED.get(option, 0) for option in fields[5].split(b","))
        try:
            linux.mount(None, path, None, linux.REMOUNT | linux.BIND | linux.READ_ONLY | flags)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.EACCES, errno.EINVAL):  # covered, or out of reach
                raise


def _unescape(path: bytes) -> bytes:
    """Decodes the three-digit octal escapes in a path from mountinfo."""
    plain, *escaped = path.split(b"\\")
    for part in escaped:
        plain += bytes([int(part[:3], 8)]) + part[3:]
    return plain
