"""Runs a Python generator once for each job, with its random draws recorded, capped or replayed.

This module runs in the sandbox beside the generator, so it has the standard library and judge.kit alone.
It reads the jobs as JSON, and writes for each a line of JSON, `[length, tape]` or `null`, and then the output.
A tape holds each draw's distance from its simplest value. Whatever a tape says, a draw stays within the bounds
that the generator asked for, so the output is one that the generator could have made by itself.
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

TAPE_FILE = ".judge-tape"
MAX_RECORDED = 4000
FILES = (io.TextIOWrapper, io.BufferedWriter)
FRACTIONS = 2**53  # random.random() is a multiple of the inverse


class Tape:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._count = 0
        self._busy = False  # inside a draw, which may be made of other draws
        self._recorded: list[int] = []

    def draw(self, low: int, high: int, natural: Callable[[], int], *, is_amount: bool = False) -> int:
        """The natural draw is always made, so that the generator's own source stays in step past the tape's end."""
        if self._busy:
            return natural()
        self._busy = True
        try:
            value = natural()
        finally:
            self._busy = False
        simplest = min(max(low, 0), high)
        if self._count < len(self._job["tape"]):
            value = min(max(low, simplest + self._job["tape"][self._count]), high)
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


def hook_kit(tape: Tape) -> None:
    source: Any = kit.Random
    randint, chance, below = source.randint, source.chance, source._below
    source.randint = lambda self, low, high: tape.draw(low, high, lambda: randint(self, low, high), is_amount=True)
    source._below = lambda self, bound: tape.draw(0, bound - 1, lambda: below(self, bound))
    source.chance = lambda self, probability: bool(
        tape.draw(int(probability == 1), int(probability > 0), lambda: int(chance(self, probability)))
    )


def hook_random(tape: Tape, module: Any) -> None:
    """Every other method of Python's generator is made of these."""
    source = module.Random
    randint, randrange, below = source.randint, source.randrange, source._randbelow
    bits, fraction = source.getrandbits, source.random

    def ranged(self: Any, start: int, stop: int | None = None, *step: int, **named: int) -> Any:
        if step or named:
            return randrange(self, start, stop, *step, **named)
        low, end = (0, start) if stop is None else (start, stop)
        return tape.draw(int(low), int(end) - 1, lambda: randrange(self, start, stop), is_amount=True)

    source.randrange = ranged
    source.randint = lambda self, a, b: tape.draw(int(a), int(b), lambda: randint(self, a, b), is_amount=True)
    source._randbelow = lambda self, bound: tape.draw(0, bound - 1, lambda: below(self, bound))
    source.getrandbits = lambda self, count: tape.draw(0, 2**count - 1, lambda: bits(self, count))
    source.random = lambda self: tape.draw(0, FRACTIONS - 1, lambda: int(fraction(self) * FRACTIONS)) / FRACTIONS
    for name in ("randrange", "randint", "getrandbits", "random"):
        setattr(module, name, getattr(module._inst, name))


def generate(job: Job, path: str, code: Any) -> None:
    """Runs in a child. It ends as Python would, but without freeing every object, which takes longer than the rest."""
    signal.setitimer(signal.ITIMER_PROF, job["seconds"])
    tape, tape_path = Tape(job), f"{os.getcwd()}/{TAPE_FILE}"  # noqa: PTH109
    hook_kit(tape)
    if module := sys.modules.get("random"):
        module.seed(job["seed"])
        hook_random(tape, module)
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
    tape.save(tape_path)


def collect(child: int, pipe: int, max_bytes: int) -> bytes:
    with open(pipe, "rb") as output:
        data = output.read(max_bytes + 1)
    if len(data) > max_bytes:
        os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    try:
        with open(TAPE_FILE, "rb") as file:  # noqa: PTH123
            tape = file.read()
        os.unlink(TAPE_FILE)  # noqa: PTH108
    except FileNotFoundError:
        tape = b""
    return b"[%d, %b]\n%b" % (len(data), tape, data) if tape and not status and len(data) <= max_bytes else b"null\n"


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
                os._exit(0)  # the lack of a tape tells of a failure
        os.close(writing)
        sys.stdout.buffer.write(collect(child, reading, job["most_bytes"]))
        sys.stdout.buffer.flush()
    os._exit(0)
