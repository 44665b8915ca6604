"""What running processes use: read from /proc, or from `ps` on systems that have none."""

from __future__ import annotations

import os

# A /proc of another pid namespace would name the wrong processes.
HAS_PROC = os.path.realpath("/proc/self/task") == f"/proc/{os.getpid()}/task" and os.path.exists("/proc/self/task")
_HAS_CHILDREN = os.path.exists("/proc/thread-self/children")
_TICKS, _PAGE = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")


class ResourceUsage:
    """What all the processes of a program use at one moment."""

    def __init__(self) -> None:
        self.cpu = 0.0
        self.resident = 0  # now, all processes together
        self.peak = 0  # ever, of the largest process
        self.tasks = 0
        self.runnable = False  # only `ps` tells this here


def read(path: str) -> bytes:
    """A file of /proc, or nothing if its process has gone."""
    try:
        fd = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        data = b""
        while more := os.read(fd, 16384):
            data += more
        return data
    except OSError:
        return b""
    finally:
        os.close(fd)


def names(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except OSError:
        return []


def threads(pid: int) -> list[str]:
    return [f"/proc/{pid}/task/{name}" for name in names(f"/proc/{pid}/task")]


def _stat(task: str) -> list[bytes]:
    """The fields from the state on. The name before them is the program's own choice."""
    return read(f"{task}/stat").rpartition(b")")[2].split()


def children(pid: int) -> list[int]:
    found: list[int] = []
    if _HAS_CHILDREN:
        for task in threads(pid):
            found += map(int, read(f"{task}/children").split())
        return found
    for name in names("/proc"):
        if name.isdigit() and _stat(f"/proc/{name}")[1:2] == [b"%d" % pid]:
            found.append(int(name))
    return found


def family(roots: list[int]) -> list[int]:
    """The processes and their descendants, parents first."""
    found = list(roots)
    for pid in found:
        found += [child for child in children(pid) if child not in found]
    return found


def field(text: bytes, name: bytes) -> int:
    """The number after a name at the start of a line."""
    rest = text.partition(b"\n" + name)[2].split(None, 1)
    return int(rest[0]) if rest else 0


def is_runnable(task: str) -> bool:
    """Whether a thread runs, or is held up by the machine: it waits for a processor or a disk."""
    return _stat(task)[:1] in ([b"R"], [b"D"])


def queue_seconds(task: str) -> float:
    """How long a thread has waited for a processor, not counting the wait that it may be in now."""
    fields = read(f"{task}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def measure(pids: list[int]) -> ResourceUsage:
    """Adds up what the processes use. Parents must come first, or a child reaped meanwhile would count twice."""
    usage = ResourceUsage()
    for pid in pids:
        usage.cpu += sum(map(int, _stat(f"/proc/{pid}")[11:15])) / _TICKS
        status = _about_memory(pid, "status", b"\nVmRSS:")
        usage.tasks += field(status, b"Threads:") or 1
        usage.resident += (field(status, b"VmRSS:") + field(status, b"VmPTE:")) * 1024
        usage.peak = max(usage.peak, field(status, b"VmHWM:") * 1024)
    return usage


def _about_memory(pid: int, name: str, sign: bytes) -> bytes:
    """Reads a file of /proc from a live thread, since a first thread that has ended shows no memory."""
    text = read(f"/proc/{pid}/{name}")
    if sign in text:
        return text
    for task in threads(pid):
        text = read(f"{task}/{name}")
        if sign in text:
            break
    return text


def shared_memory_bound(pid: int) -> int:
    """Counts every page ever touched, if there is a shared anonymous mapping: its pages can leave the resident set."""
    if b" /dev/zero (deleted)" not in _about_memory(pid, "maps", b"\n"):
        return 0
    return sum(map(int, _stat(f"/proc/{pid}")[7:8])) * _PAGE


def measure_group(group: int) -> ResourceUsage:
    """Measures a process group, as far as `ps` tells."""
    reader, writer = os.pipe()
    try:
        command = ["ps", "-A", "-o", "pgid=", "-o", "rss=", "-o", "time=", "-o", "state="]
        actions = [(os.POSIX_SPAWN_DUP2, writer, 1)]
        pid = os.posix_spawn("/bin/ps", command, {"LC_ALL": "C"}, file_actions=actions)
    finally:
        os.close(writer)
    with open(reader) as listing:
        rows = [line.split() for line in listing]
    os.waitpid(pid, 0)
    usage = ResourceUsage()
    for row in rows:
        if len(row) != 4 or row[0] != str(group):
            continue
        _, resident, clock, state = row
        usage.cpu += _seconds(clock)
        usage.resident += int(resident) * 1024
        usage.tasks += 1
        usage.runnable = usage.runnable or state[0] in "RDU"
    return usage


def _seconds(clock: str) -> float:
    """Reads a time as `ps` writes it: [days-][hours:]minutes:seconds."""
    days, _, rest = clock.rpartition("-")
    seconds = 0.0
    for part in rest.split(":"):
        seconds = seconds * 60 + float(part)
    return int(days or 0) * 86400 + seconds
