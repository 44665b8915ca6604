"""What every command starts from: the service, set up from the options and the environment, and standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from judge.course.layout import ProblemSet
from judge.engine.parallel import Progress
from judge.engine.workbench import Machine
from judge.model.errors import Diagnostic, Warn
from judge.model.run import Isolation
from judge.model.text import visible
from judge.service.judge import Judge, Settings


class Session:
    """The global options of one command line. Closing it closes the judges that it opened."""

    def __init__(self, root: Path | None, isolation: Isolation | None, *, warm: bool) -> None:
        self.root = root
        self._isolation = isolation
        self._warm = warm
        self._warned: set[str] = set()
        self._opened = ExitStack()

    @cached_property
    def judge(self) -> Judge:
        return self.open_judge()

    def open_judge(self, *, jobs: int | None = None, allow_unisolated: bool = False, warn: Warn | None = None) -> Judge:
        """Each warning is printed once, unless `warn` is to hear them instead."""
        machine = Machine.from_environment(os.environ, isolation=self._isolation, warm=self._warm)
        settings = Settings(
            root=self.root or ProblemSet.nearest(Path.cwd()),
            machine=replace(machine, jobs=jobs or machine.jobs),
            secret=os.fsencode(os.environ.get("JUDGE_SECRET", "")).strip(),
            allow_unisolated=allow_unisolated,
        )
        if settings.root is None:
            say("note: there is no course at or above this folder, so the bundled problems are used; -C names a course")
        return self._opened.enter_context(Judge(settings, warn or self._warn_once, progress_bar))

    def close(self) -> None:
        self._opened.close()

    def _warn_once(self, warning: Diagnostic) -> None:
        if str(warning) not in self._warned:
            self._warned.add(str(warning))
            warn(warning)


def say(text: str) -> None:
    """A message on standard error. It may quote a student, so nothing in it can steer the terminal."""
    print(visible(text, keep="\n\t"), file=sys.stderr, flush=True)


def warn(warning: Diagnostic) -> None:
    say(f"warning: {warning}")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Drawn on a terminal alone, and only once there is some progress to show."""
    with ExitStack() as stack:
        bars: list[Progress] = []

        def advance(done: int, total: int) -> None:
            if not sys.stderr.isatty():
                return
            if not bars:
                bars.append(stack.enter_context(_drawn_bar(title)))
            bars[0](done, total)

        yield advance


@contextmanager
def _drawn_bar(title: str) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(visible(title))
        yield lambda done, total: display.update(task, completed=done, total=total)
