"""`judge export`."""

from pathlib import Path

import click

from judge.cli.session import Session, progress_bar
from judge.kattis.exporting.run import export_problem
from judge.model.text import visible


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
def command(session: Session, name: str, out: Path) -> None:
    """Write a problem as a Kattis package, for DOMjudge or Kattis.

    The package holds the hidden tests. An earlier export in DIR is replaced, unless it has been edited.
    """
    from judge.pages.site.output import refuse_publishable

    problem = session.problem_set.problem(name)
    fix = f"the package holds the hidden tests, so export to a folder of its own, such as packages/{name}"
    refuse_publishable(out, session.problem_set, fix)
    session.hidden.append(out)
    with progress_bar("Filing the solutions") as progress:
        notes = export_problem(session.programs(problem), lambda: session.suite(problem), out, progress)
    click.echo(visible(f"Exported {name} to {out}"))
    for note in notes:
        click.echo(visible(f"  {note}"))
