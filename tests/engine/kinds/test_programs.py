"""Whole programs with arguments, files, an exit status and a pattern."""

import pytest

from judge.model.errors import InputError

SPEC = "groups: [{{name: all, points: 100, scoring: each, show: always, tests: [{}]}}]\n"
TESTS = """{name: copies, args: [in.txt, out/b.txt], given: {in.txt: data/a.txt}, writes: {out/b.txt: data/a.txt}},
  {args: [], exit: 1, matches: "(?i)usage"}"""
COPY = """\
import os, sys
if len(sys.argv) != 3:
    print("Usage: copy FROM TO")
    sys.exit(1)
os.mkdir("out")
open(sys.argv[2], "w").write(open(sys.argv[1]).read())
"""


@pytest.fixture
def copy(course):
    for name in ("reference/sum.py", "testdata/sum/sample/1.in", "testdata/sum/sample/1.ans"):
        (course.root / name).unlink()
    course.write("problems/sum/data/a.txt", b"\xef\xbb\xbfone\r\ntwo\r\n")
    course.spec(SPEC.format(TESTS))
    return course


@pytest.mark.parametrize(
    ("old", "new", "verdicts", "words"),
    [
        ("", "", ["AC", "AC"], ""),
        ("os.mkdir", "print('copying')\nos.mkdir", ["AC", "AC"], ""),
        (".read()", ".readline()", ["WA", "AC"], "in the file out/b.txt, line 2"),
        ("open(sys.argv[2]", "open('other'", ["WA", "AC"], "did not write the file out/b.txt"),
        ("exit(1)", "exit(0)", ["AC", "WA"], "exit status 0, and 1 was expected"),
        ("sys.exit(1)", "sys.argv[1]", ["AC", "RE"], "IndexError"),
        ("Usage", "Try", ["AC", "WA"], "(?i)usage"),
    ],
)
def test_each_key_is_checked(copy, rig, old, new, verdicts, words):
    report = rig.run(COPY.replace(old, new))
    assert [test.verdict for test in report.tests] == verdicts
    assert words in "".join(test.ruling.message for test in report.tests)
    assert [test.title for test in report.tests] == ["copies", ""]


def test_the_reference_gets_the_arguments_and_answers_each_test_by_them(copy, rig):
    copy.spec(SPEC.format("{args: [a]}, {args: [b], exit: 2}"))
    reference = "import sys\nprint(sys.argv[1])\nsys.exit(2 * (sys.argv[1] == 'b'))"
    copy.write("reference/sum.py", reference)
    assert rig.result(reference) == ("AC", 100)
    assert rig.result(reference.replace("print(sys.argv[1])", "print('a')")) == ("WA", 50)


def test_a_slow_pattern_is_a_judge_error_and_stalls_nothing(copy, rig):
    copy.spec(SPEC.format('{matches: "(a+)+b"}'))
    report = rig.run("print('a' * 100)")
    assert (report.verdict, report.score) == ("JE", None) and "simpler" in report.message


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ('{matches: "("}', "matches: is not a regular expression"),
        ("{given: {../x: data/a.txt}}", "must be a file in the working folder"),
        ("{writes: {x: data/none.txt}}", "there is no file"),
        ('{call: "f()"}', "add 'library: NAME'"),
    ],
)
def test_a_wrong_entry_is_the_authors_error(copy, rig, test, words):
    copy.spec(SPEC.format(test))
    with pytest.raises(InputError) as caught:
        rig.suite()
    assert words in str(caught.value) and "problem.yaml:1" in str(caught.value)


@pytest.mark.needs("gcc")
def test_a_program_that_works_only_without_our_optimisation_passes_and_is_noted(rig):
    source = """#include <stdio.h>
    int main(void) {
    #ifndef __OPTIMIZE__
        int a, b;
        if (scanf("%d %d", &a, &b) == 2) printf("%d\\n", a + b);
    #endif
    }"""
    report = rig.run(source, "sum", "a.c")
    assert report.score == 100 and "without optimisation" in report.tests[0].ruling.guesses[0].what
