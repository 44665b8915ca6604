"""The site and its preview in Chromium."""

import re
import signal
import socket
import threading
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from judge.course.layout import bundled_root
from judge.service.sitefolder import write_site

CLIPBOARD = ["clipboard-read", "clipboard-write"]
SECOND_INPUT = "\n  1 \t" + "9" * 200 + " <&> \n"


@pytest.fixture
def out(full_site, tmp_path):
    folder = tmp_path / "www/my course/2"
    write_site(full_site.build().files, folder, pytest.fail)
    return folder


@pytest.fixture
def served(out, tmp_path):
    """The site's address under a sub-path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/my%20course/2/"
        server.shutdown()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def copied(page, button):
    page.get_by_role("button", name=button).focus()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def test_from_a_folder(visit, out):
    tab = visit(out / "index.html", permissions=CLIPBOARD)
    tab.check()
    follow(tab.page, "Sum of two")
    assert copied(tab.page, "Copy sample 2 Input") == SECOND_INPUT
    assert tab.page.title() == "Sum of two · Programming 1"  # the statement's scripts would have changed it
    tab.check()
    follow(tab.page, "the other problem")
    tab.check()


def test_from_a_sub_path_in_the_dark(visit, served):
    tab = visit(served, color_scheme="dark", permissions=CLIPBOARD)
    follow(tab.page, "the sum")
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 24, 28)"
    assert copied(tab.page, "Copy sample 1 Input") == "2 3\n"
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="sum.zip").click()
    assert download.value.path().read_bytes().startswith(b"PK")
    follow(tab.page, "Printable booklet")
    tab.check()


def test_copying_where_there_is_no_clipboard_api(visit, out):
    page = visit(out / "sum.html", permissions=CLIPBOARD).page
    page.evaluate("navigator.clipboard.writeText = undefined")
    assert copied(page, "Copy sample 2 Input") == SECOND_INPUT


def test_without_javascript(visit, out):
    page = visit(out / "sum.html", java_script_enabled=False).page
    assert page.get_by_role("button").count() == 0
    assert page.get_by_text("2 3", exact=True).is_visible()
    assert page.locator("math").first.is_visible()


def test_the_booklet_starts_each_problem_on_a_new_page(visit, site, tmp_path):
    for name in ("a", "b"):
        site.add(name)
    write_site(site.build().files, tmp_path / "site", pytest.fail)
    pdf = visit(tmp_path / "site/booklet.html").page.pdf(format="A2")  # all of it would fit on one or two
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 4


def test_the_bundled_problems(judge, visit, tmp_path):
    done = judge("-C", bundled_root(), "publish", "--out", "site", status=0)
    assert done.stderr == ""
    tab = visit(tmp_path / "site/booklet.html")
    assert tab.page.locator("article:has(.pictured img)").count() == 3
    tab.check()


def get(url, path, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def test_the_preview_follows_the_sources(judge, visit, site, course):
    site.add("exam")
    course.write("course.yaml", "drafts: exam\n")
    with judge.start("-C", course.root, "publish", "--serve", "--drafts", "--port", 0) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://127.0.0.1:\d+/", line)))
            page = visit(f"{url}sum.html").page
            course.write("problems/sum/statement.md", "Line one\n$\\oops$\n")
            assert "statement.md:2: bad formula" in page.get_by_role("alert").inner_text()
            assert page.get_by_text("Print the sum").is_visible()
            course.write("problems/sum/statement.md", "Mended now.\n")
            page.get_by_text("Mended now.").wait_for()
            assert page.get_by_role("alert").count() == 0

            assert get(url, "/exam.html") == 200
            assert get(url, "/../reference/sum.py") == get(url, "/reference/sum.py") == 404
            assert get(url, "/exam.html", Host="example.org") == 403
            server.send_signal(signal.SIGTERM)
            assert server.wait(60) == 0
        finally:
            server.kill()


def test_the_preview_shows_warnings_and_leads_back_from_a_draft(judge, visit, site, course):
    site.add("other")
    course.write("problems/sum/statement.md", "$ n $\n")
    course.write("course.yaml", "title: Week #3\n")
    with judge.start("-C", course.root, "publish", "--serve", "--port", 0) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://127.0.0.1:\d+/", line)))
            page = visit(f"{url}sum.html").page
            warnings = page.get_by_role("status").inner_text()
            assert "statement.md:1: $ n $ is shown as text" in warnings
            assert "course.yaml:1: title: is read as 'Week'" in warnings
            course.write("course.yaml", "drafts: sum\n")
            page.get_by_role("link", name="All problems").click()
            page.get_by_role("link", name="other").wait_for()
            assert page.get_by_role("status").count() == 0
        finally:
            server.kill()


def test_a_port_that_is_taken(judge, course):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = judge("-C", course.root, "publish", "--serve", "--port", taken.getsockname()[1], status=2)
    assert "choose another with --port" in done.stderr
