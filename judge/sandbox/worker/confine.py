"""What a freshly forked child does to itself before it becomes the program.

It runs in children of the worker and of a holder alike, so cold and warm starts are confined in the same way.
Whatever fails here is our failure: it is written to the `trouble` pipe, and the program never runs.
"""

from __future__ import annotations

import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

LINUX = sys.platform == "linux"
if LINUX:
    from . import libc


def within_reach(kind: int, wanted: int) -> tuple[int, tuple[int, int]]:
    """The arguments of setrlimit for a limit, or for as much of it as we are allowed ourselves."""
    hard = resource.getrlimit(kind)[1]
    value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    return kind, (value, value)


def fork(guards: dict[str, Any], handles: dict[str, int]) -> int:
    """As os.fork, but the child is confined."""
    pid = os.fork()
    if pid == 0:
        try:
            _enter(guards, handles)
        except BaseException as error:
            give_up(handles["trouble"], error)
    return pid


def _enter(guards: dict[str, Any], handles: dict[str, int]) -> None:
    os.setsid()
    os.chdir(guards["folder"])
    os.dup2(handles["stdin"], 0)
    os.dup2(handles["stdout"], 1)
    os.dup2(handles["stderr"], 2)
    if LINUX:
        libc.die_with_parent()
    for kind, values in guards["rlimits"]:
        resource.setrlimit(kind, values)


def give_up(trouble: int, error: BaseException) -> NoReturn:
    try:
        os.write(trouble, (str(error) or repr(error)).encode(errors="replace"))
    finally:
        os._exit(127)
