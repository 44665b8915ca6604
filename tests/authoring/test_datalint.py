"""Stored tests are read under the names that people give them, or else their author is told."""

import pytest

from judge.authoring.datalint import stored_inputs, unended_inputs, unread_answers
from judge.course.layout import ProblemSet, read_test
from judge.course.public import PrivateFiles


def stored(course, pattern, files):
    for name, text in files.items():
        course.write(f"problems/sum/{name}", text)
    course.spec(f"groups: [{{name: all, points: 10, tests: [{{files: '{pattern}'}}]}}]\n")
    problem_set = ProblemSet.at(course.root)
    return problem_set, problem_set.problem("sum")


@pytest.mark.parametrize("pattern", ["d/*.in", "d/*.IN", "d/*"])
@pytest.mark.parametrize(("given", "answer"), [("3.in", "3.ANS"), ("3.IN", "3.Out"), ("3.In", "3.ans")])
def test_suffixes_count_in_any_case(course, pattern, given, answer):
    problem_set, problem = stored(course, pattern, {f"d/{given}": "1 1\n", f"d/{answer}": "7\n"})
    assert list(map(read_test, stored_inputs(problem))) == [(b"1 1\n", b"7\n")]
    assert PrivateFiles(problem_set, [problem], []).kind(problem.folder / "d" / answer) == "a hidden test"
    assert unread_answers(problem_set, problem) == []


def test_samples_count_in_any_case(course):
    course.write("testdata/sum/sample/9.IN", "1 1\n")
    course.write("testdata/sum/sample/9.OUT", "7\n")
    assert ProblemSet.at(course.root).samples("sum")[-1].answer == b"7\n"


@pytest.mark.parametrize(
    ("pattern", "given", "answer"),
    [
        ("d/*.in", "d/3.in", "d/3.expected"),
        ("d/*.in", "d/3.in", "d/3.loesung"),
        ("d/*.in", "d/3.in", "d/3.ans.txt"),
        ("d/*.in", "d/3.in", "d/3.in.out"),
        ("d/*.in", "d/3.in", "d/03.ans"),
        ("d/*.in", "d/Big.in", "d/big.ans"),
        ("d/*", "d/3", "d/3.a"),
        ("d/input*", "d/input3.txt", "d/output3.txt"),
        ("d/*.txt", "d/input3.txt", "d/output3.txt"),
        ("in/*", "in/3.txt", "out/3.txt"),
    ],
)
def test_an_answer_under_another_name_is_warned_of(course, pattern, given, answer):
    (warning,) = unread_answers(*stored(course, pattern, {given: "1 1\n", answer: "7\n"}))
    assert warning.message.startswith(f"{answer} may be meant")


def test_a_second_answer_is_warned_of_if_it_differs(course):
    files = {"d/a.in": "", "d/1.in": "", "d/1.md": "", "d/2.in": "", "d/2.ans": "7\n", "d/2.out": "7\r\n"}
    assert unread_answers(*stored(course, "d/*.in", files)) == []
    assert "d/2.out" in unread_answers(*stored(course, "d/*.in", {"d/2.out": "8\n"}))[0].message


def test_unended_stored_inputs_are_found_without_a_suite(course):
    files = {"d/1.in": "1 1", "d/2.in": "1 1\r\n", "d/3.in": "", "d/4.in": "1 1\n".encode("utf-16")}
    (warning,) = unended_inputs(*stored(course, "d/*.in", files))
    assert warning.message.startswith("the input of d/1.in has no line break")


def test_verify_warns_of_unended_inputs_unread_answers_and_loose_whole_numbers(judge, course):
    course.write("problems/sum/d/3.in", "1 2")
    course.write("problems/sum/d/3.a", "3\n")
    course.write("problems/sum/d/4.in", "2 2\n")
    course.write("problems/sum/d/4.ans", "4 €\n".encode("cp1252"))
    tests = '[{input: 999998 1}, {input: "999999 1\\n"}, {files: d/*.in}]'
    course.spec(f"compare: float\ngroups: [{{name: all, points: 10, tests: {tests}}}]\n")
    said = judge("-C", course.root, "verify", "--strict", status=1).stdout
    assert "the input of all/01, all/03-3 has no line break" in said and "d/3.a may be meant" in said
    assert "the answer to all/02 has a whole number" in said
    assert "the data of all/04-4 is not UTF-8" in said
    course.write("problems/sum/d/4.ans", "4\n")
    course.edit("problems/sum/problem.yaml", "groups:", "exact_integers: true\ngroups:")
    assert "whole number" not in judge("-C", course.root, "generate", status=0).stderr
    course.write("near.py", "total = sum(map(int, input().split()))\nprint(total + (total > 999999))\n")
    judge("-C", course.root, "run", "sum", course.root / "near.py", status=1)
    judge("-C", course.root, "publish", "--out", course.root / "site", status=0)
    assert "Where a whole number is expected" in (course.root / "site/sum.html").read_text()
