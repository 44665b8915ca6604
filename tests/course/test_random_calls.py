import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.course.random_calls import Template, TemplateError, check
from judge.kit import Random


def filled(text, seed, brackets="[]"):
    return Template(Random(seed), brackets).fill(text)


@given(st.integers(0, 2**31))
def test_values_keep_to_their_bounds(seed):
    text = (
        "$int(-3, 3), $float(0, 1.5), $word(1, 4, 'a,'), $choice(None, (1, 2)), $sorted($int(1, 20), 2, 5), $length()"
    )
    number, real, word, chosen, ordered, length = ast.literal_eval(filled(text, seed))
    assert -3 <= number <= 3 and 0 <= real <= 1.5 and chosen in (None, (1, 2))
    assert 1 <= len(word) <= 4 and set(word) <= {"a", ","}
    assert ordered == sorted(ordered) and 2 <= len(ordered) == length <= 5


def test_a_seed_keeps_its_call():
    assert filled("f($list($list($int(0, 99), 1, 2), 2, 2), $word(3, 3)) $$", 7, "{}") == 'f({{46}, {74, 5}}, "uhj") $'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("f($integer(1, 2))", "no placeholder $integer"),
        ("f($int(5, 1))", "$int(LOW, HIGH)"),
        ("f($list($int(1, 2), 3))", "$list(ITEM"),
        ("f($int(1, 2", "$int(LOW, HIGH)"),
        ("f($length())", "after a list"),
        ("f(1)", "every call is the same"),
        ("f($list($list($int(1, 2), 9999, 9999), 9999, 9999))", "more than 100,000"),
    ],
)
def test_a_wrong_template_is_refused_with_its_fix(text, words):
    with pytest.raises(TemplateError) as caught:
        check(text)
    assert words in " ".join(caught.value.args)
