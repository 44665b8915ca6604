"""Saving a test adds one entry to problem.yaml, however that was written, and keeps every other byte."""

import pytest

from judge.authoring.saving import save_test
from judge.course.layout import ProblemSet
from judge.model.errors import InputError
from judge.testgen.programs import ProblemPrograms

HEAD = "# Café\ngroups:\n"
ENTRY = 'input: "7 8\\n"'


def save(course, spec, data=b"7 8\n"):
    path = course.write("problems/sum/problem.yaml", spec)
    problems = ProblemSet.at(course.root)
    save_test(ProblemPrograms(None, problems, problems.problem("sum")), data)  # with no validator, nothing is run
    return path.read_bytes()


@pytest.mark.parametrize(
    "spec",
    [
        "- name: a\n  points: 1\n  tests:\n  - input: 1 1  # one-off\n<  - E\n>\n# the end\n",
        "- name: a\n  tests:\n    - input: |\n        1 1\n<    - E\n>  points: 1\n",
        "- name: a\n  points: 1\n  tests:\n    # first - the least\n    -\n      input: 1 1<\n    - E\n>",
        "- name: a\n  points: 1\n  tests:\n    - {input: 1 1}\n<    - E\n>",
        "- {name: a, points: 1, tests: [{input: 1 1}<, {E}>, ]}\n",
        "- {name: a, points: 1, tests: [{input: 1 1}<, {E}>]}\n- {name: free, points: 0, tests: [{input: 2 2}]}\n",
        "- name: a\n  points: 1\n  tests:\n  - &t {input: 1 1}\n- name: b\n  points: 1\n  tests:\n  - *t\n<  - E\n>",
        "- name: a\n  points: 1\n  tests:\n<  - E\n>  - input: |\n      1 1",
    ],
)
@pytest.mark.parametrize(
    ("codec", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_only_the_entry_is_added(course, spec, codec, newline):
    before, rest = (HEAD + spec).replace("\n", newline).split("<")
    added, after = rest.split(">")
    edited = save(course, (before + after).encode(codec))
    assert edited == (before + added.replace("E", ENTRY) + after).encode(codec)
    assert save(course, edited) == edited


def test_a_long_input_gets_a_file(course):
    spec = b"groups: [{name: a, points: 1, tests: [{input: 1 1}]}]"
    edited = save(course, save(course, spec, b"1" * 999), b"2" * 999)
    assert edited.endswith(b'{files: "found/1.in"}, {files: "found/2.in"}]}]')
    assert (course.root / "problems/sum/found/2.in").read_bytes() == b"2" * 999


def test_a_list_that_two_groups_share_is_left_alone(course):
    spec = b"groups: [{name: a, points: 1, tests: &both [{input: 1 1}]}, {name: b, points: 1, tests: *both}]"
    with pytest.raises(InputError, match="yourself"):
        save(course, spec)
    assert (course.root / "problems/sum/problem.yaml").read_bytes() == spec
