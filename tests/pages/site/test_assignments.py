"""Assignments on the site: what is withheld until when, the deadlines, and the calendar."""

import re
import signal
from datetime import UTC, datetime, timedelta
from urllib.request import ProxyHandler, build_opener

import pytest
from markupsafe import Markup

from judge.service.sitefolder import write_site

COURSE = """\
title: Programming 1
zone: Europe/Lisbon
late: {penalty: 10%, per: 1d, cap: 50%}
slip_days: 2
assignments:
  zebra-week:
    title: Zebra week
    problems: [zebra]
    release: 2096-04-01 09:00
    due: 2096-04-17 23:59
    rubric: {zebra-style: 5}
  hw1:
    title: Week 1
    problems: [sum]
    release: 2020-02-01 09:00
    due: 2020-06-08 23:59
    closes: 2020-06-15 23:59
    extensions: {s003: 2020-06-27 12:34}
"""
RELEASE = "2096-04-01 09:00"


@pytest.fixture(autouse=True)
def term(site, course):
    course.write("course.yaml", COURSE)
    site.add("zebra", "title: Zebra stripes\nattachments: zebra.txt\n", "Zebra ![a](a.svg) ![b](../../art/zebra.svg)")
    course.write("problems/zebra/zebra.txt", "zebra\n")
    course.write("problems/zebra/a.svg", site.svg)
    course.write("art/zebra.svg", site.svg)
    course.write("testdata/zebra/sample/1.in", "zebra\n")
    course.write("testdata/zebra/sample/1.ans", "zebra\n")


def words(html):
    return Markup(html.replace("<dd", " <dd")).striptags()


def traces(folder):
    """The files and folders that tell of the second assignment, by their name or by any byte."""
    found = []
    for path in folder.rglob("*"):
        data = path.read_bytes().replace(b"\r\n ", b"") if path.is_file() else b""
        if re.search(rb"zebra|2096-?04", path.name.encode() + data, re.IGNORECASE):
            found.append(path.relative_to(folder).as_posix())
    return found


def test_an_assignment_is_withheld_until_its_release_and_removed_again(judge, course, tmp_path):
    out = tmp_path / "site"
    publish = ("-C", course.root, "publish", "--out", out)
    done = judge(*publish, status=0)
    assert f"The next release is zebra-week, at {RELEASE} Europe/Lisbon (UTC+01:00)" in done.stdout
    assert (traces(out), done.stderr) == ([], "")

    done = judge(*publish, "--at", RELEASE, status=0)
    assert f"Published 2 problems as of {RELEASE} Europe/Lisbon" in done.stdout
    assert "which is in the future" in done.stderr
    assert {"zebra.html", "calendar.ics", "downloads/zebra.zip", "shared/art/zebra.svg"} < set(traces(out))
    assert all(f"the site as of Sunday {RELEASE}" in page.read_text() for page in out.glob("*.html"))

    judge(*publish, status=0)
    assert traces(out) == []
    assert "Preview" not in (out / "index.html").read_text()


def test_the_time_is_read_in_the_course_s_zone(site, course):
    assert "zebra.html" not in site.build(at="2096-04-01 08:59:59").files
    assert "zebra.html" in site.build(at="2096-04-01T08:00Z").files
    assert list(site.build(at="1 Feb 2020").files) == ["booklet.html", "how-to-check.html", "index.html"]
    course.write("course.yaml", f"assignments: {{a: {{problems: [zebra], zone: Asia/Tokyo, release: {RELEASE}}}}}")
    assert "zebra.html" not in site.build(at="2096-04-01 08:59").files
    assert "zebra.html" in site.build(at=RELEASE).files


def test_a_bad_time(judge, course):
    done = judge("-C", course.root, "publish", "--out", "site", "--at", "soon", status=2)
    assert "--at: cannot use 'soon'; write a time such as" in done.stderr


@pytest.mark.parametrize(
    "link",
    [
        "[later](../zebra/statement.md#input)",
        '[later](zebra.html "Zebra")',
        "[later](../zebra/)",
        "[later](../../testdata/zebra/sample/1.in)",
        '<a href="../zebra/zebra.txt" title="Zebra">later</a>',
    ],
)
def test_a_link_to_an_unreleased_problem_keeps_only_its_words(site, course, link):
    assert "See <a>later</a>." in site.statement(f"Text\n\nSee {link}.")
    (warning,) = site.warnings()
    assert (warning.line, warning.message.partition(",")[0]) == (3, "zebra is not released yet")


def test_a_picture_of_an_unreleased_problem_is_refused(site, course):
    course.write("problems/sum/statement.md", "![a](../zebra/a.svg)")
    assert "statement.md:1: problems/zebra/a.svg is part of zebra, which is not released yet" in site.errors()[0]


@pytest.mark.parametrize("spec", ["unfinished: [", "groups: []", "validator: gone.py\ngroups: 3", b"\xff\x00"])
def test_an_unreleased_problem_may_be_broken(site, course, spec):
    course.write("problems/zebra/problem.yaml", spec)
    course.write("problems/zebra/statement.md", "$\\oops$")
    assert site.warnings() == []


def test_an_assignment_of_drafts_is_withheld(site, course):
    course.write("course.yaml", COURSE + "drafts: [zebra]\n")
    assert not any(b"zebra" in data.lower() for data in site.build(at=RELEASE).files.values())


def test_the_index_groups_problems_by_assignment(site, course):
    site.add("aside")
    index = site.build(at=RELEASE).files["index.html"].decode()
    found = re.findall(r'<h2[^>]*>(.*?)</h2>|<th scope="row"><a href="(\w+)', index)
    assert ["".join(pair) for pair in found] == ["Week 1", "sum", "Zebra week", "zebra", "Other problems", "aside"]
    assert "by hand: up to 5 for zebra-style" in index
    assert b"Not released" in site.build(with_drafts=True).files["zebra.html"]


@pytest.mark.parametrize("page", ["index.html", "sum.html", "booklet.html"])
def test_pages_give_the_deadlines_and_no_extension(site, page):
    text = words(site.page(page))
    assert "Due Monday 2020-06-08 23:59 Europe/Lisbon (UTC+01:00) Closes Monday 2020-06-15 23:59" in text
    assert "loses 10% of its score for every day or part of that, up to 50%." in text
    assert "You have 2 slip days for the whole term." in text
    assert not any(re.search(rb"s003|06-?27", data) for data in site.build().files.values())


@pytest.mark.parametrize(
    ("top", "own", "rule"),
    [
        ("", "", "Late work is not taken."),
        ("slip_days: 1", "", "Late work is not taken, unless your slip days cover it."),
        ("", "closes: 2d", "Late work loses no points. No work is taken after it closes."),
        ("late: {penalty: 5%}", "closes: 2020-06-08", "Late work is not taken."),
        ("late: {penalty: 2.5%, per: 90min}", "", "Late work loses 2.5% of its score for every 1 hour 30 minutes or"),
        ("grace: 15min", "", "Work that comes within 15 minutes after the deadline counts as on time. Late"),
    ],
)
def test_the_late_rule_in_words(site, course, top, own, rule):
    course.write("course.yaml", f"zone: UTC\n{top}\nassignments:\n a:\n  problems: [sum]\n  due: 2020-06-08\n  {own}")
    assert f"(UTC+00:00) {rule}" in words(site.page())


def test_the_calendar_is_folded_and_escaped(site, course):
    title = "Listas; árvores, \\ e " + "木" * 40
    course.edit("course.yaml", "title: Week 1", f"title: |\n      {title}\n      END:VEVENT")
    data = site.build().files["calendar.ics"]
    *rows, end = data.split(b"\r\n")
    assert end == b""
    assert all(len(row) <= 75 and row.decode().isprintable() for row in rows)
    lines = data.decode().replace("\r\n ", "").splitlines()
    assert rf"SUMMARY:Listas\; árvores\, \\ e {'木' * 40}\nEND:VEVENT is due (Programming 1)" in lines
    assert "DTSTART:20200608T225959Z" in lines
    assert lines.count("END:VEVENT") == 1
    assert site.build(at="2050-01-01").files["calendar.ics"] == data


def test_an_event_keeps_its_id_when_it_moves(site, course):
    def ids():
        return re.findall(rb"UID:(.*)\r", site.build(at=RELEASE).files["calendar.ics"])

    before = ids()
    course.edit("course.yaml", "title: Week 1", "title: First week")
    course.edit("course.yaml", "due: 2020-06-08", "due: 2020-06-09")
    assert ids() == before
    assert len(set(before)) == 2


def test_a_text_may_link_to_the_calendar_and_to_an_assignment(site):
    html = site.statement("[a](calendar.ics) [b](index.html#assignment-hw1)")
    assert re.findall(r'href="(.*?)"', html) == ["calendar.ics", "index.html#assignment-hw1"]


def test_the_preview_notices_a_release(judge, course):
    soon = datetime.now(UTC) + timedelta(seconds=6)
    course.edit("course.yaml", RELEASE, soon.isoformat(timespec="seconds"))
    with judge.start("-C", course.root, "publish", "--serve", "--port", 0) as server:
        try:
            url, is_released = "", False
            while not (url and is_released):
                line = server.stdout.readline()
                assert line
                url = url or "".join(re.findall(r"http://127.0.0.1:\d+/", line))
                is_released |= line.startswith("Built 2 problems")
            with build_opener(ProxyHandler({})).open(f"{url}calendar.ics") as response:
                assert response.headers.get_content_type() == "text/calendar"
                assert re.fullmatch(rb"BEGIN.*Zebra.*END:VCALENDAR\r\n", response.read(), re.DOTALL)
            server.send_signal(signal.SIGTERM)
            assert server.wait(60) == 0
        finally:
            server.kill()


def test_in_a_browser(site, course, visit, tmp_path):
    course.edit("problems/sum/problem.yaml", "points: 40", "points: 40\n    show: always")
    write_site(site.build(at=RELEASE).files, tmp_path / "site", pytest.fail)
    visit(tmp_path / "site/booklet.html").check()
