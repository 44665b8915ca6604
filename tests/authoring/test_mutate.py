import json

import pytest

CAPPED = """\
a, b = map(int, input().split())
if a > b:
    a, b = b, a
print(min(a, 3) + b)
"""
SPEC = """\
limits: {time: 1min}
groups:
  - name: all
    points: 1
    tests:
      - input: "1 1\\n"
      - generate: generators/pairs.py --most 1000000 --seed {seed}
"""


def mutate(judge, course, status, *args):
    return judge("-C", course.root, "mutate", "sum", "--runs", "20", *args, status=status, timeout=55)


def test_a_hole_is_proved_saved_and_then_closed(judge, course):
    course.spec(SPEC)
    course.write("reference/sum.py", "a, b = map(int, input().split())\nprint(a + b if b != 0 else -a)\n")
    before = json.loads(mutate(judge, course, 1, "--json", "--save").stdout)
    assert before["mutants"] == before["killed"] + len(before["survivors"])
    holes = {survivor["diff"].split("\n+print")[1]: survivor["input"] for survivor in before["survivors"]}
    assert holes["(a + b if True else -a)\n"] == "1 0\n"
    assert holes["(a + b if b > 0 else -a)\n"] is None
    text = mutate(judge, course, 0).stdout
    assert "+print(a + b if b > 0 else -a)\nno difference found on 20 fresh inputs" in text
    assert "1 survived\nNo hole found" in text


def test_a_looping_mutant_does_not_cost_the_limit(judge, course):
    """With a limit of a minute, one whole time-out would outlast the wait for the command."""
    course.spec(SPEC)
    course.write("reference/sum.py", "a, b = map(int, input().split())\nwhile b == 0:\n    b = 5\nprint(a + b)\n")
    course.write(
        "problems/sum/solutions/AC/loop.py", "while True:\n    break\n" + (course.root / "reference/sum.py").read_text()
    )
    result = json.loads(mutate(judge, course, 1, "--json").stdout)
    assert result["timed_out"] >= 2
    assert any("+    pass" in survivor["diff"] and survivor["input"] == "0 0\n" for survivor in result["survivors"])


def test_a_sample_of_mutants_is_declared_and_a_failing_solution_is_left_out(judge, course):
    course.write("reference/sum.py", CAPPED)
    course.write("problems/sum/solutions/AC/plain.py", course.right)
    done = mutate(judge, course, None, "--most", "2")
    assert "2 mutants of reference/sum.py (a fixed sample of" in done.stdout
    assert "AC/plain.py is not mutated: it gets WA" in done.stderr


def test_survivors_are_listed_without_inputs_where_none_can_be_searched_for(judge, course):
    course.spec('groups: [{name: a, points: 1, tests: [{input: "1 0", answer: "1\\n"}]}]')
    done = mutate(judge, course, 0)
    assert "a - b" in done.stdout
    assert "No input was searched for" in done.stdout
    assert "without inputs: sum has no generator" in done.stderr
    (course.root / "reference/sum.py").unlink()
    course.write("problems/sum/solutions/AC/plain.py", course.right)
    result = json.loads(mutate(judge, course, 0, "--json").stdout)
    assert not result["searched"]
    assert {survivor["input"] for survivor in result["survivors"]} == {None}


@pytest.mark.needs("gcc")
def test_a_problem_that_lacks_something_is_told_what(judge, course):
    course.spec(SPEC)
    (course.root / "reference/sum.py").unlink()
    assert "no reference" in mutate(judge, course, 2).stderr
    course.write("reference/sum.c", "int main(void) { return 0; }\n")
    assert "no reference or accepted solution in Python" in mutate(judge, course, 2).stderr
