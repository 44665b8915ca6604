"""Spares a warm child the last part of Python's shutdown, where nobody could tell the difference.

That part frees every object, and so copies nearly every page of the holder: a third of a short run. It is skipped only
if the script ran to its end, imported nothing new, and left nothing that could act when it is freed. In any doubt,
Python shuts down in full.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import os
import sys
from _weakref import CallableProxyType, ProxyType, ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_MAX_NEW_BLOCKS = 20000  # beyond this, looking at each new object costs more than it saves
_RETURN = (lambda: None).__code__.co_code[-2]  # the instruction with which a script ends, too


class Shortcut:
    """Make it last of all in the holder, and arm it in each child."""

    def __init__(self) -> None:
        self._modules = len(sys.modules) - 1  # without our sitecustomize
        self._streams = (sys.stdout, sys.stderr)
        self._blocks = sys.getallocatedblocks() + _MAX_NEW_BLOCKS

    def arm(self) -> None:
        sys.setprofile(self._await_script)

    def _await_script(self, frame: FrameType, event: str, _: object) -> None:
        """Python does not tell an exit function the exit status. The script's frame shows whether it returned."""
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
        for thing in gc.get_objects():  # the holder's are frozen, so these are the script's
            found_main = found_main or thing is main
            kind = type(thing)
            if hasattr(thing if issubclass(kind, type) else kind, "__del__") or kind in (ProxyType, CallableProxyType):
                return False
            if issubclass(kind, ref) and thing.__callback__ and not _tidies_a_cache(thing.__callback__):
                return False
        return found_main


def _tidies_a_cache(callback: object) -> bool:
    """The caches behind isinstance hold weak references with this callback."""
    return type(callback) is type(len) and getattr(callback, "__name__", "") == "_destroy"
