import collections
import math
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from judge.compare.call_results import CallResult, compare_results
from judge.compare.literals import first_description, parse
from judge.engine.kinds.python_harness.literals import literal
from judge.model.suite import Rules

KEYS = st.none() | st.integers(2) | st.text(max_size=4) | st.binary(max_size=2) | st.frozensets(st.integers(2, 5))
VALUES = st.recursive(
    KEYS,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.sets(KEYS) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


def compared(expected, got, **rules):
    # The space keeps the two texts apart, so that they are read and not only found to be the same.
    return compare_results(CallResult(literal(expected)[0] + " "), CallResult(literal(got)[0]), Rules(**rules))


@given(VALUES, VALUES)
@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.too_slow])
def test_agrees_with_python(one, other):
    assert compared(one, one).verdict == "AC"
    assert (compared(one, other).verdict == "AC") == (one == other)


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        ({"a": [(0.3,)], "b": 2}, {"b": 2.0, "a": [(0.1 + 0.2,)]}),
        ({(0.3, 2), (0.1 + 0.2, 1)}, {(0.1 + 0.2, 2), (0.3, 1)}),
        ({0.3: 1}, {0.1 + 0.2: 1}),
        ([math.nan, -math.inf, 1j], [math.nan, -math.inf, 1e-9 + 1j]),
        (0.5, 0.500001),
        (2, 1.9999999),
        ([0.5, 3], [Fraction(1, 2), Decimal(3)]),
        ({"a": 2}, collections.Counter("aa")),
        ((1, 2), collections.namedtuple("Point", "x y")(1, 2)),
        ([7**9000], [7**9000]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_equal(expected, got):
    assert compared(expected, got, tolerance=1e-6).verdict == "AC"


@pytest.mark.parametrize(
    ("expected", "got", "said"),
    [
        ((1, 2), [1, 2], "a list instead of a tuple"),
        ([1, {"a": 2}], [1, {"a": "2"}], "at [1]['a'] of the result, expected 2, got '2': text instead of a number"),
        (1, True, "True or False instead of a number"),
        (True, 1, "a number instead of True or False"),
        (10**9, 10**9 + 1, "got 1000000001"),
        (10**9, 10**9 + 1.0, "got 1000000001.0"),
        (0.5, 0.500002, "got 0.500002"),
        (0.5, math.nan, "got nan"),
        ([0.5], [10**400], "got 1000"),
        ([1], [1, 2], "2 items instead of 1"),
        ({1, 3}, {1}, "the item 3 is missing"),
        ({"b": 1}, {"a": 1, "b": 1}, "the key 'a' does not belong"),
        (set(), {}, "a dictionary instead of a set"),
        ("Hi", "hi", "only capital letters differ"),
        ("a" * 200 + "b", "a" * 200 + "c", "ac'"),
        ([1], iter([1]), "<list_iterator object>, which is not a list"),
        ([1], [1] * 10**5, "far larger"),
        (3, None, "is a return statement missing?"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_different(expected, got, said):
    verdict, message = compared(expected, got, tolerance=1e-6)
    assert verdict == "WA"
    assert said in message
    assert len(message) < 250


def test_exact_integers():
    assert compared(2, 1.9999999, tolerance=1e-6, exact_integers=True).verdict == "WA"


@pytest.mark.parametrize("text", ["", "[1", "[" * 5000, "1 2", "{1: 2, 3}", "'a", "9" * 5000, "f(1)", r"'\x'"], ids=len)
def test_text_that_is_no_value(text):
    with pytest.raises(ValueError):
        parse(text)
    assert compare_results(CallResult("1"), CallResult(text), Rules()).verdict == "WA"


def test_a_description_inside_text_is_text():
    assert first_description("['<a object>']") == ""
    assert first_description("['<a object>', <b object>]") == "<b object>"


@pytest.mark.parametrize(
    "result",
    [CallResult("1"), CallResult(None, "a.Error", b""), CallResult(printed=b"returns 1\nprints\n")],
)
def test_the_text_reads_back(result):
    assert CallResult.parse(result.text()) == result


def test_returned_but_not_printed():
    assert "printed nothing" in compare_results(CallResult(printed=b"1\n"), CallResult("1"), Rules()).message
