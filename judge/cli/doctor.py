"""`judge doctor`."""

import click

from judge.cli.session import Session
from judge.engine.workbench import Workbench
from judge.languages.building.builder import Builder
from judge.model.errors import JudgeError
from judge.model.text import visible
from judge.sandbox.advice import GIVES, remedy
from judge.sandbox.runner import Sandbox


@click.command("doctor")
@click.pass_obj
def doctor_command(session: Session) -> int:
    """Check the sandbox, each language and memcheck.

    The exit status is 1 if programs would run without isolation, or if a language is installed and does not work.
    """
    judge = session.judge
    bench, machine = judge.bench, judge.settings.machine
    with Sandbox(scratch=machine.cache_dir / "scratch") as unforced:
        best, obstacles = unforced.isolation, unforced.obstacles
    level = machine.isolation if machine.isolation and machine.isolation not in obstacles else best
    click.echo(f"Isolation: {level}\n  {GIVES[level]}")
    if level is not best:
        click.echo(f"  set by --isolation or JUDGE_ISOLATION; without it you get {best}")
    for higher, obstacle in obstacles.items():
        click.echo(f"  {higher} is out of reach ({obstacle})\n    {remedy(higher)}")
    if not judge.may_grade:
        click.echo("  judge grade refuses this level without --allow-unisolated")
    click.echo("\nLanguages:")
    width = max(map(len, judge.catalog.names))
    states = {}
    for name in judge.catalog.names:
        state, detail = _examine(bench.builder, name)
        states[name] = state
        click.echo(f"  {name:{width}}  {state:7}  " + visible(detail, keep="\n").replace("\n", "\n      "))
    memcheck = _examine_memcheck(bench, [name for name, state in states.items() if state == "ok"])
    click.echo("\nMemcheck: " + visible(memcheck, keep="\n").replace("\n", "\n    "))
    click.echo(f"\nProblem set: {judge.problem_set.root}\nCache: {machine.cache_dir}")
    return 0 if judge.may_grade and "FAILED" not in states.values() else 1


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


def _examine_memcheck(bench: Workbench, working: list[str]) -> str:
    """Few courses need it, so it has no bearing on the exit status."""
    from judge.engine.memcheck.inspection import self_test

    languages = [name for name in working if bench.catalog.get(name).family == "c"]
    if not languages:
        return "does not work, since it needs C or C++"
    try:
        self_test(bench, languages[0])
    except JudgeError as error:
        return f"does not work\n{error}"
    return "ok, with the compiler's sanitizers and valgrind"
