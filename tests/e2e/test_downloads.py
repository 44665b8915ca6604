"""`judge grade` from each LMS's zip to the grades and the filled sheet, and on students' files as they really come."""

import csv
import json
import zipfile

import pytest

from tests.support.downloads import RIGHT, gradescope_entry, receipt, save, zipped

PARTLY = "a, b = map(int, input().split())\nprint(a + b if a < 100 else 0)\n"  # 40 of 100


@pytest.fixture
def grade(judge, course, tmp_path):
    def grade(files, *options, sheet=None, codec="utf-8", name="download.zip"):
        """Gives each student's total. `sheet` is the gradebook, with the expected grades in braces."""
        download = save(tmp_path / name, files)
        if sheet:
            blank = "".join(part.rpartition("}")[2] for part in sheet.split("{"))
            (tmp_path / "book.csv").write_bytes(blank.encode(codec))
            options += ("--gradebook", "book.csv")
        before = download.is_file() and download.read_bytes()
        judge(
            "-C",
            course.root,
            "grade",
            download,
            "--out",
            "out",
            "--allow-unisolated",
            "--no-counterexamples",
            "--jobs",
            1,
            *options,
            status=0,
        )
        assert before == (download.is_file() and download.read_bytes())
        if sheet:
            assert (tmp_path / "out/upload.csv").read_bytes() == sheet.replace("{", "").replace("}", "").encode(codec)
        with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["id"]: row["total"] for row in csv.DictReader(file)}

    return grade


def results(tmp_path):
    found = json.loads((tmp_path / "out/results.json").read_text())
    return {student["id"]: student["problems"].get("sum") for student in found["students"]}, found["review"]


def test_canvas(grade):
    files = {"onestudent_1001_5001_Sum-1.py": RIGHT, "twostudent_LATE_1002_5002_sum.py": PARTLY}
    sheet = (
        "Student,ID,SIS Login ID,Section,Quiz (9000),Homework 1 (9001),Current Score\n,,,,,Manual Posting,\n"
        '    Points Possible,,,,5.00,20.00,(read only)\n"One, Student",1001,001,A,4.50,{20},90.00\n'
        '"Two, Student",1002,002,A,,{8},\n"Three, Student",1003,003,A,,EX,\n'
    )
    assert grade(files, "--column", "Homework 1", sheet=sheet) == {"1001": "100", "1002": "40"}


def test_moodle(grade, tmp_path):
    folders = ["Étudiant Un_1001_assignsubmission_file", "Student Two_1002_assignsubmission_file"]
    sheet = (
        'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (submission)","Last modified (grade)"\n'
        '"Participant 1001","Étudiant Un",Submitted,{10},10.00,"Monday, 2 March 2026, 9:00 PM",-\n'
        '"Participant 1002","Student Two",Submitted,{4},10.00,"Monday, 2 March 2026, 9:00 PM",-\n'
        '"Participant 1003","Student Three","No submission",,10.00,-,-\n'
    )
    files = {f"{folders[0]}/sum.py": RIGHT, f"{folders[1]}/sum.py": PARTLY}
    assert grade(files, sheet=sheet, codec="utf-8-sig") == {"1001": "100", "1002": "40"}
    with zipfile.ZipFile(next((tmp_path / "out").glob("*.zip"))) as feedback:
        assert feedback.namelist() == [f"{folder}/feedback.html" for folder in folders]
        assert feedback.read(f"{folders[1]}/feedback.html") == (tmp_path / "out/feedback/1002.html").read_bytes()


def test_moodle_teams_in_swedish(grade, tmp_path):
    sheet = (
        "Identifierare,Fullständigt namn,Status,Grupp,Betyg,Högsta betyg,Kan ändras,Ändrad (inlämning),Ändrad (betyg)\n"
        "Deltagare101,Student Ett,Inlämnad,Rot,{10},10,Ja,-,-\nDeltagare102,Student Rot,Inlämnad,Blå,{4},10,Ja,-,-\n"
    )
    files = {"Rot_102_assignsubmission_file/sum.py": RIGHT, "Blå_7_assignsubmission_file/sum.py": PARTLY}
    assert grade(files, sheet=sheet) == {"101": "100", "102": "40"}
    with zipfile.ZipFile(tmp_path / "out/feedback.zip") as feedback:
        page = feedback.read("Student Rot_102_assignsubmission_file/feedback.html")
    assert page == (tmp_path / "out/feedback/102.html").read_bytes()


def test_blackboard(grade):
    files = {}
    for user, day, source in [("s_001", 1, PARTLY), ("s_001", 2, RIGHT), ("s002", 1, PARTLY)]:
        attempt = f"Home_work 1_{user}_attempt_2026-03-0{day}-21-05-00"
        files |= {f"{attempt}.txt": receipt("A Student", user), f"{attempt}_sum.py": source}
    sheet = (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Home_work 1 [Total Pts: 50 Score] |9001"\r\n'
        '"Student"\t"A"\t"s_001"\t"001001"\t"{50}"\r\n"Student"\t"A"\t"s002"\t"1E5"\t"{20}"\r\n'
    )
    assert grade(files, sheet=sheet, codec="utf-16") == {"s_001": "100", "s002": "40"}


def test_brightspace(grade):
    files = {
        "1001-7001 - Student One - Mar 2, 2026 905 AM/sum.py": PARTLY,
        "1001-7001 - Student One - Mar 2, 2026 1005 AM/sum.py": RIGHT,
        "1002-7001 - Student Two - Mar 1, 2026 905 PM/sum.py": PARTLY,
        "index.html": "<html>",
    }
    sheet = (
        "OrgDefinedId,Last Name,First Name,Homework Points Grade <Numeric MaxPoints:25>,End-of-Line Indicator\r\n"
        "#002,Two,Student,{10},#\r\n#001,One,Student,{25},#\r\n"
    )
    assert grade(files, sheet=sheet) == {"1001": "100", "1002": "40"}


def test_gradescope_into_a_canvas_sheet(grade):
    team = gradescope_entry("submission_1", ("A", "'001'", "a@example.edu"), ("B", "'002'", "b@example.edu"))
    alone = gradescope_entry("submission_2", ("C", "'003'", "c@example.edu"))
    files = {"submission_1/sum.py": RIGHT, "submission_2/sum.py": PARTLY, "submission_metadata.yml": team + alone}
    sheet = "Student,ID,SIS User ID,Section,HW (1)\nPoints Possible,,,,5\nA,1,001,,{5}\nB,2,002,,{5}\nC,3,003,,{2}\n"
    totals = grade({f"assignment_9_export/{name}": text for name, text in files.items()}, sheet=sheet)
    assert totals == {"001": "100", "002": "100", "003": "40"}


def test_git_clones_with_a_classroom_roster(grade, tmp_path):
    files = {f"hw-1-submissions/hw-1-{user}/.git/HEAD": "" for user in ("u-1", "u2")}
    files |= {"hw-1-submissions/hw-1-u-1/sum.py": RIGHT, "hw-1-submissions/hw-1-u2/src/sum.py": PARTLY}
    (tmp_path / "roster.csv").write_text(
        '"identifier","github_username","name"\n"s1","U-1",""\n"s2","u2",""\n"s3","",""\n'
    )
    assert grade(files, "--roster", "roster.csv") == {"u-1": "100", "u2": "40", "s3": "0"}


def test_students_files_as_they_come(grade, tmp_path):
    cell = {"cell_type": "code", "source": RIGHT.splitlines(keepends=True), "metadata": {}, "outputs": []}
    repaired = {
        "utf16/sum.py": RIGHT.replace("\n", "\r\n").encode("utf-16"),
        "cp1252/sum.py": f"# café\n{RIGHT}".encode("cp1252"),
        "gbk/sum.py": f"# 求和\n{RIGHT}".encode("gbk"),
        "txt/sum.py.txt": RIGHT,
        "notebook/sum.ipynb": json.dumps({"cells": [cell], "nbformat": 4, "metadata": {}}),
    }
    files = repaired | {
        "001001/sum.py": f"# café\n{RIGHT}",
        "1E5/work.zip": zipped({"hw/sum.py": RIGHT, "__MACOSX/hw/._sum.py": b"\0\5\26\7", ".DS_Store": b"\0"}),
        "quotes/sum.py": f"{RIGHT}print(“done”)\n",
        "prompt/sum.py": RIGHT.replace("input()", 'input("Enter two numbers: ")'),
        "two/sum.py": RIGHT,
        "two/old/sum.py": PARTLY,
        "word/sum.docx": zipped({"word/document.xml": RIGHT}),
        "=1+1/sum.py": RIGHT,
    }
    totals = grade(files)
    reports, review = results(tmp_path)
    assert {student for student, total in totals.items() if total != "100"} == {"quotes", "prompt", "word"}
    assert {"001001", "1E5", "'=1+1"} <= set(totals)
    assert {student for student, report in reports.items() if report and report.get("notes")} >= {
        name.split("/")[0] for name in repaired
    }
    assert not reports["001001"].get("notes")
    assert reports["quotes"]["verdict"] == "CE"
    assert all(part in json.dumps(reports["quotes"], ensure_ascii=False) for part in ("line 3", "“", '\\"'))
    assert "prompt" in reports["prompt"]["tests"][0]["message"]
    assert [item["path"] for item in review] == ["word/sum.docx", "two/sum.py"]
    assert "The rule: " in review[1]["reason"]
    assert "unreadable" in review[0]["reason"]


def test_a_spec_can_allow_prompts(grade, course):
    course.edit("problems/sum/problem.yaml", "groups:", "allow_prompts: true\ngroups:")
    assert grade({"s1/sum.py": RIGHT.replace("input()", 'input("Enter two numbers: ")')}) == {"s1": "100"}


@pytest.mark.needs("javac", "java")
def test_java_with_a_byte_order_mark_renamed_by_the_lms(grade, course):
    course.spec('groups: [{name: all, points: 100, tests: [{input: "2 3"}]}]')
    source = """public class Sum { public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(in.nextInt() + in.nextInt()); } }"""
    assert grade({"onestudent_1001_5001_Sum-1.java": source.encode("utf-8-sig")}) == {"1001": "100"}


def test_an_endless_loop_leaves_a_complete_gradebook(grade, course, tmp_path):
    course.spec('limits: {time: 0.3s}\ngroups: [{name: all, points: 100, tests: [{input: "2 3"}]}]')
    files = {"s1.py": RIGHT, "s2.py": "while True:\n    pass\n", "s3.py": RIGHT}
    sheet = "Student,ID,Section,HW (1)\nPoints Possible,,,10\nA,s1,,{10}\nB,s2,,{0}\nC,s3,,{10}\n"
    grade(files, "--problem", "sum", sheet=sheet, name="class")
    assert [report["verdict"] for report in results(tmp_path)[0].values()] == ["AC", "TLE", "AC"]
    assert {path.name: path.read_text() for path in (tmp_path / "class").iterdir()} == files
