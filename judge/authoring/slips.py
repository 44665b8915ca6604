"""What a spec may say, but its author hardly meant. The spec is read again, for the lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from judge.course.spec import SPEC_FILE
from judge.files.yamlfile import Document, Key
from judge.model.errors import Diagnostic
from judge.model.problem import Spec, TestSource
from judge.model.units import show_seconds

_Slip = tuple[Key, str, str]  # where, what, and the fix
_LONG = 60  # seconds
_SEED = re.compile(r"\$\{?seed\b\}?|\{+ *seed *\}+|<seed>|%seed%", re.IGNORECASE)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\\.""")
_SHELL = re.compile(r"(?<!\S)([12]?>+|<|\|+|&&)")


def slips(folder: Path, *, tests_only: bool = False) -> list[Diagnostic]:
    """With `tests_only`, those that could be why the tests cannot be made."""
    document = Document(folder / SPEC_FILE, Spec)
    found = [*_in_tests(document.value), *(() if tests_only else _in_settings(document.value))]
    return [document.error(*slip).diagnostics[0] for slip in found]


def _in_settings(spec: Spec) -> Iterator[_Slip]:
    if (time := spec.limits.time) > _LONG:
        yield ("limits", "time"), f"is {show_seconds(time)} per test", f"for milliseconds, write {time:g}ms"
    if spec.tolerance >= 1:
        digits = round(spec.tolerance)
        yield ("tolerance",), f"allows an error of {spec.tolerance:g}", f"for {digits} decimals, write 1e-{digits}"
    for name, command in (("checker", spec.checker), ("interactor", spec.interactor), ("visualiser", spec.visualiser)):
        yield from _in_command((name,), command or "")


def _in_tests(spec: Spec) -> Iterator[_Slip]:
    for command in spec.validator:
        yield from _in_command(("validator",), command)
    for number, group in enumerate(spec.groups):
        for command in group.validator:
            yield from _in_command(("groups", number, "validator"), command)
        for index, source in enumerate(group.tests):
            yield from _in_source(("groups", number, "tests", index), source)


def _in_source(key: Key, source: TestSource) -> Iterator[_Slip]:
    for name, text in (("input", source.input), ("answer", source.answer)):
        if text and "\\n" in text and "\n" not in text:
            yield (*key, name), "holds a backslash and an n, not a line break", 'put it in double quotes: "1 2\\n"'
    command = source.generate or ""
    if wrong := [word for word in _SEED.findall(command) if word != "{seed}"]:
        yield (*key, "generate"), f"{wrong[0]} does not become the seed", "write {seed}"
    yield from _in_command((*key, "generate"), _SEED.sub("seed", command))


def _in_command(key: Key, command: str) -> Iterator[_Slip]:
    if sign := _SHELL.search(_QUOTED.sub("x", command)):
        fix = "remove it, as the judge connects input and output itself, or quote it if it is meant"
        yield key, f"{sign[0]} is passed on as an argument, since no shell runs the command", fix
