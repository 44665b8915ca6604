"""Runs in a student's interpreter before the script does, and forks it for each test.

The child returns from here, so Python itself runs the script and shuts down, just as after a cold start. A holder
serves one script, runs none of its code and never reads a test, so a child finds nothing of another run in its memory.
"""

from __future__ import annotations

import gc
import os
import sys

from . import confine
from .channel import Channel, close_all
from .shortcut import Shortcut

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHANNEL = "JUDGE_HOLDER"  # the variable that gives the socket's number


def hold(modules: set[str], path: list[str], finders: set[str]) -> bool:
    """Returns in each child: whether there is another sitecustomize. The arguments describe a cold start."""
    worker = Channel(int(os.environ.pop(CHANNEL)))
    (own_path, imports), _ = worker.receive()
    ours = {name: sys.modules.pop(name) for name in set(sys.modules) - modules}
    for folder in set(sys.path_importer_cache) - finders | {os.environ.pop("PYTHONPATH")}:
        sys.path_importer_cache.pop(folder, None)
    sys.path[:] = path
    for name in imports:
        __import__(name)
    if own_path is not None:
        os.environ["PYTHONPATH"] = own_path
        sys.path[:] = dict.fromkeys([*own_path.split(os.pathsep), *path])
    successor = any(finder.find_spec("sitecustomize", None) for finder in sys.meta_path)
    if os.path.isfile(sys.argv[0]):
        sys.path_importer_cache[sys.argv[0]] = None  # or each child would find out again that it is no zip archive
    shortcut = Shortcut()
    _prepare_to_fork([ours, modules, path, finders])
    sys.modules["resource"] = ours["resource"]  # os.wait4 would import it again
    worker.send(None)
    while True:
        (guards, names, arguments, folders), fds = worker.receive()
        pid = confine.fork(guards, dict(zip(names, fds, strict=True)))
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
            shortcut.arm()
            return successor
        close_all(fds)
        worker.send(pid)
        _, status, used = os.wait4(pid, 0)
        worker.send((status, used.ru_utime + used.ru_stime, used.ru_maxrss))


def _prepare_to_fork(ours: list[Any]) -> None:
    """A child pays for each page that it writes, and the collector writes to every object that it visits."""
    ours.append(ours)  # a frozen cycle is never freed, so no child spends time on that
    gc.collect()
    gc.freeze()


def _renew_main() -> None:
    """What a frozen module holds is never collected, so a file that the script left open would not be flushed."""
    main = type(sys)("__main__")
    vars(main).update(vars(sys.modules["__main__"]))
    sys.modules["__main__"] = main
