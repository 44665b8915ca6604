"""examples/course through a term, as its teacher would take it, and the problems that `judge new` starts."""

import csv
import json
import shutil

import pytest

from judge.authoring.scaffold import starters
from tests.support.command import ROOT


@pytest.fixture
def example(tmp_path):
    private = shutil.ignore_patterns("grades", "hidden", "secret.key")
    return shutil.copytree(ROOT / "examples/course", tmp_path / "example", ignore=private)


def column(sheet, title):
    with sheet.open(newline="") as file:
        return [row[title] for row in csv.DictReader(file)]


@pytest.mark.needs("gcc", "valgrind")
def test_a_term(judge, example):
    def grade(name):
        arguments = ("grade", example / "work" / name, "--assignment", name, "--roster", example / "roster.csv")
        return judge("-C", example, *arguments, status=0).stdout

    assert "to review" not in grade("hw1")
    assert column(example / "grades/hw1/grades.csv", "average") == ["100", "50", "100", "100", "100"]
    assert "median([" in (example / "grades/hw1/feedback/s002.html").read_text()
    assert "mean" in (example / "grades/hw1/feedback/s003.html").read_text()

    grade("hw2")
    marks = "student,item,points\n" + "".join(f"s00{number},style,{11 - number}\n" for number in range(1, 5))
    (example / "grades/hw2/marks.csv").write_text(marks)
    grade("hw2")
    assert column(example / "grades/hw2/grades.csv", "total") == ["210", "121.5", "208", "82", "0"]

    grade("hw3")
    assert column(example / "grades/hw3/grades.csv", "reversed") == ["100", "60", "60", "0", "0"]
    judge("-C", example, "total", status=0)
    assert column(example / "grades/total.csv", "total")[0] == "510"


def test_three_functions_take_two_files_and_25_lines(example):
    files = [example / "problems/stats/problem.yaml", example / "reference/stats.py"]
    assert sorted(path.name for path in (example / "problems/stats").iterdir()) == ["problem.yaml", "statement.md"]
    assert sum(len(path.read_text().splitlines()) for path in files) <= 25


def test_stress_finds_the_smallest_failing_call_and_saves_it(judge, example):
    (wrong,) = example.glob("work/hw1/*s002*stats.py")
    found = json.loads(judge("-C", example, "stress", "stats", wrong, "--json", "--save", status=1).stdout)
    assert found["input"].startswith("median([") and found["input"].count(",") == 1
    assert f'call: "{found["input"].strip()}"' in (example / "problems/stats/problem.yaml").read_text()


def test_mutate_changes_the_functions_alone(judge, example):
    with (example / "reference/stats.py").open("a") as reference:
        reference.write('\n\nif __name__ == "__main__":\n    print(mean([1, 2]) + 3)\n')
    strength = json.loads(judge("-C", example, "mutate", "stats", "--json", "--runs", "10").stdout)
    assert strength["killed"] > 5
    assert not any("+    print(" in survivor["diff"] for survivor in strength["survivors"])


@pytest.mark.needs("gcc", "valgrind")
@pytest.mark.parametrize("kind", list(starters()))
def test_each_kind_of_new_problem_verifies_as_it_is_made(judge, course, kind):
    judge("-C", course.root, "new", "fresh", "--kind", kind, status=0)
    assert "the reference agrees" in judge("-C", course.root, "verify", "fresh", status=0).stdout
