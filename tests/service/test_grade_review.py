"""What the teacher is told about deadlines and overrides, and where grades may be written."""

from msgspec.structs import replace

from judge.model.intake import Review
from judge.model.report import Verdict
from judge.service.results import for_review
from tests.support.classroom import RIGHT, SMALL_ONLY
from tests.support.grades import graded, report
from tests.support.grades import student as student_grade

POLICY = "due: 2026-10-31 23:59\nzone: America/New_York\nlate: {penalty: 10%}\n"
DEADLINE = "2026-10-31 23:59 America/New_York (UTC-04:00)"


def override(score, reason="Seen.", problem="sum"):
    return f"overrides:\n  - student: s001\n    problem: {problem}\n    score: {score}\n    reason: {reason}\n"


def reasons(room):
    return [item["reason"] for item in room.results()["review"] if item["student"] == "s001"]


def test_when_everyone_is_late_that_comes_first(room):
    for student in ("s001", "s002", "s003"):
        room.course.write(room.work / f"HW_{student}_attempt_2026-11-01-23-30-00_sum.py", RIGHT)
    room.course.write(room.work / "stray.txt", "")
    room.course.write(room.work / f"HW_s002_attempt_2026-11-01-23-30-00_{'n' * 200}.pdf", "")
    room.course.write("Policy.yaml.txt", POLICY)
    summary = room.grade().stdout
    assert set(room.totals().values()) == {"90"}
    first, second, third = summary.partition("to review:\n")[2].splitlines()[:3]
    assert f"Deadline: {DEADLINE}" in summary and "3 of 3 students are late" in first and first.endswith("--policy")
    assert "stray.txt" in second and third.startswith("  s002: HW_s002")
    page = (room.out / "index.html").read_text()
    assert f"<dd>{DEADLINE}</dd>" in page and page.index("3 of 3 students") < page.index("stray.txt")

    room.course.edit("Policy.yaml.txt", "10-31", "11-07")
    assert "students are late" not in room.grade().stdout


def test_an_override_that_no_longer_fits_is_told(room):
    room.hand_in(s001=SMALL_ONLY)
    room.grade()
    room.course.write(room.out / "overrides.yml", override(50, "Test #3 was unfair"))
    assert "overrides.yml:5" in room.grade().stderr
    assert (room.totals(), reasons(room)) == ({"s001": "50"}, [])

    room.hand_in(s001=RIGHT)
    for _ in range(2):
        room.grade()
        (reason,) = reasons(room)
        assert "has changed since, and now earns 100" in reason
    room.course.write(room.out / "overrides.yml", override(50))
    room.grade()
    (reason,) = reasons(room)
    assert "is below the 100" in reason

    room.course.write(room.out / "overrides.yaml", override(60))
    assert "overrides.yaml and overrides.yml" in room.grade(status=2).stderr


def test_an_override_that_is_not_used_is_told(room):
    room.course.write("problems/maze/problem.yaml", (room.course.root / "problems/sum/problem.yaml").read_text())
    room.hand_in(s001=RIGHT)
    room.course.write(room.out / "Overrides.yml", override(50, problem="maze"))
    room.course.write("overrides.yaml", override(50))
    assert "is not read in the course's folder" in room.grade("--problem", "sum").stderr
    assert "add --problem maze" in reasons(room)[0]
    assert "overrides.yaml" not in [path.name for path in room.out.iterdir()]


def test_grades_stay_out_of_a_site(room, tmp_path):
    room.hand_in(s001=RIGHT)
    site = tmp_path / "site"
    room.course.write(site / ".judge-site.json", '{"format": 1, "files": {}}')
    (tmp_path / "private").mkdir()
    (tmp_path / "into").symlink_to(site)
    (site / "out-of").symlink_to(tmp_path / "private")
    for room.out in (site, site / "a/grades", tmp_path / "into/grades", site / "out-of"):
        assert "lies in the published site" in room.grade(status=2).stderr


def test_a_site_stays_away_from_grades(room, tmp_path):
    room.hand_in(s001=RIGHT)
    room.out = tmp_path / "www/week1/grades"
    room.grade()
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/marks").symlink_to(room.out)
    for site in (room.out, room.out / "feedback", tmp_path / "www", tmp_path / "linked"):
        assert "holds grades" in room.judge("-C", room.course.root, "publish", "--out", site, status=2).stderr


def test_an_unreadable_file_is_listed_once():
    (mark,) = student_grade("s001", report(Verdict.JE)).marks
    unreadable = replace(mark.submission, program=None, judge_error="maze.py cannot be read")
    grade = student_grade("s001", mark.report, submission=unreadable)
    item = Review(unreadable.path, "make it readable and grade again", "s001")
    assert for_review(graded(grade, review=(item,))) == [item]
    assert "judge error" in for_review(graded(grade))[0].reason
