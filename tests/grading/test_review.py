"""What hits many students alike is put before the teacher."""

import json
import shutil

import pytest

from tests.support.command import SUM


@pytest.fixture
def review(judge, course, tmp_path):
    def grade(*sources):
        for number, source in enumerate(sources):
            course.write(tmp_path / f"class/s{number:03}/sum.py", source)
        judge("-C", course.root, "grade", tmp_path / "class", "--out", tmp_path / "out", "--no-counterexamples")
        return [item["reason"] for item in json.loads((tmp_path / "out/results.json").read_text())["review"]]

    return grade


def test_a_class_with_mistakes_of_its_own_needs_no_review(review):
    assert review(SUM, "print(5)", "print(", "import numpy", "1 / 0", "print(0)") == []


def test_a_wrong_answer_fails_everybody_and_the_reference(review, course):
    course.edit("problems/sum/problem.yaml", '- input: "40 7\\n"', '- {input: "40 7\\n", answer: "48\\n"}')
    of_reference, of_class = review(SUM, SUM, SUM)
    assert "the reference itself gets only 60 of 100 points (WA on small/02)" in of_reference
    assert "no program passes small/02" in of_class and "judge verify sum" in of_class


def test_one_program_that_matches_a_faulty_answer_hides_nothing(review, course):
    course.spec('groups: [{name: all, points: 100, tests: [{input: "1 1\\n", answer: "2"}]}]')
    (course.root / "reference/sum.py").unlink()
    reasons = review(*[SUM] * 5, SUM.replace("a + b", "a + b, end=''"))
    assert ["5 miss it by white space alone" in reason for reason in reasons] == [True]


@pytest.mark.parametrize(
    ("line", "error"),
    [("import numpy", "No module named 'numpy'"), ("print 'hi'", "Missing parentheses")],
)
def test_many_fail_with_the_same_error(review, line, error):
    (reason,) = review(SUM, *("\n" * number + f"{line}\n{SUM}" for number in range(3)))
    assert reason.startswith("3 students (s001, s002, s003)") and error in reason


def test_the_encoding_that_passes_is_found(review, course, tmp_path):
    course.spec('groups: [{name: all, points: 100, tests: [{input: "1\\n"}]}]')
    course.write("reference/sum.py", "print('Да')")
    course.write("testdata/sum/sample/1.ans", "Да\n")
    (reason,) = review("print('Да')\n".encode("cp1251"))
    assert "earns 100 points instead of 0" in reason and "--encoding cp1251" in reason
    assert "s000,,100,100" in (tmp_path / "out/grades.csv").read_text()


def test_a_result_of_the_reference_that_is_taken_for_a_prompt_is_told(review, course):
    source = "print('Welcome')\nfor _ in 'ab': print(['even', 'odd'][int(input()) % 2])"
    course.spec('allow_prompts: true\ngroups: [{name: all, points: 100, tests: [{input: "2\\n3\\n"}]}]')
    course.write("reference/sum.py", source)
    shutil.rmtree(course.root / "testdata/sum")
    (reason,) = review(source)
    assert "“even” on test all/01 is taken for a prompt" in reason
