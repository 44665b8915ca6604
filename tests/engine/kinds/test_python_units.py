import pytest

from judge.model.errors import InputError
from judge.testgen.suite import fingerprint

SPEC = """
    title: Statistics
    library: stats
    limits: {time: 500ms}
    groups:
      - {name: all, points: 12, scoring: each, show: always, tests: [{unit: tests/test_stats.py}]}
"""
RIGHT = """
def mean(xs):
    if not xs:
        raise ValueError("empty")
    return sum(xs) / len(xs)

def top(xs):
    return max(xs)
"""
UNITTEST = """
    import unittest
    from stats import mean, top

    class Stats(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            cls.numbers = [1, 2, 6]

        def test_mean(self):
            for count in (1, 3):
                with self.subTest(count=count):
                    self.assertEqual(mean(self.numbers[:count]), count)

        def test_top(self):
            with self.assertRaises(Exception):
                top(None)

        @unittest.skip("later")
        def test_skipped(self): ...

        def test_skips_itself(self):
            self.skipTest("later")

        @unittest.expectedFailure
        def test_known(self):
            self.fail()

    if __name__ == "__main__":
        unittest.main()
"""
PYTEST = """
    import pytest
    from helpers import numbers_in
    from stats import mean, top

    @pytest.mark.parametrize("xs", [[2], pytest.param([], marks=pytest.mark.xfail)], ids=["one", "none"])
    def test_mean(xs, expected):
        assert mean(xs) == expected

    class TestTop:
        def test_file(self):
            assert top(numbers_in("numbers.txt")) == 9
"""


@pytest.fixture
def problem(course):
    def write(tests, reference=RIGHT):
        course.write("problems/stats/problem.yaml", SPEC)
        course.write("problems/stats/tests/test_stats.py", tests)
        if reference:
            course.write("reference/stats.py", reference)

    return write


def verdicts(report):
    return {test.title: test.verdict for test in report.tests}


@pytest.mark.parametrize("reference", [RIGHT, None], ids=["reference", "no reference"])
def test_each_unittest_case_is_a_test(rig, problem, reference):
    problem(UNITTEST, reference)
    report = rig.run(f"print('hello')\n{RIGHT}\nprint(mean([int(input())]))", "stats", "my work.py")
    assert verdicts(report) == {"Stats.test_mean": "AC", "Stats.test_top": "AC"}
    assert report.score == 12


def test_a_name_that_the_tests_use_is_not_taken_for_a_misspelling(rig, problem):
    problem("from stats import to_c, to_f\ndef test_c(): assert to_c() == 0\n", "def to_c(): return 0\nto_f = to_c\n")
    assert "did you mean" not in rig.run("def to_f(): pass", "stats").tests[0].ruling.message
    assert "give toC that" in rig.run("def to_f(): pass\ndef toC(): pass", "stats").tests[0].ruling.message


def test_a_missing_name_costs_only_its_cases(rig, problem):
    problem(UNITTEST)
    report = rig.run(RIGHT.replace("top", "tops"), "stats")
    assert verdicts(report) == {"Stats.test_mean": "AC", "Stats.test_top": "RE"}
    assert "does not define top" in report.tests[1].ruling.message


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return 1", "WA"),
        ("import sys; sys.exit(0)", "RE"),
        ("import os; os._exit(0)", "RE"),
        ("import unittest; raise unittest.SkipTest()", "WA"),
        ("while True: pass", "TLE"),
    ],
)
def test_a_bad_ending_costs_its_case_alone(rig, problem, body, verdict):
    problem(UNITTEST)
    report = rig.run(f"{RIGHT}\ndef mean(xs):\n    {body}\n", "stats")
    assert verdicts(report) == {"Stats.test_mean": verdict, "Stats.test_top": "AC"}


def test_evidence_has_one_case_and_the_students_lines(rig, problem):
    problem(UNITTEST)
    evidence = rig.run("def mean(xs):\n    return xs / 2\n", "stats", "mine.py").tests[0].evidence
    assert evidence.input.startswith("def test_mean") and "test_top" not in evidence.input
    assert "(count=1)" in evidence.error and "TypeError" in evidence.error
    assert evidence.error.endswith('File "mine.py", line 2, in mean\n    return xs / 2')
    assert evidence.error.count("File") == 1


def test_pytest_with_its_support_files(rig, problem, course):
    problem(PYTEST)
    course.write("problems/stats/tests/conftest.py", "import pytest\n@pytest.fixture\ndef expected(): return 2\n")
    course.write("problems/stats/tests/helpers.py", "def numbers_in(name): return [*map(int, open(name))]\n")
    course.write("problems/stats/tests/numbers.txt", "4\n9\n")
    course.write("problems/stats/tests/stats.py", RIGHT)
    course.write("problems/stats/tests/test_other.py", "import stats\nopen('secret.txt')\n")
    course.write("problems/stats/tests/secret.txt", "42\n")
    given = {name.removeprefix("tests/") for name, _ in rig.suite("stats").tests[0].options.given}
    assert given == {"test_stats.py", "conftest.py", "helpers.py", "numbers.txt"}
    assert verdicts(rig.run(RIGHT, "stats")) == {"test_mean[one]": "AC", "TestTop.test_file": "AC"}
    wrong = rig.run("import pytest\ndef mean(xs): return 3\ndef top(xs): pytest.xfail()\n", "stats")
    assert wrong.score == 0
    assert "assert 3 == 2" in wrong.tests[0].ruling.message
    assert wrong.tests[0].evidence.output == ""


@pytest.mark.parametrize(
    ("tests", "words"),
    [
        ("import unittest\n", "test_stats.py: has no case to run"),
        ("import unittest\ndef test_a(:\n", "test_stats.py:2: does not parse"),
        ("import unittest\nimport absent\n", "test_stats.py:2: its cases cannot be collected: ModuleNotFoundError"),
        ("import pytest\nimport absent\n", "test_stats.py:2: its cases cannot be collected: ModuleNotFoundError"),
    ],
)
def test_a_broken_unit_file_is_the_authors_error(rig, problem, tests, words):
    problem(tests)
    with pytest.raises(InputError, match=words):
        rig.suite("stats")


def test_an_edited_support_file_is_noticed(rig, problem, course, monkeypatch):
    monkeypatch.setattr("judge.files.writing.SETTLING_SECONDS", -1)
    problem(PYTEST)
    course.write("problems/stats/tests/numbers.txt", "9\n")
    before = fingerprint(rig.programs("stats"))
    assert before == fingerprint(rig.programs("stats"))
    course.write("problems/stats/tests/numbers.txt", "4\n9\n")
    assert before != fingerprint(rig.programs("stats"))
