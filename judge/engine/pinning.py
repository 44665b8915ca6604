"""Keeps a thread, and so the programs that it runs, on one core for a while.

A short test passes from the judge to a worker to the program and back. On one core each hand-over is a switch;
across cores it is a wake-up, and often a wait behind another thread's program.
"""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def own_core() -> Iterator[None]:
    """Does nothing where no core is free. Threads started inside would share the core, so start none."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    with socket.socket(socket.AF_UNIX) as claim:
        current = _current_core()  # the kernel's own choice, which avoids busy cores and their twins
        for core in sorted(allowed, key=lambda core: core != current):
            with suppress(OSError):
                # A name that other threads, judges and Dask workers see, and that ends with us. Nothing listens.
                claim.bind(f"\0course-judge-core-{core}")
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
