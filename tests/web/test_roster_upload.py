"""A roster that a teacher uploads."""

import csv
import io

import openpyxl

from tests.support.command import SUM
from tests.support.staff import confirm_roster, pages_of_people, upload_roster, words

REFUSED = {
    b"": "class.csv: is empty",
    b"\xd0\xcf\x11\xe0 old": "class.csv: is a workbook of the old kind",
    b"PK\3\4 cut short": "class.csv: ",
    b"id,name\ns001,One\n,Two\n": "class.csv:3: Two has no id",
    b"id,name\ns001,One\nS001,Two\n": "class.csv:3: this row and line 2 both stand for s001",
}


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def test_a_roster_is_shown_before_it_is_applied_and_loses_no_work(serve, course):
    server = serve(course, "s001", "s002")
    student, teacher = server.user("s001"), server.teacher
    student.result(student.hand_in(SUM))

    def links(**fields):
        sheet = teacher.post("staff/people/links", **fields).content.decode("utf-8-sig")
        return {row["id"]: row for row in csv.DictReader(io.StringIO(sheet))}

    def apply(text, **fields):
        preview = upload_roster(teacher, text.encode())
        assert confirm_roster(teacher, preview, **fields).status_code == 303
        return words(preview)

    for data, message in REFUSED.items():
        response = upload_roster(teacher, data, "class.csv")
        assert response.status_code == 400
        assert f'role="alert">{message}' in words(response)

    book = workbook(["Class list"], ["Student ID", "Name"], ["s002", "Zoë"], [1003, "@home"], ["teacher", ""])
    preview = upload_roster(teacher, book, "class.xlsx")
    for told in ("It lacks 1 student", "<td>s001</td>", "<td>1003</td>", "teacher is on the staff"):
        assert told in words(preview)
    assert student.get("").status_code == 200
    assert set(pages_of_people(teacher)) == {"teacher", "s001", "s002"}
    assert confirm_roster(teacher, preview).status_code == 303
    assert confirm_roster(teacher, preview).status_code == 409
    assert student.get("").status_code == 302
    assert teacher.grades("all")["s001"]["total"] == "100"

    first = links()
    assert [(key, row["name"]) for key, row in first.items()] == [("1003", "'@home")]
    assert teacher.post("staff/people/links").status_code == 409
    assert set(links(renew="1")) == {"s002", "1003"}
    assert server.stranger().get(first["1003"]["link"]).status_code == 404

    # The server's own roster is older, and lacks 1003.
    server.stop()
    assert "a newer roster has been uploaded" in server.start().printed
    assert set(teacher.grades("all")) == {"s001", "s002", "1003"}

    assert "Accounts to reopen" in apply("Login;E-mail\nab12;S001@example.edu\n", keep_open="1")
    assert "100 / 100" in words(student.text(""))
    assert set(teacher.grades("all")) == {"s001", "s002", "1003"}

    told = apply("id,email\ns001,s002@example.edu\ns002,s001@example.edu\ns004,teacher\n")
    assert "s002@example.edu was moved from the account s002 to s001" in told
    assert "s004 is on the staff" in told
    assert {key: row["email"] for key, row in links(renew="1").items()} == {"s002": "s001@example.edu"}
    assert "A roster was uploaded, class.xlsx: 1 added, 1 updated, 1 closed" in teacher.text("staff/log")
