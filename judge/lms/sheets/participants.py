"""Joins Moodle's download with its worksheet: whether the folders are teams' or participants', and their times."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from judge.lms.downloads.dates import parse_time
from judge.lms.sheets.people import SheetPerson, is_same_name, squeeze
from judge.lms.sheets.table import Sheet, SheetRow
from judge.lms.sheets.worksheet import STATUS_SEPARATOR, MoodleWorksheet
from judge.model.intake import Intake, Review, Student, Submission
from judge.model.text import listed

_NO = (
    "no nein non nej nei nee não nie ne nem nu ei ez hayır tidak không"
    " нет ні не όχι לא لا خیر نہیں いいえ 否 아니오 아니요"
)
_MOST_LISTED = 5  # unreadable times, before one item stands for them all


def settle_numbers(intake: Intake, people: Sequence[SheetPerson], participant_word: str, sheet: str) -> Intake:
    """Leaves the folders' numbers as ids only if they are participants'. Moodle numbers its teams alike.

    All folders of one assignment are of one kind, so a few names that agree with the worksheet speak for the rest.
    """
    by_number = {person.id: person for person in people}
    numbered = [student for student in intake.students if student.id.isdecimal()]
    teams = {squeeze(person.team) for person in people} - {""}
    as_teams = sum(squeeze(student.name) in teams for student in intake.students)
    as_people = sum(s.id in by_number and is_same_name(s.name, by_number[s.id].name) for s in numbered)
    if not as_teams and _is_blind(numbered, participant_word):
        return replace(intake, students=tuple(replace(student, name="") for student in intake.students))
    if as_people and as_people >= as_teams:
        return intake

    new_ids = {student.id: f"{student.name}_{student.id}" for student in numbered}
    students = tuple(replace(student, folder="") for student in intake.students)
    intake = replace(intake, students=students).renamed(new_ids, keep_old=False)
    clashes = [by_number[student.id] for student in numbered if student.id in by_number]
    if as_teams or not clashes:
        return intake
    reason = (
        "names none of the download's folders as a participant or as a team, so whose their numbers are cannot be "
        f"told and nothing was filled: line {clashes[0].row.line} has that id, but for {clashes[0].name or 'no name'}; "
        "export this assignment's worksheet again, with all its columns"
    )
    return replace(intake, review=(*intake.review, Review(sheet, reason)))


def _is_blind(students: Sequence[Student], participant_word: str) -> bool:
    """Whether every folder has the word for "Participant" in place of a name, in the worksheet's language or not."""
    names = {squeeze(student.name) for student in students}
    return len(names) == 1 and (len(students) > 1 or names <= {"", squeeze(participant_word)})


def add_times(intake: Intake, paired: Mapping[str, SheetPerson], columns: MoodleWorksheet, sheet: Sheet) -> Intake:
    """Adds what only the worksheet knows: when students handed in, and until when they were allowed to."""
    status_column = columns.status
    submissions = []
    review = []
    untimed: dict[str, SheetPerson] = {}
    for work in intake.submissions:
        if person := paired.get(work.student):
            status = person.row[status_column]
            work, doubts = _with_times(work, person, status, columns)
            doubts += _doubts_about_state(person, status, columns)
            review += [Review(sheet.place(person.row), doubt, work.student) for doubt in doubts]
            if not work.time and re.search(r"\d", person.row[columns.handed_in]):
                untimed[work.student] = person
        submissions.append(work)
    review += _review_untimed(untimed, columns, sheet)
    distinct = dict.fromkeys(review)  # one row serves all of a student's problems
    return replace(intake, submissions=tuple(submissions), review=(*intake.review, *distinct))


def _with_times(
    work: Submission, person: SheetPerson, status: str, columns: MoodleWorksheet
) -> tuple[Submission, list[str]]:
    # The status has up to four parts. Only an extension holds a year, and besides it only lateness holds a number.
    parts = status.split(STATUS_SEPARATOR)
    dated = next((n for n, part in enumerate(parts) if re.search(r"\d{4}", part)), len(parts))
    late = any(re.search(r"\d|\blate\b", part) for part in parts[1:dated])
    granted = re.sub(r"^\D*[:：] *", "", STATUS_SEPARATOR.join(parts[dated:])).strip(" -")

    deadline = granted or person.row[columns.due]  # as in Moodle, an extension goes before a due date of one's own
    extension = parse_time(deadline) if deadline else None
    remedy = "if it counts, add it to the policy's extensions"
    doubts = []
    if deadline and not extension:
        what = "extension until" if granted else "due date"
        doubts.append(f"the {what} {deadline!r} of {person} could not be read; {remedy}")
    elif not deadline and not columns.due and (unplaced := _first_cell(person.row, columns.own_dates)):
        doubts.append(f"whether {unplaced!r} is the due date of {person} cannot be told; {remedy}")
    time = work.time or parse_time(person.row[columns.handed_in])
    return replace(work, time=time, late=work.late or late, extension=extension), doubts


def _first_cell(row: SheetRow, columns: Sequence[int]) -> str:
    return next((row[column] for column in columns if row[column]), "")


def _doubts_about_state(person: SheetPerson, status: str, columns: MoodleWorksheet) -> list[str]:
    doubts = []
    state = status.partition(STATUS_SEPARATOR)[0]
    # The language packs word a draft as "Draft (not submitted)", and no other state with brackets.
    if state.startswith("Draft") or re.fullmatch(r"\D+[)）]", state):
        doubts.append(f"{person} was graded on a draft that was never submitted; if it does not count, override it")
    if person.row[columns.changeable].lower() in _NO.split():
        doubts.append(f"Moodle will not change the grade of {person}: it is locked; unlock it before the upload")
    return doubts


def _review_untimed(untimed: Mapping[str, SheetPerson], columns: MoodleWorksheet, sheet: Sheet) -> list[Review]:
    remedy = "if lateness counts, export the worksheet with Moodle set to English and the Gregorian calendar"
    people = list(untimed.values())
    if len(people) > _MOST_LISTED:
        example = people[0].row[columns.handed_in]
        return [
            Review(sheet.path.name, f"the times of {listed(people)}, such as {example!r}, could not be read; {remedy}")
        ]
    review = []
    for student, person in untimed.items():
        reason = f"the time {person.row[columns.handed_in]!r} of {person} could not be read; {remedy}"
        review.append(Review(sheet.place(person.row), reason, student))
    return review
