"""`judge generate`."""

import click

from judge.authoring.pitfalls import pitfalls
from judge.authoring.strays import strays
from judge.cli.each import each_problem
from judge.cli.session import Session
from judge.model.errors import Diagnostic
from judge.model.problem import SAMPLE, Problem
from judge.model.text import counted


@click.command("generate")
@click.argument("names", metavar="[PROBLEM]...", nargs=-1)
@click.pass_obj
def command(session: Session, names: tuple[str, ...]) -> int:
    """Make the hidden tests that are missing or stale.

    The same secret always gives the same tests. Other commands do this by themselves when they need to.
    """

    def generate(problem: Problem) -> int:
        prepared = session.prepare(problem)
        total = sum(test.group != SAMPLE for test in prepared.suite.tests)
        state = f"{prepared.made} made" if prepared.made else "up to date"
        folder = session.problem_set.hidden_folder(problem.name)
        click.echo(f"{problem.name}: {counted(total, 'hidden test')}, {state}, in {folder}")
        for warning in (
            *pitfalls(prepared.suite, session.bench.cache),
            *strays(session.problem_set, problem, prepared.suite),
        ):
            session.warn(Diagnostic(str(warning)))
        return 0

    return each_problem(session, names, generate)
