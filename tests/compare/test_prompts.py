"""Which text is a prompt, given when a program waited. In these outputs, | marks a wait and $ one at the end."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.compare.prompts import split_prompts


def split(marked):
    output, waits = b"", {"|": [], "$": []}
    for part in re.split(r"([|$])", marked):
        if part in waits:
            waits[part].append(len(output))
        else:
            output += part.encode()
    return split_prompts(output, waits["|"], waits["$"])


@pytest.mark.parametrize(
    ("marked", "answer"),
    [
        ("Age: |31\n", "31\n"),
        ("Welcome!\nIntroduza um numero |e outro |5\n", "5\n"),
        ("|How old are you, s001? |31\n", "31\n"),
        ("|请输入年龄：|31\n", "31\n"),
        ("First number\n|Second number\n|5\n", "5\n"),
        ("Enter number 1\n|Enter number 2\n|5\n", "5\n"),
        ("Enter numbers\n|Double is 2\n|Double is 4\n", "Double is 2\nDouble is 4\n"),
        ("a:\n|b:\n|5\n", "5\n"),
        ("a: |\nb: |\n5\n", "5\n"),
        ("n: |even\nn: |odd\nn: $", "even\nodd\n"),
        ("next |even\nnext |odd\nnext $", "even\nodd\n"),
        ("1 add\n2 quit\n> |5\n1 add\n2 quit\n> |", "5\n"),
        ("Enter the numbers:\n|even\n|odd\n$", "even\nodd\n"),
        ("Enter the numbers: |2 |4 |6 $", "2 4 6 "),
        ("Enter a word\n|yes\n$", "yes\n"),
        ("|even |odd\n|even\n", "even odd\neven\n"),
        ("|Invalid input\n5\n", "Invalid input\n5\n"),
        ("YES\nNO\n", "YES\nNO\n"),
        ("Hello\n$", "Hello\n"),
    ],
)
def test_what_is_left_of_an_output(marked, answer):
    assert split(marked).answer_without_spacing() == answer.encode()


@pytest.mark.parametrize(("marked", "labels"), [("|Case 1: |5\n", True), ("Sums\n|5\n", True), ("not |prime\n", False)])
def test_only_a_label_may_count_as_output_too(marked, labels):
    assert split(marked).prompts_could_be_labels() == labels


@given(st.text("a1: \n|", max_size=30), st.text("a1: \n$", max_size=10), st.text("a1: \n", max_size=10))
def test_no_byte_is_lost_and_what_follows_the_last_wait_is_kept(before, at_the_end, after):
    rest, prompts = split(before + at_the_end + after)
    joined = b"".join(part for pair in zip(rest, [*prompts, b""], strict=True) for part in pair)
    assert joined == re.sub(r"[|$]", "", before + at_the_end + after).encode()
    assert rest[-1].endswith(after.encode())
