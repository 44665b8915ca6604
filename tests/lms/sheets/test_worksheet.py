"""Moodle's grading worksheet in another language than English, with each of its optional columns."""

import csv
import io
from datetime import datetime
from itertools import product

import pytest

from judge.lms.sheets.apply import apply_sheets
from judge.lms.sheets.gradebook import Gradebook
from judge.model.errors import InputError
from tests.support.downloads import RIGHT, read, save

MONDAY, FRIDAY = "måndag, 2 mars 2026, 21:05", "fredag, 6 mars 2026, 21:05"
HANDED_IN = "Inlämnad för betygsättning"
NAMES = ["Åsa Ett", "Bo Två", "Cia Rot"]  # participants 100, 101 and 102


def worksheet(*, blind=False, fields=False, dates=False, teams=False, workflow=False, text=False, changes=None):
    """The first student has an extension, and with `dates` the second has a due date of their own."""
    statuses = [f"{HANDED_IN} - Förlängning beviljad till: {FRIDAY} -  - ", HANDED_IN, HANDED_IN]
    columns = {"Identifierare": [f"Deltagare{n}" for n in (100, 101, 102)]}
    if not blind:
        columns["Fullständigt namn"] = NAMES
    if fields and not blind:
        columns |= {"ID nummer": ["7", "8", "9"], "E-postadress": [f"s{n}@example.edu" for n in range(3)]}
    columns["Läge"] = statuses
    if dates:
        columns |= {"Från": [""] * 3, "Senast": ["", FRIDAY, ""], "Stopp": ["", "", "måndag, 9 mars 2026, 21:05"]}
    if teams:
        columns["Grupp"] = ["Rot", "Rot", "Blå"]
    if workflow:
        columns["Bedömare"] = ["Lärare Ett", "", ""]
    columns |= {"Poäng": ["", "5,00", ""], "Högst": ["10,00"] * 3}
    if workflow:
        columns["Flöde"] = ["Ej bedömd"] * 3
    columns |= {"Kan ändras": ["Ja"] * 3, "Ändrad (inlämning)": [MONDAY] * 3}
    if text:
        columns["Text"] = ["1", "2", "3"]
    columns |= {"Ändrad (betyg)": ["-", MONDAY, "-"], "Kommentar": [""] * 3} | (changes or {})
    out = io.StringIO()
    csv.writer(out).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return out.getvalue()


@pytest.fixture
def join(tmp_path):
    def join(folders, sheet=None, roster=None, earlier_ids=()):
        files = {f"{folder}_assignsubmission_file/sum.py": RIGHT for folder in folders}
        save(tmp_path, {"book.csv": sheet or "", "roster.csv": roster or ""})
        book = sheet and Gradebook.open(tmp_path / "book.csv", None)
        intake = read(save(tmp_path / "class.zip", files))
        return apply_sheets(intake, roster and tmp_path / "roster.csv", book, earlier_ids=earlier_ids)

    return join


def reasons(intake):
    return "\n".join(item.reason for item in intake.review)


def test_every_choice_of_columns(join):
    choices = ("blind", "fields", "dates", "teams", "workflow", "text")
    for values in product([False, True], repeat=len(choices)):
        options = dict(zip(choices, values, strict=True))
        if options["teams"]:
            owners = ["Rot_102", "Rot_102", "Blå_100"]
        else:
            owners = [f"{'Deltagare' if options['blind'] else name}_{n}" for n, name in enumerate(NAMES, 100)]
        intake = join(owners, worksheet(**options))
        work = sorted(intake.submissions, key=lambda each: each.student)
        friday = datetime(2026, 3, 6, 21, 5)
        assert [each.student for each in work] == ["100", "101", "102"], options
        assert [each.path.partition("_assign")[0] for each in work] == owners, options
        assert [each.extension for each in work] == [friday, friday if options["dates"] else None, None], options
        assert {each.time for each in work} == {datetime(2026, 3, 2, 21, 5)}, options
        assert [student.name for student in intake.students] == ([""] * 3 if options["blind"] else NAMES), options
        assert [student.folder.split("_")[1] for student in intake.students] == ["100", "101", "102"], options
        assert not intake.review, options


@pytest.mark.parametrize("blind", [False, True])
def test_a_team_that_the_sheet_does_not_name_is_nobodys(join, blind):
    intake = join(["Rot_102"], worksheet(blind=blind))
    assert [(student.id, student.folder) for student in intake.students] == [("Rot_102", "")]
    assert "nothing was filled" in reasons(intake)


def test_a_roster_does_not_take_a_team_for_a_student_with_its_number(join):
    intake = join(["Lag Rot_102"], roster="id,name\n102,Cia Rot\n")
    assert [(student.name, student.folder) for student in intake.students] == [("Lag Rot", "")]
    assert "has that id, but for Cia Rot" in reasons(intake)


def test_teams_whose_names_nearly_agree(join):
    sheet = worksheet(teams=True, changes={"Grupp": ["C", "C++", "C:"]})
    intake = join(["C++_100", "C#_101"], sheet)
    assert {work.student: work.path[:3] for work in intake.submissions} == {"101": "C++", "C#_101": "C#_"}
    assert "nearly the same name" in reasons(intake)


def test_drafts_locks_and_other_calendars_are_listed(join):
    statuses = ["Utkast (ej inlämnad)", HANDED_IN, f"{HANDED_IN} - تمدید تا: جمعه، ۱۵ اسفند ۱۴۰۴، ۹:۰۵"]
    sheet = worksheet(changes={"Läge": statuses, "Kan ändras": ["Ja", "Nej", "Ja"]})
    intake = join([f"{name}_{n}" for n, name in enumerate(NAMES, 100)], sheet)
    assert [item.student for item in intake.review] == ["100", "101", "102"]
    for item, words in zip(intake.review, ("draft", "locked", "could not be read"), strict=True):
        assert words in item.reason


def test_a_scale_is_refused(join):
    with pytest.raises(InputError, match="on a scale"):
        join([], worksheet(fields=True, dates=True, changes={"Poäng": [""] * 3, "Högst": ["U\nG"] * 3}))


ROSTER = "id,name,email\n" + "".join(f"s{n},{name},s{n}@example.edu\n" for n, name in enumerate(NAMES))


@pytest.mark.parametrize("sheet", [None, worksheet(fields=True)])
def test_a_missing_student_keeps_their_id(join, sheet):
    first = {student.id for student in join(["Åsa Ett_100"], sheet, ROSTER).students}
    second = join(["Åsa Ett_100", "Bo Två_101"], sheet, ROSTER, earlier_ids=first)
    assert {student.id for student in second.students} == first
    assert first == ({"100", "101", "102"} if sheet else {"100", "s1", "s2"})


def test_the_ids_of_an_older_grade_folder_stay(join):
    intake = join(["Åsa Ett_100", "Bo Två_101"], worksheet(fields=True), ROSTER, earlier_ids={"100", "s1", "s2"})
    assert [student.id for student in intake.students] == ["100", "s1", "s2"]
    assert intake.students[1].folder == "Bo Två_101_assignsubmission_file"
    assert [work.student for work in intake.submissions] == ["100", "s1"]
