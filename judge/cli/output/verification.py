"""What `judge verify` found, as text for a terminal."""

from click import style, unstyle

from judge.authoring.verify.findings import Finding, Level, Row, Verification
from judge.cli.output.terminal import badge, block
from judge.model.problem import SAMPLE
from judge.model.report import Verdict
from judge.model.text import counted, points, visible

_COLOURS = {Level.OK: "green", Level.NOTE: None, Level.WARNING: "yellow", Level.ERROR: "red"}
_MARGIN = 11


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
