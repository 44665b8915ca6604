"""Work on several threads. Threads are enough, since the programs that they wait for are other processes."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Called with the number of steps done and the number in all.
Progress = Callable[[int, int], None]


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
