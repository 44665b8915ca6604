"""A cluster that many threads use for a long time, as a server's do. One thread of its own deals with Dask.

While the scheduler or every worker is away, jobs wait. None is lost, and none fails for that.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import closing, suppress

from msgspec import Struct

from judge.cluster.client import DaskClient
from judge.cluster.graders import WAIT_FOR_ABLE_WORKER, ClusterGraders
from judge.engine.jobs import Done, Job
from judge.engine.workbench import Workbench
from judge.model.errors import Diagnostic, InputError, JudgeError, Warn
from judge.model.run import Isolation

_POLL_SECONDS = 1
_RECONNECT_SECONDS = 2
_RECONSIDER_SECONDS = 600  # a worker may have been mended, or given another compiler
_RECONSIDER_UNFIT_SECONDS = 60  # while none can take work


class _Order(Struct):
    job: Job
    result: Future[Done]
    is_dealt: bool = False


class SharedCluster:
    """`Graders` for any number of threads. `bench` gives the current one, since the table of languages may change."""

    def __init__(self, address: str, bench: Callable[[], Workbench], *, least: Isolation, warn: Warn) -> None:
        """Raises InputError if no scheduler answers."""
        self._client = DaskClient(address)
        self._bench = bench
        self._least = least
        self._warn = warn
        self._lock = threading.Lock()
        self._orders: dict[int, _Order] = {}  # by the identity of the job
        self._setups: dict[str, set[str]] = {}  # by language
        self._graders: ClusterGraders | None = None
        self._threads: int | None = None
        self._closed = threading.Event()

    def start(self, on_resize: Callable[[int], None]) -> None:
        """`on_resize` hears how many threads the workers have, whenever that changes."""
        self._on_resize = on_resize
        self._dealer = threading.Thread(target=self._run, daemon=True)
        self._dealer.start()

    def close(self) -> None:
        """Whoever waits for a job goes on waiting."""
        self._closed.set()
        self._wake()
        self._dealer.join(3)

    def setups(self, language: str) -> set[str]:
        return self._setups.get(language, set())

    def grade(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Done]]:
        results = {Future[Done](): job for job in jobs}
        with self._lock:
            self._orders |= {id(job): _Order(job, result) for result, job in results.items()}
        self._wake()
        return ((results[result], result.result()) for result in as_completed(results))

    def _wake(self) -> None:
        if graders := self._graders:
            graders.wake()

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(self._client):
                    while not self._closed.is_set():
                        self._deal(self._bench())
            except BaseException as error:  # Dask raises many kinds, and asyncio's CancelledError is no Exception
                cause = "" if isinstance(error, JudgeError) else f" ({type(error).__name__}: {error})"
                self._warn(Diagnostic(f"lost the scheduler at {self._client.address}{cause}; attempts wait for it"))
                self._reconnect()

    def _reconnect(self) -> None:
        self._note({}, 0)
        while not self._closed.wait(_RECONNECT_SECONDS):
            with suppress(InputError):
                self._client = DaskClient(self._client.address)
                return

    def _deal(self, bench: Workbench) -> None:
        """Starts afresh with every open order, and returns when the bench is out of date."""
        languages = bench.catalog.names
        graders = ClusterGraders(self._client, bench, languages=languages, least=self._least, warn=self._warn)
        self._graders = graders
        for order in self._open_orders():
            order.is_dealt = False
        considered, polled = time.monotonic(), float("-inf")
        possible: dict[str, float] = {}  # when a job in each language last had a worker, or was waiting for any
        while not self._closed.is_set() and self._bench().catalog == bench.catalog:
            now = time.monotonic()
            if now > polled + _POLL_SECONDS:
                if now > considered + (_RECONSIDER_SECONDS if graders.threads else _RECONSIDER_UNFIT_SECONDS):
                    graders.reconsider()
                    considered = now
                graders.update_workers()
                self._note({name: graders.setups_now(name) for name in languages}, graders.threads)
                polled = now
            orders = self._open_orders()
            for order in orders:
                if not order.is_dealt:
                    graders.add(order.job)
                    order.is_dealt = True
            for language in {*languages, *(order.job.program.language for order in orders)}:
                if graders.setups_now(language) or not graders.threads:
                    possible[language] = now
                elif now > possible.setdefault(language, now) + WAIT_FOR_ABLE_WORKER:
                    graders.give_up(language)
            graders.deal()
            for job, done in graders.collect():
                with self._lock:
                    self._orders.pop(id(job)).result.set_result(done)

    def _open_orders(self) -> list[_Order]:
        with self._lock:
            return list(self._orders.values())

    def _note(self, setups: dict[str, set[str]], threads: int) -> None:
        self._setups = setups
        if threads != self._threads:
            self._threads = threads
            self._on_resize(threads)
