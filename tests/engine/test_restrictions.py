"""A problem's rules, from the spec to the report."""

import pytest

from judge.model.errors import InputError
from tests.support.calls import hand_in, library_problem, verdicts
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


def test_the_teachers_files_and_unused_tests_are_exempt(rig):
    extra = "rules: {forbid: [sorted]}\nlanguages: {python: {include: given}}"
    given = {"problems/lib/given/tools.py": "def order(a): return sorted(a)"}
    library_problem(rig, "python", {"never": {"print(least([2, 1]))": "1\n"}}, given, extra)
    files = {"test_it.py": "import mine\nprint(sorted([]))", "mine.py": "import tools\nleast = min"}
    assert hand_in(rig, files).verdict == "AC"
    files["mine.py"] += "\nimport test_it"
    assert hand_in(rig, files).message.startswith("test_it.py, line 2: ")


@pytest.mark.needs("gcc")
def test_a_c_file_is_exempt_only_if_the_calls_do_not_need_it(rig):
    library_problem(rig, "c", {"never": {'printf("%d", one());': "1"}}, extra="rules: {forbid: [for]}")
    tests = "int one(void);\nint main(void) { for (;;) return one(); }"
    assert hand_in(rig, {"main.c": tests, "mine.c": "int one(void) { return 1; }"}).verdict == "AC"
    hidden = {"test.c": "int one(void) { for (;;) return 1; }\nint main(void) {}", "stats.c": "int decoy;"}
    assert hand_in(rig, hidden).message.startswith("test.c, line 1: ")


@pytest.mark.parametrize("name", ["total", "sum"])
def test_a_recursive_function_that_is_not_written_costs_only_its_tests(rig, name):
    calls = {"always": {"print(one())": "1\n", f"print({name}([1, 2]))": "3\n"}}
    library_problem(rig, "python", calls, extra=f"rules: {{recursive: [{name}]}}")
    one = f"def one(): return 1\n# {name} is still to do\n"
    assert verdicts(hand_in(rig, {"a.py": one})) == "AC RE"
    assert hand_in(rig, {"a.py": f"{one}def three(a): return 3\n{name} = three\n"}).verdict == "CE"


def test_a_recursive_function_that_no_test_calls_must_be_written(rig):
    library_problem(rig, "python", {"always": {"print(one())": "1\n"}}, extra="rules: {recursive: [helper]}")
    assert hand_in(rig, {"a.py": "def one(): return 1"}).verdict == "CE"
