"""Warns of what a problem may hold but its author hardly meant: in its spec, its tests and its test data folder."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from judge.course.layout import ANSWER_SUFFIXES, ProblemSet
from judge.course.spec import SPEC_FILE, matching_files, spec_path
from judge.files.cache import Cache
from judge.files.junk import is_system_file
from judge.files.yamlfile import Document, Key
from judge.model.errors import Diagnostic
from judge.model.problem import MANIFEST, Problem, Spec, TestSource
from judge.model.suite import Suite, Test
from judge.model.text import listed
from judge.model.units import show_seconds
from judge.testgen.hidden import OWN_TESTS

_MAX_NAMED = 10
_LONG_TIME_LIMIT = 60  # seconds
_PICTURES_AND_NOTES = (".gif", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp", "README.md")
_SEED = re.compile(r"\$\{?seed\b\}?|\{+ *seed *\}+|<seed>|%seed%", re.IGNORECASE)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\\.""")
_SHELL = re.compile(r"(?<!\S)([12]?>+|<|\|+|&&)")


def lint_spec(folder: Path, *, tests_only: bool = False) -> list[Diagnostic]:
    """Likely mistakes in problem.yaml. With `tests_only`, those that could be why the tests cannot be made."""
    document = Document(spec_path(folder), Spec)  # read again, since a Problem keeps no line numbers
    warnings = list(_lint_groups(document))
    if not tests_only:
        warnings += _lint_settings(document)
    return warnings


def _lint_settings(document: Document[Spec]) -> Iterator[Diagnostic]:
    spec = document.value
    time = spec.limits.time
    if time > _LONG_TIME_LIMIT:
        fix = f"for milliseconds, write {time:g}ms"
        yield document.diagnostic(("limits", "time"), f"is {show_seconds(time)} per test", fix)
    if spec.tolerance >= 1:
        digits = round(spec.tolerance)
        fix = f"for {digits} decimals, write 1e-{digits}"
        yield document.diagnostic(("tolerance",), f"allows an error of {spec.tolerance:g}", fix)
    for name, command in (("checker", spec.checker), ("interactor", spec.interactor), ("visualiser", spec.visualiser)):
        yield from _lint_command(document, (name,), command or "")


def _lint_groups(document: Document[Spec]) -> Iterator[Diagnostic]:
    for command in document.value.validator:
        yield from _lint_command(document, ("validator",), command)
    for number, group in enumerate(document.value.groups):
        for command in group.validator:
            yield from _lint_command(document, ("groups", number, "validator"), command)
        for index, source in enumerate(group.tests):
            yield from _lint_source(document, ("groups", number, "tests", index), source)


def _lint_source(document: Document[Spec], key: Key, source: TestSource) -> Iterator[Diagnostic]:
    for name, text in (("input", source.input), ("answer", source.answer)):
        if text and "\\n" in text and "\n" not in text:
            fix = 'put it in double quotes: "1 2\\n"'
            yield document.diagnostic((*key, name), "holds a backslash and an n, not a line break", fix)
    command = source.generate or ""
    misspelt = [word for word in _SEED.findall(command) if word != "{seed}"]
    if misspelt:
        yield document.diagnostic((*key, "generate"), f"{misspelt[0]} does not become the seed", "write {seed}")
    yield from _lint_command(document, (*key, "generate"), _SEED.sub("seed", command))


def _lint_command(document: Document[Spec], key: Key, command: str) -> Iterator[Diagnostic]:
    if sign := _SHELL.search(_QUOTED.sub("x", command)):
        fix = "remove it, as the judge connects input and output itself, or quote it if it is meant"
        yield document.diagnostic(key, f"{sign[0]} is passed on as an argument, since no shell runs the command", fix)


def lint_generated(problem_set: ProblemSet, problem: Problem, suite: Suite, cache: Cache) -> list[Diagnostic]:
    """The warnings about a problem's tests and files, each of which tells which problem it is about."""
    named = [replace(warning, message=f"{problem.name}: {warning.message}") for warning in lint_tests(suite, cache)]
    return named + lint_files(problem_set, problem, suite)


def lint_tests(suite: Suite, cache: Cache) -> list[Diagnostic]:
    """Hidden tests with the same input, and exact answers that hardly any program prints."""
    warnings = []
    repeated = duplicates(suite)
    for tests in repeated[:_MAX_NAMED]:
        origins = " and ".join(dict.fromkeys(test.origin for test in tests))
        warnings.append(Diagnostic(f"{_names(tests)} are duplicates, with the same input (from {origins})"))
    if len(repeated) > _MAX_NAMED:  # subtasks often share many tests on purpose
        warnings.append(Diagnostic(f"{len(repeated) - _MAX_NAMED} more inputs have duplicates"))
    if tests := _without_last_line_break(suite, cache):
        message = f"the answer to {_names(tests)} has no line break at its end, so a program that prints one gets PE"
        warnings.append(Diagnostic(message, fix="add the line break, or use compare: lines"))
    return warnings


def duplicates(suite: Suite) -> list[list[Test]]:
    """The sets of hidden tests that have the same input."""
    by_input = defaultdict(list)
    for test in suite.hidden_tests:
        by_input[test.input].append(test)
    return [tests for tests in by_input.values() if len(tests) > 1]


def _without_last_line_break(suite: Suite, cache: Cache) -> list[Test]:
    """The tests with an exact answer whose last line is not ended, as many editors save it."""
    if suite.rules.compare != "exact" or not suite.rules.kind.has_answers:
        return []
    return [test for test in suite.tests if cache.blob(test.answer)[-1:] not in (b"", b"\n")]


def _names(tests: list[Test]) -> str:
    return listed([test.name for test in tests], _MAX_NAMED)


def lint_files(problem_set: ProblemSet, problem: Problem, suite: Suite) -> list[Diagnostic]:
    """Files in a problem's test data that look as if they counted, and that nothing reads."""
    samples = problem_set.sample_folder(problem.name)
    fixes = [
        (samples, "name a sample's files as 1.in, 1.ans and 1.md, directly in this folder"),
        (problem_set.hidden_folder(problem.name), OWN_TESTS),
        (samples.parent, f"samples go in {samples.name}/, and hidden tests are listed in {SPEC_FILE}"),
    ]
    accounted_for = {path.resolve() for path in _files_read(problem_set, problem, suite)}
    warnings = []
    for folder, fix in fixes:
        paths = [path for path in matching_files(folder, "**/*") if _may_be_test(path.name)]
        unused = [path.relative_to(folder) for path in paths if path.resolve() not in accounted_for]
        accounted_for |= {path.resolve() for path in paths}  # the last folder holds the others
        if unused:
            warnings.append(Diagnostic(f"nothing reads {listed(unused)}", str(folder), fix=fix))
    return warnings


def _files_read(problem_set: ProblemSet, problem: Problem, suite: Suite) -> Iterator[Path]:
    """The paths that the judge reads where they exist."""
    samples = problem_set.sample_folder(problem.name)
    inputs = matching_files(samples, "*.in") + matching_files(samples, f"*{problem.kind.sample_suffix}")
    for group in problem.groups:
        for source in group.tests:
            if source.files:
                inputs += matching_files(problem.folder, source.files)
    for path in inputs:
        yield path
        yield from (path.with_suffix(suffix) for suffix in (*ANSWER_SUFFIXES, ".md"))
    for pattern in problem.attachments:
        yield from matching_files(problem.folder, pattern)
    hidden = problem_set.hidden_folder(problem.name)
    yield hidden / MANIFEST
    for test in suite.tests:
        yield hidden / f"{test.name}.in"
        yield hidden / f"{test.name}.ans"


def _may_be_test(name: str) -> bool:
    return not is_system_file(name) and not name.endswith(_PICTURES_AND_NOTES)
