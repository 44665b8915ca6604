"""Runs one script as a fresh `python SCRIPT` would. It is the child of fork.js, so it need put nothing back."""

import atexit
import builtins
import gc
import io
import os
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from judge.practice.student.hook import sitecustomize
from judge.practice.student.hook.typed_input import type_input
from judge.practice.student.launch import Launch

pending: Callable[[], NoReturn]  # what the child calls; the parent sets it before it forks

_NOT_ON_THE_JUDGE = ("judge", "msgspec", "js", "pyodide", "pyodide_js")
_exit = os._exit  # a program may replace it


def run(launch: Launch, waits: Path) -> NoReturn:
    """`waits` is the file in which to note when a program waits for input."""
    gc.freeze()
    atexit._clear()
    random.seed()
    os.chdir(launch.folder)
    os.environ.update(launch.env)
    _forget_the_host(launch)
    _open_streams()
    if launch.typed:
        _note_waits(launch.stdin, waits)
    status = _execute(Path(launch.script[0]))
    try:
        atexit._run_exitfuncs()
        _flush_files()
    finally:
        _exit(status)


def _forget_the_host(launch: Launch) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in _NOT_ON_THE_JUDGE]:
        del sys.modules[name]
    sitecustomize.hide_installed_packages(list(launch.packages))
    sys.path[:] = [str(Path(launch.script[0]).absolute().parent), *filter(None, sys.path)]
    sys.argv = list(launch.script)
    sys.setrecursionlimit(sys.getrecursionlimit() + sum(1 for _ in traceback.walk_stack(sys._getframe())))
    vars(sys)["maxsize"] = 2**63 - 1  # programs use it as infinity, for which a browser's 32 bits are too few
    vars(os)["system"] = sitecustomize.refuse_command


def _open_streams() -> None:
    streams = {
        "stdin": open(0, encoding="utf-8", errors="surrogateescape", newline="\n", closefd=False),  # noqa: SIM115
        "stdout": open(1, "w", encoding="utf-8", errors="surrogateescape", closefd=False),  # noqa: SIM115
        "stderr": open(2, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False),  # noqa: SIM115
    }
    for name, stream in streams.items():
        vars(sys).update({name: stream, f"__{name}__": stream})


def _note_waits(data: bytes, waits: Path) -> None:
    log = waits.open("ab", buffering=0)

    def note(has_line: bool) -> None:
        log.write(b"%d %d\n" % (has_line, os.fstat(1).st_size))

    type_input(data, note)


def _execute(script: Path) -> int:
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=str(script), __builtins__=builtins)
    try:
        exec(compile(script.read_bytes(), script, "exec", dont_inherit=True), vars(module))
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) % 256
        with suppress(Exception):
            print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        without_ours = error.__traceback__ and error.__traceback__.tb_next
        with suppress(BaseException):
            sys.excepthook(type(error), error.with_traceback(without_ours), without_ours)
        return 1
    return 0


def _flush_files() -> None:
    """Python closes at its end what a program has left open. Frozen objects, which are the parent's, are not listed."""
    for thing in (sys.stdout, *gc.get_objects()):
        if thing is sys.stdout or issubclass(type(thing), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            with suppress(Exception):
                thing.flush()
