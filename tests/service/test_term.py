"""Assignments through the real command."""

import json
import os
import re
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from judge.model.report import Verdict
from judge.service.results import for_review, read_head
from tests.support.downloads import RIGHT, gradescope_entry, save
from tests.support.grades import everything, graded

SPEC = "groups: [{name: all, points: 100, show: after_due, tests: [{input: '31337 1'}]}]"
TERM = """\
zone: Europe/Lisbon
late: {penalty: 10%}
slip_days: 2
assignments:
  hw1: {problems: [sum], due: 8 Feb 2026, closes: 4d}
  hw2: {problems: [twice], due: 15 Feb 2026}
"""


@pytest.fixture
def grade(judge, course, tmp_path):
    course.spec(SPEC)
    course.write("problems/twice/problem.yaml", SPEC)
    course.write("reference/twice.py", RIGHT)
    course.write("course.yaml", TERM)

    def run(problem, days, *more, status=0):
        """`days` gives each student's day of February."""
        files = {f"submission_{student}/{problem}.py": RIGHT for student in days}
        files["submission_metadata.yml"] = "".join(
            gradescope_entry(f"submission_{s}", (s, s, f"{s}@example.edu"), created=f"2026-02-{day:02} 12:00:00 Z")
            for s, day in days.items()
        )
        download = save(tmp_path / "class.zip", files)
        return judge("-C", course.root, "grade", download, "--no-counterexamples", *more, status=status)

    return run


def outcome(folder):
    results = json.loads((folder / "results.json").read_bytes())
    return {s["id"]: (s["total"], s["slip_days"]["used"], s["slip_days"]["left"]) for s in results["students"]}


def test_a_term_graded_out_of_order(grade, course):
    hw1, hw2 = course.root / "grades/hw1", course.root / "grades/hw2"
    first, second = {"s1": 8, "s2": 9, "s3": 13}, {"s1": 15, "s2": 17, "s3": 17}
    assert "hw1: is due earlier and has not been graded" in grade("twice", second, "--assignment", "hw2").stdout
    assert outcome(hw2) == {"s1": (100, 0, None), "s2": (None, None, 0), "s3": (None, None, 0)}

    summary = grade("sum", first, "--assignment", "hw1").stdout
    assert "2026-02-08 23:59 Europe/Lisbon (UTC+00:00)" in summary and "have changed: hw2" in summary
    assert "so it is not taken; it would earn 100" in summary
    assert outcome(hw1) == {"s1": (100, 0, 2), "s2": (100, 1, 1), "s3": (0, 0, 2)}

    grade("twice", second, "--assignment", "hw2")
    assert outcome(hw2) == {"s1": (100, 0, 2), "s2": (90, 1, 0), "s3": (100, 2, 0)}
    assert "1 slip day used, then 10% off" in (hw2 / "feedback/s2.html").read_text()

    entries = [{"student": s, "problem": "sum", "add": add, "reason": "r"} for s, add in (("s2", -5), ("s3", -5))]
    course.write(hw1 / "overrides.yaml", json.dumps({"overrides": entries}))
    assert "out of date" not in grade("sum", first, "--assignment", "hw1").stdout
    assert outcome(hw1) == {"s1": (100, 0, 2), "s2": (95, 1, 1), "s3": (0, 0, 2)}

    head = read_head(hw1 / "results.json")
    assert (head.assignment, head.summary[1].aliases, head.summary[1].max_total) == ("hw1", ("s2@example.edu",), 100)
    course.write(hw1 / "results.json", json.dumps(json.loads((hw1 / "results.json").read_bytes()), indent=2))
    assert read_head(hw1 / "results.json") == head


def test_an_earlier_assignment_in_another_folder(grade, course, tmp_path):
    grade("sum", {"s1": 10}, "--assignment", "hw1", "--out", "first")
    refusal = grade("twice", {"s1": 16}, "--assignment", "hw2", "--out", "first", status=2)
    assert "holds the grades of hw1" in refusal.stderr

    course.edit("course.yaml", "closes: 4d", "closes: 5d")
    done = grade("twice", {"s1": 16}, "--assignment", "hw2")
    assert "the slip days of hw1 are read from" in done.stderr and "hw1: has other deadlines" in done.stdout
    assert outcome(course.root / "grades/hw2") == {"s1": (90, 0, 0)}

    shutil.rmtree(tmp_path / "first")
    assert "has not been graded" in grade("twice", {"s1": 16}, "--assignment", "hw2").stdout


def test_no_deadline_is_guessed(grade, course):
    assert "give --assignment with one of hw1, hw2" in grade("sum", {"s1": 20}, status=2).stderr
    assert "did you mean hw1?" in grade("sum", {"s1": 20}, "--assignment", "h1", status=2).stderr
    course.write("policy.yaml", "due: 2026-02-01 12:00Z\nlate: {penalty: 10%}")
    done = grade("sum", {"s1": 20}, "--out", "out")
    assert "does not guess a deadline" in done.stderr and "Deadline: none" in done.stdout
    course.write("course.yaml", "")
    assert "--out" in grade("sum", {"s1": 20}, status=2).stderr


@pytest.mark.parametrize(("extension", "shown"), [("1 March 2026", True), ("1 March 2099", False)])
def test_feedback_waits_for_an_extension_that_only_moodle_knows(judge, course, tmp_path, extension, shown):
    course.spec(SPEC)
    policy = course.write(tmp_path / "given.yaml", "due: 2026-02-08 12:00Z")
    sheet = course.write(
        tmp_path / "sheet.csv",
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        'Participant 1,S1,Submitted for grading,,100,"5 February 2026, 9:00 AM",-\n'
        f'Participant 2,S2,"No submission - Extension granted until: {extension}, 11:59 PM",,100,-,-\n',
    )
    download = save(tmp_path / "class.zip", {"S1_1_assignsubmission_file/sum.py": "print(5)"})
    options = ("--out", "out", "--policy", policy, "--gradebook", sheet, "--no-counterexamples")
    judge("-C", course.root, "grade", download, *options, status=0)
    assert ("31337" in (tmp_path / "out/feedback/1.html").read_text()) == shown


def test_an_audit_find_that_is_accepted_is_a_lower_score():
    grade = everything().students[0]
    audit = replace(grade.marks[0].audit, verdict=Verdict.AC, message="half of the points")
    (item,) = for_review(graded(replace(grade, marks=(replace(grade.marks[0], audit=audit),))))
    assert "lower score (half of the points)" in item.reason


def test_an_attempt_in_time_stands_in_for_one_after_closing(grade, judge, course, tmp_path):
    course.write("course.yaml", TERM.replace("closes: 4d", "closes: 4d, extensions: {s3: 7d}"))
    attempts = {
        "s1": {7: "print(0)", 9: RIGHT, 13: "print(1)", 14: "print(2)"},
        "s2": {13: RIGHT, 14: RIGHT},
        "s3": {8: "print(0)", 14: RIGHT},
    }
    files = {}
    for student, days in attempts.items():
        files |= {f"HW_{student}_attempt_2026-02-{day:02}-12-00-00_sum.py": text for day, text in days.items()}
    download = save(tmp_path / "class.zip", files)
    summary = judge("-C", course.root, "grade", download, "--no-counterexamples", "--assignment", "hw1").stdout
    hw1 = course.root / "grades/hw1"
    assert outcome(hw1) == {"s1": (100, 1, 1), "s2": (0, 0, 2), "s3": (100, 0, 2)}
    assert "02-09-12-00-00_sum.py: was graded in place of HW_s1_attempt_2026-02-14" in summary
    assert summary.count("in place of") == 1
    assert "so this earlier one was graded" in (hw1 / "feedback/s1.html").read_text()


def test_a_page_gives_the_students_own_deadline(grade, course):
    course.write("course.yaml", TERM.replace("closes: 4d", "extensions: {s2: 3d}"))
    grade("sum", {"s1": 8, "s2": 10}, "--assignment", "hw1")
    pages = course.root / "grades/hw1/feedback"
    assert "2026-02-08 23:59 Europe/Lisbon (UTC+00:00)</dd>" in (pages / "s1.html").read_text()
    assert "2026-02-11 23:59 Europe/Lisbon (UTC+00:00), with your extension" in (pages / "s2.html").read_text()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_commit_in_time_stands_in_for_those_after_closing(grade, judge, course, tmp_path):
    histories = {"s1": {7: "print(0)", 9: RIGHT, 13: "print(1)", 14: "print(2)"}, "s2": {13: "print(0)", 14: RIGHT}}
    for student, days in histories.items():
        clone = tmp_path / f"hw-submissions/hw-{student}"
        (clone / "src").mkdir(parents=True)
        git = ["git", "-C", clone, "-c", "user.name=a", "-c", "user.email=a@example.edu"]
        subprocess.run([*git, "init", "-q"], check=True)
        for day, text in days.items():
            (clone / "src/sum.py").write_text(text)
            dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"2026-02-{day:02}T12:00:00Z")
            subprocess.run([*git, "add", "."], check=True)
            subprocess.run([*git, "commit", "-qm", "work"], check=True, env=os.environ | dates)
    download = tmp_path / "hw-submissions"
    summary = judge("-C", course.root, "grade", download, "--no-counterexamples", "--assignment", "hw1").stdout
    assert outcome(course.root / "grades/hw1") == {"s1": (100, 1, 1), "s2": (0, 0, 2)}
    assert re.search(r"hw-s1@\w{7}/src/sum.py: was graded in place of hw-s1/src/sum.py", summary)
    assert "in no commit" not in summary


def test_another_assignments_download_is_warned_of(grade):
    assert "holds no work for sum" in grade("twice", {"s1": 8}, "--assignment", "hw1").stderr
