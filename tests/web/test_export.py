"""What staff take from the server, and what `judge grade` makes of it."""

import base64
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from judge.model.errors import InputError
from tests.support.command import SUM
from tests.support.exports import grading, rows, unzipped, zipped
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


def test_a_teacher_leaves_with_everything(serve, course, judge):
    server = a_term(serve, course)
    teacher = server.teacher
    served = unzipped(teacher.post("staff/exports/grades.zip", assignment=["hw2", "hw1"]).content)
    total = teacher.post("staff/exports/total.csv", assignment=["hw1", "hw2"]).content
    assert {row[0]: row[2:] for row in rows(total)[1:]} == EXPECTED
    assert served["grades/total.csv"] == total
    assert teacher.post("staff/exports/grades.zip").status_code == 400
    the_lms_sheet_is_filled_in(teacher)

    course.write("problems/word/problem.yaml", "groups: [")
    until(lambda: "Broken files" in teacher.text(""))
    download = course.write(judge.folder / "export.zip", teacher.post("staff/exports/everything.zip").content)
    assert not list(server.data.glob(".export*"))
    server.stop()
    course.write("problems/word/problem.yaml", WORD)

    it_holds_every_attempt_as_it_was_sent(unzipped(download.read_bytes()))
    with grading(judge, course) as grade:
        the_grades_are_the_same(grade, course, download, served)
        what_differs_from_the_server_is_told(grade, course, download)
        a_damaged_export_costs_no_student_a_point(grade, course, download)
        the_servers_override_is_not_held_against_an_earlier_grading(grade, course, download)
        a_course_may_have_no_assignments(grade, course, download)


def the_lms_sheet_is_filled_in(teacher):
    sheet = "Student,ID,SIS Login ID,Section,Week 1 (71),Week 2 (72),Term (73)\n    Points Possible,,,,10,10,100\n"
    sheet += "Student late,1,late@example.edu,A,,,\nStudent best,2,best@example.edu,A,3,,\nOther,3,other,A,,,\n"

    def fill(data, **fields):
        return teacher.post("staff/exports/gradebook", files={"sheet": ("mine.csv", data)}, **fields).text

    def cells(page):
        return [row[4:] for row in rows(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))[2:]]

    page = fill(sheet, column="Term")
    assert cells(page) == [["10", "8", "90"], ["10", "0", "50"], ["", "", ""]]
    assert re.search(r"007.*matches no row of the gradebook", page)
    assert re.search(r"Other.*matches no submission", page)
    assert "changes from 3 to 10" in page
    assert cells(fill(sheet, assignment="hw2")) == [["", "8", ""], ["3", "0", ""], ["", "", ""]]
    unclear = fill(sheet.replace("Week", "Quiz"), assignment="hw2")
    assert re.search(r">mine\.csv:1: has 3 columns .* name one under Column", unclear)
    assert "is not a table of text" in fill(b"\0\1\2")


def it_holds_every_attempt_as_it_was_sent(export):
    attempts = rows(export["records/attempts.csv"])
    assert len(attempts) == 12
    assert attempts[2][1:] == ["007", "word", "2020-03-10 00:00:00+00:00", "AC", "50.0", "attempts/007/word/2"]
    assert export["attempts/007/word/2/word.py"] == HELLO.encode("cp1251")
    assert [row[0] for row in rows(export["roster.csv"])] == ["id", *sorted(STUDENTS)]
    assert len({name.casefold() for name in export}) == len(export)
    assert not [name for name in export if re.search(r"\.\./|[:?]|/aux\.", name)]
    assert not [name for name, data in export.items() if b"scrypt" in data]


def the_grades_are_the_same(grade, course, download, served):
    """Also with the export's roster, and with the later assignment first, whose slip days depend on the other."""
    roster = course.write(download.with_name("class.csv"), unzipped(download.read_bytes())["roster.csv"])
    for assignment, options in (("hw2", {}), ("hw1", {}), ("hw2", {"roster": roster})):
        assert "server" not in grade(download, assignment, **options)[1]
        name = f"grades/{assignment}/grades.csv"
        assert (course.root / name).read_bytes() == served[name]
    written = {str(path.relative_to(course.root)) for path in course.root.glob("grades/*/**/*") if path.is_file()}
    for_later_gradings = {"overrides.yaml", "file-versions.json"}
    assert {name.rpartition("/")[2] for name in written - served.keys()} == for_later_gradings


def what_differs_from_the_server_is_told(grade, course, download):
    course.write("problems/word/problem.yaml", WORD.replace("50", "60"))
    assert "007: earns 60, but earned 50 on the server" in grade(download, "hw2")[1]
    course.write("problems/word/problem.yaml", WORD)

    course.edit("course.yaml", "counts: last", "counts: best")
    course.edit("course.yaml", "example.edu: 1d", "example.edu: 2d")
    totals, told = grade(download, "hw2")
    assert (totals["best"], totals["late"]) == (50, 45)
    assert "best: counts, but attempt 8 did on the server" in told
    assert "grade folders leave other slip days to 1 student (late)" in told

    plain = course.write(download.with_name("plain") / "007/word.py", HELLO).parents[1]
    assert "was last graded from a server's export" in grade(plain, "hw2")[1]
    course.edit("course.yaml", "hw2:", "second:")
    with pytest.raises(InputError, match="has no assignment second; it has hw1, hw2"):
        grade(download, "second")


def a_damaged_export_costs_no_student_a_point(grade, course, download):
    folder = download.with_name("downloads") / "export"
    for name, data in unzipped(download.read_bytes()).items():
        course.write(folder / name, data)
    (folder / "attempts/late/sum/10/sum.py").unlink()
    totals, told = grade(folder, "hw1")
    assert (totals["late"], totals[ODD]) == (None, 100)
    assert "the export's copy of sum.py is missing" in told
    with pytest.raises(InputError, match="give its own zip or folder"):
        grade(folder.parent, "hw1")
    for manifest, cause in (('{"format": 2}', "upgrade course-judge"), ('{"format": 1}', "is damaged")):
        course.write(folder / "judge-export.json", manifest)
        with pytest.raises(InputError, match=cause):
            grade(folder, "hw1")


def the_servers_override_is_not_held_against_an_earlier_grading(grade, course, download):
    grade(course.write(download.with_name("older") / "best/sum.py", WRONG).parents[1], "hw1")
    export = unzipped(download.read_bytes())
    manifest = json.loads(export["judge-export.json"])
    manifest["overrides"] = [{"student": "best", "problem": "sum", "score": 100, "reason": "agreed"}]
    later = course.write(download.with_name("later.zip"), zipped(export | {"judge-export.json": json.dumps(manifest)}))
    for _ in range(2):
        assert "override" not in grade(later, "hw1")[1]


def a_course_may_have_no_assignments(grade, course, download):
    export = unzipped(download.read_bytes())
    manifest = json.loads(export["judge-export.json"])
    manifest["assignments"] = {"all": {"extensions": {"007": "2020-03-11T00:00:00Z"}}}
    course.write(download, zipped(export | {"judge-export.json": json.dumps(manifest)}))
    course.write("course.yaml", "title: CS 1")
    course.write("policy.yaml", "{due: 2020-03-08 12:00, zone: UTC, late: {penalty: 10%}}")
    totals, _ = grade(download, None, out=download.with_name("out"))
    assert totals == {"007": 150, ODD: 150, "best": 150, "idle": 0, "late": 135}
