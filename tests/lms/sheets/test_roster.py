"""Rosters as people save them, and pairing their rows with a download's students."""

import pytest

from judge.lms.sheets.apply import apply_roster
from judge.model.errors import InputError
from judge.model.intake import Intake, Student, Submission
from tests.support.downloads import zipped


@pytest.fixture
def apply(tmp_path):
    def apply(sheet, students=None, source="folder"):
        path = tmp_path / "roster.csv"
        path.write_bytes(sheet if isinstance(sheet, bytes) else sheet.encode())
        students = tuple(Student(id=key, name=name) for key, name in (students or {"001001": ""}).items())
        work = tuple(Submission(student=s.id, problem="sum", path=s.id, program=None) for s in students)
        return apply_roster(Intake(source=source, students=students, submissions=work), path)

    return apply


def names(intake):
    return {student.id: student.name for student in intake.students}


@pytest.mark.parametrize(
    "sheet",
    [
        "id,name\n001001,Étudiant Un\n002,Student Two\n".encode("utf-8-sig"),
        "id;name\r\n001001;Étudiant Un\r\n002;Student Two\r\n".encode("cp1252"),
        "id\tname\r\n001001\tÉtudiant Un\r\n002\tStudent Two".encode("utf-16"),
        "id\tname\n001001\tÉtudiant Un\n002\tStudent Two\n".encode("utf-16-be"),
        "sep=;\nid;name\n001001;Étudiant Un\n002;Student Two\n",
        'Class list, spring\n\n;;\n; Student ID ;Full Name\r;="001001";"Étudiant Un"\r;;\r;\'002;Student Two\r',
        "Last Name,First Name,Email,Username\nUn,Étudiant,s1@example.edu,001001\nTwo,Student,s2@example.edu,002\n",
        "Kennung,Name\n001001,Étudiant Un\n002,Student Two\n002,Student Two\n",
        "002,Student Two\n001001,Étudiant Un\n",
        "Numer,Osoba\n002,Student Two\n001001,Étudiant Un\n",
        "id,name\n001001,Étudiant Un\nid,name\n002,Student Two\nTotal,\n",
    ],
)
def test_the_same_students_however_it_is_saved(apply, sheet):
    intake = apply(sheet)
    assert names(intake) == {"001001": "Étudiant Un", "002": "Student Two"}
    [item] = intake.review
    assert item.student == "002"
    assert "handed in nothing" in item.reason


def test_ids_are_text_and_near_misses_are_only_pointed_out(apply):
    intake = apply("id,name\n1001,A\n100000,B\nS3,C\nZoë,D\n", dict.fromkeys(["001001", "1E5", "s3", "Zoe\u0308"], ""))
    assert names(intake) == {"001001": "", "100000": "B", "1001": "A", "1E5": "", "Zoe\u0308": "D", "s3": "C"}
    assert "line 2 has A (1001), but the ids differ" in intake.review[0].reason
    assert [item.student for item in intake.review] == ["001001", "1E5", "1001", "100000"]


def test_ids_that_a_data_frame_made_into_floats(apply):
    assert names(apply("id,name\n1001.0,A\u00a0One\n1002.0,B\n", {"1001": ""})) == {"1001": "A One", "1002": "B"}


def test_names_pair_only_when_equal_and_unique(apply):
    sheet = 'id,name\ns1,"One, Student"\ns2,Same Name\ns3,Same Name\ns4,Student Fourth\n'
    intake = apply(sheet, {"71": "Student One", "72": "Same Name", "74": "Student Four"}, "brightspace")
    assert {s.id: s.aliases for s in intake.students} == {"71": ("s1",), "72": (), "74": (), "s4": ("s4",)}
    assert "lines 3, 4 fit equally well" in intake.review[0].reason


def test_names_do_not_pair_where_the_ids_are_of_one_kind(apply):
    intake = apply("id,name\ns1,A One\ns2,B Two\n", {"s1": "A One", "s9": "B Two"}, "blackboard")
    assert [item.student for item in intake.review] == ["s9", "s2"]


def test_a_number_of_the_lms_that_equals_another_students_is_not_theirs(apply):
    intake = apply("id,name\n7,First Person\n8,Other One\n", {"7": "Other One"}, "moodle")
    assert [(student.name, student.aliases) for student in intake.students] == [("Other One", ("8",))]
    assert "First Person (7) could not be paired" in intake.review[-1].reason


def test_each_member_of_a_team_gets_its_work(apply):
    sheet = "identifier,github_username,name,group_name\n1,u1,A,red team\n2,u2,B,red team\n3,u3,C,blue\n"
    intake = apply(sheet, {"red-team": ""}, "git")
    assert [(s.student, s.path) for s in intake.submissions] == [("1", "red-team"), ("2", "red-team")]
    assert names(intake) == {"1": "A", "2": "B", "3": "C"}


def test_a_tutorial_group_is_not_a_team(apply):
    intake = apply("id,name,group\ns1,A,1\ns2,B,1\n", {"s1": "", "1": ""})
    assert [s.student for s in intake.submissions] == ["s1", "1"]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (zipped({"xl/workbook.xml": ""}), r"is a workbook that is damaged.*CSV UTF-8"),
        (b"\n\n", "is empty"),
        (b"id,name\n", "lists no students"),
        (b"a,b\n1,2\n", "has no column of ids or names"),
        (b'id,name\n001001,"A\ns2,B\n', r"roster\.csv:2: has a quotation mark"),
        (b"<html><table>", "is not a table of text"),
        ("id,name\n".encode("utf-16")[:-1], "cut short"),
    ],
)
def test_refusals_name_the_cause(apply, sheet, message):
    with pytest.raises(InputError, match=message):
        apply(sheet)
