"""`judge import` and `judge export`."""

from pathlib import Path

import click

from judge.cli.session import Session, progress_bar
from judge.engine.workbench import Workbench
from judge.kattis.exporting.run import export_problem
from judge.kattis.importing.run import import_problem
from judge.model.text import counted, points, visible
from judge.model.units import show_seconds, show_size


@click.command("import")
@click.argument("package", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The problem's name. Default: that of the folder or zip.")
@click.pass_obj
def import_command(session: Session, package: Path, name: str | None) -> None:
    """Add a Kattis/ICPC package, or a folder of .in and .out files, to the set.

    PACKAGE is a folder or a zip. What cannot be carried over is listed. If it would change verdicts or scores, the
    import is refused, and the set stays as it was.
    """
    judge = session.judge

    def workbench() -> Workbench:
        judge.bench.hide([package])
        judge.warn_if_unisolated()
        return judge.bench

    with progress_bar("Trying the package's programs") as progress:
        done = import_problem(package, judge.problem_set, name, judge.catalog, workbench, progress)
    problem = done.problem
    contents = f"{counted(done.samples, 'sample')}, {counted(done.tests, 'hidden test')}"
    groups = f"{counted(len(problem.groups), 'group')}, {points(problem.max_score)} points"
    limits = f"{show_seconds(problem.limits.time)}, {show_size(problem.limits.memory)}"
    click.echo(f"Imported {problem.name}: {contents} in {groups}; {limits}")
    for line in done.notes:
        click.echo(visible(f"  {line}"))
    click.echo(f"Next: judge verify {problem.name}")


@click.command("export")
@click.argument("name", metavar="PROBLEM")
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path),
    help="The package's own folder, or a name that ends in .zip.",
)
@click.pass_obj
def export_command(session: Session, name: str, out: Path) -> None:
    """Write a problem as a Kattis package, for DOMjudge or Kattis.

    The package holds the hidden tests. An earlier export in DIR is replaced, unless it has been edited.
    """
    from judge.service.sitefolder import refuse_publishable

    judge = session.judge
    problem = judge.problem_set.problem(name)
    fix = f"the package holds the hidden tests, so export to a folder of its own, such as packages/{name}"
    refuse_publishable(out, judge.problem_set, fix)
    judge.bench.hide([out])
    programs = judge.programs(problem)
    with progress_bar("Filing the solutions") as progress:
        notes = export_problem(programs, lambda: judge.prepare(programs).suite, out, progress)
    click.echo(visible(f"Exported {name} to {out}"))
    for note in notes:
        click.echo(visible(f"  {note}"))
