"""`judge new`."""

import click

from judge.authoring.scaffold import start_problem
from judge.cli.session import Session
from judge.model.text import visible


@click.command("new")
@click.argument("name")
@click.pass_obj
def command(session: Session, name: str) -> None:
    """Write a small working problem, to be edited into your own."""
    files = start_problem(session.problem_set, name)
    click.echo(visible(f"Wrote in {session.problem_set.root}:"))
    for path in files:
        click.echo(f"  {path}")
    click.echo(f"Edit them, then: judge verify {name}")
