"""Each LMS's way of naming students, attempts and files."""

import subprocess
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.lms.downloads.dates import parse_time
from judge.model.errors import InputError
from tests.support.downloads import RIGHT, WRONG, graded, gradescope_entry, read, receipt, reviewed, save, zipped


@pytest.fixture
def download(tmp_path):
    return lambda files, problems="sum maze": read(save(tmp_path / "download.zip", files), problems)


def people(intake):
    return {student.id: student.name for student in intake.students}


def test_canvas(download):
    intake = download(
        {
            "onestudent_1001_5001_sum.py": WRONG,
            "onestudent_1001_5009_sum-1.py": RIGHT,
            "müller_x_LATE_1002_5002_1_2_maze.py": RIGHT,
            "three_late_1003_5003_work.zip": zipped({"work/Sum.py": RIGHT}),
            "four_1004_text.html": "<p>print(5)</p>",
            "LATE_anon_aB3x9_5005_sum.py": RIGHT,
            "stray.py": RIGHT,
        }
    )
    assert intake.source == "canvas"
    assert people(intake) == {"1001": "onestudent", "1002": "müller_x", "1003": "three", "1004": "four", "aB3x9": ""}
    assert graded(intake) == {"1001 sum": RIGHT, "1002 maze": RIGHT, "1003 sum": RIGHT, "aB3x9 sum": RIGHT}
    assert {s.student for s in intake.submissions if s.late} == {"1002", "1003", "aB3x9"}
    assert {"stray.py", "four_1004_text.html"} <= set(reviewed(intake))
    assert "onestudent_1001_5009_sum-1.py" in [each.path for each in intake.submissions if each.guesses]


@pytest.mark.parametrize("company", [{}, {"other_1002_5002_sum.py": WRONG}])
@pytest.mark.parametrize(
    "name",
    [
        "team_1_1001_5001_sum.py",
        "team_1_LATE_1001_5001_sum.py",
        "lab_2_14_1001_5001_sum.py",
        "cs_2026_1001_5001_1_sum.py",
        "team_1_1001_text.html",
        "one_1001_5001_20261234_sum.py",
        "one_1001_5001_x_LATE_1002_5002_sum.py",
    ],
)
def test_numbers_around_the_ids_of_canvas(download, name, company):
    assert set(people(download({name: RIGHT} | company))) == {"1001"} | ({"1002"} if company else set())


def test_a_canvas_name_with_two_readings_is_listed(download):
    assert "may be user 1001's" in download({"team_101_1001_5001_sum.py": RIGHT}).review[0].reason


def test_the_weekday_tells_a_polish_month_from_a_croatian_one():
    assert parse_time("poniedziałek, 2 listopada 2026, 21:05").month == 11
    assert parse_time("petak, 2. listopada 2026, 21:05").month == 10
    assert parse_time("2 listopada 2026, 21:05") is None


@pytest.mark.parametrize(
    "text", ["دوشنبه، ۱۱ اسفند ۱۴۰۴، ۹:۰۵", "1447/09/13 21:05", "2 มีนาคม 2569, 21:05", "2569-03-02 21:05:00"]
)
def test_other_calendars_are_not_read(text):
    assert parse_time(text) is None


def test_names_that_only_look_like_canvas_are_not_merged(download):
    intake = download({"aa_2026_01_hw.py": RIGHT, "bb_2026_01_hw.py": WRONG}, "sum")
    assert graded(intake) == {"aa_2026_01_hw sum": RIGHT, "bb_2026_01_hw sum": WRONG}


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
@pytest.mark.parametrize("wrapper", ["", "CS1-Homework-77/"])
def test_moodle(download, joint, wrapper):
    intake = download(
        {
            f"{wrapper}Student One_1001_assignsubmission_file{joint}sum.py": RIGHT,
            f"{wrapper}Student One_1001_assignsubmission_onlinetext{joint}onlinetext.html": "<p>Hello</p>",
            f"{wrapper}s002_Student Two_1002_assignsubmission_file{joint}1_2_maze.py": WRONG,
            f"{wrapper}Default group_assignsubmission_file{joint}sum.py": WRONG,
        }
    )
    assert intake.source == "moodle"
    assert graded(intake) == {"1001 sum": RIGHT, "1002 maze": WRONG, "Default group sum": WRONG}
    assert [student.folder.rstrip("_") for student in intake.students] == [
        "Student One_1001_assignsubmission_file",
        "s002 Student Two_1002_assignsubmission_file",
        "",
    ]


def test_blackboard_takes_the_latest_attempt_that_holds_each_problem(download):
    early, late = (f"Home_work 1_s_001_attempt_2026-03-0{day}-21-05-00" for day in (1, 2))
    intake = download(
        {
            f"{early}.txt": receipt("Student One", "s_001"),
            f"{early}_sum.py": WRONG,
            f"{early}_maze.py": RIGHT,
            f"{late}.txt": receipt("Student One", "s_001", ("Sum (1).py", f"{late}_Sum20281.py")),
            f"{late}_Sum20281.py": RIGHT,
            "Home_work 1_s_002_attempt_2026-03-01-10-00-00_sum.py": WRONG,
            "Home_work 1_s3_attempt_2026-03-01-10-00-00.txt": receipt("Student Three", "s3"),
        }
    )
    assert people(intake) == {"s3": "Student Three", "s_001": "Student One", "s_002": ""}
    assert graded(intake) == {"s_001 sum": RIGHT, "s_001 maze": RIGHT, "s_002 sum": WRONG}
    assert [s.time for s in intake.submissions[:2]] == [datetime(2026, 3, 2, 21, 5), datetime(2026, 3, 1, 21, 5)]
    assert [(item.student, item.reason[:21]) for item in intake.review] == [
        ("s3", "holds no work to grad"),
        ("s_001", "is from an earlier at"),
    ]


def test_blackboard_without_receipts(download):
    intake = download({f"HW 1_{user}_attempt_2026-03-01-10-00-00_sum.py": RIGHT for user in ("s001", "s002")})
    assert (list(people(intake)), intake.review) == (["s001", "s002"], ())


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_goes_by_time_and_not_by_the_order_of_names(download, joint):
    intake = download(
        {
            f"1001-7001 - Student One - Mar 2, 2026 905 AM{joint}sum.py": WRONG,
            f"1001-7001 - Student One - Mar 2, 2026 1005 AM{joint}sum.py": RIGHT,
            f"1001-7001 - Student One - Apr 1, 2026 1205 AM{joint}report.pdf": b"%PDF-1.4",
            f"1002-7001 - Two-Part Name - Feb 28, 2026 1159 PM{joint}sum - Copy.py": RIGHT,
            "index.html": "<html>",
        },
        "sum",
    )
    assert people(intake) == {"1001": "Student One", "1002": "Two-Part Name"}
    assert graded(intake) == {"1001 sum": RIGHT, "1002 sum": RIGHT}
    assert [item.student for item in intake.review] == ["1001", "1001"]


def test_gradescope(download):
    metadata = (
        gradescope_entry("submission_1", ("One", "001001", "s1@example.edu"), ("Two", "'1E5'", "s2@example.edu"))
        + gradescope_entry("submission_2", ("Three", "", "s3@example.edu"), created="&1 2026-03-01 10:00:00.0 Z")
        + gradescope_entry("submission_3", ("Four", "7", "s4@example.edu"), created="*1")
        + gradescope_entry("submission_4", ("Five", "7", "s5@example.edu"))
    )
    files = {f"assignment_9_export/submission_{n}/sum.py": f"print({n})\n" for n in range(1, 6)}
    intake = download(files | {"assignment_9_export/submission_metadata.yml": metadata})
    owners = {"001001": 1, "1E5": 1, "s3@example.edu": 2, "s4@example.edu": 3, "s5@example.edu": 4}
    assert graded(intake) == {f"{student} sum": f"print({n})\n" for student, n in owners.items()}
    assert intake.submissions[0].time == datetime(2026, 3, 3, 5, 5, 0, 123456, UTC)
    assert intake.submissions[3].time == datetime(2026, 3, 1, 10, tzinfo=UTC)
    assert [path[-1] for path in reviewed(intake)] == ["5", "3", "4"]


@pytest.mark.parametrize("text", ["a: [", "[" * 100_000], ids=["cut short", "deep"])
def test_gradescope_with_broken_metadata(download, text):
    with pytest.raises(InputError, match=r"submission_metadata\.yml.*export the submissions again"):
        download({"submission_metadata.yml": text, "submission_1/sum.py": RIGHT})


@pytest.mark.parametrize(
    ("parent", "ids"), [("hw-1-submissions", ["s-001", "s-002"]), ("repos", ["hw-1-s-001", "hw-1-s-002"])]
)
def test_clones_lose_their_prefix_only_where_it_is_known(tmp_path, parent, ids):
    inside = {".git/HEAD": "ref: x", ".github/check.py": WRONG, "sum.py": RIGHT, "result.json": "{}"}
    files = {f"{parent}/hw-1-s-00{n}/{name}": text for n in (1, 2) for name, text in inside.items()}
    for path in (save(tmp_path / "all.zip", files), save(tmp_path / "all", files) / parent):
        intake = read(path)
        assert (intake.source, list(people(intake)), intake.review) == ("git", ids, ())


def test_a_class_under_version_control_is_not_a_clone(tmp_path):
    files = {"week/.git/HEAD": "x", "week/s1/sum.py": RIGHT, "week/s2/sum.py": RIGHT}
    assert list(people(read(save(tmp_path / "all.zip", files)))) == ["s1", "s2"]


@pytest.mark.needs("git")
@pytest.mark.parametrize("packing", [None, "true", "false"], ids=["loose", "offset deltas", "name deltas"])
def test_the_last_commit_gives_the_time(tmp_path, monkeypatch, packing):
    repo = save(tmp_path / "class" / "s1", {"sum.py": RIGHT})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")

    def git(*args):
        command = ["git", "-c", "user.name=s1", "-c", "user.email=s1@example.edu", *args]
        return subprocess.run(command, cwd=repo, check=True, capture_output=True, text=True, input="HEAD\n").stdout

    git("init")
    # The last message is the shortest of several that are alike, so that Git packs it as a delta.
    for day in (1, 2, 3):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-03-0{day}T21:05:00-0330")
        git("commit", "--allow-empty", "-m", " ".join(map(str, range(500 - day * 20))))
    if packing:
        git("-c", f"repack.useDeltaBaseOffset={packing}", "gc", "--prune=now")
        assert set(git("cat-file", "--batch-check=%(deltabase)").strip()) != {"0"}
    [submission] = read(tmp_path / "class").submissions
    assert submission.time == datetime(2026, 3, 3, 21, 5, tzinfo=timezone(-timedelta(hours=3.5)))


@pytest.mark.parametrize(
    "text",
    [
        "Mar 2, 2026 905 PM",
        "Mar 2, 2026 9:05\u202fp.m.",
        "02 March 2026 2105",
        "Monday, March 2, 2026, 9:05 PM",
        "Monday, 2 March 2026, 9:05 PM",
        "Montag, 2. März 2026, 21:05",
        "lundi 2 mars 2026, 21:05",
        "mar., 2 de marzo de 2026, 21:05",
        "02.03.2026 21:05",
        "2026-03-02 21:05:00",
        "2026年 03月 2日(月曜日) 21:05",
        "2026年03月2日 星期一 下午9:05",
        "2026년 3월 2일 월요일 오후 9시 05분",
        "понедельник, 2 марта 2026, 21:05",
        "Δευτέρα, 2 Μαρτίου 2026, 9:05 μμ",
        "maanantaina 2. maaliskuuta 2026, 21.05",
        "astelehena, 2026(e)ko martxoaren 2(e)an, 21:05(e)tan",
        "الاثنين، ٢ مارس ٢٠٢٦، ٩:٠٥ م",
        "Thứ Hai, 2 Tháng Ba 2026, 9:05 CH",
        "Pazartesi, 2 Mart 2026, 9:05 ÖS",
        "понеділок 2 березня 2026 21:05 PM",
    ],
)
def test_times(text):
    assert parse_time(text) == datetime(2026, 3, 2, 21, 5)


@pytest.mark.parametrize(
    "text", ["", "-", "03/02/2026 21:05", "March 2, 2026", "Feb 30, 2026 905 PM", "Jui 2, 2026 9:05"]
)
def test_doubtful_times_are_not_read(text):
    assert parse_time(text) is None


@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)))
def test_every_time_in_brightspace_style(time):
    text = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
    assert parse_time(text) == time.replace(second=0, microsecond=0)
