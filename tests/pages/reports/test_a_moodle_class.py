"""One class from Moodle, graded by the command, and its pages as the teacher and the students see them."""

import zipfile

import pytest

from tests.support.classroom import RIGHT, SMALL_ONLY, Class
from tests.support.command import Command, Course
from tests.support.downloads import save

COPIED = "# add the two numbres\nblip = input().split()\nzork = int(blip[0])\nfrob = int(blip[1])\nprint(zork + frob)\n"
WORK = {
    "Ann Lee": SMALL_ONLY,
    "Bo Kim": RIGHT + 'input("Press Enter to exit")\n',
    **{f"Copier {letter}": COPIED for letter in "ABCDE"},
}
NAMES = [*WORK, "Eve Mailer", *(f"Absent {letter}" for letter in "ABCDEFGHIJKLM")]
PARTICIPANTS = dict(enumerate(NAMES, 100))
ROSTER = "id,name,email\n" + "".join(f"r{n},{name},u{n}@uni.example\n" for n, name in PARTICIPANTS.items())
WORKSHEET = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed\n" + "".join(
    f"Participant {n},{name},u{n}@uni.example,Submitted for grading,,100.00,Yes\n" for n, name in PARTICIPANTS.items()
)


@pytest.fixture(scope="module")
def room(tmp_path_factory, shared_cache):
    folder = tmp_path_factory.mktemp("moodle")
    room = Class(Command(folder, shared_cache), Course(folder / "course"), folder)
    files = {f"{name}_{n}_assignsubmission_file/sum.py": WORK[name] for n, name in PARTICIPANTS.items() if name in WORK}
    room.work = save(folder / "class.zip", files)
    room.course.write("policy.yaml", "due: 2026-10-31 23:59\nzone: UTC\nlate: {penalty: 10%}\nweights: {sum: 0.25}\n")
    save(folder, {"roster.csv": ROSTER, "worksheet.csv": WORKSHEET})
    room.summary = room.grade("--roster", "roster.csv").stdout
    return room


def test_what_changes_many_grades_comes_first_and_routine_is_one_row(room, visit):
    first, *_, last = (line for line in room.summary.partition("to review:\n")[2].splitlines() if line[0] == " ")
    assert "nobody is penalised" in first and first.endswith("give late work an override")
    assert last.startswith("  14 students (Eve Mailer") and last.endswith("handed in nothing")
    assert sum("handed in nothing" in item["reason"] for item in room.results()["review"]) == 14

    page = visit(room.out / "index.html").page
    assert "--gradebook" in page.locator("#review tbody tr").first.inner_text()
    assert page.locator("#review").inner_text().count("handed in nothing") == 1
    page.get_by_label("Search").fill("u100@uni.example")
    assert page.locator("#table tbody .who").all_inner_texts() == ["100", "Ann Lee"]


def test_five_copies_are_one_group(room, visit):
    assert "1 group of similar programs (5 students)" in room.summary
    assert [group["students"] for group in room.results()["similar_groups"]] == [["102", "103", "104", "105", "106"]]
    tab = visit(room.out / "index.html")
    (row,) = tab.page.locator("#similar tbody tr").all_inner_texts()
    assert "A group of 5" in row and "“numbres” in a comment" in row
    tab.check(axe=False)
    tab.page.get_by_role("link", name="compare").first.click()
    assert "the name zork" in tab.page.locator(".note").inner_text()


def test_the_page_leads_from_the_groups_to_the_weighted_mark(room, visit):
    rows = visit(room.out / "feedback/100.html").page.locator(".results li").all_inner_texts()
    assert [" ".join(row.split()) for row in rows[-2:]] == ["Sum of the groups 40 / 100", "40 × weight 0.25 10 / 25"]


def test_a_last_wait_for_a_key_gets_advice(room, visit):
    said = visit(room.out / "feedback/101.html").page.locator(".said").first.inner_text()
    assert 'a wait such as "Press Enter to exit", remove that' in said


def test_work_sent_by_email_gets_a_page_with_the_override_alone(room, visit, tmp_path):
    again = Class(room.judge, room.course, tmp_path)
    again.work = room.work
    override = "overrides:\n- {student: u107@uni.example, problem: sum, score: 20, reason: Sent by e-mail}\n"
    room.course.write(again.out / "overrides.yaml", override)
    again.grade("--gradebook", "worksheet.csv", "--roster", "roster.csv")
    with zipfile.ZipFile(again.out / "feedback.zip") as packed:
        assert len(packed.namelist()) == len(WORK) + 1
        packed.extractall(tmp_path)
    text = visit(tmp_path / "Eve Mailer_107_assignsubmission_file/feedback.html").page.locator("section").inner_text()
    assert "20 / 25" in text and "Sent by e-mail" in text
    assert not any(words in text for words in ("No file", "not handed in", "weight"))
