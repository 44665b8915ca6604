"""Who may let whom in."""

import re

from tests.support.command import SUM
from tests.support.server import PASSWORD
from tests.support.staff import pages_of_people, words


def link_in(response):
    assert response.status_code == 200, words(response)
    return re.search(r'id="link">(\S+)<', response.text)[1]


def test_an_assistant_helps_students_in_but_gains_no_other_account(serve, course):
    server = serve(course, "s001", "s002")
    teacher = server.teacher
    added = teacher.post("staff/people/add", key="a001", email="A001@example.edu", role="Assistant")
    assistant = server.stranger().open_link(link_in(added))
    pages = pages_of_people(assistant)
    for key, email in (("S001", ""), ("s003", "s001@example.edu"), ("a001@example.edu", "")):
        assert "already stands for" in teacher.post("staff/people/add", key=key, email=email, role="Student").text
    assert "cannot be an id" in teacher.post("staff/people/add", key="", role="Student").text

    forbidden = [f"{pages[key]}/{what}" for key in ("teacher", "a001") for what in ("link", "revoke")]
    forbidden += [f"{page}/{what}" for page in pages.values() for what in ("role", "access")]
    for path in (*forbidden, "staff/people/add", "staff/people/roster", "staff/people/links"):
        assert assistant.post(path, key="t002", role="Teacher").status_code == 403, path

    # The assistant uses a student's link, and the student is then made a teacher.
    borrowed = server.stranger().open_link(link_in(assistant.post(f"{pages['s001']}/link")))
    assert server.stranger().get(server.link_of("s001")).status_code == 404
    number = borrowed.hand_in(SUM)
    spare = link_in(assistant.post(f"{pages['s001']}/link"))
    for path in ("role", "access"):
        assert "last teacher" in teacher.post(f"{pages['teacher']}/{path}", role="Assistant", access="closed").text
    promoted = teacher.post(f"{pages['s001']}/role", role="Teacher")
    assert "Their work is kept" in promoted.text
    assert borrowed.get("staff/people").status_code == 302
    assert borrowed.api("GET", f"submissions/{number}").status_code == 401
    assert borrowed.post("sign-in", key="s001", password=PASSWORD).status_code == 401
    assert borrowed.get(spare).status_code == 404

    successor = server.stranger().open_link(link_in(promoted))
    assert teacher.post(f"{pages['teacher']}/role", role="Assistant").status_code == 303
    assert teacher.post(f"{pages['teacher']}/role", role="Teacher").status_code == 403
    assert successor.post(f"{pages['s001']}/access", access="closed").status_code == 409

    student = server.user("s002")
    number = student.hand_in(SUM)
    assert student.result(number)["score"] == 100
    assistant.post(f"{pages['s002']}/revoke")
    assert student.api("GET", f"submissions/{number}").status_code == 401
    successor.post(f"{pages['s002']}/access", access="closed")
    assert student.get("").status_code == 302
    assert "This account is closed" in student.post("sign-in", key="s002", password=PASSWORD).text
    assert "is wrong" in student.post("sign-in", key="s002", password="a guess").text
    assert assistant.post(f"{pages['s002']}/link").status_code == 409
    assert successor.grades("all")["s002"]["total"] == "100"
    successor.post(f"{pages['s002']}/access", access="open")
    assert student.get("").status_code == 200

    log = words(assistant.text("staff/log"))
    for told in ("Added as assistant", "Role: student → teacher", "1 token revoked", "Account closed"):
        assert told in log
    assert spare.rpartition("/")[2] not in log + server.log.read_text()
