"""Mix-ups that could give a grade to the wrong student, or the wrong grade without a word."""

import csv
import json

import pytest

from tests.support.downloads import RIGHT, WRONG, graded, gradescope_entry, read, reviewed, save

LATE = "due: 2026-03-02 23:59\nzone: UTC\nlate: {penalty: 10%}\n"


@pytest.fixture
def grade(judge, course, tmp_path):
    def grade(files, *, sheet=None, overrides=(), policy=None):
        """The totals, the sheet's last column by its first, and the review list as text."""
        options = ["--no-counterexamples", "--allow-unisolated"]
        if sheet:
            options += ["--gradebook", course.write(tmp_path / "book.csv", sheet)]
            options += ["--column", "HW"] * sheet.startswith("name")
        if policy:
            course.write("policy.yml", policy)
        entries = [{"student": key, "problem": "sum", "score": score, "reason": "r"} for key, score in overrides]
        course.write(tmp_path / "out/overrides.yaml", json.dumps({"overrides": entries}))
        judge("-C", course.root, "grade", save(tmp_path / "class.zip", files), "--out", "out", *options, status=0)
        results = json.loads((tmp_path / "out/results.json").read_text())
        rows = csv.reader((tmp_path / "out/upload.csv").read_text().splitlines()) if sheet else []
        review = "\n".join(item["reason"] for item in results["review"])
        return {s["id"]: s["total"] for s in results["students"]}, {row[0]: row[-1] for row in rows}, review

    return grade


def test_a_classmates_id_typed_into_gradescope(grade):
    metadata = gradescope_entry("submission_1", ("Student Two", "s1", "s2@example.edu"))
    metadata += gradescope_entry("submission_2", ("Nickname", "s3", "private@example.edu"))
    files = {"submission_1/sum.py": RIGHT, "submission_2/sum.py": RIGHT, "submission_metadata.yml": metadata}
    rows = "".join(f"Student {name},s{n},s{n}@example.edu,\n" for n, name in enumerate(("One", "Two", "Three"), 1))
    totals, cells, review = grade(files, sheet="name,id,email,HW\n" + rows)
    assert totals == {"s2@example.edu": 100, "s3": 100}
    assert [cells[f"Student {name}"] for name in ("One", "Two", "Three")] == ["", "100", "100"]
    assert "gives the id of Student One" in review and "is from Nickname, and was taken for Student Three" in review


@pytest.mark.parametrize("other", ["Alpha Gamma", "Beta Gamma"])  # holds "al", or shares a word
def test_a_brightspace_number_that_is_a_classmates_student_number(grade, other):
    files = {"1002-7 - Al Beta - Mar 2, 2026 905 AM/sum.py": RIGHT, f"5-7 - {other} - Mar 2, 2026 905 AM/sum.py": WRONG}
    header = "OrgDefinedId,First Name,Last Name,HW Points Grade <Numeric MaxPoints:10>\n"
    _, cells, _ = grade(files, sheet=f"{header}#1001,Al,Beta,\n#1002,{other.replace(' ', ',')},\n")
    assert (cells["#1001"], cells["#1002"]) == ("10", "0")


def test_an_override_reaches_one_student_by_any_key(grade):
    files = {f"{name}_{n}_500_sum.py": RIGHT for n, name in enumerate("abcd", 1)}
    sheet = "Student,ID,SIS User ID,SIS Login ID,Section,HW (9)\nPoints Possible,,,,,100\n"
    sheet += "A,1,2,x,,\nB,2,7,y,,\nC,3,8,c3,,\nD,4,9,7,,\nE,5,10,e5,,\n"
    _, cells, review = grade(files, sheet=sheet, overrides=[("2", 55), ("3", 10), ("C3", 95), ("7", 1), ("e5", 80)])
    assert [cells[name] for name in "ABCDE"] == ["100", "55", "95", "100", "80"]
    for doubt in ("it went to 2 alone", "3 and C3 are one student", "for 7 fits the students 2, 4, so none has it"):
        assert doubt in review


def test_an_extension_granted_in_moodle(grade):
    statuses = {
        1: "Submitted for grading - Extension granted until: Friday, 6 March 2026, 11:59 PM",
        2: "Zur Bewertung abgegeben - Abgabefrist verlängert bis: Mittwoch, 4. März 2026, 23:59",
        3: "Submitted for grading - 2 days 9 hours late",
        4: "Submitted for grading - Extension granted until: 06/03/2026 23:59",
    }
    sheet = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
    sheet += "".join(f'Participant {n},S{n},"{s}",,100,"5 March 2026, 9:00 AM",-\n' for n, s in statuses.items())
    files = {f"S{n}_{n}_assignsubmission_file/sum.py": RIGHT for n in statuses}
    totals, _, review = grade(files, sheet=sheet, policy=LATE)
    assert totals == {"1": 100, "2": 90, "3": 70, "4": 70}
    assert review == (
        "the extension until '06/03/2026 23:59' of S4 (4) could not be read; "
        "if it counts, add it to the policy's extensions"
    )


def test_an_unreadable_time_and_a_student_who_is_gone_are_listed(grade):
    files = {"1-7 - A - Mar 5, 2026 905 PM/sum.py": RIGHT, "2-7 - B - 05-03-2026 905 PM/sum.py": RIGHT}
    totals, _, review = grade(files, policy=LATE)
    assert totals == {"1": 70, "2": 100} and "counts as on time" in review
    files.popitem()
    assert "was in the last grading" in grade(files)[2]


@pytest.mark.parametrize(
    ("later", "text"), [("test_sum.py", "import sum\nprint(1)\n"), ("notes.py", "def f(): pass\n"), ("sum.pdf", "%PDF")]
)
def test_a_later_upload_that_is_no_program_replaces_none(tmp_path, later, text):
    files = {"1-7 - A - Mar 2, 2026 905 PM/sum.py": RIGHT, f"1-7 - A - Mar 2, 2026 907 PM/{later}": text}
    intake = read(save(tmp_path / "class.zip", files))
    assert graded(intake) == {"1 sum": RIGHT}
    assert intake.submissions[0].time.minute == 5
    assert "earlier attempt" in reviewed(intake)[next(iter(files))]


def test_a_forgotten_module_completes_the_program_and_gives_its_time(tmp_path):
    files = {
        "1-7 - A - Mar 2, 2026 905 PM/sum.py": "import util\nprint(util.add())\n",
        "1-7 - A - Mar 2, 2026 907 PM/util.py": "def add():\n    return 5\n",
    }
    (submission,) = read(save(tmp_path / "class.zip", files)).submissions
    assert [file.name for file in submission.program.files] == ["sum.py", "util.py"]
    assert submission.time.minute == 7


def test_strays_among_clones_change_no_id(tmp_path):
    files = {f"hw-1-u{n}/{name}": RIGHT for n in range(4) for name in ("sum.py", ".git/HEAD")}
    intake = read(save(tmp_path / "hw-1-submissions", files | {"notes/todo.txt": "", "grade.py": WRONG}))
    assert (intake.source, graded(intake)) == ("git", {"notes sum": None} | {f"u{n} sum": RIGHT for n in range(4)})
    assert {"grade.py", "notes/todo.txt"} == set(reviewed(intake))


def test_sections_taken_for_students_are_listed(tmp_path):
    names = ("secA/s1", "secA/s2", "secB/s3", "secB/s4", "s5/old", "s5/new")
    intake = read(save(tmp_path / "class", {f"{name}/sum.py": RIGHT for name in names}))
    assert set(reviewed(intake)) == {"secA", "secB"}
