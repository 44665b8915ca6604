"""What runs on a Dask worker. It is given programs and test data, and never a path of the client or the secret."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version

from msgspec import Struct

from judge.engine.evaluate import Known
from judge.engine.jobs import Done, Job, do_job, setup_of
from judge.engine.workbench import ENGINE_VERSION, Machine, Workbench
from judge.languages.catalog import Catalog
from judge.model.errors import JudgeError
from judge.model.program import Program
from judge.model.run import Isolation
from judge.model.suite import Suite

_IDLE_SECONDS = 3


class ClientSettings(Struct, frozen=True, kw_only=True):
    """How the client wants programs run."""

    catalog: Catalog
    warm: bool
    name: str  # of this run


class Abilities(Struct, frozen=True):
    release: str
    isolation: Isolation
    setups: dict[str, str]  # by language
    lacks: dict[str, str]  # by language: why it cannot be run


def release() -> str:
    return f"{version('course-judge')} (engine {ENGINE_VERSION})"


def _open_bench(settings: ClientSettings) -> Workbench:
    """A worker has no command line of ours, so its environment alone says where its cache and toolchains are."""
    level = os.environ.get("JUDGE_ISOLATION")
    machine = Machine.from_environment(os.environ, isolation=Isolation(level) if level else None, warm=settings.warm)
    return Workbench(machine, settings.catalog, logging.getLogger(__name__).warning)


class _Benches:
    """The workbench of each run. It closes when it falls idle, since a client may vanish without a word."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, Workbench] = {}
        self._users = 0
        self._timer: threading.Timer | None = None

    @contextmanager
    def using(self, settings: ClientSettings) -> Iterator[Workbench]:
        with self._lock:
            if settings.name not in self._open:
                self._open[settings.name] = _open_bench(settings)
            self._users += 1
            if self._timer:
                self._timer.cancel()
        try:
            yield self._open[settings.name]
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._timer = threading.Timer(_IDLE_SECONDS, self._close)
                    self._timer.daemon = True
                    self._timer.start()

    def _close(self) -> None:
        with self._lock:
            while self._open and not self._users:
                self._open.popitem()[1].close()


# Dask calls plain functions, so what lasts between calls has to live in the module.
_BENCHES = _Benches()


def abilities(settings: ClientSettings, languages: list[str]) -> Abilities:
    with _BENCHES.using(settings) as bench:
        found = Abilities(release(), bench.runner.isolation, {}, {})
        for language in languages:
            try:
                found.setups[language] = setup_of(bench, language)
            except JudgeError as error:
                found.lacks[language] = str(error)
        return found


def missing(settings: ClientSettings, hashes: list[str]) -> list[str]:
    with _BENCHES.using(settings) as bench:
        return [name for name in hashes if not bench.cache.has_blob(name)]


def receive(settings: ClientSettings, blobs: list[bytes]) -> None:
    with _BENCHES.using(settings) as bench:
        for blob in blobs:
            bench.cache.put_blob(blob)


def grade(settings: ClientSettings, suite_digest: str, program: Program, known: dict[str, Known]) -> Done:
    with _BENCHES.using(settings) as bench, bench.runner.background():
        suite = Suite.unpack(bench.cache.blob(suite_digest))
        bench.cache.hold(suite, {suite_digest, *suite.blobs})
        return do_job(bench, Job(suite, program, known))


async def on_thread(work: Callable[..., object], *args: object) -> object:
    """`Client.run` would otherwise hold up the worker's event loop."""
    return await asyncio.to_thread(work, *args)
