"""What staff take from the server, and what `judge grade` makes of it."""

import base64
import csv
import html
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.support.command import SUM
from tests.support.server import WRONG, until

DUE = {"sum": datetime(2020, 3, 1, 12, tzinfo=UTC), "word": datetime(2020, 3, 8, 12, tzinfo=UTC)}
COURSE = """\
title: CS 1
zone: UTC
late: {penalty: 10%, per: 1d, cap: 70%}
slip_days: 2
assignments:
  hw1: {title: Week 1, problems: [sum], due: 2020-03-01 12:00, extensions: {late@example.edu: 1d}}
  hw2: {title: Week 2, problems: [word], due: 2020-03-08 12:00, counts: last, weight: 2}
"""
WORD = 'groups: [{name: a, points: 50, tests: [{input: "1", answer: "Привет\\n"}]}]'
HELLO = "print('Привет')\n"
ODD = "../=Zoë:1"
STUDENTS = ("007", ODD, "best", "idle", "late")
# The scores of hw1 and hw2, and the total.
EXPECTED = {
    "007": ["100", "50", "200"],
    ODD: ["100", "50", "200"],
    "best": ["100", "0", "100"],
    "idle": ["0", "0", "0"],
    "late": ["100", "40", "180"],
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(response):
    assert response.status_code == 200, response.text
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def hand_in(server, key, problem, days_late, *files):
    """The clock cannot be set, so the time of receipt is."""
    user = server.user(key)
    sent = user.api("POST", "submissions", data={"problem": problem}, files=[("file", file) for file in files])
    assert sent.status_code == 202, sent.text
    number = sent.json()["id"]
    user.result(number)
    time = DUE[problem] + timedelta(days=days_late)
    with closing(sqlite3.connect(server.data / "judge.sqlite3", timeout=20)) as database, database:
        database.execute("UPDATE web_attempt SET received = ? WHERE id = ?", (f"{time:%Y-%m-%d %H:%M:%S}", number))


def a_term(serve, course):
    course.write("course.yaml", COURSE)
    course.write("problems/word/problem.yaml", WORD)
    course.write("problems/word/statement.md", "Greet.\n")
    server = serve(course, *STUDENTS)
    hand_in(server, "007", "sum", -1, ("work.zip", zipped({"project/sum.py": SUM, "__MACOSX/._sum.py": "\0"})))
    hand_in(server, "007", "word", 1.5, ("word.py", HELLO.encode("cp1251")))
    hand_in(server, ODD, "sum", -1, ("aux.py", SUM), ("Notes.txt", "one"), ("notes.txt", "other"))
    hand_in(server, ODD, "word", -1, ("für: dich?.py", HELLO.encode("utf-16")))
    hand_in(server, "best", "sum", -2, ("sum.py", SUM))
    hand_in(server, "best", "sum", 3.5, ("sum.py", WRONG))
    hand_in(server, "best", "word", -2, ("word.py", HELLO))
    hand_in(server, "best", "word", -1, ("word.py", "print(1)"))
    hand_in(server, "late", "sum", -1, ("sum.py", WRONG))
    hand_in(server, "late", "sum", 1.5, ("sum.py", SUM))
    hand_in(server, "late", "word", 2.5, ("word.py", HELLO))
    server.teacher.hand_in(SUM)
    return server


def test_a_teacher_leaves_with_everything(serve, course, judge, visit):
    server = a_term(serve, course)
    served = unzipped(server.assistant.post("staff/exports/grades.zip", assignment=["hw2", "hw1"]))
    total = server.teacher.post("staff/exports/total.csv", assignment=["hw1", "hw2"]).content
    assert {row[0]: row[2:] for row in rows(total)[1:]} == EXPECTED
    assert served["grades/total.csv"] == total
    assert server.teacher.post("staff/exports/grades.zip").status_code == 400
    assert server.assistant.post("staff/exports/everything.zip").status_code == 403
    the_lms_sheet_is_filled_in(server, visit)

    course.write("problems/word/problem.yaml", "groups: [")
    until(lambda: "Broken files" in server.teacher.text(""))
    export = unzipped(server.teacher.post("staff/exports/everything.zip"))
    course.write("problems/word/problem.yaml", WORD)
    assert not list(server.data.glob(".export*"))
    server.stop()

    it_holds_every_attempt_as_it_was_sent(export)
    the_grades_are_the_same(judge, course, export, served)
    what_differs_from_the_server_is_told(judge, course)
    a_damaged_export_costs_no_student_a_point(judge, course, export)


def the_lms_sheet_is_filled_in(server, visit):
    sheet = "Student,ID,SIS Login ID,Section,Week 1 (71),Week 2 (72),Term (73)\n    Points Possible,,,,10,10,100\n"
    sheet += "Student late,1,late@example.edu,A,,,\nStudent best,2,best@example.edu,A,3,,\nOther,3,other,A,,,\n"
    tab = server.teacher.browse(visit)
    tab.page.click(".masthead >> text=Exports")
    tab.check()
    tab.page.set_input_files("[name=sheet]", server.course.write(server.judge.folder / "canvas.csv", sheet))
    tab.page.fill("[name=column]", "Term")
    tab.page.click("text=Fill it in")
    with tab.page.expect_download() as saved:
        tab.page.click("text=Download upload.csv")
    assert [row[4:] for row in rows(saved.value.path().read_bytes())[2:]] == [
        ["10", "8", "90"],
        ["10", "0", "50"],
        ["", "", ""],
    ]
    told = tab.page.inner_text("#review")
    assert re.search(r"007.*matches no row of the gradebook", told)
    assert re.search(r"Other.*matches no submission", told)
    assert "changes from 3 to 10" in told
    tab.check()

    def fill(data, **fields):
        return server.assistant.post("staff/exports/gradebook", files={"sheet": ("mine.csv", data)}, **fields)

    filled = base64.b64decode(html.unescape(re.search(r'base64,([^"]+)', fill(sheet, assignment="hw2").text)[1]))
    assert rows(filled)[2][4:] == ["", "8", ""]
    unclear = fill(sheet.replace("Week", "Quiz"), assignment="hw2")
    assert unclear.status_code == 400
    assert re.search(r">mine\.csv:1: has 3 columns .* name one under Column", unclear.text)
    assert "is not a table of text" in fill(b"\0\1\2").text


def it_holds_every_attempt_as_it_was_sent(export):
    attempts = rows(export["records/attempts.csv"])
    assert len(attempts) == 12
    assert attempts[2][1:] == ["007", "word", "2020-03-10 00:00:00+00:00", "AC", "50.0", "attempts/007/word/2"]
    assert export["attempts/007/word/2/word.py"] == HELLO.encode("cp1251")
    assert [row[0] for row in rows(export["roster.csv"])] == ["id", *sorted(STUDENTS)]
    assert len({name.casefold() for name in export}) == len(export)
    assert not [name for name in export if re.search(r"\.\./|[:?]|/aux\.", name)]
    assert not [name for name, data in export.items() if b"scrypt" in data]


def grade(judge, course, download, assignment, status=0):
    options = ["--assignment", assignment, "--no-counterexamples"]
    done = judge("-C", course.root, "grade", download, *options, status=status)
    return done.stdout + done.stderr


def the_grades_are_the_same(judge, course, export, served):
    download = course.write(judge.folder / "export.zip", zipped(export))
    for assignment in ("hw2", "hw1"):  # the later first, although its slip days depend on the other
        assert "on the server" not in grade(judge, course, download, assignment)
    judge("-C", course.root, "total", status=0)
    for name in ("grades/hw1/grades.csv", "grades/hw2/grades.csv", "grades/total.csv"):
        assert (course.root / name).read_bytes() == served[name]
    written = {str(path.relative_to(course.root)) for path in course.root.glob("grades/*/**/*") if path.is_file()}
    for_later_gradings = {"overrides.yaml", "file-versions.json"}
    assert {name.rpartition("/")[2] for name in written - served.keys()} == for_later_gradings


def what_differs_from_the_server_is_told(judge, course):
    course.edit("course.yaml", "counts: last", "counts: best")
    course.edit("problems/word/problem.yaml", "50", "60")
    assert "earns 60, but earned 50 on the server" in grade(judge, course, judge.folder / "export.zip", "hw2")
    course.write("problems/word/problem.yaml", WORD)
    assert "counts, but attempt 8 did on the server" in grade(judge, course, judge.folder / "export.zip", "hw2")
    course.write(judge.folder / "plain/007/word.py", HELLO)
    assert "was last graded from a server's export" in grade(judge, course, judge.folder / "plain", "hw2")


def a_damaged_export_costs_no_student_a_point(judge, course, export):
    folder = judge.folder / "downloads" / "export"
    for name, data in export.items():
        course.write(folder / name, data)
    (folder / "attempts/late/sum/10/sum.py").unlink()
    assert "the export's copy of sum.py is missing" in grade(judge, course, folder, "hw1", status=3)
    assert rows((course.root / "grades/hw1/grades.csv").read_bytes())[-1] == ["late", "Student late", "JE", "JE"]
    assert "give its own zip or folder" in grade(judge, course, folder.parent, "hw1", status=2)
    course.write(folder / "judge-export.json", json.dumps({"format": 2}))
    assert "upgrade course-judge" in grade(judge, course, folder, "hw1", status=2)
