"""Things about a suite that are allowed, but that its author hardly meant."""

from collections import defaultdict

from judge.files.cache import Cache
from judge.model.problem import SAMPLE
from judge.model.suite import Suite, Test
from judge.model.text import listed

_NAMED = 10


def duplicates(suite: Suite) -> list[list[Test]]:
    """The sets of hidden tests that have the same input."""
    by_input = defaultdict(list)
    for test in suite.tests:
        if test.group != SAMPLE:
            by_input[test.input].append(test)
    return [tests for tests in by_input.values() if len(tests) > 1]


def open_answers(suite: Suite, cache: Cache) -> list[Test]:
    """Exact answers whose last line is not ended, as many editors save it. Hardly any program prints that."""
    if suite.rules.compare != "exact" or not suite.rules.kind.has_answers:
        return []
    return [test for test in suite.tests if cache.blob(test.answer)[-1:] not in (b"", b"\n")]


def pitfalls(suite: Suite, cache: Cache) -> list[str]:
    name = suite.name
    warnings = []
    repeated = duplicates(suite)
    for tests in repeated[:_NAMED]:
        origins = " and ".join(dict.fromkeys(test.origin for test in tests))
        warnings.append(f"{name}: {_listed(tests)} are duplicates, with the same input (from {origins})")
    if repeated[_NAMED:]:  # subtasks often share many tests on purpose
        warnings.append(f"{name}: {len(repeated) - _NAMED} more inputs have duplicates")
    if tests := open_answers(suite, cache):
        warnings.append(
            f"{name}: the answer to {_listed(tests)} has no line break at its end, so a program that prints one "
            "gets PE; add the line break, or use compare: lines"
        )
    return warnings


def _listed(tests: list[Test]) -> str:
    return listed([test.name for test in tests], _NAMED)
