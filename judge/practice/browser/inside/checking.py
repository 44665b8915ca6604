"""Runs the kit on the text of the editor, and tells the page as it goes.

The page gets {"program": result} once the text has been read, {"next": title} and {"test": result} for each test, and
{"done": sentence} at the end.
"""

import json
import shutil
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from judge.model.errors import InputError
from judge.model.problem import Kind
from judge.model.units import show_seconds
from judge.practice.browser.inside.launcher import Fork, InWorker
from judge.practice.browser.inside.limits import excused
from judge.practice.student.problem import KitData
from judge.practice.student.results import Result, result, title_of
from judge.practice.student.session import Session
from judge.practice.student.text import summary

_SCRATCH = Path("/scratch")


class Checking:
    def __init__(self, folder: str, fork: Fork, send: Callable[[str], None]) -> None:
        self._folder = Path(folder)
        self._launcher = InWorker(fork)
        self._send = send
        if any(test.options.kind is Kind.UNIT for test in KitData(self._folder).problem().suite.tests):
            import_module("unittest")  # Pyodide has no compiled modules, so each test would spend a second on it

    def run(self, name: str, source: str, own_input: str | None) -> None:
        """Runs the public tests, unless there is an input of the student's own."""
        _SCRATCH.mkdir()
        try:
            self._tell(done=self._run(Session(self._folder, _SCRATCH, self._launcher), name, source, own_input))
        finally:
            shutil.rmtree(_SCRATCH)

    def _run(self, session: Session, name: str, source: str, own_input: str | None) -> str:
        try:
            started = session.start(session.reader.from_files({name: source.encode(errors="replace")}))
        except InputError as error:
            started = result(None, None, str(error.diagnostics[0]))
        started = excused(started, session.problem)
        self._tell(program=started)
        if started["status"] != "passed":
            return "Your program was not run."

        def told(title: str, run: Callable[[], Result]) -> Result:
            self._tell(next=title)
            shown = excused(run(), session.problem, started["notes"])
            shown["title"] = title
            self._tell(test=shown)
            return shown

        if own_input is not None:
            is_call = bool(session.problem.suite.rules.library)
            told("Your call" if is_call else "Your input", lambda: session.try_input(own_input))
            return "Done. The result was not compared with anything."
        if not session.tests:
            return "Your program compiles, but this problem has no public test to run it on."
        results = [told(title_of(test), partial(session.run, test)) for test in session.tests]
        return (
            f"{summary(results)} A test may run for {show_seconds(session.patience)} here, since a browser is slow. "
            f"The judge allows {show_seconds(session.judge_limits.time)}, and may have more tests."
        )

    def _tell(self, **message: object) -> None:
        self._send(json.dumps(message))
