"""Each test breaks a sound problem in a few ways that do not hide each other, and reads what verify says."""

import re

import pytest

VALIDATOR = """\
from judge import kit
reader = kit.Reader()
reader.integers((0, 10**6), (0, 10**6))
reader.end()
"""
WRONG_WHEN_LARGE = "a, b = map(int, input().split())\nprint((a + b) % 1000)\n"
CHECKER = """\
import sys
sys.exit(42 if abs(float(sys.stdin.read()) - float(open(sys.argv[2]).read())) < 0.5 else 43)
"""


def busy(seconds):
    return f"import time\nwhile time.process_time() < {seconds}: pass\nprint(sum(map(int, input().split())))\n"


@pytest.fixture
def typed(course):
    """Without a generator, verify need not wait for the clock to tick."""
    course.spec('groups: [{name: all, points: 10, tests: [{input: "1 1\\n"}, {input: "4000 7\\n"}]}]\n')
    return course


def prepend(course, text):
    course.edit("problems/sum/problem.yaml", "groups:", f"{text}\ngroups:")


def file(course, name, source):
    course.write(f"problems/sum/solutions/{name}", source)


def verify(judge, course, status, *args, **options):
    return judge("-C", course.root, "verify", *args, status=status, **options).stdout


def lines(text, level):
    return [line.strip().removeprefix(level).strip() for line in text.split("\n") if line.startswith(f"  {level} ")]


def test_a_sound_problem_passes_with_a_table_and_a_suggested_limit(judge, course):
    prepend(course, "validator: validator.py")
    course.write("problems/sum/validator.py", VALIDATOR)
    course.write("problems/sum/invalid/three.in", "1 2 3\n")
    file(course, "AC/plain.py", course.right)
    file(course, "AC/split/main.py", "from adding import add\nprint(add(*input().split()))\n")
    file(course, "AC/split/adding.py", "def add(a, b):\n    return int(a) + int(b)\n")
    file(course, "AC/README.md", "Not a program.\n")
    file(course, "wa/modulo.py", WRONG_WHEN_LARGE)
    file(course, "CE/old.py", "print 5\n")
    text = verify(judge, course, 0, "--strict")
    assert re.search(r"solution +sample +small +large +points", text)
    assert re.search(r"wa/modulo.py +AC +AC +WA +40 ", text)
    assert re.search(r"AC/split +AC +AC +AC +100 ", text)
    assert "suggested time limit: 1 s" in text
    assert text.endswith("sum: verified\n")


def test_samples_answers_and_solutions_that_are_not_as_stated(judge, typed):
    typed.edit("problems/sum/problem.yaml", '{input: "1 1\\n"}', '{input: "1 1\\n"}, {input: "2 2\\n", answer: "5\\n"}')
    typed.write("testdata/sum/sample/2.in", "1 2\n")
    typed.write("testdata/sum/sample/2.ans", "4\n")
    file(typed, "AC/broken.py", "print(\n")
    file(typed, "RE/modulo.py", WRONG_WHEN_LARGE)
    sample, answer, broken, modulo = lines(verify(judge, typed, 1), "error")
    assert "disagrees with the answer to sample/2" in sample
    assert "all/02 (from problem.yaml)" in answer
    assert "AC/broken.py should get AC, but does not compile" in broken
    assert "RE/modulo.py should get RE, but gets WA on sample/2" in modulo


def test_a_wrong_solution_that_the_tests_miss(judge, typed):
    file(typed, "WA/negative.py", "a, b = map(int, input().split())\nprint(abs(a + b))\n")
    file(typed, "WA/on_sample.py", "a, b = map(int, input().split())\nprint(a + b - (a == 2))\n")
    text = verify(judge, typed, 1)
    assert "WA/negative.py should get WA, but gets AC" in lines(text, "error")[0]
    assert "WA/on_sample.py fails no test that earns points" in lines(text, "warning")[0]


def test_samples_are_compared_as_the_problem_compares(judge, typed):
    prepend(typed, "compare: checker\nchecker: check.py")
    typed.write("problems/sum/check.py", CHECKER)
    typed.write("testdata/sum/sample/1.ans", "5.1\r\n".encode("utf-16"))
    verify(judge, typed, 0)
    typed.write("problems/sum/check.py", "raise ValueError('no')\n")
    assert "could not be judged" in verify(judge, typed, 3)


def test_the_validator_is_tried_on_samples_and_on_invalid_inputs(judge, typed):
    prepend(typed, "validator: validator.py")
    typed.write("problems/sum/validator.py", VALIDATOR)
    typed.write("testdata/sum/sample/1.in", "2  3\n")
    typed.write("problems/sum/invalid/fine.in", "1 2\n")
    typed.write("problems/sum/invalid/windows.in", b"\xef\xbb\xbf1 2\r\n")
    text = verify(judge, typed, 1)
    sample, fine = lines(text, "error")
    assert "sample/1.in is not valid" in sample
    assert "accepts invalid/fine.in" in fine
    assert "invalid/windows.in for its line ends" in lines(text, "warning")[0]


def test_an_invalid_test_fails_its_problem_and_the_next_is_still_checked(judge, course):
    prepend(course, "validator: validator.py")
    course.write("problems/sum/validator.py", VALIDATOR.replace("10**6", "100"))
    course.write("problems/zero/problem.yaml", 'groups: [{name: a, points: 1, tests: [{input: "", answer: "0\\n"}]}]')
    text = verify(judge, course, 1)
    assert "is not valid" in lines(text, "error")[0]
    assert "sum: failed" in text
    assert "zero: verified" in text


def test_generators_that_read_the_clock_or_ignore_their_seed(judge, course):
    course.spec("""\
        groups:
          - name: all
            points: 1
            tests:
              - generate: clock.py {seed}
              - {generate: "deaf.py {seed}", count: 3}
              - {generate: fixed.py, count: 2}
              - {generate: "generators/pairs.py --most 1000000 --seed {seed}"}
              - {generate: "generators/pairs.py --most 0 --seed {seed}"}
        """)
    course.write("problems/sum/clock.py", "import time\nprint(int(time.time()), 1)\n")
    course.write("problems/sum/deaf.py", "print(4, 4)\n")
    course.write("problems/sum/fixed.py", "print(5, 4)\n")
    text = verify(judge, course, 1)
    clock, fixed, deaf = lines(text, "error")
    assert "clock.py {seed} does not repeat" in clock
    assert "deaf.py {seed} ignores its seed" in deaf
    assert "fixed.py is given no seed" in fixed
    assert "all/02, all/03, all/04 are duplicates" in text
    assert "--most 0 --seed {seed} ignores its seed" in lines(text, "warning")[-1]


def test_groups_may_share_a_test_but_one_group_may_not_repeat_it(judge, course):
    groups = 'groups: [{name: a, points: 1, tests: [{input: "1 1"}]}, {name: b, points: 1, tests: [{input: "1 1"}%s]}]'
    course.spec(groups % "")
    assert "a/01, b/01 are duplicates" in verify(judge, course, 0)
    verify(judge, course, 1, "--strict")
    course.spec(groups % ', {input: "1 1"}')
    assert "group b lists '1 1' 2 times" in verify(judge, course, 1)


def test_kattis_folders_have_their_own_rules(judge, course):
    course.spec("""\
        limits: {time: 200ms}
        groups:
          - {name: a, points: 1, tests: [{input: "1 1\\n"}]}
          - {name: b, points: 1, tests: [{input: "4000 1\\n"}, {input: "9 9\\n"}]}
        """)
    wrong_then = WRONG_WHEN_LARGE + "while a == 9: "
    file(course, "accepted/plain.py", course.right)
    file(course, "wrong_answer/spaced.py", "print('', sum(map(int, input().split())))\n")
    file(course, "time_limit_exceeded/late.py", wrong_then + "pass")
    file(course, "run_time_error/late.py", wrong_then + "1 / 0")
    file(course, "rejected/modulo.py", WRONG_WHEN_LARGE)
    file(course, "partially_accepted/modulo.py", WRONG_WHEN_LARGE)
    file(course, "brute_force/modulo.py", WRONG_WHEN_LARGE)
    file(course, "wrong_answer/crash.py", "1 / 0\n")
    brute, crash = lines(verify(judge, course, 1), "error")
    assert brute.startswith("solutions/brute_force/modulo.py should get TLE or RE, and never WA")
    assert crash.startswith("solutions/wrong_answer/crash.py should get WA, and no other failure")


def test_what_cannot_be_run_is_reported_and_does_not_fail(judge, typed, tmp_path):
    file(typed, "acepted/plain.py", typed.right)
    file(typed, "AC/sum.rs", "fn main() {}\n")
    file(typed, "AC/sum.hs", "main = return ()\n")
    file(typed, "loose.py", typed.right)
    warnings = lines(verify(judge, typed, 0, env={"PATH": tmp_path}), "warning")
    assert [warning.split()[0] for warning in warnings] == [
        f"solutions/{name}" for name in ("AC/sum.hs", "AC/sum.rs", "acepted", "loose.py")
    ]
    assert "apt install rustc" in warnings[1]
    assert "did you mean accepted?" in warnings[2]


def test_thin_time_margins_are_warnings(judge, course):
    course.spec('limits: {time: 600ms}\ngroups: [{name: a, points: 1, tests: [{input: "2 3\\n"}]}]\n')
    file(course, "AC/slow.py", busy(0.25))
    file(course, "TLE/barely.py", busy(0.65))
    text = verify(judge, course, 0)
    slow, barely = lines(text, "warning")
    assert slow.startswith("AC/slow.py takes 0.")
    assert barely.startswith("TLE/barely.py takes 0.")
    assert "no limit can be suggested" in text


def test_the_reference_is_held_to_the_limits_but_not_to_the_allowed_languages(judge, typed):
    prepend(typed, "limits: {time: 200ms}\nallowed_languages: [c]")
    verify(judge, typed, 0)
    typed.write("reference/sum.py", busy(0.35))
    assert "the reference fails on sample/1 (TLE)" in verify(judge, typed, 1)


def test_an_accepted_solution_below_full_marks_is_a_warning(judge, typed):
    prepend(typed, "compare: checker\nchecker: check.py")
    share = "open(sys.argv[3] + '/score_multiplier.txt', 'w').write('0.5' if '.' in sys.stdin.read() else '1')"
    typed.write("problems/sum/check.py", f"import sys\n{share}\nsys.exit(42)\n")
    file(typed, "accepted/half.py", "print(0.5)\n")
    (warning,) = lines(verify(judge, typed, 0), "warning")
    assert "accepted/half.py is filed as accepted, but gets only 5 of 10 points" in warning
