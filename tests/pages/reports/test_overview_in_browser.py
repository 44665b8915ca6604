"""The overview, as a teacher uses it."""

import pytest
from msgspec.structs import replace

from judge.model.grades import Similar, StudentGrade
from judge.model.intake import Review, Student
from judge.model.report import Verdict
from tests.support.grades import MAZE, graded, report, student, write

LONG = "x" * 200
# Each with a name, other keys, and the outcomes on maze and on tic-tac-toe.
CLASS = {
    "s1": ("Łukasz Pereira", ("20261234", "l.p@uni.example"), "AC", "WA"),
    "s2": ("İpek Yıldız", (), "WA", "missing"),
    "s3": ("Maeve D’Arcy", (), "missing", "PE"),
    "s4": ("Wei Zhang", (), "AC", "AC"),
    "s5": ("Søren-Jörg Weiß", (), "TLE", "AC"),
    "s6": ("Ho Wa", (), "AC", "AC"),
    LONG: (LONG.upper(), (), "AC", "AC"),
}
SEARCHES = {
    "20261234": "s1",
    "L.P@uni.example": "s1",
    "Lukasz": "s1",
    "ipek yildiz": "s2",
    "D'Arcy": "s3",
    "darcy": "s3",
    "Zhang, Wei": "s4",
    "soren jorg weiss": "s5",
    "Joerg": "s5",
    "PE": "s3",
    "wa": "s1 s2 s6",
    "tic-tac-toe missing": "s2",
    "missing maze": "s3",
    "maze WA tic-tac-toe missing": "s2",
    "maze wrong answer": "s2",
    "maze PE": "",
}


def mark(problem, outcome):
    result = None if outcome == "missing" else report(Verdict(outcome))
    return replace(student("any", result).marks[0], problem=problem)


@pytest.fixture(scope="module")
def overview(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    students = [
        StudentGrade(Student(id=id_, name=name, aliases=keys), (mark("maze", first), mark("tic-tac-toe", second)))
        for id_, (name, keys, first, second) in CLASS.items()
    ]
    problems = MAZE, replace(MAZE, name="tic-tac-toe")
    write(graded(*students, problems=problems, review=(Review("maze.py", "was a guess", LONG),)), folder)
    return folder / "index.html"


def ids(page):
    return page.locator("#table tbody th").all_text_contents()


def test_a_student_is_found_by_any_key_spelling_or_verdict(visit, overview):
    page = visit(overview).page
    found = {}
    for query in SEARCHES:
        page.get_by_label("Search").fill(query)
        found[query] = " ".join(ids(page))
    assert found == SEARCHES


def test_back_finds_the_table_as_it_was_left(visit, overview):
    page = visit(overview).page
    page.get_by_label("Search").fill("wa")
    page.get_by_role("button", name="Id").dblclick()
    page.get_by_role("link", name="Students").click()
    page.get_by_text("maze: wrong answer").click()
    page.get_by_role("link", name="s2", exact=True).click()
    page.wait_for_url("**/s2.html")
    page.go_back()
    assert (page.get_by_label("Search").input_value(), ids(page)) == ("wa", ["s6", "s2", "s1"])
    assert page.locator("[aria-sort=descending]").inner_text() == "Id"
    assert page.locator(".why details[open]").count() == 1


def test_a_long_id_or_name_pushes_nothing_out_of_view(visit, overview):
    page = visit(overview).page
    for last in (page.get_by_role("button", name="Total"), page.get_by_text("was a guess")):
        box = last.bounding_box()
        assert box["x"] + box["width"] < page.viewport_size["width"]


def test_an_override_settles_a_judge_error(visit, tmp_path):
    settled = student("s1", report(Verdict.JE, message="the checker crashed"), score=80, overridden=True)
    write(graded(settled), tmp_path)
    page = visit(tmp_path / "index.html").page
    review = page.locator("#review").inner_text()
    assert "Nothing needs review" in review and "settled" in review and "pending" not in review

    write(graded(settled, student("s2", report(Verdict.JE, message="the checker crashed"))), tmp_path)
    page.reload()
    assert page.locator("#review .who:visible").all_inner_texts() == ["s2"]
    assert "marks are pending" in page.locator("#review").inner_text()


def test_a_group_of_most_of_the_class_is_one_row_with_a_caution(visit, tmp_path):
    students = [student(f"s{n}", report(Verdict.AC)) for n in range(12)]
    pairs = [Similar(problem="maze", students=(f"s{n}", f"s{n + 1}"), score=0.9) for n in range(9)]
    write(graded(*students, similar=tuple(pairs)), tmp_path)
    (row,) = visit(tmp_path / "index.html").page.locator("#similar tbody tr").all_inner_texts()
    assert "A group of 10" in row and "most of the class" in row and "6 more pairs" in row
