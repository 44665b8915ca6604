"""`judge stress`."""

from pathlib import Path

import click

from judge.authoring.saving import require_writable, save_test
from judge.cli.output.stress import stress_json, stress_text
from judge.cli.session import Session, progress_bar, say
from judge.engine.contestant import Contestant
from judge.languages.building.builder import CompileError
from judge.languages.reading.source import load_program
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.search.finder import Effort, Search
from judge.search.pool import Pool, require_searchable
from judge.service.results import to_json
from judge.testgen.rules import empty_suite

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
    programs = session.programs(problem)
    require_searchable(programs)
    if save:
        require_writable(programs)
    session.warn_if_unisolated()
    try:
        contestant = Contestant(session.bench, empty_suite(programs), program)
    except CompileError as error:
        raise InputError(f"{file} does not compile, so it cannot be tried on any input:\n{error}") from None
    pool = Pool(programs, seed)
    with progress_bar(f"Stressing {file.name}") as progress:
        search = Search(pool, contestant, Effort(runs=runs, steps=_SHRINKING_STEPS)).search(progress=progress)
    if not search.tried:
        raise JudgeError("\n".join(["no input could be tried", *pool.faults.values()]))
    for fault in pool.faults.values():
        session.warn(Diagnostic(fault))
    click.echo(to_json(stress_json(search)) if as_json else stress_text(search))
    if search.failure:
        pool.warn_if_unvalidated()
    if save and search.failure:
        say(save_test(programs, search.failure.data))
    return 1 if search.failure else 0
