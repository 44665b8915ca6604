"""Nothing that is derived from a hidden test reaches a student."""

import json

import pytest

PRINT = "print(n)\nprint(*(random.randint(100, 999) for _ in range(n)))\n"
START = "import random, sys\nn = int(sys.argv[1])\n"
FIXED = START + "random.seed(7)\n" + PRINT
STORED = START + "print(n)\nprint(*[412, 977, 130, 555, 801, 264, 739, 318, 690, 143, 872, 506][:n])\n"
SEED_SETS_THE_LENGTH = START + "n -= int(sys.argv[2]) % 5 * (n > 5)\nrandom.seed(7)\n" + PRINT
SEED_SETS_THE_LAST = START + "random.seed(7)\nprint(n)\nprint(*random.choices(range(%d), k=n - 1), sys.argv[2])\n"
WRONG = "n = int(input())\nprint(sum(map(int, input().split())) + (n > 2))\n"


def grade(judge, course, generator, commands, *args, program=WRONG):
    tests = ", ".join(f"{{generate: 'make.py {command}'}}" for command in commands)
    course.spec(f"groups: [{{name: a, points: 1, tests: [{tests}]}}]")
    course.write("problems/sum/make.py", generator)
    course.write("reference/sum.py", "input()\nprint(sum(map(int, input().split())))\n")
    course.write("testdata/sum/sample/1.in", "2\n2 3\n")
    course.write(judge.folder / "class/s1/sum.py", program)
    done = judge("-C", course.root, "grade", "class", "--out", "out", *args, status=0)
    (student,) = json.loads((judge.folder / "out/results.json").read_text())["students"]
    return student["problems"]["sum"] | student["marks"]["sum"], done.stderr


@pytest.mark.parametrize(
    ("generator", "command"),
    [
        (FIXED, "20"),
        (FIXED, "20 {seed}"),
        (STORED, "6 {seed}"),
        (SEED_SETS_THE_LENGTH, "20 {seed}"),
        (SEED_SETS_THE_LAST % 1000, "6 {seed}"),
        (SEED_SETS_THE_LAST % 6, "30 {seed}"),
    ],
    ids=["no seed", "ignored seed", "stored data", "seed sets the length", "short test", "small numbers"],
)
def test_a_generator_that_repeats_its_hidden_test_gives_no_counterexample(judge, course, generator, command):
    mark, said = grade(judge, course, generator, [command])
    assert (mark["verdict"], mark["counterexample"]) == ("WA", None)
    assert "draw all of its data from that seed" in said


def test_a_seeded_command_is_not_lowered_into_a_mode_that_ignores_the_seed(judge, course):
    generator = START + "random.seed(sys.argv[3] if sys.argv[2] == '2' else 7)\n" + PRINT
    mark, _ = grade(judge, course, generator, ["20 1", "20 2 {seed}"])
    hidden = (course.root / "testdata/sum/hidden/a/01.in").read_text().split()
    assert mark["counterexample"]["input"].split()[1:3] != hidden[1:3]
    assert "may break a rule of the statement" in (judge.folder / "out/feedback/s1.html").read_text()


def test_the_arguments_of_a_command_may_recur_under_every_seed(judge, course):
    numbers = "*sys.argv[1:6], random.randint(100, 999)"
    generator = f"import random, sys\nrandom.seed(sys.argv[6])\nprint(6)\nprint({numbers})\n"
    mark, said = grade(judge, course, generator, ["12 40 7 90 3 {seed}"])
    assert mark["counterexample"] and "repeats hidden data" not in said


def test_the_audit_still_uses_a_generator_without_a_seed(judge, course):
    mark, _ = grade(judge, course, FIXED, ["20"], "--audit", program=WRONG.replace("n > 2", "2 < n < 20"))
    assert mark["audit"]["verdict"] == "WA"
    assert mark["counterexample"] is None
