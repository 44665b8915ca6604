"""The reference runs as a submission does."""

import pytest

from judge.model.errors import InputError, JudgeError

LIBRARY = "def add(a, b):\n    return a + b\n"


@pytest.fixture
def with_driver(course):
    course.edit("problems/sum/problem.yaml", "groups:", "languages: {python: {include: given}}\ngroups:")
    course.write("problems/sum/given/main.py", "from sum import add\nprint(add(*map(int, input().split())))")
    return course


@pytest.mark.parametrize("reference", [LIBRARY, "print(sum(map(int, input().split())))"])
def test_the_reference_may_be_a_library_or_a_whole_program(with_driver, rig, reference):
    with_driver.write("reference/sum.py", reference)
    assert rig.bench.cache.blob(rig.suite().tests[1].answer) == b"2\n"
    assert rig.result(LIBRARY, "sum", "sum.py") == ("AC", 100)


def test_a_reference_that_fails_under_the_driver_gives_no_empty_answers(with_driver, rig):
    with_driver.write("reference/sum.py", LIBRARY.replace("add", "plus"))
    with pytest.raises(JudgeError, match="ImportError"):
        rig.suite()


def test_two_groups_with_one_template_get_different_calls(course, rig):
    group = "{name: %s, points: 1, tests: [{random: 'add($int(1, 999999), 1)', count: 2}]}"
    course.spec(f"library: sum\ngroups: [{group % 'shown'}, {group % 'hidden'}]")
    course.write("reference/sum.py", LIBRARY)
    course.write("testdata/sum/sample/1.in", "print(add(2, 3))")
    assert len({test.input for test in rig.suite().hidden_tests}) == 4


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("{call: 'ad(1, 2)', returns: 3}", "does not fit the reference"),
        ("{call: 'add(1)', returns: 1}", "does not fit the reference"),
        ("{call: 'add(1, None)', raises: TipeError}", "raises TypeError with the reference, and not TipeError"),
    ],
)
def test_a_typo_in_a_call_with_a_typed_result_is_the_authors_error(course, rig, test, words):
    course.spec(f"library: sum\ngroups: [{{name: all, points: 1, tests: [{test}]}}]")
    course.write("reference/sum.py", LIBRARY)
    course.write("testdata/sum/sample/1.in", "print(add(2, 3))")
    with pytest.raises(InputError, match=f"problem.yaml:2: .*{words}"):
        rig.suite()
