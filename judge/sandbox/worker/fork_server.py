"""Runs in a student's interpreter before the script does, and forks it for each test.

The child returns from here, so Python itself runs the script and shuts down, just as after a cold start. A fork
server has one script, runs no student's code and never reads a test, so a child finds nothing of another run in memory.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import os
import sys
from _weakref import CallableProxyType, ProxyType, ref

from . import confine
from .protocol import Channel, close_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

CHANNEL = "JUDGE_FORK_SERVER"  # the variable that gives the socket's number
PRELOAD = "JUDGE_PRELOAD"  # the variable that names a module beside a script of the judge's own, to import ahead
_MAX_NEW_BLOCKS = 20000  # beyond this, looking at each new object costs more than it saves
_RETURN = (lambda: None).__code__.co_code[-2]  # the instruction with which a script ends, too


def serve(modules: set[str], path: list[str], finders: set[str]) -> bool:
    """Forks for each request, and returns in each child whether there is another sitecustomize to import.

    The arguments are sys.modules, sys.path and sys.path_importer_cache as a cold start would have them.
    """
    worker = Channel(int(os.environ.pop(CHANNEL)))
    (own_path, imports), _ = worker.receive()
    ours = {name: sys.modules.pop(name) for name in set(sys.modules) - modules}
    for folder in set(sys.path_importer_cache) - finders | {os.environ.pop("PYTHONPATH")}:
        sys.path_importer_cache.pop(folder, None)
    sys.path[:] = path
    for name in imports:
        __import__(name)
    if PRELOAD in os.environ and os.path.isfile(sys.argv[0]):
        sys.path.insert(0, os.path.dirname(sys.argv[0]))
        __import__(os.environ[PRELOAD])
        del sys.path[0]
    if own_path is not None:
        os.environ["PYTHONPATH"] = own_path
        sys.path[:] = dict.fromkeys([*own_path.split(os.pathsep), *path])
    successor = any(finder.find_spec("sitecustomize", None) for finder in sys.meta_path)
    if os.path.isfile(sys.argv[0]):
        sys.path_importer_cache[sys.argv[0]] = None  # or each child would find out again that it is no zip archive
    fast_exit = FastExit()
    _prepare_to_fork([ours, modules, path, finders])
    sys.modules["resource"] = ours["resource"]  # os.wait4 would import it again
    worker.send(None)
    while True:
        (restrictions, names, arguments, folders), fds = worker.receive()
        pid = confine.fork(restrictions, dict(zip(names, fds, strict=True)))
        if pid == 0:
            del sys.modules["resource"]
            worker.close()
            close_all(fds)
            if arguments:
                sys.argv += arguments
                getattr(sys, "orig_argv", []).extend(arguments)
            for name, folder in folders.items():
                os.environ[name] = folder
            _renew_main()
            fast_exit.arm()
            return successor
        close_all(fds)
        worker.send(pid)
        _, status, used = os.wait4(pid, 0)
        worker.send((status, used.ru_utime + used.ru_stime, used.ru_maxrss))


def _prepare_to_fork(ours: list[Any]) -> None:
    """Hides our objects from the collector, which writes to all that it visits: a child pays for each such page."""
    ours.append(ours)  # a frozen cycle is never freed, so no child spends time on that
    gc.collect()
    gc.freeze()


def _renew_main() -> None:
    """Replaces the frozen __main__, which is never collected and so would not flush a file that was left open."""
    main = type(sys)("__main__")
    vars(main).update(vars(sys.modules["__main__"]))
    sys.modules["__main__"] = main


class FastExit:
    """Spares a child the last part of Python's shutdown, where nobody could tell the difference.

    That part frees every object, and so copies nearly every page of the server: a third of a short run. It is skipped
    only if the script ran to its end, imported nothing new, and left nothing that could act when it is freed. In any
    doubt, Python shuts down in full. Make this last of all in the server, and arm it in each child.
    """

    def __init__(self) -> None:
        self._modules = len(sys.modules) - 1  # without our sitecustomize
        self._streams = (sys.stdout, sys.stderr)
        self._blocks = sys.getallocatedblocks() + _MAX_NEW_BLOCKS

    def arm(self) -> None:
        sys.setprofile(self._await_script)

    def _await_script(self, frame: FrameType, event: str, _: object) -> None:
        """Registers `_leave` with the script's frame, which shows what Python does not tell: whether it returned."""
        if event == "call" and frame.f_globals.get("__name__") == "__main__":
            sys.setprofile(None)
            if atexit._ncallbacks() == 0:  # they run in reverse, and ours must be the last
                atexit.register(self._leave, frame)

    def _leave(self, script: FrameType) -> None:
        try:
            if script.f_code.co_code[script.f_lasti] == _RETURN and self._nothing_can_act():
                for stream in self._streams:
                    stream.flush()
                os._exit(0)
        except BaseException:
            return

    def _nothing_can_act(self) -> bool:
        if len(sys.modules) != self._modules or (sys.stdout, sys.stderr) != self._streams or _thread._count():
            return False
        if sys.getallocatedblocks() > self._blocks or gc.callbacks or gc.get_debug():
            return False
        main = sys.modules["__main__"]
        found_main = False  # else the script has frozen objects of its own
        for thing in gc.get_objects():  # the fork server's are frozen, so these are the script's
            found_main = found_main or thing is main
            kind = type(thing)
            cls = thing if issubclass(kind, type) else kind
            if hasattr(cls, "__del__") or kind in (ProxyType, CallableProxyType):
                return False
            if issubclass(kind, ref) and thing.__callback__ and not _tidies_a_cache(thing.__callback__):
                return False
        return found_main


def _tidies_a_cache(callback: object) -> bool:
    """Whether this is the callback of the weak references in the caches behind isinstance."""
    return type(callback) is type(len) and getattr(callback, "__name__", "") == "_destroy"
