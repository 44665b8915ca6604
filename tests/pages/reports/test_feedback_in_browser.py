"""A student's page, as the student uses it."""

import re

import pytest

from judge.model.report import Counterexample, Evidence, Verdict
from judge.model.text import excerpt
from tests.support.grades import graded, report, student, write


@pytest.mark.parametrize(("lines", "can_be_copied"), [(202, True), (5000, False)])
def test_all_of_a_long_counterexample_can_be_had(visit, tmp_path, lines, can_be_copied):
    data = "".join(f"{n}\n" for n in range(lines)).encode()
    evidence = Evidence(excerpt(data), "1\n", "2\n", "")
    found = Counterexample(verdict=Verdict.WA, message="", evidence=evidence, whole_input=data)
    page = visit(write(graded(student("s1", report(Verdict.WA), counterexample=found)), tmp_path)["s1"]).page
    assert (page.locator(".panel pre").first.text_content() == data.decode()) == can_be_copied
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save the whole input").click()
    assert saved.value.path().read_bytes() == data


def test_a_penalty_comes_after_the_sum_and_the_weight(visit, tmp_path):
    late = student("s1", report(Verdict.WA), score=18, max_score=50, weight=0.5, adjustments=("1 day late: 10% off",))
    rows = visit(write(graded(late), tmp_path)["s1"]).page.locator(".results li").all_inner_texts()
    assert [" ".join(row.split()) for row in rows[2:]] == [
        "Sum of the groups 40 / 100",
        "40 × weight 0.5 20 / 50",
        "Your mark, as adjusted above 18 / 50",
    ]


@pytest.mark.needs("gcc", "g++")
def test_what_a_c_student_gets_wrong_is_explained(room, visit):
    room.course.edit("problems/sum/problem.yaml", "groups:", "languages: {c: {flags: [-g]}}\ngroups:")
    files = {
        "mains/sum/sum.c": "int main() { return 0; }",
        "mains/sum/other.c": "#define START main\nint START() { return 1; }",
        "conio/sum.c": "#include <conio.h>\nint main() { getch(); }",
        "safe/sum.c": '#include <stdio.h>\nint main() { int a; scanf_s("%d", &a); }',
        "safer/sum.cpp": '#include <cstdio>\nint main() { int a; scanf_s("%d", &a); }',
    }
    for name, source in files.items():
        room.course.write(room.work / name, source)
    room.grade()
    page = visit(room.out / "index.html").page
    said = {}
    for name in ("mains", "conio", "safe", "safer"):
        page.goto((room.out / "feedback" / f"{name}.html").as_uri())
        said[name] = page.locator("pre.wrap").inner_text()
    assert "a program has one main" in said["mains"]
    assert re.search(r"\w\.c:\d: multiple definition of", said["mains"])
    assert "src/" not in said["mains"]
    assert said["conio"].startswith("conio.h exists only on Windows; remove the #include")
    assert all(said[name].startswith("scanf_s exists only on Windows; use scanf") for name in ("safe", "safer"))
