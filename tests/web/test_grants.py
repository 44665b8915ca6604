"""Extensions, extra attempts and overrides, and what the log says of them."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.command import SUM
from tests.support.server import WRONG
from tests.support.staff import pages_of_people, section, words

ZONE = ZoneInfo("Asia/Tokyo")
DUE = datetime.now(ZONE).replace(microsecond=0, second=0) - timedelta(hours=30)
COURSE = f"""\
zone: {ZONE}
late: {{penalty: 10%, per: 1d, cap: 50%}}
assignments:
  hw1: {{problems: [sum], due: {DUE:%Y-%m-%d %H:%M:%S}, attempts: 1, extensions: {{s002: 9d}}}}
"""
REFUSED = [
    ("extension", {"until": "2"}, "or one period such as 7d"),
    ("extension", {"until": "01/02/2099"}, "could be either way round"),
    ("extension", {"until": "2001-01-01"}, "is earlier than due"),
    ("extension", {"until": "0"}, "the deadline itself"),
    ("extension", {"until": "2d", "reason": " "}, "Give a reason"),
    ("extension", {"until": "2d", "assignment": "hw9"}, "no such assignment"),
    ("extension", {"remove": "1"}, "no such extension"),
    ("attempts", {"count": "0"}, "a whole number from 1"),
    ("attempts", {"count": "1.5"}, "a whole number from 1"),
    ("override", {"points": "nan"}, "as a number"),
    ("override", {"points": "1,000"}, "at most two decimals"),
    ("override", {"points": "+5"}, "has no sign"),
    ("override", {"points": "5", "problem": "product"}, "no such problem"),
]


def test_each_exception_moves_the_grade_is_logged_and_can_be_removed(serve, course):
    course.write("course.yaml", COURSE)
    server = serve(course, "s001", "s002")
    student, teacher = server.user("s001"), server.teacher
    pages = pages_of_people(teacher)

    def post(what, key="s001", **fields):
        return teacher.post(f"{pages[key]}/{what}", **{"assignment": "hw1", "problem": "sum", "reason": "Why"} | fields)

    def total_after(what, **fields):
        response = post(what, **fields)
        assert response.status_code == 303, words(response)
        return teacher.grades("hw1")["s001"]["total"]

    def review():
        return section(teacher.text("staff/assignments/hw1"), "review")

    run = student.post("problems/sum", code=SUM, action="own input", input="800 9").headers["Location"]
    student.result(student.hand_in(WRONG))
    assert "\n809\n" in teacher.text(f"staff{run}")
    assert student.send(SUM).status_code == 403
    assert "none left" in section(teacher.text("staff/assignments/hw1"), "stuck")
    assert total_after("attempts", count="1") == "0"
    assert total_after("override", points="7,5", reason="Nearly right") == "7.5"
    assert "Set to 7.5 by the teacher: Nearly right" in student.text("")
    assert "Nothing needs review" in review()

    student.result(student.hand_in(SUM))
    assert student.send(SUM).status_code == 403
    assert "set before a later attempt came" in review()
    assert "is below the 80 that the work now earns" in teacher.text(pages["s001"])
    assert total_after("override", points="−5", how="add") == "75"
    assert "Nothing needs review" in review()
    assert total_after("override", remove="1") == "80"

    assert total_after("extension", until="1d", reason="Illness") == "90"
    # In UTC this time would be nine hours later, and the work would be in time.
    assert total_after("extension", until=f"{DUE + timedelta(hours=29):%d %B %Y %H:%M}") == "90"
    assert total_after("extension", until="2d") == "100"
    assert total_after("extension", remove="1") == "80"
    assert total_after("attempts", remove="1") == "80"
    post("extension", "s002", until="1d")
    assert "file gives a later one, which counts" in teacher.text(pages["s002"])

    log = teacher.text("staff/log?who=S001&assignment=hw1")
    for what, fields, message in REFUSED:
        response = post(what, **fields)
        assert response.status_code in (400, 404), fields
        assert message in words(response), fields
    assert "Staff have no grades" in post("override", "teacher", points="5").text
    assert student.post(f"{pages['s001']}/override", problem="sum", points="100", reason="Mine").status_code == 403
    assert teacher.text("staff/log?who=S001&assignment=hw1").count("<tr>") == log.count("<tr>") == 1 + 9
    for told in ("sum: override of 7.5. Score: sum 0 → 7.5", "(UTC+09:00). Score: sum 80 → 90", "Illness"):
        assert told in words(log)
    assert "s002" not in log

    post("attempts", "s002", count="20")
    for count in range(10):
        server.user("s002").hand_in(f"import time\ntime.sleep(100 + {count})\n")
    waiting = teacher.text("staff/assignments/hw1/grades")
    assert ">queued<" in waiting
    assert "judge error" not in (waiting + teacher.text("staff/assignments/hw1")).replace("After a judge error", "")
