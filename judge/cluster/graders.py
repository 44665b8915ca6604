"""Deals jobs to the workers of a cluster.

We choose each job's worker ourselves, since only we know which toolchains, isolation and test data it has.
Workers may join and leave at any time.
"""

import time
import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from queue import Empty, SimpleQueue

from msgspec import Struct
from msgspec.structs import replace

from judge.cluster import worker as remote
from judge.cluster.client import DaskClient, Task
from judge.engine.jobs import Done, Job
from judge.engine.workbench import Workbench
from judge.model.errors import Diagnostic, JudgeError, Warn
from judge.model.report import Verdict
from judge.model.run import Isolation
from judge.model.suite import Suite
from judge.model.units import MIB

_POLL_SECONDS = 0.5
_WAIT_FOR_ANY_WORKER = 60
WAIT_FOR_ABLE_WORKER = 10  # long enough for a nanny to restart one
_MAX_TRIES = 4
_TRANSFER_BYTES = 16 * MIB


class _Worker(Struct):
    address: str
    threads: int
    setups: dict[str, str]  # by language; empty if it may have no work at all
    lacks: dict[str, str]
    suites: set[str] = set()  # the digests of those whose data it has
    running: dict[Task, Job] = {}


class ClusterGraders:
    """For one thread. `grade` does a batch; a caller whose jobs keep coming takes the same steps by itself."""

    def __init__(
        self,
        client: DaskClient,
        bench: Workbench,
        *,
        languages: Collection[str],
        least: Isolation,
        warn: Warn | None = None,
    ) -> None:
        self._client = client
        self._bench = bench
        self._warn = warn or bench.warn
        self._settings = remote.ClientSettings(catalog=bench.catalog, warm=bench.machine.warm, name=uuid.uuid4().hex)
        self._languages = sorted(languages)
        self._least = least
        self._workers: dict[str, _Worker] = {}
        self._waiting: dict[str, deque[Job]] = defaultdict(deque)  # by language
        self._finished: SimpleQueue[Task | None] = SimpleQueue()
        self._tries: Counter[int] = Counter()
        self._given_up: list[tuple[Job, Done]] = []

    def setups(self, language: str) -> set[str]:
        self._await_workers()
        return self.setups_now(language)

    def grade(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Done]]:
        for job in jobs:
            self.add(job)
        polled = busy = time.monotonic()
        while any(self._waiting.values()) or self._running():
            if time.monotonic() - polled > _POLL_SECONDS:
                self._await_workers()
                polled = time.monotonic()
            self.deal()
            if self._running():
                busy = time.monotonic()
            elif time.monotonic() - busy > WAIT_FOR_ABLE_WORKER:
                for language in self._waiting:
                    self.give_up(language)
            yield from self.collect()

    @property
    def threads(self) -> int:
        """Of the workers that may have work."""
        return sum(worker.threads for worker in self._workers.values() if worker.setups)

    def setups_now(self, language: str) -> set[str]:
        return {worker.setups[language] for worker in self._workers.values() if language in worker.setups}

    def add(self, job: Job) -> None:
        self._waiting[job.program.language].append(job)

    def deal(self) -> None:
        """The least busy worker is served first."""
        for worker in sorted(self._workers.values(), key=lambda worker: len(worker.running) - worker.threads):
            self._feed(worker)

    def collect(self) -> list[tuple[Job, Done]]:
        """The jobs that have ended. It waits a moment for one."""
        ended = [*self._collect(), *self._given_up]
        self._given_up.clear()
        for job, _ in ended:
            self._tries.pop(id(job), None)
        return ended

    def wake(self) -> None:
        """Ends the wait of `collect`. Any thread may call it."""
        self._finished.put(None)

    def reconsider(self) -> None:
        """Has the next update ask the workers without a job what they can do, as if they had just joined."""
        self._workers = {address: worker for address, worker in self._workers.items() if worker.running}

    def give_up(self, language: str) -> None:
        """Ends the jobs that wait for a worker with this language."""
        causes = sorted({worker.lacks.get(language, "") for worker in self._workers.values()})
        cause = f"no worker can run {language}: {'; '.join(filter(None, causes))}"
        self._given_up += [(job, Done.failed(job, cause)) for job in self._waiting[language]]
        self._waiting[language].clear()

    def _running(self) -> bool:
        return any(worker.running for worker in self._workers.values())

    def _await_workers(self) -> None:
        self.update_workers()
        deadline = time.monotonic() + _WAIT_FOR_ANY_WORKER
        while not self._workers:
            if time.monotonic() > deadline:
                raise JudgeError(
                    f"the scheduler at {self._client.address} has had no worker for {_WAIT_FOR_ANY_WORKER} s; "
                    f"start one with: dask worker {self._client.address}"
                )
            self._warn(Diagnostic(f"the scheduler at {self._client.address} has no workers; waiting for one"))
            time.sleep(_POLL_SECONDS)
            self.update_workers()

    def update_workers(self) -> None:
        present = self._client.workers()
        for address in self._workers.keys() - present.keys():
            self._warn(Diagnostic(f"lost the worker at {address}; its work is run again"))
            for job in self._workers.pop(address).running.values():
                self._retry(job, f"its worker at {address} was lost")
        if new := [address for address in present if address not in self._workers]:
            for address, found in self._client.call(new, remote.abilities, self._settings, self._languages).items():
                if fault := self._unfit(found):
                    self._warn(Diagnostic(f"the worker at {address} gets no work: {fault}"))
                    self._workers[address] = _Worker(address, 0, {}, dict.fromkeys(self._languages, fault))
                else:
                    self._workers[address] = _Worker(address, present[address], found.setups, found.lacks)

    def _unfit(self, found: remote.Abilities | Exception) -> str:
        if not isinstance(found, remote.Abilities):
            return f"it cannot run course-judge ({type(found).__name__}: {found})"
        if found.release != remote.release():
            return f"it has course-judge {found.release}, and this is {remote.release()}"
        if not found.isolation.at_least(self._least):
            return f"its isolation is {found.isolation}, and this run demands {self._least}"
        return ""

    def _feed(self, worker: _Worker) -> None:
        for language in worker.setups:
            queue = self._waiting[language]
            # One job in reserve saves it waiting for us between two, but near the end an idle worker should have it.
            while queue and len(worker.running) < worker.threads + (len(queue) > 2 * len(self._workers)):
                job = queue.popleft()
                try:
                    self._send(worker, job.suite)
                except ConnectionError as error:
                    self._retry(job, str(error))
                    self.update_workers()
                    return
                except (JudgeError, OSError) as error:  # our own cache has lost the tests, or is full
                    self._given_up.append((job, Done.failed(job, str(error))))
                    continue
                arguments = (self._settings, job.suite.digest, job.program, job.known)
                worker.running[self._client.submit(worker.address, self._finished.put, remote.grade, *arguments)] = job

    def _send(self, worker: _Worker, suite: Suite) -> None:
        """Sends what the worker's cache lacks of a suite."""
        if suite.digest in worker.suites:
            return
        cache = self._bench.cache
        cache.put_blob(suite.pack())
        blobs: list[bytes] = []
        for name in self._call(worker, remote.missing, sorted({suite.digest, *suite.blobs})):
            if sum(map(len, blobs)) > _TRANSFER_BYTES:
                self._call(worker, remote.receive, blobs)
                blobs = []
            blobs.append(cache.blob(name))
        if blobs:
            self._call(worker, remote.receive, blobs)
        worker.suites.add(suite.digest)

    def _call(self, worker: _Worker, work: Callable[..., object], argument: object) -> list[str]:
        result = self._client.call([worker.address], work, self._settings, argument).get(worker.address)
        if isinstance(result, Exception):
            self._retire(worker, f"it could not take the tests ({result})")
            raise ConnectionError(f"the worker at {worker.address} could not take the tests ({result})")
        return result or []

    def _retire(self, worker: _Worker, fault: str) -> None:
        self._warn(Diagnostic(f"the worker at {worker.address} gets no more work: {fault}"))
        worker.setups, worker.lacks = {}, dict.fromkeys(self._languages, fault)

    def _collect(self) -> Iterator[tuple[Job, Done]]:
        try:
            task = self._finished.get(timeout=_POLL_SECONDS)
        except Empty:
            return
        worker = next((worker for worker in self._workers.values() if task in worker.running), None)
        if worker is None:  # we were woken; or it was lost, and its job is already waiting again
            return
        job, done = worker.running.pop(task), self._client.result(task)
        if not isinstance(done, Done):
            worker.suites.clear()  # its cache may have been emptied
            self._retry(job, f"the worker at {worker.address} failed ({type(done).__name__}: {done})")
            self.update_workers()
        elif done.report.verdict is Verdict.JE and not self._tries[id(job)]:  # the worker may be shutting down
            worker.suites.clear()
            self._retry(job, done.report.message)
        else:
            yield job, replace(done, report=replace(done.report, host=f"{done.report.host} ({worker.address})"))

    def _retry(self, job: Job, cause: str) -> None:
        self._tries[id(job)] += 1
        if self._tries[id(job)] < _MAX_TRIES:
            self.add(job)
        else:
            self._given_up.append((job, Done.failed(job, f"tried {_MAX_TRIES} times; the last time, {cause}")))
