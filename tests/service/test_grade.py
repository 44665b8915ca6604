import os
import pty
import shutil

import pytest

from tests.support.classroom import READ, RIGHT, SMALL_ONLY

OVERRIDE = "format: 1\noverrides:\n  - {student: %s, problem: sum, score: 75, reason: Shown in person.}\n"


def test_a_looping_student_holds_nobody_up(room):
    room.course.edit("problems/sum/problem.yaml", "time: 1s", "time: 0.3s")
    room.hand_in(s001=RIGHT, s002="while True: pass", s003=RIGHT, s004=SMALL_ONLY)
    summary = room.grade().stdout
    assert room.totals() == {"s001": "100", "s002": "0", "s003": "100", "s004": "40"}
    results = room.results()
    assert [s["problems"]["sum"]["verdict"] for s in results["students"]] == ["AC", "TLE", "AC", "WA"]
    assert results["format"] == 1 and results["review"] == []
    assert "3 run, 0 unchanged, 1 identical" in summary
    assert sorted(path.name for path in (room.out / "feedback").glob("*.html")) == [f"s00{n}.html" for n in "1234"]


def test_identical_files_named_for_their_students_run_once(room):
    for student in ("s001", "s002"):
        room.course.write(room.work / f"{student}.py", RIGHT + "1 / 0")
    assert "1 run, 0 unchanged, 1 identical" in room.grade().stdout
    assert "s001" not in (room.out / "feedback/s002.html").read_text()


def test_a_regrade_runs_only_what_changed(room):
    room.hand_in(s001=RIGHT, s002=SMALL_ONLY)
    room.grade()
    first = room.results()
    assert "0 run, 2 unchanged" in room.grade().stdout
    assert room.results() == first

    room.course.edit("problems/sum/problem.yaml", "points: 40", "points: 10")
    summary = room.grade().stdout
    assert "0 run" in summary and "s002, sum: 40 -> 10" in summary

    room.course.edit("problems/sum/problem.yaml", "40 7", "999 7")
    assert "2 run" in room.grade().stdout
    before, after = (results["students"][0]["problems"]["sum"]["tests"] for results in (first, room.results()))
    assert [old for old in before if old["name"] != "small/02"] == [new for new in after if new["name"] != "small/02"]
    assert room.totals() == {"s001": "70", "s002": "0"}


@pytest.mark.needs("g++")
def test_notes_on_the_source_and_the_build_survive_a_regrade(room):
    source = '#include <cstdio>\nint f() {}\nint main() { int a, b; scanf("%d%d", &a, &b); printf("%d\\n", a + b); }'
    room.course.write(room.work / "s001/sum.cpp", source.encode("utf-16"))
    for _ in range(2):
        room.grade()
        encoding, missing_return = room.results()["students"][0]["problems"]["sum"]["notes"]
        assert "UTF-16" in encoding and "line 2" in missing_return


def test_a_problem_without_a_spec_is_not_left_out_of_the_total_in_silence(room):
    room.course.write("problems/maze/statement.md", "Find the way.")
    room.hand_in(s001=RIGHT)
    assert "maze: has no problem.yaml" in room.grade().stderr


def test_no_result_outlives_its_time_limit(room):
    room.hand_in(s001=READ + "import time\nwhile a == 2 and time.process_time() < 0.4: pass\nprint(a + b)")
    room.grade()
    room.course.edit("problems/sum/problem.yaml", "time: 1s", "time: 0.2s")
    room.grade()
    assert room.results()["students"][0]["problems"]["sum"]["verdict"] == "TLE"


def test_an_override_stands_when_a_test_is_mended(room):
    room.hand_in(s001=SMALL_ONLY, s002=SMALL_ONLY)
    room.grade()
    room.course.write(room.out / "overrides.yaml", OVERRIDE % "s001")
    room.grade()
    room.course.edit("problems/sum/problem.yaml", "--most 1000000", "--most 400")
    room.grade()
    assert room.totals() == {"s001": "75", "s002": "100"}
    assert room.results()["moved"] == [{"student": "s002", "problem": "sum", "before": 40, "after": 100}]
    assert "Shown in person." in (room.out / "feedback/s001.html").read_text()

    room.course.write(room.out / "overrides.yaml", OVERRIDE % "s01")
    assert "the override for s01 matches no student" in room.grade().stdout


def test_a_judge_error_is_no_zero_and_is_not_remembered(room, tmp_path):
    room.hand_in(s001=RIGHT)
    room.course.write(room.work / "s002/sum.js", "console.log(5)")
    for _ in range(2):
        summary = room.grade(status=3, env={"PATH": tmp_path}).stdout
        student = room.results()["students"][1]
        assert student["total"] is None and student["problems"]["sum"]["verdict"] == "JE"
        assert room.totals()["s001"] == "100" and not room.totals()["s002"].isdigit()
    assert "1 run, 1 unchanged" in summary and "judge error" in summary


def test_an_answer_with_stray_white_space_is_put_to_the_teacher(room):
    room.course.write("testdata/sum/sample/1.ans", "5 \n")
    room.hand_in(s001=RIGHT, s002=SMALL_ONLY)
    room.grade()
    assert [item["path"] for item in room.results()["review"]] == ["sum: sample/1"]


def test_the_policy_reaches_the_grades(room):
    shutil.rmtree(room.work, ignore_errors=True)
    for student, time in (("early", "02-20-00-00"), ("late", "04-01-00-00"), ("excused", "04-01-00-00")):
        room.course.write(room.work / f"HW_{student}_attempt_2026-03-{time}_sum.py", RIGHT)
    room.course.write(
        "policy.yaml",
        "weights: {sum: 0.5}\ndue: 2026-03-02 23:59\nzone: Europe/Lisbon\n"
        "late: {penalty: 10%, per: 1d, cap: 50%}\nextensions: {excused: 2d}\n",
    )
    room.grade()
    assert room.totals() == {"early": "50", "late": "40", "excused": "50"}
    assert "1 day 1 hour 1 minute late: 20% off" in (room.out / "feedback/late.html").read_text()


def test_grading_without_isolation_has_to_be_allowed(room):
    room.hand_in(s001=RIGHT)
    env = {"JUDGE_ISOLATION": "limits"}
    assert "--allow-unisolated" in room.grade(status=2, env=env).stderr
    assert not room.out.exists()
    room.grade("--allow-unisolated", env=env)
    assert room.results()["students"][0]["problems"]["sum"]["isolation"] == "limits"


def test_the_teachers_own_files_are_never_overwritten(room):
    room.hand_in(s001=RIGHT)
    mine = room.course.write(room.out / "grades.csv", "my own marks\n")
    assert "would be overwritten" in room.grade(status=2).stderr
    assert mine.read_text() == "my own marks\n"
    room.out = mine / "below"
    assert "a file is in the way" in room.grade(status=2).stderr


def test_a_terminal_gets_a_progress_bar(room):
    room.fill(4)
    ours, theirs = pty.openpty()
    with room.start(stderr=theirs, env={"TERM": "xterm"}) as process, os.fdopen(ours, "rb", buffering=0) as screen:
        os.close(theirs)
        shown = b""
        try:
            while chunk := screen.read(4096):
                shown += chunk
        except OSError:  # how Linux ends a terminal's output
            pass
        assert process.wait() == 0
    assert b"Grading" in shown and b"4/4" in shown
