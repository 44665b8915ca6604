"""`judge generate` and `judge verify`, which go through several problems, and what they print."""

from collections.abc import Callable, Sequence

import click
from click import style, unstyle

from judge.authoring.pitfalls import pitfalls
from judge.authoring.strays import strays
from judge.authoring.verify.checks import verify
from judge.authoring.verify.findings import Finding, Level, Row, Verification
from judge.cli.session import Session, progress_bar, say
from judge.cli.terminal import badge, block
from judge.course.coursefile import load_course
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE, Problem
from judge.model.report import Verdict
from judge.model.text import counted, points, visible
from judge.service.judge import Judge

_COLOURS = {Level.OK: "green", Level.NOTE: None, Level.WARNING: "yellow", Level.ERROR: "red"}
_MARGIN = 11


@click.command("generate")
@click.argument("names", metavar="[PROBLEM]...", nargs=-1)
@click.pass_obj
def generate_command(session: Session, names: tuple[str, ...]) -> int:
    """Make the hidden tests that are missing or stale.

    The same secret always gives the same tests. Other commands do this by themselves when they need to.
    """

    judge = session.judge

    def generate(problem: Problem) -> int:
        prepared = judge.prepare(judge.programs(problem))
        total = len(prepared.suite.hidden_tests)
        state = f"{prepared.made} made" if prepared.made else "up to date"
        folder = judge.problem_set.hidden_folder(problem.name)
        click.echo(f"{problem.name}: {counted(total, 'hidden test')}, {state}, in {folder}")
        for warning in (
            *pitfalls(prepared.suite, judge.bench.cache),
            *strays(judge.problem_set, problem, prepared.suite),
        ):
            judge.warn(Diagnostic(str(warning)))
        return 0

    return _each_problem(judge, names, generate)


@click.command("verify")
@click.argument("names", metavar="[PROBLEM]...", nargs=-1)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.pass_obj
def verify_command(session: Session, names: tuple[str, ...], strict: bool) -> int:
    """Check that problems are sound.

    Samples agree with the reference, inputs are valid, generators repeat, each example solution gets the verdict
    that it is filed under, and the time limit has a margin on both sides. The exit status is 1 if a check fails.
    """
    judge = session.judge
    statuses = []

    def check(problem: Problem) -> int:
        with progress_bar(f"Verifying {problem.name}") as progress:
            found = verify(judge.programs(problem), judge.secret, progress)
        failed = found.count(Level.ERROR) or (strict and found.count(Level.WARNING))
        statuses.append(3 if found.count(Level.JUDGE_ERROR) else 1 if failed else 0)
        click.echo("\n" * (len(statuses) > 1) + verification_text(found, passed=not statuses[-1]))
        return statuses[-1]

    return _each_problem(judge, names, check, strict=strict)


def _each_problem(judge: Judge, names: Sequence[str], work: Callable[[Problem], int], *, strict: bool = False) -> int:
    """The worst exit status. A draft that was not named may be unfinished, and what is `strict` fails on warnings."""
    problem_set = judge.problem_set
    drafts: frozenset[str] = frozenset()
    statuses = [0]
    if not names:
        course = load_course(problem_set)
        drafts = course.drafts
        for doubt in course.unknown:
            judge.warn(doubt)
            statuses.append(int(strict))
    for name in problem_set.chosen(names):
        try:
            statuses.append(work(problem_set.problem(name)))
        except InputError as error:
            say(f"warning: the draft {name} is left out: {error}" if name in drafts else f"error: {error}")
            statuses.append(int(strict) if name in drafts else 2)
        except JudgeError as error:
            say(f"judge error: {error}")
            statuses.append(3)
    return max(statuses)


def verification_text(verification: Verification, *, passed: bool) -> str:
    name = visible(verification.problem.name)
    lines = [style(name, bold=True), *map(_finding, verification.findings)]
    if verification.rows:
        lines += ["", *_table(verification.rows), ""]
    levels = (Level.JUDGE_ERROR, Level.ERROR, Level.WARNING)
    counts = [counted(verification.count(level), level.value) for level in levels if verification.count(level)]
    state = style("verified" if passed else "failed", fg="green" if passed else "red", bold=True)
    return "\n".join([*lines, ", ".join([f"{name}: {state}", *counts])])


def _finding(finding: Finding) -> str:
    label = style(finding.level.value.ljust(_MARGIN - 3), fg=_COLOURS.get(finding.level, "magenta"))
    return f"  {label} {block(finding.text, _MARGIN).lstrip()}"


def _table(rows: tuple[Row, ...]) -> list[str]:
    groups = list(dict.fromkeys(test.group for test in rows[0].report.tests))
    cells = [["solution", *map(visible, groups), "points", "time", ""], *(_cells(row, groups) for row in rows)]
    widths = [max(len(unstyle(cell)) for cell in column) for column in zip(*cells, strict=True)]
    return [
        "".join(
            f"  {cell}{' ' * (width - len(unstyle(cell)))}" for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def _cells(row: Row, groups: list[str]) -> list[str]:
    report = row.report
    verdicts = {group.name: group.verdict for group in report.groups}
    samples = [test.verdict for test in report.tests if test.group == SAMPLE]
    verdicts[SAMPLE] = next((verdict for verdict in samples if verdict is not Verdict.AC), Verdict.AC)
    if report.verdict in (Verdict.CE, Verdict.JE):
        verdicts = dict.fromkeys(groups, report.verdict)
    return [
        visible(row.name),
        *("-" if verdicts[name] is Verdict.SKIPPED else badge(verdicts[name]) for name in groups),
        "-" if report.score is None else points(report.score),
        f"{max(test.cpu_seconds for test in report.tests):.2f} s",
        "" if row.as_filed else style("not as expected", fg="red"),
    ]
