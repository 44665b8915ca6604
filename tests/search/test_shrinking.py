"""The shrinking passes, on predicates that need no sandbox."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.search.generators import Invocation, numeric_arguments, with_number
from judge.search.shrink_text import shrink_text
from judge.search.steps import lower_number


@given(st.integers(0, 10**18), st.integers(0, 10**18))
def test_lowering_finds_a_threshold_exactly_and_quickly(threshold, excess):
    offers = []
    lower_number(threshold + excess, lambda value: offers.append(value) or value >= threshold)
    assert min((value for value in offers if value >= threshold), default=threshold + excess) == threshold
    assert len(offers) < 80


@given(st.binary(max_size=40) | st.text("01 9-\n\tab.é", max_size=60).map(str.encode), st.integers(2, 5))
def test_text_shrinking_offers_only_simpler_texts_and_returns_the_last_that_failed(data, odds):
    failed = [data]

    def fails(text):
        assert (len(text), text) < (len(failed[-1]), failed[-1])
        if sum(text) % odds == 0:
            failed.append(text)
        return failed[-1] == text

    assert shrink_text(data, fails) == failed[-1]


def counted_lines(lines):
    return len(lines[0]) == 2 and int(lines[0][1]) == len(lines) - 1 and all(len(line) == 2 for line in lines)


@pytest.mark.parametrize(
    ("data", "fails", "smallest"),
    [
        ("5\n3 -80 77 1 4\n", lambda x: int(x[0][0]) == len(x[1]) and "77" in x[1], "1\n77\n"),
        ("4 9 8 77 6\n", lambda x: int(x[0][0]) == len(x[0]) - 1 and "77" in x[0], "1 77\n"),
        ("9 4\n1 2\n5 5\n3 4\n8 1\n", lambda x: counted_lines(x) and ["5", "5"] in x[1:], "0 1\n5 5\n"),
        ("7\nbanquet\n", lambda x: int(x[0][0]) == len(x[1][0]) and "q" in x[1][0], "1\nq\n"),
        ("..H.K..R\n", lambda x: len(x[0][0]) == 8 and "K" in x[0][0], "....K...\n"),
        ("-500 -7\n", lambda x: int(x[0][0]) < -41 and x[0][1] != "-0", "-42 0\n"),
    ],
)
def test_text_shrinking_keeps_counts_true(data, fails, smallest):
    def valid_and_fails(text):
        try:
            return fails([line.split(" ") for line in text.decode().splitlines()])
        except (IndexError, ValueError):
            return False

    assert shrink_text(data.encode(), valid_and_fails).decode() == smallest


def test_which_arguments_are_numbers():
    args = ("--min", "5", "--most=100", "-n30", "1e9", "-1000", "case2", "{seed}", "0.5")
    assert numeric_arguments(args, validated=True) == {1: 5, 2: 100, 3: 30, 4: 10**9, 5: 1000}
    assert 1 not in numeric_arguments(args, validated=False)
    invocation = Invocation(source="", args=args, seed=0)
    assert [with_number(invocation, i, 2).args[i] for i in range(1, 6)] == ["2", "--most=2", "-n2", "2", "-2"]
