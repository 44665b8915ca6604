import re
import shutil

import pytest

from judge.model.report import Counterexample, Evidence, Verdict
from judge.model.text import excerpt
from tests.support.grades import HOSTILE, everything, graded, report, student, write


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    write(everything(), folder)
    return folder


def ids(page):
    return page.locator("#table tbody th").all_text_contents()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["index.html", "similar/1.html", "feedback/s002.html"])
def test_pages_are_accessible_and_fit_a_phone(visit, out, name, scheme):
    visit(out / name, color_scheme=scheme).check()


def test_a_page_is_whole_when_it_travels_alone(visit, out, tmp_path):
    tab = visit(tmp_path / shutil.copy(out / "feedback/s002.html", tmp_path))
    assert tab.page.locator("img.picture").count() == 1
    assert tab.page.locator("script, link[href]:not([href^='data:']), a:not([href^='#'])").count() == 0
    source = everything().students[1].marks[0].submission.program.main.data.decode()
    assert tab.page.locator("pre.source").text_content() == source
    tab.check(axe=False)


def test_a_students_text_stays_text(visit, out):
    tab = visit(out / "index.html")
    own_page = tab.page.locator("#table tbody th a").last.evaluate("link => link.href")
    for url, scripts in ((tab.page.url, 2), ((out / "similar/2.html").as_uri(), 0), (own_page, 0)):
        tab.page.goto(url)
        text = tab.page.locator("main").text_content()
        assert HOSTILE.partition("\x1b")[0] in text
        assert "\u202e" not in text
        assert (tab.page.locator("script").count(), tab.page.locator("img").count()) == (scripts, 0)
        tab.check(axe=False)


def test_the_table_sorts_and_searches(visit, out):
    page = visit(out / "index.html").page
    page.get_by_role("button", name="Total").click()
    assert ids(page)[:5] == ["s006", "s005", "s007", "s008", "s004"]
    page.keyboard.press("Enter")
    assert ids(page)[0] == "s001"
    for query, found in (("zoe", ["s003"]), ("TIME limit", ["s004"]), ("invalid syntax", ["s005"]), ("nobody", [])):
        page.get_by_label("Search").fill(query)
        assert ids(page) == found


def test_the_overview_is_readable_without_javascript(visit, out):
    page = visit(out / "index.html", java_script_enabled=False).page
    assert page.locator("#table tbody tr:visible").count() == 9
    assert not page.get_by_label("Search").is_visible()
    review = page.locator("#review").inner_text()
    for part in ("SECRET checker crashed", "is no source file", "SECRET hole", "pending"):
        assert part in review
    row = page.locator("#table tr", has_text="s002")
    row.get_by_text("wrong answer on large/1-SECRET").click()
    assert "SECRET staff message" in row.inner_text()


def test_a_region_leads_to_its_twin(visit, out):
    page = visit(out / "index.html").page
    page.get_by_role("link", name="compare").first.click()
    page.locator(".match", has_text="def search").get_by_role("link").click()
    assert "def bfs" in page.locator(".match:has(:target)").inner_text()


def test_a_large_class_is_shown_a_page_at_a_time_and_searched_whole(visit, tmp_path):
    result = report(Verdict.WA)
    write(graded(*(student(f"s{i:04}", result) for i in range(620))), tmp_path)
    page = visit(tmp_path / "index.html").page
    assert len(ids(page)) == 500
    page.get_by_role("button", name="Show more (120 left)").click()
    assert len(ids(page)) == 620
    page.get_by_label("Search").fill("s0619")
    assert ids(page) == ["s0619"]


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
