"""What a new child does to itself before it becomes the program. Cold and warm starts share it.

`guards` are plain values and `handles` are open files, both chosen by the room. Whatever fails here is our failure,
and the program never runs.
"""

from __future__ import annotations

import os
import resource
import sys

from .job import OWN_PID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

LINUX = sys.platform == "linux"  # and its own calls are within our reach
if LINUX:
    try:
        from . import landlock, libc
    except ImportError:  # a Python that was built without ctypes
        LINUX = False

_OWN_PID = OWN_PID.to_bytes(4, "little")


def within_reach(kind: int, wanted: int) -> tuple[int, tuple[int, int]]:
    """The arguments of setrlimit for a limit, or for as much of it as we are allowed ourselves."""
    hard = resource.getrlimit(kind)[1]
    value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    return kind, (value, value)


def create(make_child: Callable[[], int], handles: dict[str, int]) -> int:
    """Calls a fork of some kind, so that the child is born in the room's pid namespace."""
    if "pids" not in handles:
        return make_child()
    libc.enter_namespace(handles["pids"])
    pid = make_child()
    if pid:
        libc.enter_namespace(handles["workers_pids"])
    return pid


def fork(guards: dict[str, Any], handles: dict[str, int]) -> int:
    """As os.fork, but the child is confined. If it cannot be, it says why on the `trouble` pipe and ends."""
    pid = create(os.fork, handles)
    if pid == 0:
        try:
            enter(guards, handles)
        except BaseException as error:
            give_up(handles["trouble"], error)
    return pid


def enter(guards: dict[str, Any], handles: dict[str, int]) -> None:
    os.setsid()
    if "mounts" in handles:
        libc.enter_namespace(handles["mounts"])
    if "pids" in handles:
        _mount_own_proc()
    elif LINUX:
        libc.die_with_parent()
    os.chdir(guards["folder"])
    os.dup2(handles["stdin"], 0)
    os.dup2(handles["stdout"], 1)
    os.dup2(handles["stderr"], 2)
    if "capabilities" in guards:
        libc.set_capabilities(guards["capabilities"])
    if "own_rules" in handles:
        landlock.allow(handles["own_rules"], guards["landlock"], f"/proc/{os.getpid()}", landlock.READ)
        landlock.apply(handles["own_rules"])
    if "rules" in handles:
        landlock.apply(handles["rules"])
    for kind, values in guards["rlimits"]:
        try:
            resource.setrlimit(kind, values)
        except (OSError, ValueError):
            if LINUX:  # macOS refuses some limits, and they are only backstops
                raise
    if "filter" in guards:
        libc.filter_system_calls(guards["filter"].replace(_OWN_PID, os.getpid().to_bytes(4, "little")))


def _mount_own_proc() -> None:
    flags = libc.READ_ONLY | libc.NO_SUID | libc.NO_DEVICES | libc.NO_EXEC
    try:
        libc.mount(b"proc", b"/proc", b"proc", flags, b"hidepid=ptraceable,subset=pid")
    except OSError:  # before Linux 5.8
        libc.mount(b"proc", b"/proc", b"proc", flags, b"hidepid=2")


def give_up(trouble: int, error: BaseException) -> NoReturn:
    try:
        os.write(trouble, (str(error) or repr(error)).encode(errors="replace"))
    finally:
        os._exit(127)
