"""A problem's rules, from the spec to the report."""

import pytest

from judge.model.errors import InputError
from tests.support.command import SUM

GROUPS = 'groups: [{name: a, points: 5, tests: [{input: "1 2\\n"}]}]\n'


def test_a_breach_earns_nothing_and_is_named(course, rig):
    course.spec(GROUPS + "rules: {forbid: [sorted, while]}")
    assert rig.result(SUM) == ("AC", 5)
    report = rig.run("numbers = map(int, input().split())\nprint(sum(sorted(numbers)))")
    assert (report.verdict, report.score) == ("CE", 0)
    assert report.message.startswith("a.py, line 2: this problem forbids `sorted`")


def test_a_doubt_costs_nothing_and_goes_to_a_person(course, rig):
    course.spec(GROUPS + "rules: {forbid: [.sort]}")
    report = rig.run("class A:\n def sort(self): pass\ndef f(a): a.sort()\n" + SUM)
    assert report.score == 5
    assert "a.py, line 3" in report.guesses[0].what


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rules: {forbid: [for loops]}", "is no rule"),
        ("rules: {forbid: [list.sort]}", "write .sort"),
        ("rules: {forbid: [goto]}\nallowed_languages: [python]", "no statement of Python"),
        ("rules: {forbid: ['#include <set>']}\nallowed_languages: [java]", "is for C and C"),
        ("rules: {recursive: [merge sort]}", "no function's name"),
    ],
)
def test_a_rule_that_means_nothing_is_the_authors_error(course, rig, text, said):
    course.spec(GROUPS + text)
    with pytest.raises(InputError, match=f"problem.yaml:2: .*{said}"):
        rig.suite()
