"""Marking by hand, as markers and students use it without JavaScript."""

import html
import re

from tests.support.command import SUM
from tests.support.server import WRONG, in_days, until

COURSE = f"""\
title: CS 1
zone: UTC
counterexamples: after_due
assignments:
  hw1: {{title: Week 1, problems: [sum], due: {in_days(3)}, rubric: {{style: 10, design: 5}}}}
  hw2: {{title: Week 2, problems: [later], release: {in_days(5)}, due: {in_days(9)}}}
"""
LIST, LIVE, OWN = "staff/marking/hw1", "staff/assignments/hw1", "assignments/hw1"


def words(page):
    """What a page says."""
    main = re.sub(r"<script.*?</script>", "", page[page.index("<main") :], flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


class Form:
    """A marking page that somebody has open."""

    def __init__(self, user, path):
        self.user, self.path = user, path
        self._read(user.text(path))

    def _read(self, page):
        self.page = page
        pairs = re.findall(r'<input (?:type="hidden" )?name="([^"]+)" value="([^"]*)"', page)
        pairs += re.findall(r'<textarea name="([^"]+)"[^>]*>\n(.*?)</textarea>', page, flags=re.DOTALL)
        self.fields = {name: html.unescape(value) for name, value in pairs}

    def line(self, number):
        return re.search(rf'value="(comment-\w+-{number})"', self.page)[1]

    def send(self, status=303, *, style=None, design=None, **fields):
        """Returns what the next page says."""
        points = {"points-style": style, "points-design": design}
        fields = self.fields | {name: given for name, given in points.items() if given is not None} | fields
        response = self.user.post(self.path, **fields)
        assert response.status_code == status, response.text
        self.path = response.headers.get("Location", self.path)
        self._read(self.user.text(self.path) if status == 303 else response.text)
        return words(self.page)


def address_of(marker, key):
    return re.search(rf'href="([^"]+)">Student {key} ', marker.text(LIST))[1]


def marks_of(server, key):
    row = server.teacher.grades("hw1")[key]
    return row["style"], row["design"], row["total"]


def test_two_markers_mark_a_class_release_it_and_take_a_second_look(serve, course):
    course.write("course.yaml", COURSE)
    course.write("problems/later/problem.yaml", 'groups: [{name: a, points: 1, tests: [{input: "1", answer: "1"}]}]')
    server = serve(course, "s001", "s002", "s003")
    first, second = server.user("s001"), server.user("s002")
    first.result(first.hand_in(WRONG), final=True)
    second.result(second.hand_in(f"# by S002@example.edu\n{SUM}", name="s002_sum.py"))

    markers_get_different_students(server)
    a_mistake_saves_nothing_and_loses_nothing(server)
    nobody_is_overwritten_unknowingly(server)
    students_see_marks_once_they_are_released(server, course)
    a_later_attempt_is_flagged(server)
    a_second_look_is_answered(server)
    names_can_be_hidden(server)
    points_follow_the_rubric(server, course)
    marks_under_an_old_name_are_told_of(server, course)


def marks_under_an_old_name_are_told_of(server, course):
    course.write("course.yaml", COURSE.replace("hw1", "week1"))
    until(lambda: re.search("no assignment hw1, so the . markings? by hand", server.teacher.text("")))


def markers_get_different_students(server):
    assert marks_of(server, "s001") == ("pending", "pending", "pending")
    assert marks_of(server, "s003") == ("0", "0", "0")
    given = [marker.post(f"{LIST}/next").headers["Location"] for marker in (server.teacher, server.assistant)]
    assert given == [address_of(server.teacher, "s001"), address_of(server.teacher, "s002")]
    assert "a001 has it open" in words(server.teacher.text(LIST))
    assert "Nobody else is free" in Form(server.teacher, given[0]).send(then="next")
    assert server.user("s001").get(given[0]).status_code == 403
    assert server.user("s001").post(f"{LIST}/release", released="yes").status_code == 403
    assert server.teacher.get(f"{LIST}/99999999999999999999999").status_code == 404


def a_mistake_saves_nothing_and_loses_nothing(server):
    form = Form(server.teacher, address_of(server.teacher, "s001"))
    line = form.line(2)
    form.send(200, open=line, remark="Read the task.")
    assert (form.fields[line], form.fields["remark"]) == ("", "Read the task.")
    for wrong in ("10.5", "-1", "nan", "seven"):
        assert f"from 0 to 10, and “{wrong}” is not" in form.send(400, style=wrong, **{line: "Why <b>30</b>?"})
    assert "longer than 5,000" in form.send(400, style="1", remark="x" * 5001)
    assert "line 3 has no place" in form.send(400, remark="Read the task.", **{f"{line[:-1]}3": "Past the end"})
    assert server.teacher.post(form.path, seen="{}", remark="Lost?").status_code == 400
    assert Form(server.teacher, form.path).fields["remark"] == ""
    assert "Saved for Student s001 (s001): style 7.5." in form.send(style="7,5")
    assert (form.fields[line], form.fields["remark"]) == ("Why <b>30</b>?", "Read the task.")
    assert marks_of(server, "s001") == ("7.5", "pending", "pending")


def nobody_is_overwritten_unknowingly(server):
    address = address_of(server.teacher, "s001")
    mine, theirs, twice = Form(server.teacher, address), Form(server.assistant, address), Form(server.teacher, address)
    mine.send(style="8")
    twice.send(style="8.0")
    theirs.send(design="4")
    assert marks_of(server, "s001") == ("8", "4", "12")

    mine.send(200, design="2", open=mine.line(1))
    told = mine.send(409, **{mine.line(1): "Good names."})
    assert "a001 has changed what you changed" in told
    assert "The points for design: theirs is 4 , and yours is 2" in told
    assert marks_of(server, "s001") == ("8", "4", "12")
    mine.send()
    assert marks_of(server, "s001") == ("8", "2", "10")
    assert mine.fields[mine.line(1)] == "Good names."
    mine.send(**{mine.line(1): ""})
    assert mine.line(1) not in mine.fields


def students_see_marks_once_they_are_released(server, course):
    student = server.user("s001")
    before = words(student.text(OWN))
    assert "Total so far 0 / 100" in before
    assert not re.search("Why|Read the task|8 / 10|second look", before)
    assert student.post(OWN, question="Already?").status_code == 403
    assert student.get("assignments/hw2").status_code == 404

    assert "The work of 1 student is not marked yet" in words(server.assistant.text(LIST))
    server.assistant.post(f"{LIST}/release", released="yes")
    after = words(student.text(OWN))
    assert "style marked by hand 8 / 10 design marked by hand 2 / 5 Total 10 / 115" in after
    assert "Comment on line 2 Why <b>30</b>?" in after
    assert "Read the task." in after
    other = words(server.user("s002").text(OWN))
    assert "Total pending" in other
    assert "Why" not in other

    assert "gets wrong" not in after
    course.edit("course.yaml", "counterexamples: after_due", "")
    until(lambda: "An input that your program gets wrong" in student.text(OWN))
    server.teacher.post(f"{LIST}/release", released="no")
    assert "Why" not in student.text(OWN)
    server.teacher.post(f"{LIST}/release", released="yes")


def a_later_attempt_is_flagged(server):
    student, address = server.user("s001"), address_of(server.teacher, "s001")
    stale = Form(server.assistant, address)
    student.result(student.hand_in("print(sum(map(int, input().split())))\n"))
    assert marks_of(server, "s001") == ("8", "2", "110")
    seen = words(student.text(OWN))
    assert "Staff marked another attempt" in seen
    assert "On line 2 of sum.py in attempt 1, “print(a + b if a < 30 else 0)”: Why <b>30</b>?" in seen

    assert "It is flagged" in stale.send(remark="Read the task again.")
    assert "was marked on another attempt than now counts for sum" in server.teacher.text(LIVE)
    assert "Flagged 1" in words(server.teacher.text(LIST))
    form = Form(server.teacher, address)
    assert re.search(r"What has changed.* a, b = .* print \( sum .*Comments on other attempts", words(form.page))
    assert "It is flagged" not in form.send(confirm="on")
    assert "Staff marked another attempt" not in student.text(OWN)

    # Two markers begin on one student, and have different attempts before them.
    student, address = server.user("s002"), address_of(server.teacher, "s002")
    early = Form(server.assistant, address)
    student.result(student.hand_in(f"# by S002@example.edu\n{SUM}# Student\n", name="s002_sum.py"))
    late = Form(server.teacher, address)
    assert "It is flagged" in early.send(style="10")
    assert "a001 has marked another attempt" in late.send(409, design="5")
    assert "Everything is marked" in late.send(confirm="on", then="next")
    assert marks_of(server, "s002") == ("10", "5", "115")


def a_second_look_is_answered(server):
    student = server.user("s001")
    assert student.post(OWN, question=" ").status_code == 400
    assert [student.post(OWN, question="Design <i>is</i> fine.").status_code for _ in range(2)] == [303, 303]
    refused = student.post(OWN, question="And the style.")
    assert refused.status_code == 409
    assert "And the style." in refused.text
    assert "Design <i>is</i> fine. Staff have not answered yet" in words(student.text(OWN))

    assert "asks for a second look" in server.teacher.text(LIVE)
    form = Form(server.assistant, server.assistant.post(f"{LIST}/next").headers["Location"])
    assert "Design <i>is</i> fine." in words(form.page)
    assert "give a reason" in form.send(400, design="5")
    form.send(**{"answer-1": "It is."})
    assert re.search("Total 113 / 115.*Staff answered.*It is", words(student.text(OWN)))
    assert re.search("a001 .* design: 2 → 5 .*second look: It is", words(server.teacher.text("staff/log")))
    assert "not taken back" in form.send(400, **{"answer-1": ""})
    for _ in range(2):
        assert student.post(OWN, question="Once more.").status_code == 303
        form = Form(server.assistant, form.path)
        form.send(**{name: "No." for name, text in form.fields.items() if name.startswith("answer-") and not text})
    assert student.post(OWN, question="Please.").status_code == 429


def names_can_be_hidden(server):
    address = address_of(server.assistant, "s002")
    server.assistant.post(f"{LIST}/names", hidden="yes")
    form = Form(server.assistant, address)
    assert "# by ███" in form.page
    form.send(**{form.line(1): "No address is needed."})
    assert "Saved for Student #" in form.page
    assert not re.search(
        "(?i)s00[123]", re.sub(r'csrfmiddlewaretoken"[^>]*', "", form.page + server.assistant.text(LIST))
    )
    assert "S002@example.edu" in server.teacher.text(address)


def points_follow_the_rubric(server, course):
    course.edit("course.yaml", "style: 10", "style: 9")
    until(lambda: marks_of(server, "s002") == ("pending", "5", "pending"))
    assert marks_of(server, "s001") == ("8", "5", "113")
    assert "the points for style of 1 student (s002) do not count" in server.teacher.text(LIVE)
    assert "above today's maximum" in words(server.teacher.text(address_of(server.teacher, "s002")))
    course.edit("course.yaml", "style: 9", "style: 10")
    until(lambda: marks_of(server, "s002") == ("10", "5", "115"))
