"""Work on several threads. Threads are enough, since the programs that they wait for are other processes."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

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
