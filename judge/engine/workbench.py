"""All that it takes to run programs on this machine: a sandbox, a builder and a cache."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct, field

from judge.course.layout import APP
from judge.engine.bench import Bench, build_trusted
from judge.engine.parallel import cores
from judge.engine.scheduler import Scheduler
from judge.files.cache import DEFAULT_MAX_BYTES, Cache
from judge.languages.building.builder import Builder
from judge.languages.catalog import Catalog
from judge.model.errors import Diagnostic, InputError, Warn
from judge.model.run import Isolation
from judge.model.units import parse_size
from judge.sandbox.runner import Sandbox

__all__ = ["ENGINE_VERSION", "Machine", "Workbench", "build_trusted"]

# Part of every cache key. Raise it with any change that could alter a verdict, a message or generated data.
ENGINE_VERSION = 3


class Machine(Struct, frozen=True, kw_only=True):
    """What the command line and the environment say about this machine."""

    cache_dir: Path
    search_path: str  # where toolchains are looked for
    isolation: Isolation | None = None  # None for the best that is within reach
    warm: bool = True
    jobs: int = field(default_factory=cores)  # programs at a time
    cache_bytes: int = DEFAULT_MAX_BYTES

    @classmethod
    def from_environment(cls, environ: Mapping[str, str], *, isolation: Isolation | None, warm: bool) -> "Machine":
        if chosen := environ.get("JUDGE_CACHE_DIR"):
            cache_dir = Path(chosen).expanduser()
        else:
            import platformdirs

            cache_dir = platformdirs.user_cache_path(APP)
        size = environ.get("JUDGE_CACHE_SIZE")
        try:
            cache_bytes = parse_size(size) if size else DEFAULT_MAX_BYTES
        except ValueError as error:
            raise InputError(Diagnostic(f"cannot use {size!r}", key="JUDGE_CACHE_SIZE", fix=str(error))) from None
        return cls(
            cache_dir=cache_dir.resolve(),
            search_path=environ.get("PATH", os.defpath),
            isolation=isolation,
            warm=warm,
            cache_bytes=cache_bytes,
        )


class Workbench(Bench):
    cache: Cache

    def __init__(self, machine: Machine, catalog: Catalog, warn: Warn, hidden: Iterable[Path] = ()) -> None:
        """`hidden` is what no program may see, wherever it lies."""
        self.machine = machine
        self.catalog = catalog
        self.warn = warn
        self.cache = Cache(machine.cache_dir, warn, machine.cache_bytes)
        self._sandbox = Sandbox(
            scratch=machine.cache_dir / "scratch",
            isolation=machine.isolation,
            warm=machine.warm,
            hidden=(*hidden, machine.cache_dir, Path(__file__).resolve().parent.parent),
        )
        self._sandbox.start()  # a worker comes up while we read the problem
        self.runner = Scheduler(self._sandbox, machine.jobs)
        self.builder = self._builder(catalog)

    def hide(self, paths: Iterable[Path]) -> None:
        """Keeps these paths from every program that starts from now on."""
        self._sandbox.hide(paths)

    def _builder(self, catalog: Catalog) -> Builder:
        return Builder(catalog, self.runner, self.machine.cache_dir, self.machine.search_path)

    def close(self) -> None:
        self._sandbox.close()
