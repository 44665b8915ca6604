"""Warns of what a problem may hold but its author hardly meant: in its spec, its tests and the files around them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from judge.authoring.datalint import is_unended, unended_warning, unread_answers, unread_files
from judge.course.coursefile import left_behind
from judge.course.layout import ProblemSet
from judge.course.restrictions import has_no_c
from judge.course.spec import spec_path
from judge.files.cache import Cache
from judge.files.yamlfile import Document, Key
from judge.languages.reading.source import files_under, read_file
from judge.model.errors import Diagnostic
from judge.model.problem import Kind, Problem, Spec, TestSource
from judge.model.run import Limits
from judge.model.suite import Suite, Test
from judge.model.text import is_unicode, listed
from judge.model.units import show_seconds

_MAX_NAMED = 10
_LONG_TIME_LIMIT = 60  # seconds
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
    yield from _lint_numbers(document, (), spec.limits, spec.tolerance)
    for index, group in enumerate(spec.groups):
        if group.memcheck and has_no_c(spec):
            message = "has no effect, since this problem takes neither C nor C++"
            yield document.diagnostic(("groups", index, "memcheck"), message, "remove it")
    for name, command in (("checker", spec.checker), ("interactor", spec.interactor), ("visualiser", spec.visualiser)):
        yield from _lint_command(document, (name,), command or "")


def _lint_numbers(document: Document[Any], key: Key, limits: Limits, tolerance: float) -> Iterator[Diagnostic]:
    if limits.time > _LONG_TIME_LIMIT:
        fix = f"for milliseconds, write {limits.time:g}ms"
        yield document.diagnostic((*key, "limits", "time"), f"is {show_seconds(limits.time)} per test", fix)
    if tolerance >= 1:
        digits = round(tolerance)
        fix = f"for {digits} decimals, write 1e-{digits}"
        yield document.diagnostic((*key, "tolerance"), f"allows an error of {tolerance:g}", fix)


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
    """Duplicate tests, data that programs misread, and answers that are compared too strictly or too loosely."""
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
    if tests := _with_loose_integers(suite, cache):
        message = f"the answer to {_names(tests)} has a whole number so large that the next one is within the tolerance"
        warnings.append(Diagnostic(message, fix="if it must be exact, add 'exact_integers: true'"))
    if tests := [test for test in suite.tests if _is_in_old_encoding(test, cache)]:
        message = f"the data of {_names(tests)} is not UTF-8, so letters beyond ASCII differ from those of programs"
        warnings.append(Diagnostic(message, fix="save it as UTF-8, unless it is meant as raw bytes"))
    if suite.rules.kind is Kind.STREAMS:
        warnings += unended_warning([test.name for test in suite.tests if is_unended(cache.blob(test.input))])
    return warnings


def duplicates(suite: Suite) -> list[list[Test]]:
    """The sets of hidden tests that have the same input."""
    by_input = defaultdict(list)
    for test in suite.hidden_tests:
        by_input[test.input, replace(test.options, checker_args=None)].append(test)
    return [tests for tests in by_input.values() if len(tests) > 1]


def _without_last_line_break(suite: Suite, cache: Cache) -> list[Test]:
    """The tests with an exact answer whose last line is not ended, as many editors save it."""
    if suite.rules.compare != "exact" or suite.rules.kind is not Kind.STREAMS:
        return []
    return [test for test in suite.tests if cache.blob(test.answer)[-1:] not in (b"", b"\n")]


def _with_loose_integers(suite: Suite, cache: Cache) -> list[Test]:
    """The tests in which a relative tolerance lets a whole number be off by one."""
    rules = suite.rules
    is_relative = (
        rules.compare in ("float", "numbers") and rules.tolerance_kind != "absolute" and 0 < rules.tolerance < 1
    )
    if not is_relative or rules.exact_integers or rules.commands:
        return []
    digits = math.floor(-math.log10(rules.tolerance))
    large = re.compile(rb"(?<!\S)[-+]?[0-9]{%d,}(?!\S)" % max(1, digits))

    def is_loose(answer: bytes) -> bool:
        return any(abs(float(number[0])) * rules.tolerance >= 1 for number in large.finditer(answer))

    return [test for test in suite.tests if is_loose(cache.blob(test.answer))]


def _is_in_old_encoding(test: Test, cache: Cache) -> bool:
    blobs = map(cache.blob, (test.input, test.answer))
    return any(not data.isascii() and b"\0" not in data and not is_unicode(data) for data in blobs)


def _names(tests: list[Test]) -> str:
    return listed([test.name for test in tests], _MAX_NAMED)


def lint_files(problem_set: ProblemSet, problem: Problem, suite: Suite) -> list[Diagnostic]:
    """Likely mistakes in the files around a spec: its test data, and the course's defaults."""
    warnings = unread_files(problem_set, problem, suite) + unread_answers(problem_set, problem)
    warnings += _lint_recursive(problem_set, problem)
    if not problem_set.sample_folder(problem.name).is_dir():  # it may be the one that was renamed
        warnings += left_behind(problem_set)
    if course := problem_set.course_file():
        defaults = course.value.defaults
        warnings += _lint_numbers(course, ("defaults",), defaults.limits or Limits(), defaults.tolerance or 0)
    return warnings


def _lint_recursive(problem_set: ProblemSet, problem: Problem) -> list[Diagnostic]:
    """The reference is exempt from the rules, so nothing else would show a misspelt name under `recursive`."""
    reference = problem_set.reference(problem.name) if problem.rules.recursive else None
    if reference is None:
        return []
    paths = files_under(reference) if reference.is_dir() else [reference]
    words = set(re.findall(r"[\w$]+", " ".join(read_file(path).decode(errors="replace") for path in paths)))
    warnings = []
    for index, name in enumerate(problem.rules.recursive):
        if re.split(r"\.|::", name)[-1] not in words:
            document = Document(spec_path(problem.folder), Spec)
            message = f"the reference has no {name}, and a student who has none earns nothing"
            warnings.append(document.diagnostic(("rules", "recursive", index), message, "check its spelling"))
    return warnings
