"""What happens to one case: its time, its failure, and the names that it missed."""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import process_time
from types import TracebackType
from typing import Any

_MAX_CHARACTERS = 4000
_MAX_FRAMES = 8
_SKIPS = r"skipTest\(|SkipTest|(?<![\w.])(?:pytest\.)?(?:skip|xfail|importorskip)\("


class Case:
    def __init__(self, student_files: list[str], limit: float) -> None:
        self.work_folder = os.getcwd()
        self.collecting = True
        self.missed = ""  # says which name the case used that the student has not defined
        self.passed = False
        self.failure: dict[str, object] = {}
        self._student_files = student_files
        self._limit = limit
        self._seconds = 0.0
        self._is_timed = False

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Counts the time as the student's. At the limit, SIGPROF ends the process."""
        if self._is_timed or not self._limit:
            yield
            return
        self._is_timed = True
        start = process_time()
        _set_timer(max(self._limit - self._seconds, 0.001))
        try:
            yield
        finally:
            _set_timer(0)
            self._seconds += process_time() - start
            self._is_timed = False

    def fail(self, error: BaseException, where: str = "") -> None:
        """Keeps the first failure. `where` names a subtest."""
        if self.failure:
            return
        files = [file for file, _, _ in _frames(error.__traceback__)]
        is_students = bool(files) and files[-1] in self._student_files
        is_assertion = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
        message = _described(error)
        if isinstance(error, SystemExit):
            message = f"ended the program before the test was over ({message})"
        self.failure = {
            "status": "failed" if is_assertion and not is_students else "error",
            "message": _text(f"{where}\n{message}".strip()),
            "trace": _text(self._trace(error)),
        }

    def refuse(self, status: str, message: str) -> None:
        self.failure = self.failure or {"status": status, "message": _text(message)}

    def skip(self, reason: str) -> None:
        self.refuse("skipped", f"the test was skipped, which is not a pass: {reason}")

    def result(self) -> dict[str, object]:
        if self.missed:
            self.failure = {"status": "error", "message": _text(self.missed)}
        if not self.passed:
            self.refuse("error", "this test could not be set up with your code")
        return {"status": "passed", **self.failure, "seconds": self._seconds}

    def listing_error(self, error: BaseException) -> dict[str, object]:
        """Why the cases cannot be collected, with the last line of the teacher's that ran."""
        while error.__cause__ is not None:  # pytest wraps it
            error = error.__cause__
        places = [(file, line) for file, line, _ in _frames(error.__traceback__) if file.startswith(self.work_folder)]
        file, line = places[-1] if places else ("", 0)
        message = f"{_described(error)}\n{self._trace(error)}".strip()
        return {"error": _text(message), "file": file[len(self.work_folder) + 1 :], "line": line}

    def may_skip(self) -> bool:
        """Whether the teacher's code can skip a case as it runs, so that only running them all will tell."""
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            if file.startswith(self.work_folder):
                with open(file, encoding="utf-8", errors="replace") as source:
                    if re.search(_SKIPS, source.read()):
                        return True
        return False

    def _trace(self, error: BaseException) -> str:
        import linecache

        frames = [frame for frame in _frames(error.__traceback__) if frame[0] in self._student_files]
        lines = []
        for file, line, function in frames[-_MAX_FRAMES:]:
            lines.append(f'  File "{file}", line {line}, in {function}')
            lines.append(f"    {linecache.getline(file, line).strip()}")
        return "\n".join(lines)


def listed_case(key: str, title: str, function: Callable[..., Any] | None, skipped: bool) -> dict[str, object]:
    import inspect
    import textwrap

    try:
        source = textwrap.dedent(inspect.getsource(function)) if function else ""
    except (OSError, TypeError):
        source = ""
    return {"id": key, "title": _text(title), "source": source, "skipped": skipped}


def _set_timer(seconds: float) -> None:
    """Windows and browsers have no such timer, and there the limit of the whole run stands alone."""
    if sys.platform not in ("win32", "emscripten") and hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _frames(trace: TracebackType | None) -> Iterator[tuple[str, int, str]]:
    while trace is not None:
        yield trace.tb_frame.f_code.co_filename, trace.tb_lineno or 0, trace.tb_frame.f_code.co_name
        trace = trace.tb_next


def _described(error: BaseException) -> str:
    try:
        words = str(error)
    except Exception:
        words = ""
    return f"{type(error).__name__}: {words}" if words else type(error).__name__


def _text(text: str) -> str:
    return text[:_MAX_CHARACTERS].encode(errors="backslashreplace").decode()
