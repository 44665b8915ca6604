"""`judge mutate`."""

import click

from judge.authoring.mutate.trial import measure_strength
from judge.authoring.saving import require_writable, save_test
from judge.cli.output.strength import strength_json, strength_text
from judge.cli.session import Session, progress_bar, say
from judge.search.pool import require_searchable
from judge.service.results import to_json


@click.command("mutate")
@click.argument("name", metavar="PROBLEM")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--most", type=click.IntRange(min=1), default=250, show_default=True, help="The most mutants to try.")
@click.option(
    "--runs", type=click.IntRange(min=1), default=150, show_default=True, help="The most inputs to try on a survivor."
)
@click.option("--save", is_flag=True, help="Add the inputs that prove holes to the problem's hidden tests.")
@click.pass_obj
def command(session: Session, name: str, as_json: bool, most: int, runs: int, save: bool) -> int:
    """Look for holes in a problem's hidden tests.

    Small faults are put into the Python reference and accepted solutions. A faulty version that passes every test is
    shown as a diff and stressed. The exit status is 1 if an input proves such a survivor wrong.
    """
    problem = session.problem_set.problem(name)
    programs = session.programs(problem)
    require_searchable(programs)
    if save:
        require_writable(programs)
    suite = session.suite(problem)
    with progress_bar(f"Trying mutants of {problem.name}") as progress:
        strength = measure_strength(programs, suite, most=most, runs=runs, progress=progress)
    click.echo(to_json(strength_json(strength)) if as_json else strength_text(strength))
    for data in dict.fromkeys(failure.data for failure in strength.holes if save):
        say(save_test(programs, data))
    return 1 if strength.holes else 0
