"""`judge init`."""

import shlex
from pathlib import Path

import click

from judge.authoring.scaffold import start_course
from judge.model.text import visible


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--empty", is_flag=True, help="Leave out the bundled problems.")
def command(folder: Path, empty: bool) -> None:
    """Start a course, with the bundled problems to learn from.

    DIR may exist and hold other files. None of them is changed.
    """
    names = start_course(folder, bundled=not empty).names()
    click.echo(visible(f"Started a course in {folder}."))
    if names:
        click.echo(
            f"It holds {', '.join(names)}. Their solutions are public, so learn from them and grade on your own."
        )
    click.echo(visible(f"Next: cd {shlex.quote(str(folder))}, then judge new NAME or judge import PACKAGE"))
