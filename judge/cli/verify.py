"""`judge verify`."""

import click

from judge.authoring.verify.checks import verify
from judge.authoring.verify.findings import Level
from judge.cli.each import each_problem
from judge.cli.output.verification import verification_text
from judge.cli.session import Session, progress_bar
from judge.model.problem import Problem


@click.command("verify")
@click.argument("names", metavar="[PROBLEM]...", nargs=-1)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.pass_obj
def command(session: Session, names: tuple[str, ...], strict: bool) -> int:
    """Check that problems are sound.

    Samples agree with the reference, inputs are valid, generators repeat, each example solution gets the verdict
    that it is filed under, and the time limit has a margin on both sides. The exit status is 1 if a check fails.
    """
    statuses = []

    def check(problem: Problem) -> int:
        with progress_bar(f"Verifying {problem.name}") as progress:
            found = verify(session.programs(problem), lambda: session.secret, progress)
        failed = found.count(Level.ERROR) or (strict and found.count(Level.WARNING))
        statuses.append(3 if found.count(Level.JUDGE_ERROR) else 1 if failed else 0)
        click.echo("\n" * (len(statuses) > 1) + verification_text(found, passed=not statuses[-1]))
        return statuses[-1]

    return each_problem(session, names, check, strict=strict)
