"""A progress bar on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from judge.engine.parallel import Progress
from judge.model.text import visible


@contextmanager
def bar(title: str) -> Iterator[Progress]:
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(visible(title))
        yield lambda done, total: display.update(task, completed=done, total=total)
