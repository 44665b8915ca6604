"""Joins a download with the roster and the gradebook, in the order that lets each help with the other's ids."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from judge.lms.sheets.gradebook import Gradebook
from judge.lms.sheets.pairing import Pairing
from judge.lms.sheets.people import read_roster
from judge.lms.sheets.table import Sheet
from judge.model.intake import Intake, Review


def apply_sheets(
    intake: Intake,
    roster: Path | None,
    gradebook: Gradebook | None,
    overridden: Collection[str] = (),
    encoding: str | None = None,
) -> Intake:
    """Returns the intake with what the sheets know. `overridden` are the keys of the students with an override."""
    if not gradebook:
        return apply_roster(intake, roster) if roster else intake
    if not roster:
        return gradebook.identify(intake, overridden)

    with_roster = apply_roster(gradebook.add_ids(intake), roster)
    with_both = gradebook.identify(with_roster, overridden)
    # A name that the roster gave is spelled as the teacher likes it, so it goes before the gradebook's.
    download_names = {(student.id, student.name) for student in intake.students}
    roster_names = {s.id: s.name for s in with_roster.students if (s.id, s.name) not in download_names}
    students = [replace(student, name=roster_names.get(student.id) or student.name) for student in with_both.students]
    return replace(with_both, students=tuple(students))


def apply_roster(intake: Intake, path: Path) -> Intake:
    """Adds the roster's names and those who handed in nothing, and lists for review who is on one side only."""
    sheet = Sheet(path)
    pairing = Pairing(intake, read_roster(sheet, {student.id for student in intake.students}))
    merged = pairing.merge(path.name, "was graded, but matches no row of the roster")
    students = {student.id: student for student in merged.students}
    review = list(merged.review)
    for person in pairing.absent():
        key = pairing.id_of(person)
        if pairing.is_in_doubt(person) or key in students:
            review.append(Review(sheet.place(person.row), f"{person} could not be paired with a submission"))
        else:
            students[key] = person.as_student(key)
            review.append(Review(sheet.place(person.row), f"{person} is on the roster, but handed in nothing", key))
    return replace(merged, students=tuple(students[key] for key in sorted(students)), review=tuple(review))
