"""Joins a download with the roster and the gradebook, in the order that lets each help with the other's ids."""

from collections import Counter
from collections.abc import Collection, Mapping, Set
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
    earlier_ids: Collection[str] = (),
) -> Intake:
    """Returns the intake with what the sheets know.

    `overridden` are the keys of the students with an override, and `earlier_ids` the ids in the last grading.
    """
    intake = _join(intake, roster, gradebook, overridden, encoding)
    new_ids = _lasting_ids(intake, gradebook.participant_ids(intake) if gradebook else {}, set(earlier_ids))
    if not new_ids:
        return intake
    if gradebook:
        gradebook.rename(new_ids)
    intake = intake.renamed(new_ids, keep_old=True)
    return replace(intake, students=tuple(sorted(intake.students, key=lambda student: student.id)))


def _lasting_ids(intake: Intake, participant_ids: Mapping[str, str], earlier_ids: Set[str]) -> dict[str, str]:
    """Finds the students whose id would change when they hand in, and gives each the id to keep instead."""
    ids = {student.id for student in intake.students}
    wanted = {}
    for student in intake.students:
        if student.id not in earlier_ids:
            known_as = [alias for alias in student.aliases if alias in earlier_ids and alias not in ids]
            wanted[student.id] = known_as[0] if known_as else participant_ids.get(student.id, student.id)
    claims = Counter(wanted.values())
    return {old: new for old, new in wanted.items() if new not in ids and claims[new] == 1}


def _join(
    intake: Intake, roster: Path | None, gradebook: Gradebook | None, overridden: Collection[str], encoding: str | None
) -> Intake:
    if not gradebook:
        return apply_roster(intake, roster, encoding) if roster else intake
    if not roster:
        return gradebook.identify(intake, overridden)

    with_roster = apply_roster(gradebook.add_ids(intake), roster, encoding)
    with_both = gradebook.identify(with_roster, overridden)
    # A name that the roster gave is spelled as the teacher likes it, so it goes before the gradebook's.
    download_names = {(student.id, student.name) for student in intake.students}
    roster_names = {s.id: s.name for s in with_roster.students if (s.id, s.name) not in download_names}
    students = [replace(student, name=roster_names.get(student.id) or student.name) for student in with_both.students]
    return replace(with_both, students=tuple(students))


def apply_roster(intake: Intake, path: Path, encoding: str | None = None) -> Intake:
    """Adds the roster's names and those who handed in nothing, and lists for review who is on one side only."""
    sheet = Sheet(path, encoding)
    pairing = Pairing(intake, read_roster(sheet, {student.id for student in intake.students}))
    merged = pairing.merge(path.name, "was graded, but matches no row of the roster")
    students = {student.id: student for student in merged.students}
    review = [*merged.review, *sheet.review]
    for person in pairing.absent():
        key = pairing.id_of(person)
        if pairing.is_in_doubt(person) or key in students:
            review.append(Review(sheet.place(person.row), f"{person} could not be paired with a submission"))
        else:
            students[key] = person.as_student(key)
            review.append(person.routine(sheet, "is on the roster, but handed in nothing", key))
    return replace(merged, students=tuple(students[key] for key in sorted(students)), review=tuple(review))
