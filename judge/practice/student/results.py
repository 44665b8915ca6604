"""What a check tells the student, as plain data in the words of the feedback page."""

import shlex
from collections.abc import Callable
from typing import Literal, TypedDict

from judge.model.problem import SAMPLE, Kind
from judge.model.report import Evidence, Verdict
from judge.model.suite import Rules, Test
from judge.model.text import excerpt

Status = Literal["passed", "failed", "undecided", "skipped"]
CANNOT_DECIDE = "cannot decide"


class Panel(TypedDict):
    label: str
    text: str  # cut short, and safe to show


class Result(TypedDict):
    """Of one test, or of reading and building the program."""

    name: str
    title: str
    status: Status
    verdict: str  # such as AC or WA; empty unless it passed or failed
    meaning: str  # the verdict in words
    message: str
    panels: list[Panel]
    notes: list[str]


def title_of(test: Test) -> str:
    name = test.name.removeprefix(f"{test.group}/")
    if test.group == SAMPLE:
        return f"Sample {name}"
    return f"{test.group}: {test.title or f'Test {name}'}"


def result(test: Test | None, verdict: Verdict | None, message: str = "") -> Result:
    """Without a verdict, the kit cannot decide."""
    statuses: dict[Verdict | None, Status] = {None: "undecided", Verdict.AC: "passed", Verdict.SKIPPED: "skipped"}
    return Result(
        name=test.name if test else "",
        title=title_of(test) if test else "Your program",
        status=statuses.get(verdict, "failed"),
        verdict=verdict.value if verdict and verdict is not Verdict.SKIPPED else "",
        meaning=verdict.meaning if verdict else CANNOT_DECIDE,
        message=message,
        panels=[],
        notes=[],
    )


def panels(test: Test, rules: Rules, evidence: Evidence, blob: Callable[[str], bytes]) -> list[Panel]:
    kind = test.options.kind or rules.kind
    one_of_many = rules.compare == "checker"
    shown: dict[str, str] = {}
    if kind is Kind.UNIT:
        shown = {"Test": evidence.input} | ({"What was printed": evidence.output} if evidence.output else {})
    elif kind is Kind.CALL:
        expected = "One right result" if one_of_many else "Expected result"
        shown = {"Call": evidence.input, expected: evidence.expected, "Your result": evidence.output}
    elif kind is Kind.STREAMS:
        shown = _stream_panels(test, "One right answer" if one_of_many else "Expected output", evidence, blob)
    if evidence.error:
        shown["Error report" if kind in (Kind.CALL, Kind.UNIT) else "Error output"] = evidence.error
    return [Panel(label=label, text=text) for label, text in shown.items()]


def _stream_panels(test: Test, expected: str, evidence: Evidence, blob: Callable[[str], bytes]) -> dict[str, str]:
    options = test.options
    shown = {}
    if options.args:
        shown["Arguments"] = shlex.join(options.args)
    if evidence.input or not (options.args or options.given):
        shown["Input"] = evidence.input
    for name, content in options.given:
        shown[f"Given file {name}"] = excerpt(blob(content))
    if options.compares_output:
        shown[expected] = evidence.expected
    if options.matches is not None:
        shown["Regular expression that must be found in the output"] = options.matches
    shown["Your output"] = evidence.output
    for name, content in options.writes:
        shown[f"Expected in the file {name}"] = excerpt(blob(content))
    if options.exit is not None:
        shown["Expected exit status"] = str(options.exit)
    return shown
