import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from judge.feedback.redacted import redact
from judge.languages.catalog import Catalog
from judge.model.report import Verdict
from judge.pages.reports import page_names
from tests.support.grades import PUBLIC, everything, graded, report, student, text_of, write


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return write(everything(), tmp_path_factory.mktemp("out"))


def test_no_value_that_a_template_gets_holds_a_secret_or_another_student():
    grades = everything()
    assert "SECRET" in repr(grades)
    for grade in grades.students:
        values = repr(redact(grades, grade, Catalog.load(None), PUBLIC))
        assert not re.search(r"SECRET|0\.731|0\.947|31415926", values)
        assert set(re.findall(r"s00\d", values)) <= {grade.student.id}


def test_a_course_template_gets_the_redacted_value_alone(tmp_path):
    template = tmp_path / "templates" / "reports" / "feedback.html"
    template.parent.mkdir(parents=True)
    template.write_text("{{ feedback.id }} {{ [grades, students, links, overview] | select('defined') | list }}")
    assert write(everything(), tmp_path / "out", tmp_path)["s001"].read_text().startswith("s001 []")


@pytest.mark.parametrize(
    ("id_", "shown", "absent"),
    [
        ("s001", ["accepted 100 / 100", "def read_maze():"], ["Hint", "gets wrong"]),
        ("s002", ["Hint: Visit each cell once.", "0 / 60", "gets wrong", "Input 1 2 SE"], ["Try one row"]),
        ("s003", ["Zoé 三", "line 1 differs", "Input 1 3 S.E"], []),
        ("s004", ["9.5 / 100", "2 days late.", "Read as GBK.", "waiting or sleeping"], ["processor"]),
        ("s005", ["did not compile", "line 1: invalid syntax"], ["Hidden tests"]),
        ("s006", ["The fault is ours", "pending / 100"], ["0 / 100", "checker", "Hidden tests"]),
        ("s007", ["unreadable", "maze.docx is a Word document."], ["not handed in"]),
        ("s008", ["not handed in"], ["unreadable"]),
    ],
)
def test_a_page_tells_its_student_what_happened(pages, id_, shown, absent):
    text = text_of(pages[id_])
    assert [part for part in shown if part not in text] == []
    assert [part for part in absent if part in text] == []


def test_an_override_ends_the_wait_after_a_judge_error(tmp_path):
    page = write(graded(student("s1", report(Verdict.JE), score=70)), tmp_path)["s1"]
    assert "70 / 100" in text_of(page)
    assert "pending" not in text_of(page)


def test_a_huge_source_is_cut(tmp_path):
    page = write(graded(student("s1", report(Verdict.AC), "# comment\n" * 200_000)), tmp_path)["s1"]
    assert "too long to show" in text_of(page)
    assert page.stat().st_size < 300_000


@pytest.mark.parametrize("id_", ["001001", "1E5", "Ann Lee", "山田\u3000太郎", "o'brien & co #1 50%", "index", "a.b"])
def test_an_ordinary_id_names_its_page(id_):
    assert page_names([id_]) == {id_: f"{id_}.html"}


def test_other_ids_get_safe_names_of_their_own(tmp_path):
    ids = [
        "../up",
        "a/b",
        "a\\b",
        ".",
        "..",
        "",
        "a\0",
        "a\n",
        "\udcff",
        "NUL",
        "語" * 300,
        "Ann",
        "ann",
        "é",
        "e\u0301",
    ]
    ids.append(page_names(["a/b"])["a/b"].removesuffix(".html"))
    pages = write(graded(*map(student, ids)), tmp_path / "out")
    assert set(pages.values()) == set((tmp_path / "out" / "feedback").iterdir())
    assert len({path.name.casefold() for path in pages.values()}) == len(ids)
    assert all(re.fullmatch(r"\w+~\w{16}\.html", path.name) for path in pages.values())


@given(st.sets(st.text("aAßs./ ~é\u0301", max_size=3)))
def test_no_two_ids_share_a_page_even_where_case_is_ignored(ids):
    assert len({name.casefold() for name in page_names(ids).values()}) == len(ids)


def test_grading_again_removes_only_our_own_stale_pages(tmp_path):
    grades = everything()
    pages = write(grades, tmp_path)
    folder = tmp_path / "feedback"
    (folder / "notes.html").write_text("mine")
    (folder / "copy.html").write_bytes(pages["s002"].read_bytes())
    pages["s003"].write_text(pages["s003"].read_text().replace("line 1 differs", "See me."))
    before = pages["s001"].stat().st_ino

    write(replace(grades, students=grades.students[:1], similar=(), moved=()), tmp_path)
    assert {path.name for path in folder.iterdir()} == {"s001.html", "s003.html", "notes.html", "copy.html"}
    assert pages["s001"].stat().st_ino == before
    assert not (tmp_path / "similar").exists()


def test_a_class_with_no_students_has_an_overview(tmp_path):
    assert write(graded(), tmp_path) == {}
    assert "Nothing needs review" in text_of(tmp_path / "index.html")
