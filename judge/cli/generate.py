"""`judge generate`."""

import click

from judge.cli.session import Session
from judge.engine.pitfalls import pitfalls
from judge.model.problem import SAMPLE
from judge.model.text import counted


@click.command("generate")
@click.argument("names", metavar="[PROBLEM]...", nargs=-1)
@click.pass_obj
def command(session: Session, names: tuple[str, ...]) -> None:
    """Make the hidden tests that are missing or stale.

    The same secret always gives the same tests. Other commands do this by themselves when they need to.
    """
    for problem in session.problem_set.problems(names):
        prepared = session.prepare(problem)
        total = sum(test.group != SAMPLE for test in prepared.suite.tests)
        state = f"{prepared.made} made" if prepared.made else "up to date"
        folder = session.problem_set.hidden_folder(problem.name)
        click.echo(f"{problem.name}: {counted(total, 'hidden test')}, {state}, in {folder}")
        for warning in pitfalls(prepared.suite, session.bench.cache):
            session.warn(warning)
