"""Joining a download with the roster and the gradebook, in the order that lets each help with the other's ids."""

from pathlib import Path

from judge.grading.sheets.gradebook import Gradebook
from judge.grading.sheets.roster import apply_roster
from judge.model.intake import Intake


def apply_sheets(intake: Intake, roster: Path | None, gradebook: Gradebook | None) -> Intake:
    if roster:
        intake = apply_roster(gradebook.lend_ids(intake) if gradebook else intake, roster)
    return gradebook.identify(intake) if gradebook else intake
