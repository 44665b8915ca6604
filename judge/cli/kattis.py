"""`judge import` and `judge export`."""

from functools import cache
from pathlib import Path
from typing import Any, get_args

import click

from judge.cli.session import Session, progress_bar
from judge.engine.workbench import Workbench
from judge.kattis.exporting.run import export_problem
from judge.kattis.importing.run import ImportedProblem, Importer, ImportOptions
from judge.model.problem import CompareMode
from judge.model.text import counted, points, visible
from judge.model.units import show_seconds, show_size


@click.command("import")
@click.argument("package", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The problem's name, or the start of each if there are several. Default: the folder's.")
@click.option(
    "--compare",
    type=click.Choice([mode for mode in get_args(CompareMode) if mode != "checker"]),
    help="How the output of plain tests is compared. Default: the course's, or else tokens.",
)
@click.option("--split/--no-split", default=None, help="Whether each subfolder is a problem. Default: a guess.")
@click.option(
    "--show",
    metavar="N",
    type=click.IntRange(0),
    default=0,
    help="Let students see the N smallest hidden tests of each problem. No score changes.",
)
@click.pass_obj
def import_command(session: Session, /, package: Path, **options: Any) -> None:
    """Add a Kattis/ICPC package, a folder of .in and .out files, or a folder of several such, to the set.

    PACKAGE is a folder or a zip. What cannot be carried over is listed. If it would change verdicts or scores, the
    import is refused, and the set stays as it was.
    """
    judge = session.judge

    @cache
    def workbench() -> Workbench:
        judge.bench.hide([package])
        judge.warn_if_unisolated()
        return judge.bench

    with progress_bar("Trying the package's programs") as progress:
        importer = Importer(judge.problem_set, judge.catalog, workbench, progress)
        done = importer.run(package, ImportOptions(**options))
    for imported in done.problems:
        _show_imported(imported)
    for line in done.notes:
        click.echo(visible(line[0].upper() + line[1:]))
    if not options["show"] and not any(imported.shown for imported in done.problems):
        click.echo("Students will see no hidden test that they fail; importing with --show 3 shows the 3 smallest")
    click.echo(f"Next: judge verify {' '.join(imported.problem.name for imported in done.problems)}")


def _show_imported(imported: ImportedProblem) -> None:
    problem = imported.problem
    contents = f"{counted(imported.samples, 'sample')}, {counted(imported.tests - imported.shown, 'hidden test')}"
    if imported.shown:
        contents += f" and {counted(imported.shown, 'shown test')}"
    groups = f"{counted(len(problem.groups), 'group')}, {points(problem.max_score)} points"
    limits = f"{show_seconds(problem.limits.time)}, {show_size(problem.limits.memory)}"
    click.echo(f"Imported {problem.name}: {contents} in {groups}; {limits}")
    for line in imported.notes:
        click.echo(visible(f"  {line}"))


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
