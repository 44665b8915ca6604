"""All that it takes to run programs on this machine: a sandbox, a builder and a cache."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from judge.files.cache import Cache
from judge.languages.building.builder import Builder, CompileError, Executable
from judge.languages.catalog import Catalog
from judge.model.errors import JudgeError, Warn
from judge.model.run import Dialogue, Isolation, Profile, Runner, RunOutcome, RunRequest
from judge.model.suite import Command
from judge.sandbox.runner import Sandbox

# Part of every cache key. Raise it with any change that could alter a verdict, a message or generated data.
ENGINE_VERSION = 1


class Machine(Struct, frozen=True, kw_only=True):
    """What the command line and the environment say about this machine."""

    cache_dir: Path
    search_path: str  # where toolchains are looked for
    isolation: Isolation | None = None  # None for the best that is within reach
    warm: bool = True
    hidden: tuple[Path, ...] = ()  # what no program may see, wherever it lies


class SharedRunner:
    """A runner that many threads use at once, and that one of them can have to itself."""

    def __init__(self, runner: Runner) -> None:
        self.max_at_once: float = math.inf
        self._runner = runner
        self._change = threading.Condition()
        self._running = 0
        self._owner: int | None = None

    @property
    def isolation(self) -> Isolation:
        return self._runner.isolation

    def run(self, request: RunRequest) -> RunOutcome:
        with self._turn():
            return self._runner.run(request)

    def interact(self, submission: RunRequest, interactor: RunRequest) -> Dialogue:
        with self._turn():
            return self._runner.interact(submission, interactor)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Waits for the runs under way, and holds back those of other threads."""
        with self._change:
            self._change.wait_for(lambda: self._owner is None)
            self._owner = threading.get_ident()
        try:
            with self._change:
                self._change.wait_for(lambda: self._running == 0)
            yield
        finally:
            with self._change:
                self._owner = None
                self._change.notify_all()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        me = threading.get_ident()
        with self._change:
            self._change.wait_for(lambda: self._owner in (None, me) and self._running < self.max_at_once)
            self._running += 1
        try:
            yield
        finally:
            with self._change:
                self._running -= 1
                self._change.notify_all()


class Workbench:
    def __init__(self, machine: Machine, catalog: Catalog, warn: Warn) -> None:
        self.machine = machine
        self.catalog = catalog
        self.warn = warn
        self.cache = Cache(machine.cache_dir, warn)
        self._sandbox = Sandbox(
            scratch=machine.cache_dir / "scratch",
            isolation=machine.isolation,
            warm=machine.warm,
            hidden=(*machine.hidden, machine.cache_dir, Path(__file__).resolve().parent.parent),
        )
        self._sandbox.start()  # a worker comes up while we read the problem
        self.runner = SharedRunner(self._sandbox)
        self.builder = Builder(catalog, self.runner, machine.cache_dir, machine.search_path)

    def close(self) -> None:
        self._sandbox.close()


def build_trusted(bench: Workbench, command: Command) -> Executable:
    """Builds one of a problem's own programs. That it does not compile is never a student's fault."""
    try:
        return bench.builder.build(command.program, Profile.TRUSTED)
    except CompileError as error:
        raise JudgeError(f"the {command.label} does not compile:\n{error}") from None
