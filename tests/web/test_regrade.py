"""Regrading after a test is mended."""

import re
import signal

from tests.support.command import SUM
from tests.support.server import WRONG, until

SPEC = """\
groups:
  - name: small
    points: 40
    tests: [{input: "1 1\\n"}]
  - name: large
    points: 60
    tests: [{generate: "generators/pairs.py --most %s --seed {seed}"}]
"""
PAGE = "staff/regrades/sum"


def totals(server):
    return [row["total"] for row in server.teacher.grades("all").values()]


def preview(teacher):
    """Starts a regrade, and returns its finished page and the digest that this names."""
    assert teacher.post(f"{PAGE}/start").status_code == 303
    page = until(lambda: "Apply the regrade" in (text := teacher.text(PAGE)) and text)
    return page, re.search(r'name="digest" value="(\w+)"', page)[1]


def test_no_mark_moves_until_a_regrade_is_applied(serve, course, visit):
    course.spec(SPEC % 20)
    server = serve(course, "s001", "s002", "s003")
    teacher, lucky, right, later = server.teacher, *map(server.user, ("s001", "s002", "s003"))
    first = lucky.hand_in(WRONG)
    assert lucky.result(first)["score"] == 100
    right.result(right.hand_in(SUM))

    course.spec(SPEC % 1000)
    until(lambda: "has changed since 2 attempts got a score" in teacher.text(""))
    assert "regrade it" in teacher.text("staff/exports")
    sheet = {"sheet": ("mine.csv", "id,points\ns001,\n")}
    assert "regrade it" in teacher.post("staff/exports/gradebook", files=sheet, assignment="all", column="points").text
    page, digest = preview(teacher)
    assert "1 score would move" in page
    assert later.result(later.hand_in(WRONG))["score"] == 40
    assert totals(server) == ["100", "100", "40"]

    teacher.post(f"{PAGE}/drop")
    assert teacher.post(f"{PAGE}/apply", reason="too late", digest=digest).status_code == 409
    teacher.post(f"{PAGE}/start")
    server.stop(signal.SIGKILL)
    server.start()
    _, digest = preview(teacher)

    course.spec(SPEC % 2000)
    until(lambda: "Judge those too" in teacher.text(PAGE))
    assert teacher.post(f"{PAGE}/apply", reason="of other tests", digest=digest).status_code == 409
    assert totals(server) == ["100", "100", "40"]

    preview(teacher)
    tab = teacher.browse(visit, PAGE)
    assert tab.page.inner_text("tbody").split() == ["s001", "sum", "100", "40"]
    tab.check()
    tab.page.fill("[name=reason]", "The large test was small")
    tab.page.click("text=Apply the regrade")
    assert "up to date" in tab.page.inner_text("main")
    assert totals(server) == ["40", "100", "40"]
    result = lucky.result(first, final=True)
    assert (result["verdict"], result["score"], bool(result["counterexample"])) == ("WA", 40, True)
    assert "sum: 100 → 40, by a regrade" in teacher.text("staff/log")
