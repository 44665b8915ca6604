"""Marks by hand, through the real command."""

import csv
import shutil

import pytest

from tests.support.classroom import READ, RIGHT, SMALL_ONLY
from tests.support.grades import text_of

COURSE = """\
zone: Europe/Lisbon
slip_days: 2
assignments:
  hw1: {title: Week 1, problems: [sum], due: 2099-07-01 23:59, rubric: {style: 10}}
"""
HEADER = "student,item,points,file,line,comment\n"


@pytest.fixture
def grade(room):
    room.course.write("course.yaml", COURSE)

    def run(rows=None, *more, status=0):
        if rows is not None:
            room.course.write(room.out / "marks.csv", HEADER + rows)
        return room.grade("--assignment", "hw1", *more, status=status)

    return run


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def reasons(room):
    return [item["reason"] for item in room.results()["review"]]


def test_an_item_is_pending_until_it_is_marked(room, grade, tmp_path):
    room.hand_in(**{"001": RIGHT, "002": SMALL_ONLY})
    sheets = ("--roster", room.course.write(tmp_path / "roster.csv", "id,name\n001,A\n002,B\n003,C\n"))
    sheets += ("--gradebook", room.course.write(tmp_path / "book.csv", "id,HW\n001,\n002,\n003,\n"), "--column", "HW")
    grade(None, *sheets)
    assert table(room.out / "marks.csv")[1:] == [[id_, "style", "", "", "", ""] for id_ in ("001", "002", "003")]
    assert table(room.out / "grades.csv") == [
        ["id", "name", "sum", "style", "total"],
        ["001", "A", "100", "pending", "pending"],
        ["002", "B", "40", "pending", "pending"],
        ["003", "C", "0", "0", "0"],
    ]
    assert sum("style is pending for 2 students" in reason for reason in reasons(room)) == 1
    assert not any("judge error" in reason for reason in reasons(room))

    filled = b"student;item;points\r\n1;style;7,5\r\n2;style;\r\n"
    room.course.write(room.out / "marks.csv", filled)
    grade(None, *sheets)
    assert (room.out / "marks.csv").read_bytes() == filled
    assert room.totals() == {"001": "107.5", "002": "pending", "003": "0"}
    assert table(room.out / "upload.csv")[1:] == [["001", "107.5"], ["002", ""], ["003", ""]]
    text = text_of(room.out / "feedback/001.html")
    assert "Assignment Week 1 Deadline 2099-07-01 23:59 Europe/Lisbon (UTC+01:00)" in text
    assert "0 used on this assignment, 2 left" in text and "107.5 / 110" in text
    assert "not marked yet pending / 10" in text_of(room.out / "feedback/002.html")


def test_comments_stand_in_their_places_and_are_flagged_when_their_file_changes(room, grade):
    room.hand_in(s001=RIGHT + "# end\n", s002=RIGHT)
    grade()
    rows = (
        "s001,,,,,Overall.\ns001,style,5,,,On style.\ns001,sum,,,,On sum.\ns001,,,SUM.py,,On the file.\n"
        "s001,style,,s001\\sum.py,1,<b>One</b>\ns001,,,,3,Three.\ns002,style,5,sum.py,2,Theirs.\n"
    )
    room.hand_in(s002=SMALL_ONLY)  # between the marking and the next grading
    grade(rows)
    page = room.out / "feedback/s001.html"
    order = [
        "Overall.",
        "On style.",
        "Total",
        "On sum.",
        "a, b = map",
        "<b>One</b>",
        "print(a",
        "# end",
        "Three.",
        "On the file.",
    ]
    places = [text_of(page).index(part) for part in order]
    assert places == sorted(places)
    assert "has changed" not in text_of(page) and "Theirs" not in text_of(page)
    assert "has changed since" in text_of(room.out / "feedback/s002.html")

    room.hand_in(s001=READ.strip() + "; print(a + b)\n")  # line 3 is gone
    for _ in range(2):
        grade()
        assert sum("has changed since" in reason for reason in reasons(room)) == 4
    assert text_of(page).count("has changed since") == 3 and "Comment on sum.py, line 3 Three." in text_of(page)

    shutil.rmtree(room.work / "s002")
    grade("s001,style,5,sum.py,1,Read again.\ns002,style,5,,,\n")
    assert "has changed" not in text_of(page)
    assert any("s002 is not in this grading" in reason for reason in reasons(room))


def test_mistakes_are_told_together_before_anything_is_judged(room, grade):
    room.hand_in(s001=RIGHT)
    rows = "s001,style,1,,,\nS001,style,1,,,\ns009,style,1,,,\ns001,,,sun.py,1,Hm\ns001,,,sum.py,3,Hm\ns008,style,,,,\n"
    said = " ".join(grade(rows, status=2).stderr.split())
    for part in (
        ":3: style is marked twice",
        ":4: there is no student s009",
        ":5: s001 has no file",
        ":6: line 3 is past",
    ):
        assert f"marks.csv{part}" in said
    assert "did you mean sum.py?" in said and "s008" not in said
    assert [path.name for path in room.out.iterdir()] == ["marks.csv"]
