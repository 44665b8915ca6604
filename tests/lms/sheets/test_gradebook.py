"""Filling exported gradebooks, and writing grades.csv."""

import csv
import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.lms.sheets.apply import apply_sheets
from judge.lms.sheets.exports import grades_csv
from judge.lms.sheets.gradebook import Gradebook
from judge.lms.sheets.table import Sheet
from judge.model.errors import InputError
from judge.model.grades import ClassGrades, Mark, StudentGrade
from judge.model.intake import Intake, Student, Submission
from tests.support.downloads import problem

CANVAS = (
    "Student,ID,SIS User ID,Section,Quiz (9000),Homework (9001),Final Score\n"
    "    Points Possible,,,,5,10.00,(read only)\n"
)
MOODLE = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"


def grades_of(intake, scores):
    work = {submission.student: submission for submission in intake.submissions}
    marks = {
        s: Mark(problem="sum", score=scores.get(s.id, 0), max_score=100, submission=work.get(s.id))
        for s in intake.students
    }
    students = tuple(StudentGrade(student, (mark,)) for student, mark in marks.items())
    return ClassGrades(title="", problems=(problem("sum"),), students=students, review=intake.review)


@pytest.fixture
def fill(tmp_path):
    """Gives the filled sheet, the review list as text, and the intake. `scores` go by "ID" or "ID:NAME"."""

    def fill(sheet, source, scores, column=None, codec="utf-8", roster=None, extra=None):
        (tmp_path / "book.csv").write_bytes(sheet.encode(codec))
        (tmp_path / "roster.csv").write_text(roster or "")
        people = [key.partition(":") for key in scores]
        students = tuple(Student(id=key, name=name, folder=key) for key, _, name in people)
        work = tuple(Submission(student=s.id, problem="sum", path=s.id, program=None) for s in students)
        book = Gradebook.open(tmp_path / "book.csv", column)
        intake = Intake(source=source, students=students, submissions=work)
        intake = apply_sheets(intake, roster and tmp_path / "roster.csv", book)
        by_id = {key.partition(":")[0]: score for key, score in scores.items()} | (extra or {})
        data, review = book.fill(grades_of(intake, by_id))
        return data.decode(codec), "\n".join(f"{r.path} {r.reason}" for r in (*intake.review, *review)), intake

    return fill


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_the_target_cells_change(fill, codec, end):
    sheet = CANVAS + '"Un, É ""1""",1001,001,"A\nB",3.00,{},9\n\n Two ,1002,1E5,,,"{}",\nThree,1003{}'
    sheet = sheet.replace("\n", end)
    filled, review, _ = fill(
        sheet.format("", "", ""), "canvas", {"1001": 85, "1002": 0, "1003": 100}, "homework", codec
    )
    assert (filled, review) == (sheet.format("8.5", "0", ",,,,10"), "")


def test_what_is_left_alone_or_replaced_is_listed(fill):
    rows = 'A,1,,,,7,\nB,2,,,,EX,\nC,3,,,,6,\nD,4,,,,{},\nE,5,,,,5.00,\n"Student, Test",6,,,,,\n'
    scores = {"1": None, "2": 100, "4": 100, "5": 50, "9:c": 100}
    filled, review, _ = fill(CANVAS + rows.format(2), "canvas", scores, "9001")
    assert filled == CANVAS + rows.format(10)
    assert review.splitlines() == [
        "9 c (9) matches no row of the gradebook, and is not in upload.csv; line 5 has C (3), but the ids differ",
        "book.csv:5 C (3) matches no submission, so the cell was left as it was",
        "book.csv:3 A (1) has a judge error, so the cell was left as 7",
        "book.csv:4 B (2) is excused, so the cell was left as EX",
        "book.csv:6 the grade of D (4) changes from 2 to 10",
    ]


def test_a_letter_grade_is_replaced_and_a_remark_stays(fill):
    rows = "A,1,,,,{},\nB,2,,,,N/A,\nC,3,,,,sick,\n"
    filled, review, _ = fill(CANVAS + rows.format("B+"), "canvas", dict.fromkeys("123", 100), "9001")
    assert filled == CANVAS + rows.format(10)
    for words in ("changes from B+ to 10", "left as N/A", "left as sick"):
        assert words in review


def test_a_roster_of_student_numbers_with_a_canvas_download(fill):
    rows = "A One,11,501,,,{},\nB Two,12,502,,,4,\nC Three,13,503,,,{},\n"
    roster = "id,name\n501,A One\n502,B Two\n503,C Three\n"
    filled, review, intake = fill(
        CANVAS + rows.format("", ""), "canvas", {"11:nick": 100}, "9001", roster=roster, extra={"503": 30}
    )
    assert filled == CANVAS + rows.format(10, 3)
    assert [student.id for student in intake.students] == ["11", "502", "503"]
    assert "B Two (12) has nothing to grade, so the cell was left as 4" in review


def test_a_canvas_group_through_the_roster(fill):
    rows = "A One,11,501,,,{0},\nB Two,12,502,,,{0},\n"
    roster = "id,name,team\n11,A One,Team 1\n12,B Two,Team 1\n"
    assert fill(CANVAS + rows.format(""), "canvas", {"11:team1": 90}, "9001", roster=roster, extra={"12": 90})[
        0
    ] == CANVAS + rows.format(9)


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("Student,ID,Section,HW (1)\nPunkte,,,1.00E+01\nA,s1,,{}\n", "3.33"),
        ("Student;ID;Section;HW (1)\nPoints Possible;;;10,00\nA;s1;;{}\n", "3,33"),
        ('Student,ID,Section,HW (1)\nPoints Possible,,,"1,000.00"\nA,s1,,{}\n', "333.3"),
        ("Student;ID;Section;HW (1)\nPoints Possible;;;1.000,00\nA;s1;;{}\n", "333,3"),
        ("Title\n\nLastName,FirstName,ID,Section,HW (1)\n,,,,Muted\nPoints Possible,,,,20\nA,B,s1,,{}\n", "6.67"),
        (
            'Last Name\tUsername\tTotal [Total Pts: up to 9 Score] |1\t"HW [Total Pts: 50 Score] |2"\nA\ts1\t0\t{}\n',
            "16.67",
        ),
        ("Username,HW Points Grade <Numeric MaxPoints:12.5 Weight:3>,End-of-Line Indicator\n#s1,{},#\n", "4.17"),
        (
            'ID,Anmeldename,Bewertung,Bestwertung,Am (Abgabe),Am (Bewertung)\n" "Teilnehmer/in7,s1,{},"30,00",-,-\n',
            "10",
        ),
        (
            'ID,Anmeldename,Bewertung,Bestwertung,Am (Abgabe),Am (Bewertung)\n" "Teilnehmer/in7,s1,{},"10,00",-,-\n',
            '"3,33"',
        ),
    ],
)
def test_grades_are_scaled_and_spelled_as_the_sheet_does(fill, sheet, expected):
    assert fill(sheet.format(""), "folder", {"s1": 33.33})[:2] == (sheet.format(expected), "")


def test_a_sheet_without_a_maximum_gets_the_total(fill):
    filled, review, _ = fill("id,HW\ns1,\n", "folder", {"s1": 62.5}, "hw")
    assert filled == "id,HW\ns1,62.5\n"
    assert "without scaling" in review


@pytest.mark.parametrize(
    ("sheet", "column", "message"),
    [
        (CANVAS, None, r'2 columns that could take the grades: "Quiz \(9000\)", "Homework \(9001\)"; .*--column'),
        (CANVAS, "Final Score", r'no column "Final Score".*"Quiz \(9000\)"'),
        (CANVAS.replace("Quiz", "Homework"), "Homework", "2 columns"),
        ("id,name,a,b\ns1,,,\n", None, r'"a", "b"; name one with --column'),
        (CANVAS.replace("10.00", "#REF!") + "A,1\n", "9001", '"#REF!" as the maximum'),
        ("a,b\n1,2\n", None, "is not a gradebook"),
        (MOODLE.replace("Maximum Grade", "Scale") + "Participant 1,A\n", None, "graded on a scale"),
    ],
)
def test_refusals(fill, sheet, column, message):
    with pytest.raises(InputError, match=message):
        fill(sheet, "folder", {}, column)


def test_moodle_teams_and_times(fill):
    rows = (
        'Participant 7,A One,Submitted for grading,Blue,{},20.00,"Monday, March 2, 2026, 9:00 PM",-\n'
        "Participant 8,B Two,Submitted for grading - 2 hours late,Red,{},20.00,03/02/26 21:00,-\n"
        "Participant 9,C Three,Draft (not submitted),Red,{},20.00,-,-\n"
    )
    # The team Red has the same number as a participant in another team.
    filled, review, intake = fill(
        MOODLE + rows.format("", "", ""), "moodle", {"7:Red": 0, "3:Blue": 0}, extra={"7": 100, "8": 50, "9": 50}
    )
    assert filled == MOODLE + rows.format(20, 10, 10)
    work = {s.student: (s.path, s.time, s.late) for s in intake.submissions}
    assert work == {"7": ("3", datetime(2026, 3, 2, 21), False), "8": ("7", None, True), "9": ("7", None, False)}
    assert intake.students[1].folder == "B Two_8_assignsubmission_file"
    assert "could not be read" in review
    assert "draft" in review


def test_a_moodle_number_under_another_name_gets_no_grade_and_no_feedback(fill):
    sheet = MOODLE + "Participant 7,A One,,,,20,-,-\n"
    filled, review, intake = fill(sheet, "moodle", {"7:Red": 100})
    assert (filled, intake.students[0].folder) == (sheet, "")
    assert "line 2 has that id, but for A One" in review


def test_equal_names_in_brightspace_wait_for_the_roster(fill):
    sheet = (
        "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:10>\n"
        "#01,Name,Same,{}\n#02,Name,Same,{}\n#03,Else,Some,{}\n"
    )
    scores = {"71:Same Name": 10, "72:Same Name": 20, "73:Some Else": 30}
    filled, review, _ = fill(sheet.format("", "", ""), "brightspace", scores)
    assert filled == sheet.format("", "", 3)
    assert review.count("fit equally well") == 2
    filled, _, _ = fill(sheet.format("", "", ""), "brightspace", scores, roster="id,OrgDefinedId\n71,02\n72,01\n")
    assert filled == sheet.format(2, 1, 3)


CELLS = st.text('ab1é,;\t"\n ', max_size=6)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_an_edit_agrees_with_the_csv_module(tmp_path_factory, cells, separator, quoting):
    def written(rows):
        out = io.StringIO()
        csv.writer(out, delimiter=separator, quoting=quoting).writerows([["id", "x", "y"], *rows])
        return out.getvalue().encode()

    rows = [[f"s{n}", *pair] for n, pair in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / "edited.csv"
    path.write_bytes(written(rows))
    table = Sheet(path)
    assert [row.cells for row in table.rows[1:]] == [[" ".join(cell.split()) for cell in row] for row in rows]
    edited = table.edited(1, {table.rows[-1].line: "1,5"}).decode()
    rows[-1][1] = "1,5"
    assert list(csv.reader(io.StringIO(edited, newline=""), delimiter=separator))[1:] == rows


def sheet_for(people, scores):
    students = tuple(Student(id=key, name=name) for key, name in people.items())
    return grades_csv(grades_of(Intake(source="folder", students=students, submissions=()), scores))


def test_grades_csv_keeps_ids_and_never_shows_a_judge_error_as_a_number():
    data = sheet_for({"001001": "One, A", "1E5": ""}, {"001001": 62.5, "1E5": None})
    assert data == b'id,name,sum,total\r\n001001,"One, A",62.5,62.5\r\n1E5,,JE,JE\r\n'


def test_grades_csv_tells_excel_that_it_is_utf8():
    assert sheet_for({"s1": "É"}, {}).startswith("\ufeffid,name,sum,total\r\ns1,É,".encode())


@given(st.text("=+-@\t\r\n ;,\"a'", max_size=8))
def test_grades_csv_holds_no_formula(text):
    data = sheet_for({text: text}, {}).decode()
    assert len(list(csv.reader(io.StringIO(data)))) == 2
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(data), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
