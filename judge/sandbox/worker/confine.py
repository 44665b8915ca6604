"""What a freshly forked child does to itself before it becomes the program.

It runs in children of the worker and of a holder alike, so cold and warm starts are confined in the same way.
Whatever fails here is our failure: it is written to the `trouble` pipe, and the program never runs.
"""

from __future__ import annotations

import os
import resource
import sys

from .job import OWN_PID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

LINUX = sys.platform == "linux"
if LINUX:
    from . import landlock, libc

_OWN_PID = OWN_PID.to_bytes(4, "little")


def within_reach(kind: int, wanted: int) -> tuple[int, tuple[int, int]]:
    """The arguments of setrlimit for a limit, or for as much of it as we are allowed ourselves."""
    hard = resource.getrlimit(kind)[1]
    value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    return kind, (value, value)


def fork(guards: dict[str, Any], handles: dict[str, int]) -> int:
    """As os.fork, but the child is confined."""
    if "pids" in handles:
        own = os.open("/proc/self/ns/pid", os.O_RDONLY)
        libc.enter_namespace(handles["pids"])
    pid = os.fork()
    if pid and "pids" in handles:
        libc.enter_namespace(own)
        os.close(own)
    if pid == 0:
        try:
            _enter(guards, handles)
        except BaseException as error:
            give_up(handles["trouble"], error)
    return pid


def _enter(guards: dict[str, Any], handles: dict[str, int]) -> None:
    os.setsid()
    if "mounts" in handles:
        libc.enter_namespace(handles["mounts"])
    if "pids" in handles:
        _mount_own_proc()
    os.chdir(guards["folder"])
    os.dup2(handles["stdin"], 0)
    os.dup2(handles["stdout"], 1)
    os.dup2(handles["stderr"], 2)
    if "user" in guards:
        os.setresuid(guards["user"], guards["user"], guards["user"])
    for kind, values in guards["rlimits"]:
        resource.setrlimit(kind, values)
    if "capabilities" in guards:
        libc.set_capabilities(guards["capabilities"])
    if LINUX and "pids" not in handles:
        libc.die_with_parent()
    if "own_rules" in handles:
        landlock.allow(handles["own_rules"], guards["landlock"], f"/proc/{os.getpid()}", landlock.READ)
        landlock.apply(handles["own_rules"])
    if "rules" in handles:
        landlock.apply(handles["rules"])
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
