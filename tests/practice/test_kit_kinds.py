"""The kit rules as the judge does, in every language and on every kind of test."""

import sys
from pathlib import Path

import pytest

from tests.support.calls import library_problem
from tests.support.command import SUM, SUM_SPEC
from tests.support.kits import Kit
from tests.support.languages import SUFFIXES, SUMS, case
from tests.support.pythons import newest_python, oldest_python

CHECKER = """\
import sys
from judge.kit import Reader
sys.exit(42 if abs(int(input()) - int(open(sys.argv[2]).read())) < 2 else 43)
"""
INTERACTOR = """\
import sys
print(open(sys.argv[1]).read().strip(), flush=True)
sys.exit(42 if sys.stdin.readline() == "5\\n" else 43)
"""
SHOWN = "groups: [{name: a, points: 2, scoring: each, show: always, tests: [%s]}]\n"


@pytest.fixture
def agreed(rig, tmp_path):
    """The verdicts of some programs, which must be the same from the kit and the judge."""

    def verdicts(files, python, name="sum"):
        kit = Kit(rig, tmp_path / "kit", name)
        paths = kit.write(files)
        found = kit.verdicts(paths, python)
        assert found == kit.judges_verdicts(paths)
        return [each if each == "CE" else " ".join(each.values()) for each in found]

    return verdicts


@pytest.mark.parametrize("language", [case("java"), case("rust")])
def test_the_languages_that_no_example_is_in(rig, tmp_path, language):
    kit = Kit(rig, tmp_path / "kit")
    paths = kit.write({f"Sum{SUFFIXES[language]}": SUMS[language]})
    assert kit.verdicts(paths, oldest_python()) == [{"sample/1": "AC"}]


def test_rules_and_prompts(agreed, course):
    course.spec("allow_prompts: true\nrules: {forbid: [sum]}\n" + SUM_SPEC)
    files = {
        "asks.py": 'a, b = map(int, input("Two numbers: ").split())\nprint(a + b)\n',
        "raw.py": 'import os\nprint("Numbers: ", end="")\na, b = os.read(0, 99).split()\nprint(int(a) + int(b))\n',
        "chats.py": 'a, b = map(int, input().split())\nprint("Thanks")\nprint(a + b)\n',
        "breaks.py": "print(sum(map(int, input().split())))\n",
        "typo.py": "print(“5”)\n",
    }
    assert agreed(files, oldest_python()) == ["AC", "AC", "WA", "CE", "CE"]


@pytest.mark.needs("gcc")
def test_prompts_in_c_need_a_terminal(course, rig, tmp_path):
    course.spec("allow_prompts: true\n" + SUM_SPEC)
    kit = Kit(rig, tmp_path / "kit")
    paths = kit.write({"sum.c": SUMS["c"].replace("scanf", 'printf("Numbers: "); scanf')})
    assert "Sample 1: passed" in kit(*paths, status=0, python=oldest_python())
    paths += kit.write({"silent.c": SUMS["c"]})
    assert kit.verdicts(paths, sys.executable) == [{"sample/1": "?"}, {"sample/1": "AC"}]


def test_a_published_checker(agreed, course):
    course.spec("compare: checker\nchecker: near.py\npublish: [checker]\n" + SUM_SPEC)
    course.write("problems/sum/near.py", CHECKER)
    assert agreed({"a.py": "print(6)", "b.py": "print(7)"}, oldest_python()) == ["AC", "WA"]


def test_a_private_checker_leaves_the_student_to_compare(course, rig, tmp_path):
    course.spec("compare: checker\nchecker: near.py\n" + SUM_SPEC)
    course.write("problems/sum/near.py", CHECKER)
    kit = Kit(rig, tmp_path / "kit")
    said = kit(*kit.write({"a.py": "print(6)"}), status=2)
    assert "cannot decide" in said
    assert "One right answer:\n      | 5\n    Your output:\n      | 6\n" in said
    assert "runtime error" in kit(*kit.write({"a.py": "1 / 0"}), status=1)


def test_a_published_interactor(agreed, course):
    course.spec("interactor: talk.py\npublish: [interactor]\n" + SHOWN % '{input: "1 4\\n"}')
    course.write("problems/sum/talk.py", INTERACTOR)
    assert agreed({"a.py": SUM, "b.py": "print(7)", "c.py": "1 / 0"}, oldest_python()) == ["AC AC", "WA WA", "RE RE"]


def test_a_private_interactor_leaves_the_sample_dialogue(course, rig, tmp_path):
    course.spec("interactor: talk.py\n" + SHOWN % '{input: "1 4\\n"}')
    course.write("problems/sum/talk.py", INTERACTOR)
    course.write("testdata/sum/sample/1.interaction", "<2 3\n>5\n")
    kit = Kit(rig, tmp_path / "kit")
    said = kit(*kit.write({"a.py": SUM}), status=2)
    assert "Only the judge has the program that yours talks to" in said
    assert "Your output:\n      | 5\n" in said


def test_a_driver_is_used_once_it_is_published(agreed, course, rig, tmp_path):
    course.spec("languages: {python: {include: given}}\n" + SUM_SPEC)
    course.write("problems/sum/given/main.py", "from adding import add\nprint(add(*map(int, input().split())))\n")
    right = {"adding.py": "def add(a, b):\n    return a + b\n"}
    course.write("reference/sum.py", right["adding.py"])
    private = Kit(rig, tmp_path / "private")
    assert "they are not public" in private(*private.write(right), status=2)
    course.edit("problems/sum/problem.yaml", "groups:", "publish: [include]\ngroups:")
    assert agreed(right, newest_python()) == ["AC"]


@pytest.mark.needs("node")
def test_calls_in_javascript(agreed, rig):
    library_problem(rig, "javascript", {"always": {"console.log(twice(2));": "4\n", "console.log(twice(3));": "6\n"}})
    assert agreed({"stats.js": "function twice(n) { return n * n; }"}, oldest_python(), "lib") == ["AC WA"]


@pytest.mark.needs("gcc", "valgrind")
def test_memcheck_finds_a_leak(course, rig, tmp_path):
    course.spec(SHOWN.replace("show:", "memcheck: true, show:") % '{input: "1 4\\n"}')
    source = "#include <stdlib.h>\n" + SUMS["c"].replace("int a, b;", "int a, b; *(volatile char *)malloc(9) = 1;")
    kit = Kit(rig, tmp_path / "kit")
    assert kit.verdicts(kit.write({"sum.c": source}), oldest_python()) == [{"sample/1": "AC", "a/01": "RE"}]


def test_pytest_is_used_where_the_student_has_it(course, rig, tmp_path):
    tests = '{call: "twice(2)", returns: "4"}, {unit: test_stats.py}'
    course.write("problems/lib/problem.yaml", "library: stats\n" + SHOWN % tests)
    course.write("problems/lib/test_stats.py", "import stats\ndef test_three():\n    assert stats.twice(3) == 6\n")
    kit = Kit(rig, tmp_path / "kit", "lib")
    paths = kit.write({"stats.py": "def twice(n):\n    return n * n\n"})
    without = kit(*paths, status=2)
    assert "-m pip install --upgrade pytest" in without
    assert "Passed 1 of 2 public tests; 1 cannot be decided here." in without
    assert "9 == 6" in kit(*paths, status=1, env={"PYTHONPATH": str(Path(pytest.__file__).parents[1])})
