"""What a new child does to itself before it becomes the program. Cold and warm starts share it.

`restrictions` are plain values and `handles` are open files, both chosen by the jail. Whatever fails here is our
failure, and the program never runs.
"""

from __future__ import annotations

import os
import resource
import sys

from .protocol import OWN_PID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

LINUX = sys.platform == "linux"  # and ctypes is there for its calls
if LINUX:
    try:
        from . import linux
    except ImportError:  # a Python that was built without ctypes
        LINUX = False

_OWN_PID = OWN_PID.to_bytes(4, "little")


def capped_rlimit(kind: int, wanted: int) -> tuple[int, tuple[int, int]]:
    """The arguments of setrlimit for a limit, or for as much of it as we are allowed ourselves."""
    hard = resource.getrlimit(kind)[1]
    value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    return kind, (value, value)


def create(make_child: Callable[[], int], handles: dict[str, int]) -> int:
    """Calls a fork of some kind, so that the child is born in the jail's pid namespace."""
    if "pids" not in handles:
        return make_child()
    linux.enter_namespace(handles["pids"])
    pid = make_child()
    if pid:
        linux.enter_namespace(handles["workers_pids"])
    return pid


def fork(restrictions: dict[str, Any], handles: dict[str, int]) -> int:
    """As os.fork, but the child is confined. If it cannot be, it says why on `error_pipe` and ends."""
    pid = create(os.fork, handles)
    if pid == 0:
        try:
            enter(restrictions, handles)
        except BaseException as error:
            give_up(handles["error_pipe"], error)
    return pid


def enter(restrictions: dict[str, Any], handles: dict[str, int]) -> None:
    """Confines the calling process for good."""
    os.setsid()
    if "mounts" in handles:
        linux.enter_namespace(handles["mounts"])
    if "pids" in handles:
        _mount_own_proc()
    elif LINUX:
        linux.die_with_parent()
    os.chdir(restrictions["folder"])
    os.dup2(handles["stdin"], 0)
    os.dup2(handles["stdout"], 1)
    os.dup2(handles["stderr"], 2)
    if "capabilities" in restrictions:
        linux.set_capabilities(restrictions["capabilities"])
    if "own_rules" in handles:
        linux.landlock_allow(handles["own_rules"], restrictions["landlock"], f"/proc/{os.getpid()}", linux.MAY_READ)
        linux.landlock_apply(handles["own_rules"])
    if "rules" in handles:
        linux.landlock_apply(handles["rules"])
    for kind, values in restrictions["rlimits"]:
        try:
            resource.setrlimit(kind, values)
        except (OSError, ValueError):
            if LINUX:  # macOS refuses some limits, and they are only backstops
                raise
    if "filter" in restrictions:
        linux.filter_system_calls(restrictions["filter"].replace(_OWN_PID, os.getpid().to_bytes(4, "little")))


def _mount_own_proc() -> None:
    flags = linux.READ_ONLY | linux.NO_SUID | linux.NO_DEVICES | linux.NO_EXEC
    try:
        linux.mount(b"proc", b"/proc", b"proc", flags, b"hidepid=ptraceable,subset=pid")
    except OSError:  # before Linux 5.8
        linux.mount(b"proc", b"/proc", b"proc", flags, b"hidepid=2")


def give_up(error_pipe: int, error: BaseException) -> NoReturn:
    """Ends a child that could not start, after it has told the worker why."""
    try:
        os.write(error_pipe, (str(error) or repr(error)).encode(errors="replace"))
    finally:
        os._exit(127)
