"""`judge doctor`."""

import click

from judge.cli.session import Session
from judge.languages.building.builder import Builder
from judge.model.errors import JudgeError
from judge.model.run import Isolation
from judge.model.text import visible
from judge.sandbox.advice import GIVES, remedy
from judge.sandbox.runner import Sandbox


@click.command("doctor")
@click.pass_obj
def command(session: Session) -> int:
    """Check the sandbox and each language.

    The exit status is 1 if programs would run without isolation, or if a language is installed and does not work.
    """
    bench = session.bench
    with Sandbox(scratch=session.cache_dir / "scratch") as unforced:
        best, obstacles = unforced.isolation, unforced.obstacles
    level = session.isolation if session.isolation and session.isolation not in obstacles else best
    click.echo(f"Isolation: {level}\n  {GIVES[level]}")
    if level is not best:
        click.echo(f"  set by --isolation or JUDGE_ISOLATION; without it you get {best}")
    for higher, obstacle in obstacles.items():
        click.echo(f"  {higher} is out of reach ({obstacle})\n    {remedy(higher)}")
    isolated = bench.runner.isolation is not Isolation.LIMITS
    if not isolated:
        click.echo("  judge grade refuses this level without --allow-unisolated")
    click.echo("\nLanguages:")
    width = max(map(len, session.catalog.names))
    states = []
    for name in session.catalog.names:
        state, detail = _examine(bench.builder, name)
        states.append(state)
        click.echo(f"  {name:{width}}  {state:7}  " + visible(detail, keep="\n").replace("\n", "\n      "))
    click.echo(f"\nProblem set: {session.problem_set.root}\nCache: {session.cache_dir}")
    return 0 if isolated and "FAILED" not in states else 1


def _examine(builder: Builder, language: str) -> tuple[str, str]:
    try:
        builder.toolchain(language)
    except JudgeError as error:
        return "missing", str(error)
    try:
        builder.self_test(language)
    except JudgeError as error:
        return "FAILED", str(error)
    return "ok", builder.toolchain(language).removeprefix(f"{language} ").rpartition(" [")[0]
