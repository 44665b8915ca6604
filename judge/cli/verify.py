"""`judge generate` and `judge verify`, which go through several problems, and what they print."""

from collections.abc import Callable, Sequence

import click
from click import style, unstyle

from judge.authoring.lint import lint_generated
from judge.authoring.verify.checks import verify
from judge.authoring.verify.results import CheckLevel, CheckResult, SolutionRow, Verification
from judge.cli.session import Session, progress_bar, say
from judge.cli.terminal import badge, block
from judge.course.coursefile import load_course
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE, Problem
from judge.model.report import Verdict
from judge.model.text import counted, points, visible
from judge.service.judge import Judge

_COLOURS = {CheckLevel.OK: "green", CheckLevel.NOTE: None, CheckLevel.WARNING: "yellow", CheckLevel.ERROR: "red"}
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
        for warning in lint_generated(judge.problem_set, problem, prepared.suite, judge.bench.cache):
            judge.warn(warning)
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
    is_first = True

    def check(problem: Problem) -> int:
        nonlocal is_first
        with progress_bar(f"Verifying {problem.name}") as progress:
            verification = verify(judge.programs(problem), judge.secret, progress)
        status = _exit_status(verification, strict=strict)
        if not is_first:
            click.echo()
        is_first = False
        click.echo(_verification_text(verification, passed=status == 0))
        return status

    return _each_problem(judge, names, check, strict=strict)


def _each_problem(judge: Judge, names: Sequence[str], work: Callable[[Problem], int], *, strict: bool = False) -> int:
    """Does the work on each problem, and returns the worst exit status.

    A draft that was not named may be unfinished. With `strict`, a warning fails too.
    """
    problem_set = judge.problem_set
    drafts: frozenset[str] = frozenset()
    statuses = [0]
    if not names:
        course = load_course(problem_set)
        drafts = course.drafts
        for warning in course.unknown:
            judge.warn(warning)
            statuses.append(int(strict))
    for name in problem_set.chosen(names):
        try:
            statuses.append(work(problem_set.problem(name)))
        except InputError as error:
            if name in drafts:
                judge.warn(Diagnostic(f"the draft {name} is left out: {error}"))
                statuses.append(int(strict))
            else:
                say(f"error: {error}")
                statuses.append(2)
        except JudgeError as error:
            say(f"judge error: {error}")
            statuses.append(3)
    return max(statuses)


def _exit_status(verification: Verification, *, strict: bool) -> int:
    if verification.count(CheckLevel.JUDGE_ERROR):
        return 3
    if verification.count(CheckLevel.ERROR) or (strict and verification.count(CheckLevel.WARNING)):
        return 1
    return 0


def _verification_text(verification: Verification, *, passed: bool) -> str:
    name = visible(verification.problem.name)
    lines = [style(name, bold=True), *map(_result_line, verification.results)]
    if verification.rows:
        lines += ["", *_table(verification.rows), ""]
    levels = (CheckLevel.JUDGE_ERROR, CheckLevel.ERROR, CheckLevel.WARNING)
    counts = [counted(verification.count(level), level.value) for level in levels if verification.count(level)]
    state = style("verified" if passed else "failed", fg="green" if passed else "red", bold=True)
    return "\n".join([*lines, ", ".join([f"{name}: {state}", *counts])])


def _result_line(result: CheckResult) -> str:
    label = style(result.level.value.ljust(_MARGIN - 3), fg=_COLOURS.get(result.level, "magenta"))
    return f"  {label} {block(str(result.diagnostic), _MARGIN).lstrip()}"


def _table(rows: tuple[SolutionRow, ...]) -> list[str]:
    groups = list(dict.fromkeys(test.group for test in rows[0].report.tests))
    header = ["solution", *map(visible, groups), "points", "time", ""]
    table = [header] + [_cells(row, groups) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    lines = []
    for cells in table:
        padded = [cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        lines.append(("  " + "  ".join(padded)).rstrip())
    return lines


def _width(cell: str) -> int:
    return len(unstyle(cell))


def _cells(row: SolutionRow, groups: list[str]) -> list[str]:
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
        "" if row.as_expected else style("not as expected", fg="red"),
    ]
