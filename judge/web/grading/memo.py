"""Keeps the results of slow work that staff's pages show, so that each visit does not do it again."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """It holds one result for each name, and does one piece of work at a time. That work must not use the database."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turn = threading.Lock()
        self._kept: dict[str, tuple[object, Future[T]]] = {}

    def get(self, name: str, inputs: object, work: Callable[[], T]) -> Future[T]:
        """Starts the work, unless it is under way or done for equal inputs. Work that failed is done again."""
        with self._lock:
            known, future = self._kept.get(name, (None, None))
            if future is None or known != inputs or (future.done() and future.exception()):
                future = Future()
                self._kept[name] = inputs, future
                threading.Thread(target=self._do, args=[work, future], daemon=True).start()
            return future

    def _do(self, work: Callable[[], T], future: Future[T]) -> None:
        with self._turn:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
