import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.compare.modes import compare
from judge.model.problem import Spec

SPEC = Spec(compare="numbers", tolerance=0.001, groups=())


@pytest.mark.parametrize(
    ("expected", "output", "verdict"),
    [
        ("5\n", "Enter 2 numbers: The sum of 2 and 3 is 5.\n", "AC"),
        ("mean: 2.3333333", "Média=2.333", "AC"),
        ("3 -4", "x1 = 3, x2 = -4", "AC"),
        ("3 4", "range 3-4", "AC"),
        ("5", "和是5", "AC"),
        ("5", "wait...5", "AC"),
        ("5", "5 or 6", "WA"),
        ("5", "-5", "WA"),
        ("5", "0.5", "WA"),
        ("1 2", "2", "WA"),
        ("no solution", "There is no solution\n", "AC"),
        ("no solution", "x = 5", "WA"),
        ("", "Nothing found", "AC"),
        ("", "5", "WA"),
    ],
)
def test_the_last_numbers_count(expected, output, verdict):
    assert compare(expected.encode(), output.encode(), SPEC).verdict == verdict


@given(st.lists(st.integers(-99, 99), min_size=1), st.lists(st.integers(-99, 99)), st.text("abc:=é", max_size=5))
def test_words_never_matter(answer, printed, word):
    output = "".join(f"{word} {number} " for number in printed).encode()
    verdict = compare(" ".join(map(str, answer)).encode(), output, SPEC).verdict
    assert (verdict == "AC") == (printed[-len(answer) :] == answer)
