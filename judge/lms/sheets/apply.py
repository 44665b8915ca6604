"""Joining a download with the roster and the gradebook, in the order that lets each help with the other's ids."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from judge.lms.sheets.gradebook import Gradebook
from judge.lms.sheets.roster import apply_roster
from judge.model.intake import Intake


def apply_sheets(
    intake: Intake, roster: Path | None, gradebook: Gradebook | None, overridden: Collection[str] = ()
) -> Intake:
    if not gradebook:
        return apply_roster(intake, roster) if roster else intake
    if not roster:
        return gradebook.identify(intake, overridden)
    listed = apply_roster(gradebook.lend_ids(intake), roster)
    # A name that the roster gave is spelled as the teacher likes it.
    given = {(student.id, student.name) for student in intake.students}
    names = {student.id: student.name for student in listed.students if (student.id, student.name) not in given}
    joined = gradebook.identify(listed, overridden)
    return replace(joined, students=tuple(replace(s, name=names.get(s.id) or s.name) for s in joined.students))
