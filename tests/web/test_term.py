"""A small term through the browser and the API. `judge grade` on its export gives the server's grades."""

import html
import re
import time
from datetime import UTC, datetime

from tests.support.command import SUM
from tests.support.exports import grading, rows, unzipped
from tests.support.server import WRONG, until

COURSE = """\
title: CS 1
zone: UTC
late: {penalty: 20%, per: 1d}
slip_days: 1
assignments:
  hw1: {title: Week 1, problems: [sum], due: DUE, rubric: {style: 10}}
  hw2: {title: Week 2, problems: [one], due: DUE, counts: last}
"""
COMMENT = "Why stop at 30?"
# s001 spends the slip day on hw1, and s002, who has an extension there, on hw2.
TOTALS = {
    "s001": ["109", "40", "149"],
    "s002": ["107.5", "50", "157.5"],
    "s003": ["59", "0", "59"],
    "s004": ["0", "5", "5"],
}


def test_the_export_of_a_term_gives_the_same_grades(serve, course, judge, visit):
    course.write("course.yaml", COURSE.replace("DUE", "2100-01-01 12:00"))
    course.write("problems/one/problem.yaml", 'groups: [{name: a, points: 50, tests: [{input: "1", answer: "1\\n"}]}]')
    course.write("problems/one/statement.md", "Print 1.\n")
    server = serve(course, *TOTALS)
    students_hand_in(server, visit)
    tab = server.teacher.browse(visit, "staff/exports")
    staff_extend_override_and_mark(server, tab.page)
    served, download = staff_export(tab, judge.folder)
    assert {row[0]: row[2:] for row in rows(served["grades/total.csv"])[1:]} == TOTALS
    for name in ("hw1", "hw2"):
        assert (
            server.teacher.api("GET", f"assignments/{name}/grades.csv").content == served[f"grades/{name}/grades.csv"]
        )
    server.stop()

    judge.env["JUDGE_CACHE_DIR"] = str(judge.folder / "another cache")
    judge("-C", course.root, "grade", download, "--assignment", "hw2", "--no-counterexamples", status=0)
    with grading(judge, course) as grade:
        assert "server" not in grade(download, "hw1")[1]
        assert "to review" not in judge("-C", course.root, "total", status=0).stdout
        all_is_as_on_the_server(course, download, served)
        the_teachers_own_files_go_first(grade, course, download)


def all_is_as_on_the_server(course, download, served):
    for name in ("grades/hw1/grades.csv", "grades/hw2/grades.csv", "grades/total.csv"):
        assert (course.root / name).read_bytes() == served[name]
    for key in TOTALS:
        name = f"grades/hw1/feedback/{key}.html"
        assert comments((course.root / name).read_bytes()) == comments(served[name])
    assert COMMENT in comments(served["grades/hw1/feedback/s003.html"])[-1]
    assert "Only large numbers fail" in (course.root / "grades/hw1/feedback/s003.html").read_text()
    assert "s003,Student s003" in unzipped(download.read_bytes())["roster.csv"].decode()
    assert "Was ill" in unzipped(download.read_bytes())["records/log.csv"].decode()


def students_hand_in(server, visit):
    first, second, third = map(server.user, ("s001", "s002", "s003"))
    page = first.browse(visit, "problems/sum").page
    page.fill("[name=code]", WRONG)
    page.click("button:text('Hand in')")
    page.wait_for_selector("#result .badge:text('wrong answer')")
    third.result(third.hand_in(WRONG))
    third.hand_in("print(1)", "one", "one.py")
    third.result(third.hand_in("print(2)", "one", "one.py"))

    due = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
    server.course.write("course.yaml", COURSE.replace("DUE", due))
    until(lambda: "2100" not in server.teacher.text("staff/exports"))
    time.sleep(1.1)  # lateness counts in whole seconds
    for student in (first, second):
        student.result(student.hand_in(SUM))
        student.result(student.hand_in("print(1)", "one", "one.py"))


def staff_extend_override_and_mark(server, page):
    def grant(key, summary, **fields):
        page.goto(server.address(re.search(rf'href="([^"]+)">{key}<', server.teacher.text("staff/people"))[1]))
        form = page.locator("details", has_text=summary)
        form.locator("summary").click()
        for name, value in fields.items():
            if name == "how":
                form.locator(f"[value={value}]").check()
            else:
                form.locator(f"[name={name}]").fill(value)
        form.locator("button:text('Save')").click()
        page.wait_for_selector(".note.good")

    grant("s002", "Give an extension for hw1", until="2d", reason="Was ill")
    grant("s003", "Override the score for sum", points="55", reason="Only large numbers fail")
    grant("s004", "Override the score for one", how="add", points="5", reason="Shown in the lab")

    for key, style in (("s001", "9"), ("s002", "7.5"), ("s003", "4")):
        page.goto(server.address(server.teacher.post("staff/marking/hw1/next").headers["Location"]))
        page.wait_for_selector("#keys")
        assert key in page.inner_text("h1")
        page.fill("[name=points-style]", style)
        page.fill("[name=remark]", f"To {key}, on the whole.")
        if key == "s003":
            page.click(".line:nth-child(2) code")
            page.keyboard.type(COMMENT)
        page.click("button:text-is('Save')")
        page.wait_for_selector(".note.good:has-text('Saved for')")


def staff_export(tab, folder):
    page = tab.page

    def saved(button):
        with page.expect_download() as download:
            page.click(f"text={button}")
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        tab.errors[:] = [error for error in tab.errors if ".zip: net::ERR_ABORTED" not in error]  # no page follows
        return path

    page.click(".masthead >> text=Exports")
    tab.check()
    served, everything = unzipped(saved("Download the zip").read_bytes()), saved("Download everything")
    sheet = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"id,Week 1,Week 2\ns002,,\ns009,,\n"}
    page.set_input_files("[name=sheet]", sheet)
    page.click("text=Fill it in")
    assert saved("Download upload.csv").read_text() == "id,Week 1,Week 2\ns002,107.5,50\ns009,,\n"
    assert "s009" in page.inner_text("#review")
    tab.check(axe=False)
    return served, everything


def comments(page):
    found = re.findall(r'<div class="[^"]*\bcomment\b.*?</div>', page.decode(), flags=re.DOTALL)
    return [html.unescape(text) for text in found]


def the_teachers_own_files_go_first(grade, course, download):
    files = {
        "grades/hw1/overrides.yaml": "overrides: [{student: S003@example.edu, problem: sum, score: 60, reason: Fair}]",
        "grades/hw1/marks.csv": "student,item,points\ns001,style,10\n",
    }
    for name, text in files.items():
        course.write(name, text)
    totals, told = grade(download, "hw1")
    assert totals == {"s001": 110, "s002": 107.5, "s003": 64, "s004": 0}
    assert "s003: the override for sum counts in place of the server's, which sets 55" in told
    assert "s001: the points for style count in place of the server's 9" in told
    assert {name: (course.root / name).read_text() for name in files} == files
