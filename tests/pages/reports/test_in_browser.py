import shutil

import pytest

from judge.model.report import Verdict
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
