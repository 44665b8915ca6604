"""Runs a Python generator once for each job, with its random draws recorded, capped or replayed.

This module runs in the sandbox beside the generator, so it has the standard library and judge.kit alone.
It reads the jobs as JSON, and writes for each a line of JSON, `[length, draws]` or `null`, and then the output.
Each draw is recorded as its distance from its simplest value. Whatever is replayed, a draw stays within the
bounds that the generator asked for, so the output is one that the generator could have made by itself.
"""

from __future__ import annotations

import atexit
import gc
import io
import json
import os
import signal
import sys
from importlib.machinery import SourceFileLoader

from judge import kit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Job = dict[str, Any]

DRAWS_FILE = ".judge-draws"
MAX_RECORDED = 4000
FILES = (io.TextIOWrapper, io.BufferedWriter)
FRACTIONS = 2**53  # random.random() is a multiple of the inverse


class DrawRecorder:
    """Stands between a generator and its random source, and replays, caps and records the draws."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._count = 0
        self._busy = False  # inside a draw, which may be made of other draws
        self._recorded: list[int] = []

    def draw(self, low: int, high: int, natural: Callable[[], int], *, is_amount: bool = False) -> int:
        """The natural draw is always made, so that the generator's own source stays in step after a replay."""
        if self._busy:
            return natural()
        self._busy = True
        try:
            value = natural()
        finally:
            self._busy = False
        simplest = min(max(low, 0), high)
        if self._count < len(self._job["draws"]):
            value = min(max(low, simplest + self._job["draws"][self._count]), high)
        elif is_amount and self._job["size"]:
            value = self._capped(value, low, high, simplest)
        self._count += 1
        if self._count <= MAX_RECORDED:
            self._recorded.append(value - simplest)
        elif self._job["size"]:  # too large to be wanted, or waiting for a value that the cap rules out
            os._exit(1)
        return value

    def _capped(self, value: int, low: int, high: int, simplest: int) -> int:
        """Some ranges stay free or go to their top, so that a short input can still hold large numbers."""
        style = kit.Random(hash((self._job["seed"], low, high)))._word() % 10
        if style < 7:
            low, high = max(low, simplest - self._job["size"]), min(high, simplest + self._job["size"])
        elif style == 7:
            low = max(low, high - 1)
        return low + (value - low) % (high - low + 1)

    def save(self, path: str) -> None:
        with open(path, "w") as file:  # noqa: PTH123 (pathlib is slow to import)
            file.write(str(self._recorded))


def hook_kit(recorder: DrawRecorder) -> None:
    """Sends the draws of judge.kit.Random through the recorder."""
    source: Any = kit.Random
    randint, chance, below = source.randint, source.chance, source._below
    source.randint = lambda self, low, high: recorder.draw(low, high, lambda: randint(self, low, high), is_amount=True)
    source._below = lambda self, bound: recorder.draw(0, bound - 1, lambda: below(self, bound))
    source.chance = lambda self, probability: bool(
        recorder.draw(int(probability == 1), int(probability > 0), lambda: int(chance(self, probability)))
    )


def hook_random(recorder: DrawRecorder, module: Any) -> None:
    """Sends the draws of Python's `random` through the recorder. Its other methods are made of these."""
    source = module.Random
    randint, randrange, below = source.randint, source.randrange, source._randbelow
    bits, fraction = source.getrandbits, source.random

    def ranged(self: Any, start: int, stop: int | None = None, *step: int, **named: int) -> Any:
        if step or named:
            return randrange(self, start, stop, *step, **named)
        low, end = (0, start) if stop is None else (start, stop)
        return recorder.draw(int(low), int(end) - 1, lambda: randrange(self, start, stop), is_amount=True)

    source.randrange = ranged
    source.randint = lambda self, a, b: recorder.draw(int(a), int(b), lambda: randint(self, a, b), is_amount=True)
    source._randbelow = lambda self, bound: recorder.draw(0, bound - 1, lambda: below(self, bound))
    source.getrandbits = lambda self, count: recorder.draw(0, 2**count - 1, lambda: bits(self, count))
    source.random = lambda self: recorder.draw(0, FRACTIONS - 1, lambda: int(fraction(self) * FRACTIONS)) / FRACTIONS
    for name in ("randrange", "randint", "getrandbits", "random"):
        setattr(module, name, getattr(module._inst, name))


def generate(job: Job, path: str, code: Any) -> None:
    """Runs in a child. It ends as Python would, but without freeing every object, which takes longer than the rest."""
    signal.setitimer(signal.ITIMER_PROF, job["seconds"])
    recorder = DrawRecorder(job)
    draws_path = f"{os.getcwd()}/{DRAWS_FILE}"  # noqa: PTH109
    hook_kit(recorder)
    if module := sys.modules.get("random"):
        module.seed(job["seed"])
        hook_random(recorder, module)
    sys.argv = [path, *job["args"]]
    script = sys.modules["__main__"] = type(sys)("__main__")
    script.__file__ = path
    atexit._clear()
    try:
        exec(code, vars(script))
    except SystemExit as stop:
        if stop.code:
            raise
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    for thing in (sys.__stdout__, *gc.get_objects()):
        if isinstance(thing, FILES):
            try:  # noqa: SIM105
                thing.flush()
            except ValueError:  # closed or detached
                pass
    recorder.save(draws_path)


def collect(child: int, pipe: int, max_bytes: int) -> bytes:
    """Waits for a child, and returns the reply to its job."""
    with open(pipe, "rb") as output:
        data = output.read(max_bytes + 1)
    if len(data) > max_bytes:
        os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    try:
        with open(DRAWS_FILE, "rb") as file:  # noqa: PTH123
            draws = file.read()
        os.unlink(DRAWS_FILE)  # noqa: PTH108
    except FileNotFoundError:
        draws = b""
    if status or not draws or len(data) > max_bytes:
        return b"null\n"
    return b"[%d, %b]\n%b" % (len(data), draws, data)


def prepare(script: str) -> None:
    """Does once what each child would do again, which can be half of its work. No code of the generator's runs here."""
    loader: Any = SourceFileLoader
    get_code, folder = loader.get_code, script.rpartition("/")[0]
    beside = {f"{folder}/{name}" for name in os.listdir(folder) if name.endswith(".py")}  # noqa: PTH208
    compiled = {path: get_code(loader("", path), "") for path in beside - {script, __file__}}
    loader.get_code = lambda self, name: compiled.get(self.path) or get_code(self, name)
    if argparse := sys.modules.get("argparse"):  # it compiles its patterns on first use
        parser = argparse.ArgumentParser()
        parser.add_argument("word")
        parser.add_argument("--option")
        parser.parse_args(["word", "--option", "1"])


def main(script: str) -> None:
    jobs = json.load(sys.stdin)
    path = f"{sys.path[0]}/{script}"
    sys.path[0] = path.rpartition("/")[0]
    with open(path, "rb") as file:  # noqa: PTH123
        code = compile(file.read(), path, "exec", dont_inherit=True)
    prepare(path)
    gc.freeze()
    for job in jobs:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                os.dup2(writing, 1)
                os.close(reading)
                os.close(writing)
                generate(job, path, code)
            finally:
                os._exit(0)  # the lack of recorded draws tells of a failure
        os.close(writing)
        sys.stdout.buffer.write(collect(child, reading, job["max_bytes"]))
        sys.stdout.buffer.flush()
    os._exit(0)
