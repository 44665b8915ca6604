import json

import pytest

READ = "a, b = map(int, input().split())\n"
WRONG_FROM_1000 = READ + "print(a + b if a < 1000 else 0)\n"
LIST_VALIDATOR = """\
from judge import kit
reader = kit.Reader()
reader.integers(*[(-1000, 1000)] * reader.integer(1, 5000))
reader.end()
"""
LIST_GENERATORS = {
    "kit.py": "from judge import kit\nimport sys\nrandom = kit.Random(int(sys.argv[2]))\n",
    "random.py": "import random, sys\nrandom.seed(int(sys.argv[2]))\n",
}
MAKE_LIST = (
    "n = random.randint(1, int(sys.argv[1]))\nprint(n)\nprint(*(random.randint(-1000, 1000) for _ in range(n)))\n"
)
C_GENERATOR = """\
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **args) {
    srand(atoi(args[1]));
    puts("60");
    for (int i = 0; i < 60; i++) printf("%d%c", rand() % 1000, i < 59 ? ' ' : '\\n');
}
"""
LIST_WRONG = "input()\nprint(sum(min(int(word), 900) for word in input().split()))\n"


def stress(judge, course, source, *args, status=1):
    path = course.write(judge.folder / "try.py", source)
    return judge("-C", course.root, "stress", "sum", path, *args, status=status)


def found(judge, course, source, *args):
    return json.loads(stress(judge, course, source, "--json", *args).stdout)


def list_problem(course, command, validator=True):
    course.spec(
        "validator: v.py\n" * validator + f"groups: [{{name: a, points: 1, tests: [{{generate: '{command}'}}]}}]"
    )
    course.write("problems/sum/v.py", LIST_VALIDATOR)
    course.write("reference/sum.py", "input()\nprint(sum(map(int, input().split())))\n")


def test_arguments_and_draws_shrink_to_the_threshold_without_a_validator(judge, course):
    result = found(judge, course, WRONG_FROM_1000)
    assert {key: result[key] for key in ("found", "input", "expected", "output", "verdict")} == {
        "found": True,
        "input": "1000 0\n",
        "expected": "1000\n",
        "output": "0\n",
        "verdict": "WA",
    }


@pytest.mark.parametrize("name", LIST_GENERATORS)
def test_a_stated_count_stays_true_without_a_validator(judge, course, name):
    list_problem(course, f"{name} 5000 {{seed}}", validator=False)
    course.write(f"problems/sum/{name}", LIST_GENERATORS[name] + MAKE_LIST)
    assert found(judge, course, LIST_WRONG)["input"] == "1\n901\n"


def test_arguments_that_depend_on_each_other_keep_their_order_without_a_validator(judge, course):
    list_problem(course, "make.py --nodes 8 --edges 12 --seed {seed}", validator=False)
    course.write(
        "problems/sum/make.py", "import sys\nn, m = map(int, sys.argv[2:5:2])\nprint(m)\nprint(*[1] * max(m, n - 1))"
    )
    assert "No difference found" in stress(judge, course, "print(int(input()))", "--runs", "40", status=0).stdout
    done = stress(judge, course, "print(min(int(input()), 2))", "--json")
    assert json.loads(done.stdout)["input"] == "3\n1 1 1\n"
    assert "has no validator" in done.stderr


@pytest.mark.needs("gcc")
def test_a_compiled_generator_with_no_size_is_shrunk_under_the_validator_alone(judge, course):
    course.write("problems/sum/make.c", C_GENERATOR)
    list_problem(course, "make.c {seed}")
    assert found(judge, course, LIST_WRONG)["input"] == "1\n901\n"
    list_problem(course, "make.c {seed}", validator=False)
    assert len(found(judge, course, LIST_WRONG)["input"].split()) == 61


def test_a_fault_of_large_inputs_is_found_and_given_whole(judge, course):
    list_problem(course, "make.py 3000 {seed}", validator=False)
    course.write("problems/sum/make.py", "import sys\nn = int(sys.argv[1])\nprint(n)\nprint(*[1] * n)\n")
    result = found(judge, course, "n = int(input())\nassert n < 2000\nprint(n)\n", "--runs", "10")
    assert (result["verdict"], result["input"]) == ("RE", "2000\n" + " ".join("1" * 2000) + "\n")


def test_problem_programs_that_fail_on_small_candidates_only_lose_them(judge, course):
    course.edit("problems/sum/generators/pairs.py", "draw =", "assert most >= 50\ndraw =")
    course.write("reference/sum.py", READ + "assert b >= 7\nprint(a + b)\n")
    assert found(judge, course, "print(0)\n")["input"] == "25 7\n"


def test_a_generator_that_waits_for_distinct_values_or_writes_late_is_safe(judge, course):
    course.write(
        "problems/sum/generators/pairs.py",
        """\
        import random, sys, threading
        random.seed(sys.argv[4])
        values = set()
        while len(values) < 5:
            values.add(random.randrange(1000))
        out = open(1, "w", closefd=False)
        threading.Thread(target=lambda: print(min(values), max(values), file=out)).start()
        """,
    )
    low, high = map(int, found(judge, course, "print(0)\n")["input"].split())
    assert low + 4 <= high < 10


def test_a_right_program_is_told_how_much_was_tried(judge, course):
    assert "tried 20 fresh inputs" in stress(judge, course, course.right, "--runs", "20", status=0).stdout
    result = json.loads(stress(judge, course, course.right, "--runs", "5", "--json", status=0).stdout)
    assert result == {"found": False, "tried": 5}


def test_the_seed_and_not_the_secret_decides_what_is_tried(judge, course):
    course.write("problems/sum/generators/pairs.py", "import sys\nprint(sys.argv[4], 0)\n")
    first = found(judge, course, "print(0)\n")
    judge.env["JUDGE_SECRET"] = "another"
    assert found(judge, course, "print(0)\n") == first != found(judge, course, "print(0)\n", "--seed", "1")


def test_a_checker_decides(judge, course):
    course.edit("problems/sum/problem.yaml", "groups:", "compare: checker\nchecker: check.py\ngroups:")
    check = "import sys\nsys.exit(42 if abs(int(input()) - int(open(sys.argv[2]).read())) < 4 else 43)\n"
    course.write("problems/sum/check.py", check)
    assert found(judge, course, READ + "print(a)\n")["input"].split()[1] == "4"


def test_a_loop_is_a_find(judge, course):
    course.edit("problems/sum/problem.yaml", "time: 1s", "time: 200ms")
    assert found(judge, course, READ + "while b == 1: pass\nprint(a + b)\n")["verdict"] == "TLE"


def test_a_saved_input_catches_the_program(judge, course):
    wrong = READ + "print(a + b if b else 0)\n"
    assert judge.run(course, wrong)["verdict"] == "AC"
    done = stress(judge, course, wrong, "--save")
    assert "input:\n    1 0\nexpected:\n    1\noutput:\n    0\nWA" in done.stdout
    assert "group large" in done.stderr
    assert judge.run(course, wrong)["score"] == 40


def test_the_bundled_set_is_not_saved_into(judge, course):
    path = course.write(judge.folder / "try.py", "print(0)\n")
    assert "read-only" in judge("stress", "counting", path, "--save", status=2).stderr


def test_what_stands_in_the_way_is_named(judge, course):
    assert "does not compile" in stress(judge, course, "print 5\n", status=2).stderr
    course.write("reference/sum.py", "raise SystemExit('unfinished')\n")
    assert "unfinished" in stress(judge, course, course.right, "--runs", "3", status=3).stderr
    (course.root / "reference/sum.py").unlink()
    course.spec('groups: [{name: a, points: 1, tests: [{input: "1 1", answer: "2"}]}]')
    said = stress(judge, course, course.right, status=2).stderr
    assert "no generator" in said
    assert "no reference" in said
    course.edit("problems/sum/problem.yaml", "groups:", "interactor: generators/pairs.py\ngroups:")
    assert "is interactive" in stress(judge, course, course.right, status=2).stderr
