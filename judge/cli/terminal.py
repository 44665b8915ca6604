"""One program's result as text for a terminal."""

from itertools import groupby
from textwrap import indent

from click import style

from judge.model.report import Report, TestResult, Verdict, guesses_that_matter
from judge.model.text import points, visible
from judge.model.units import show_size

_COLOURS = {Verdict.AC: "green", Verdict.SKIPPED: None, Verdict.JE: "magenta"}
_FAILURES_SHOWN = 3  # for each group


def badge(verdict: Verdict, width: int = 0) -> str:
    return style(verdict.value.ljust(width), fg=_COLOURS.get(verdict, "red"), bold=verdict is not Verdict.SKIPPED)


def block(text: str, depth: int = 4) -> str:
    """Somebody else's words, indented and unable to steer the terminal."""
    return indent(visible(text, keep="\n\t"), " " * depth)


def report_text(report: Report) -> str:
    lines = [f"note: {visible(note)}" for note in report.notes]
    if any(test.verdict is not Verdict.SKIPPED for test in report.tests):
        width = max(len(test.group) for test in report.tests)
        for name, tests in groupby(report.tests, key=lambda test: test.group):
            lines += _group_lines(report, name, list(tests), width)
    if report.message:
        lines.append(block(report.message, 0))
    lines += [f"check: it {visible(reason)}" for reason in guesses_that_matter(report)]
    score = "no score" if report.score is None else f"{points(report.score)} of {points(report.max_score)} points"
    lines.append(f"{badge(report.verdict)} ({report.verdict.meaning}): {score}")
    return "\n".join(lines)


def _group_lines(report: Report, name: str, tests: list[TestResult], width: int) -> list[str]:
    ran = [test for test in tests if test.verdict is not Verdict.SKIPPED]
    failed = [test for test in ran if test.verdict is not Verdict.AC]
    group = next((group for group in report.groups if group.name == name), None)
    verdict = failed[0].verdict if failed else Verdict.AC if ran else Verdict.SKIPPED
    cells = [
        name.ljust(width),
        badge(verdict, 3),
        f"{len(ran) - len(failed)}/{len(tests)} tests".rjust(11),
        (f"{points(group.score)}/{points(group.max_score)} points" if group else "").rjust(14),
    ]
    if ran:
        cells.append(f"{max(test.cpu_seconds for test in ran):5.2f} s")
        cells.append(show_size(max(test.memory_bytes for test in ran)).rjust(9))
    lines = ["  ".join(cells).rstrip()]
    noted = [test for test in ran if test.ruling.share < 1 or test.ruling.points is not None]
    for test in (failed or noted)[:_FAILURES_SHOWN]:
        if test.ruling.message:
            lines.append(block(f"{test.name}: {test.ruling.message}"))
        if test.ruling.staff_message and test.verdict is not Verdict.JE:
            lines.append(block(f"{test.name}, for staff: {test.ruling.staff_message}"))
    if len(failed) > _FAILURES_SHOWN:
        lines.append(block(f"and {len(failed) - _FAILURES_SHOWN} more failed"))
    if failed and group and group.hint:
        lines.append(block(f"hint: {group.hint}"))
    return lines
