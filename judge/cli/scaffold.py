"""`judge init` and `judge new`."""

import shlex
from pathlib import Path

import click

from judge.authoring.scaffold import start_course, start_problem, starters
from judge.cli.session import Session
from judge.model.text import visible

_STARTERS = starters()


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Leave out the bundled problems.")
def init_command(folder: Path, empty: bool) -> None:
    """Start a course, with the bundled problems to learn from.

    DIR may exist and hold other files. None of them is changed.
    """
    names = start_course(folder, bundled=not empty).names()
    is_here = folder == Path()
    click.echo(visible(f"Started a course in {'this folder' if is_here else folder}."))
    if names:
        click.echo(
            f"It holds {', '.join(names)}. Their solutions are public, so learn from them and grade on your own."
        )
    move = "" if is_here else f"cd {shlex.quote(str(folder))}, then "
    click.echo(visible(f"Next: {move}judge new NAME or judge import PACKAGE"))


@click.command("new")
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(list(_STARTERS)),
    default="program",
    show_default=True,
    help=" ".join(f"{kind}: {starter.about}." for kind, starter in _STARTERS.items()),
)
@click.pass_obj
def new_command(session: Session, name: str, kind: str) -> None:
    """Write a small working problem, to be edited into your own."""
    files = start_problem(session.judge.problem_set, name, kind)
    click.echo(visible(f"Wrote in {session.judge.problem_set.root}:"))
    for path in files:
        click.echo(f"  {path}")
    click.echo(f"Edit them, then: judge verify {name}")
