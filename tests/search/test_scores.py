"""A partial score below the reference's is a find."""

import json

import pytest

READ = "a, b = map(int, input().split())\n"
CHECKER = """\
import sys
right = sys.stdin.read() == open(sys.argv[2]).read()
open(sys.argv[3] + "{file}.txt", "w").write("{best}" if right else "0.25")
sys.exit(42)
"""
LUCKY = READ + "print(a + b if b else 0)\n"


def use_checker(course, file="score_multiplier", best=1):
    course.edit("problems/sum/problem.yaml", "groups:", "compare: checker\nchecker: check.py\ngroups:")
    course.write("problems/sum/check.py", CHECKER.format(file=file, best=best))


@pytest.mark.parametrize(("file", "key"), [("score_multiplier", "share"), ("score", "points")])
def test_stress_finds_and_shrinks_a_score_below_that_of_the_reference(judge, course, file, key):
    use_checker(course, file, best=0.5)
    path = course.write(judge.folder / "try.py", LUCKY)
    found = json.loads(judge("-C", course.root, "stress", "sum", path, "--json", status=1).stdout)
    assert found["input"] == "1 0\n"
    assert found["lower_score"] == {"program": {key: 0.25}, "reference": {key: 0.5}}
    judge("-C", course.root, "stress", "sum", course.root / "reference/sum.py", "--runs", "5", status=0)


def test_a_mutant_that_loses_points_is_killed_and_one_that_could_is_a_hole(judge, course):
    use_checker(course)
    course.write("reference/sum.py", READ + "print(a + b if b != 0 else -a)\n")
    text = judge("-C", course.root, "mutate", "sum", "--runs", "10", status=1).stdout
    assert "a - b" not in text
    assert "it earns 25% of the test's worth, where the reference earns 100%" in text


def test_the_audit_finds_a_lower_score(judge, course):
    use_checker(course)
    course.write(judge.folder / "class/s1/sum.py", LUCKY)
    judge("-C", course.root, "grade", "class", "--out", "out", "--audit", status=0)
    assert "where the reference earns 100%" in (judge.folder / "out/index.html").read_text()
    assert "reference earns" not in (judge.folder / "out/feedback/s1.html").read_text()
