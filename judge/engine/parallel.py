"""Work on several threads. Threads are enough, since the programs that they wait for are other processes."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# A socket's name, which other threads, judges and Dask workers see, and which ends with us. Nothing listens.
_CLAIM = "\0course-judge-core"

# Called with the number of steps done and the number in all.
Progress = Callable[[int, int], None]


class SummedProgress:
    """Shows as one the progress of several parts that run side by side."""

    def __init__(self, show: Progress) -> None:
        self._show = show
        self._parts: dict[str, tuple[int, int]] = {}
        self._lock = threading.Lock()

    def part(self, name: str) -> Progress:
        def advance(done: int, total: int) -> None:
            with self._lock:
                self._parts[name] = (done, total)
                self._show(*map(sum, zip(*self._parts.values(), strict=True)))

        return advance


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def as_finished(work: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[tuple[T, R]]:
    """Each item with its result, as they finish. Items are taken only as threads come free.

    An exception does not wait for the work under way, so that Ctrl-C is quick: closing the sandbox ends that.
    """
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    waiting = iter(items)
    pool = ThreadPoolExecutor(jobs)
    try:
        running = {pool.submit(work, item): item for item in islice(waiting, 2 * jobs)}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
                running.update((pool.submit(work, item), item) for item in islice(waiting, 1))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def own_core() -> Iterator[None]:
    """Keeps this thread, and so the programs that it runs, on a core of its own, if one is free.

    A short test passes from the judge to a worker to the program and back. On one core each hand-over is a switch;
    across cores it is a wake-up, and often a wait behind another thread's program. Threads started inside would
    share the core, so start none.
    """
    if sys.platform != "linux":
        yield
        return
    import socket  # slow to import, and `judge run` has no use for it

    allowed = os.sched_getaffinity(0)
    with socket.socket(socket.AF_UNIX) as claim:
        current = _current_core()  # the kernel's own choice, which avoids busy cores and their twins
        for core in sorted(allowed, key=lambda core: core != current):
            with suppress(OSError):
                claim.bind(f"{_CLAIM}-{core}")
                os.sched_setaffinity(0, {core})
                break
        try:
            yield
        finally:
            with suppress(OSError):
                os.sched_setaffinity(0, allowed)


def _current_core() -> int | None:
    try:
        return int(Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()[36])
    except (OSError, IndexError):
        return None
