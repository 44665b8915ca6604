"""`judge stress`."""

from pathlib import Path

import click

from judge.authoring.saving import require_writable, save_test
from judge.cli.session import Session, progress_bar, say
from judge.engine.contestant import Contestant
from judge.engine.included import load_included
from judge.engine.search.hunt import Effort, Hunt
from judge.engine.search.pool import Pool, require_searchable
from judge.languages.build import CompileError
from judge.languages.source import load_program
from judge.model.errors import InputError, JudgeError
from judge.model.suite import Suite
from judge.render.results import to_json
from judge.render.stress import stress_json, stress_text

_SHRINKING_STEPS = 260


@click.command("stress")
@click.argument("name", metavar="PROBLEM")
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--runs", type=click.IntRange(min=1), default=400, show_default=True, help="The most inputs to try.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed tries other inputs.")
@click.option("--save", is_flag=True, help="Add the input that is found to the problem's hidden tests.")
@click.option("--language", metavar="NAME", help="The program's language. Default: told by the file's suffix.")
@click.pass_obj
def command(
    session: Session, name: str, file: Path, as_json: bool, runs: int, seed: int, save: bool, language: str | None
) -> int:
    """Find a small input on which a program disagrees with the reference.

    Inputs come fresh from the problem's generators, small ones first. The exit status is 1 if one is found.
    """
    problem = session.problem_set.problem(name)
    program = load_program(file, session.catalog, problem=problem, language=language)
    staff = session.staff(problem)
    require_searchable(staff)
    if save:
        require_writable(staff)
    session.warn_if_unisolated()
    checker = staff.command("checker", problem.checker) if problem.checker else None
    try:
        contestant = Contestant(session.bench, Suite(problem, (), checker, None, load_included(problem)), program)
    except CompileError as error:
        raise InputError(f"{file} does not compile, so it cannot be tried on any input:\n{error}") from None
    pool = Pool(staff, seed)
    with progress_bar(f"Stressing {file.name}") as progress:
        search = Hunt(pool, contestant, Effort(runs=runs, steps=_SHRINKING_STEPS)).search(progress=progress)
    if not search.tried:
        raise JudgeError("\n".join(["no input could be tried", *pool.faults.values()]))
    for fault in pool.faults.values():
        session.warn(fault)
    click.echo(to_json(stress_json(search)) if as_json else stress_text(search))
    if search.failure:
        pool.warn_if_unvalidated()
    if save and search.failure:
        say(save_test(staff, search.failure.data))
    return 1 if search.failure else 0
