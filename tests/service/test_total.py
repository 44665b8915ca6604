"""`judge total`, from stored results to the sheet, the page and the upload."""

import csv
import json
import os
from fractions import Fraction
from urllib.parse import unquote

import pytest

from judge.engine.workbench import Machine
from judge.model.errors import InputError
from judge.service.judge import Judge, Settings
from judge.service.total import TotalRequest, total_term
from tests.support.browser import chromium, visit  # noqa: F401
from tests.support.engine import write_files
from tests.support.terms import expected_grades, grade_homework, random_term, write_course

SPEC = "groups: [{name: g, points: 100, tests: {input: x}}]"
MISSING = object()


def total(root, warnings=None, **request):
    settings = Settings(root=root, machine=Machine.from_environment({}, isolation=None, warm=False))
    with Judge(settings, ([] if warnings is None else warnings).append) as judge:
        term, _ = total_term(judge, TotalRequest(**request))
    return term, "\n".join(f"{item.path} {item.reason}" for item in term.review)


def sheet(root, name="total.csv"):
    with (root / "grades" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def store(root, name, maximum=100, **scores):
    """A results.json with the keys that the first release wrote."""
    students = []
    for student, score in scores.items():
        mark = {"status": "missing" if score is MISSING else "graded", "max_score": maximum}
        students.append({"id": student, "name": "", "total": 0 if score is MISSING else score, "marks": {name: mark}})
    write_files(root, {f"grades/{name}/results.json": json.dumps({"format": 1, "students": students})})


@pytest.fixture
def root(tmp_path):
    files = {f"problems/hw{number}/problem.yaml": SPEC for number in (1, 2, 3)}
    assignments = "".join(f"  hw{n}: {{title: Week {n}, problems: [hw{n}]}}\n" for n in (1, 2, 3))
    return write_files(tmp_path / "set", files | {"course.yaml": f"assignments:\n{assignments}"})


def drop(root, count):
    with (root / "course.yaml").open("a") as file:
        file.write(f"drop_lowest: {count}\n")


def naive_total(term, expected, student):
    parts = []
    for homework in term.homework:
        score = sum(Fraction(str(each)) for each in expected[homework.name, student].scores.values())
        parts.append((Fraction(homework.weight) * score, Fraction(homework.weight) * 100 * len(homework.problems)))
    maximums = [most for _, most in parts]
    for _ in range(term.drop_lowest):
        lowest = min(earned / most for earned, most in parts)
        parts.remove(max((part for part in parts if part[0] / part[1] == lowest), key=lambda part: part[1]))
        maximums.remove(min(maximums))
    return sum(maximums) * sum(earned for earned, _ in parts) / sum(most for _, most in parts)


@pytest.mark.parametrize("seed", range(15))
def test_totals_agree_with_a_naive_calculation(tmp_path, seed):
    term = random_term(seed)
    term.drop_lowest = seed % 3
    course = write_course(term, tmp_path)
    for homework in term.homework:
        grade_homework(term, homework, course, tmp_path)
    assert total(tmp_path)[1] == ""
    expected = expected_grades(term)
    header, *rows = sheet(tmp_path)
    assert header == ["id", "name", *(homework.name for homework in term.homework), "total"]
    assert len(rows) == len(term.students)
    for student, row in zip(term.students, rows, strict=True):
        wanted = [sum(expected[homework.name, student].scores.values()) for homework in term.homework]
        wanted.append(float(naive_total(term, expected, student)))
        assert row[0].endswith(student)
        assert list(map(float, row[2:])) == pytest.approx(wanted, abs=0.0051)


def test_slip_days_that_a_regrading_outdated_are_named(tmp_path):
    term = random_term(1)
    term.slip_days = 5
    course = write_course(term, tmp_path)
    for homework in term.homework:
        grade_homework(term, homework, course, tmp_path)
    for homework in term.homework[:-1]:
        homework.work.clear()
        grade_homework(term, homework, course, tmp_path)
    assert total(tmp_path)[1].startswith("hw3 was graded with other slip days")


def test_the_plain_sum_with_what_is_pending_missing_and_left_out(root):
    store(root, "hw1", a=10.5, b=None, c=30, **{"=1+1": 5})
    store(root, "hw2", a=20, b=100)
    store(root, "trial", a=100)
    _, review = total(root)
    assert sheet(root) == [
        ["id", "name", "hw1", "hw2", "total"],
        ["'=1+1", "", "5", "0", "5"],
        ["a", "", "10.5", "20", "30.5"],
        ["b", "", "pending", "100", "pending"],
        ["c", "", "30", "0", "30"],
    ]
    for text in ("hw1 is pending for 1 student (b)", "hw3 is not graded yet", "grades/trial belongs to no assignment"):
        assert text in review


def test_a_new_rubric_and_marks_entered_since_the_grading_are_named(root):
    store(root, "hw1", a=1)
    os.utime(root / "grades/hw1/results.json", (0, 0))
    course = "assignments: {hw1: {problems: [hw1], rubric: {style: 5}}}"
    _, review = total(write_files(root, {"grades/hw1/marks.csv": "student", "course.yaml": course}))
    assert "has another rubric" in review
    assert "marks.csv has been saved since" in review


def test_dropping_a_large_assignment_costs_nothing_and_one_always_counts(root):
    store(root, "hw1", a=80, b=80, c=None)
    store(root, "hw2", 10, a=7, b=9, c=0)
    drop(root, 5)
    term, review = total(root)
    assert [(row.total, row.dropped) for row in term.rows] == [(80, (1,)), (90, (0,)), (None, ())]
    assert "drops 1 for now, not 5" in review


def test_without_assignments_each_grade_folder_counts(root):
    (root / "course.yaml").unlink()
    for name in ("lab10", "lab9"):
        store(root, name, a=1)
    total(root)
    assert sheet(root) == [["id", "name", "lab9", "lab10", "total"], ["a", "", "1", "1", "2"]]


def test_unreadable_results_are_all_named_and_nothing_is_written(root):
    with pytest.raises(InputError, match="holds no graded assignment"):
        total(root)
    store(root, "hw1", a=1)
    write_files(root, {"grades/hw2/results.json": '{"format": 1, "stud', "grades/hw3/results.json": '{"format": 9}'})
    with pytest.raises(InputError, match=r"(?s)hw2/results.json.*damaged.*hw3/results.json.*newer"):
        total(root)
    assert not (root / "grades/total.csv").exists()


def test_a_teachers_files_are_kept(root):
    store(root, "hw1", a=1)
    own = write_files(root, {"grades/total.csv": "mine"}) / "grades/total.csv"
    with pytest.raises(InputError, match="is yours"):
        total(root)
    assert own.read_text() == "mine"
    own.unlink()
    warnings = []
    total(root, warnings)
    store(root, "hw1", a=2)
    total(root, warnings)
    assert not warnings
    with pytest.raises(InputError, match="is yours"):
        total(root, roster=own)
    own.write_text("edited")
    total(root, warnings)
    assert (root / "grades/total.kept.csv").read_text() == "edited"
    assert "total.kept.csv" in str(warnings[0])


def test_canvas_gets_each_matching_column_and_the_total(root):
    store(root, "hw1", a=50, b=None, c=MISSING, d=0)
    store(root, "hw2", a=100, b=20, c=10, d=0)
    store(root, "hw3", a=0, b=0, c=0, d=0)
    head = "Student,ID,SIS User ID,Section,Week 1 (11),HW 2 (12),Quiz (13),Term (14)\nPoints Possible,,,,10,100,5,30\n"
    book = write_files(root, {"book.csv": head + "A,1,a,x,,,4,\nB,2,b,x\nC,3,c,x,,EX,,\nD,4,d,x\n"}) / "book.csv"
    _, review = total(root, gradebook=book, column="Term")
    filled = "A,1,a,x,5,100,4,15\nB,2,b,x,,20\nC,3,c,x,,EX,,1\nD,4,d,x,0,0,,0\n"
    assert (root / "grades/upload.csv").read_text() == head + filled
    for text in ("has no column for hw3", "Term: the cell was left empty for 1 student", "HW 2: C (3) is excused"):
        assert text in review


def test_moodles_export_of_the_course_is_filled(root):
    store(root, "hw1", a=50)
    head = "First name,Last name,ID number,Assignment: Week 1 (Real),Course total (Real)\n"
    total(root, gradebook=write_files(root, {"book.csv": head + "A,L,a,-,-\n"}) / "book.csv")
    assert sheet(root, "upload.csv")[1] == ["A", "L", "a", "50", "-"]


def test_the_page(root, visit):  # noqa: F811
    store(root, "hw1", a=50, gone=70, **{"<b>": None})
    store(root, "hw2", a=40, gone=MISSING)
    store(root, "hw3", a=60, **{"<b>": 1})
    drop(root, 1)
    total(root)
    tab = visit(root / "grades/index.html")
    assert tab.page.locator("#stopped tbody").inner_text().split() == ["gone", "hw1"]
    rows = [text.split() for text in tab.page.locator("#table tbody tr").all_inner_texts()]
    assert rows[:2] == [["<b>", "pending", "pending", "missing", "1"], ["a", "110", "50", "40", "dropped", "60"]]
    assert "total = 200 ×" in tab.page.locator("#assignments").inner_text()
    tab.check()


def test_the_command_after_a_real_grading(course, judge, tmp_path):
    course.write("course.yaml", "assignments: {week 1: {problems: [sum], weight: 0.5}}")
    course.write(tmp_path / "class/007/sum.py", course.right)
    roster = course.write(tmp_path / "roster.csv", "id,name\n007,Zoë Lee\n008,Bo Ray\n".encode())
    judge("-C", course.root, "grade", tmp_path / "class", "--assignment", "week 1", status=0)
    said = judge("-C", course.root, "total", "--roster", roster, status=0).stdout
    assert "1 student stopped handing in: 008" in said
    assert "review" not in said
    assert sheet(course.root)[1:] == [["007", "Zoë Lee", "100", "50"], ["008", "Bo Ray", "0", "0"]]
    page = (course.root / "grades/index.html").read_text()
    for link in ("week%201/index.html", "week%201/feedback/007.html"):
        assert f'href="{link}"' in page
        assert (course.root / "grades" / unquote(link)).is_file()
