"""The connection to a Dask scheduler. Every call through it ends in bounded time, and no other module imports Dask."""

import logging
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from judge.cluster.worker import on_thread
from judge.model.errors import Diagnostic, InputError, JudgeError

_CONNECT_SECONDS = 5
_ANSWER_SECONDS = 20
_WORK_SECONDS = 300  # to probe a worker's toolchains, or to send it a batch of tests
_DASKS_LOGS = ("dask", "distributed", "tornado", "bokeh", "asyncio", "concurrent")

Task = Any  # a distributed.Future


def _silence_dask() -> None:
    """It logs a traceback for each lost connection, which we put into plain words ourselves."""
    for name in (*_DASKS_LOGS, *logging.root.manager.loggerDict):
        if name.partition(".")[0] in _DASKS_LOGS:
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module="distributed")


class DaskClient:
    """TLS is set up as for any Dask client, by Dask's own configuration."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            fix = "install the extra: pip install '.[cluster]' in a clone of course-judge"
            raise InputError(Diagnostic("--scheduler needs dask.distributed", fix=fix)) from None
        _silence_dask()
        self.address = address
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # Dask raises many kinds here, by what is wrong with the address or with TLS
            cause = error.__cause__ or error
            fix = "check the address and the TLS settings, or start one with: dask scheduler"
            raise InputError(Diagnostic(f"no Dask scheduler answers at {address} ({cause!s:.200})", fix=fix)) from None

    def workers(self) -> dict[str, int]:
        """Each worker's address and number of threads. Raises JudgeError if the scheduler is gone."""
        try:
            threads: dict[str, int] = self._wait(self._client.nthreads, _ANSWER_SECONDS)
        except Exception:
            raise JudgeError(
                f"lost the scheduler at {self.address}; the results so far are stored, "
                "and the same command goes on from there"
            ) from None
        return threads

    def call(self, workers: list[str], work: Callable[..., object], *args: object) -> dict[str, Any]:
        """Each worker's result, or the exception that kept it from giving one."""
        try:
            results: dict[str, Any] = self._wait(
                lambda: self._client.run(on_thread, work, *args, workers=workers, on_error="return"), _WORK_SECONDS
            )
        except Exception as error:
            return dict.fromkeys(workers, error)
        return results

    def submit(
        self, worker: str, when_done: Callable[[Task], None], work: Callable[..., object], *args: object
    ) -> Task:
        """The task runs on that worker or nowhere."""
        # Bound beforehand, or Dask would search the arguments for its own keys and tasks.
        task = self._client.submit(partial(work, *args), workers=[worker], pure=False)
        task.add_done_callback(when_done)
        return task

    def result(self, task: Task) -> Any:
        """A finished task's result or exception. Its worker may die first, and take the result along."""
        try:
            return self._wait(lambda: task, _ANSWER_SECONDS)
        except Exception as error:
            return error

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=2)

    def _wait(self, start: Callable[[], Awaitable[Any]], seconds: float) -> Any:
        async def finish() -> Any:
            return await start()

        return self._client.sync(finish, callback_timeout=seconds)
