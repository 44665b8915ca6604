"""The live view, and the pages to which it leads."""

import sqlite3
import time
from contextlib import closing

from tests.support.command import SUM, SUM_SPEC
from tests.support.server import WRONG, in_days, until
from tests.support.staff import pages_of_people, section, words

COURSE = f"""\
title: CS 1
zone: UTC
assignments:
  hw1: {{title: Week 1, problems: [sum], due: {in_days(3)}, attempts: 5}}
"""
LIVE = "staff/assignments/hw1"
MARKUP = "<img src=x onerror=alert(1)>"
ORIGINAL = """\
import sys

def gather(stream):
    # splits everthing at the blanks
    pieces = []
    for row in stream:
        for piece in row.split():
            if piece.lstrip("-").isdigit():
                pieces.append(int(piece))
    return pieces

def accumulate(pieces):
    tally, place = 0, 0
    while place < len(pieces):
        tally = tally + pieces[place]
        place += 1
    return tally

print(accumulate(gather(sys.stdin)))
"""
CHECKER = """\
import sys
answer = open(sys.argv[2]).read().split()
sys.exit(1 if answer == ["47"] else 42)
"""


def test_a_teacher_follows_a_class_in_the_browser(serve, course, visit):
    course.write("course.yaml", COURSE)
    server = serve(course, *(f"s00{number}" for number in range(1, 7)))
    stuck = server.user("s001")
    numbers = [stuck.hand_in(f"# try {count}\n{WRONG}# {MARKUP}\n") for count in range(4)]
    server.user("s002").result(server.user("s002").hand_in(WRONG))
    server.user("s003").result(server.user("s003").hand_in(ORIGINAL))
    copier = server.user("s004")
    copier.post("problems/sum", code=SUM, action="trial")
    stuck.result(numbers[-1], final=True)

    tab = server.teacher.browse(visit)
    page = tab.page
    page.clock.install()
    page.click("text=Live view")
    assert "Nothing needs review" in page.inner_text("#review")
    assert page.locator("#stuck .who").all_inner_texts() == ["Student s001"]
    assert page.locator("#mistakes .who").all_inner_texts() == ["Student s001", "Student s002"]
    groups = [part.split() for part in page.locator("#not-started .people").all_inner_texts()]
    assert groups == [["Student", "s005", "Student", "s006"], ["Student", "s004"]]
    tab.check()
    copier.result(copier.hand_in(ORIGINAL.replace("tally", "total")))
    page.clock.fast_forward("02:00")
    until(lambda: page.clock.fast_forward("00:01") or "s004" not in page.inner_text("#not-started"))

    page.click("#stuck .badge")
    assert MARKUP in page.inner_text(".listing")
    assert page.locator("main img").count() == 0
    assert page.locator("details[open] .data pre").all_inner_texts() == ["40 7\n", "47\n"]
    tab.check()
    hidden = page.get_attribute("a:has-text('input of small/02')", "href")
    assert server.teacher.get(hidden).text == "40 7\n"
    assert server.teacher.get(f"{hidden}?answer=1").text == "47\n"
    assert stuck.get(hidden).status_code == 403

    page.click("text=What changed")
    assert (page.inner_text("del"), page.inner_text("ins")) == ("# try 2", "# try 3")
    tab.check(axe=False)
    page.click("text=Student s001")
    page.click("text=Override the score")
    page.fill("[name=points]", "half")
    page.fill("details[open] [name=reason]", "The method is right")
    page.click("details[open] >> text=Save")
    assert "as a number" in page.inner_text("[role=alert]")
    tab.errors.clear()  # Chromium logs the status of a refusal
    page.fill("[name=points]", "50")
    page.keyboard.press("Enter")
    assert "Score: sum 0 → 50" in page.inner_text(".note.good")
    tab.check()
    page.click("text=See the log")
    assert "The method is right" in page.inner_text("table")

    page.goto(server.address(f"{LIVE}/grades"))
    page.fill("#search input", "missing")
    assert page.locator("tbody th").all_inner_texts() == ["s005", "s006"]
    page.click("text=Similar programs")
    assert page.locator("main .who").all_inner_texts() == ["Student s003", "Student s004"]
    page.click("text=compare >> nth=0")
    assert all("accumulate" in side for side in page.locator(".side").all_inner_texts())
    assert page.locator(".match").count() > 20
    tab.check(axe=False)
    page.click(".masthead >> text=People")
    page.set_input_files("[name=roster]", course.write(course.root.parent / "class.csv", "id\ns001\ns007\n"))
    tab.check()
    page.click("text=See what it would change")
    page.click("text=Apply, and close 5 accounts")
    with page.expect_download() as download:
        page.click("text=Download links for the 1 without one")
    assert download.value.path().read_text().splitlines()[1].startswith("s007,,,http")


def test_faults_of_the_course_are_told_with_their_cause(serve, course):
    course.write("course.yaml", COURSE)
    course.write("problems/sum/check.py", CHECKER)
    course.spec(f"{SUM_SPEC}compare: checker\nchecker: check.py\n")
    server = serve(course, "s001")
    student, teacher = server.user("s001"), server.teacher
    number = student.hand_in(SUM)
    assert student.result(number)["verdict"] == "JE"
    review = section(teacher.text(LIVE), "review")
    assert "check.py" in review
    assert "Student s001" in review
    assert "check.py" in teacher.text(f"staff/attempts/{number}")

    def tries_after_retry():
        assert teacher.post(f"{LIVE}/retry").status_code == 303
        time.sleep(0.3)
        with closing(sqlite3.connect(server.data / "judge.sqlite3")) as database:
            return database.execute("SELECT failures FROM web_job").fetchone()[0]

    until(lambda: tries_after_retry() >= 5)  # by itself, the fifth try comes after six minutes

    course.spec(SUM_SPEC)
    until(lambda: student.submission(number)["verdict"] == "AC")
    assert "Nothing needs review" in teacher.text(LIVE)
    course.spec(SUM_SPEC.replace('"40 7\\n"', '"40 7\\n"\n        answer: "48\\n"'))
    until(lambda: "the reference itself gets only 60 of 100" in section(teacher.text(LIVE), "review"))
    assert "The problem has changed since" in teacher.text(f"staff/attempts/{number}")
    assert teacher.get(f"staff/attempts/{number}/tests/1").status_code == 404

    own = pages_of_people(teacher)["s001"]
    teacher.post(f"{own}/override", problem="sum", points="90", reason="By hand")
    teacher.post(f"{own}/extension", assignment="hw1", until="2d", reason="Illness")
    for old in ("problems/sum", "testdata/sum", "reference/sum.py"):
        (course.root / old).rename(course.root / old.replace("sum", "add"))
    course.write("course.yaml", COURSE.replace("hw1", "week1").replace("sum", "add"))
    until(lambda: teacher.get("staff/assignments/week1").ok)
    for path in ("", "staff/assignments/week1"):
        assert "The problem sum is not in the course, so its 1 attempt and 1 override cannot count" in teacher.text(
            path
        )
        assert "no assignment hw1 with a deadline" in teacher.text(path)
    assert "print(a + b)" in words(teacher.text(f"staff/attempts/{number}"))
    assert "Illness" in teacher.text(own).partition("What counts nowhere")[2]
    assert teacher.post(f"{own}/extension", assignment="hw1", remove="1", reason="Renamed").status_code == 303
    assert "no assignment hw1" not in teacher.text("")
