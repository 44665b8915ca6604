"""`judge import`."""

from pathlib import Path

import click

from judge.cli.session import Session, progress_bar
from judge.engine.workbench import Workbench
from judge.kattis.importing.run import import_problem
from judge.model.text import counted, points, visible
from judge.model.units import show_seconds, show_size


@click.command("import")
@click.argument("package", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The problem's name. Default: that of the folder or zip.")
@click.pass_obj
def command(session: Session, package: Path, name: str | None) -> None:
    """Add a Kattis/ICPC package, or a folder of .in and .out files, to the set.

    PACKAGE is a folder or a zip. What cannot be carried over is listed. If it would change verdicts or scores, the
    import is refused, and the set stays as it was.
    """
    session.hidden.append(package)

    def workbench() -> Workbench:
        session.warn_if_unisolated()
        return session.bench

    with progress_bar("Trying the package's programs") as progress:
        done = import_problem(package, session.problem_set, name, session.catalog, workbench, progress)
    problem = done.problem
    contents = f"{counted(done.samples, 'sample')}, {counted(done.tests, 'hidden test')}"
    groups = f"{counted(len(problem.groups), 'group')}, {points(problem.max_score)} points"
    limits = f"{show_seconds(problem.limits.time)}, {show_size(problem.limits.memory)}"
    click.echo(f"Imported {problem.name}: {contents} in {groups}; {limits}")
    for line in done.notes:
        click.echo(visible(f"  {line}"))
    click.echo(f"Next: judge verify {problem.name}")
