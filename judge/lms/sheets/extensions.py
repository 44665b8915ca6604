"""Finds the extensions in Moodle's worksheet, also those of students who have handed in nothing yet."""

from datetime import datetime
from pathlib import Path

from judge.lms.sheets.layouts import find_layout
from judge.lms.sheets.participants import add_times
from judge.lms.sheets.people import read_people
from judge.lms.sheets.table import Sheet
from judge.model.intake import Intake, Submission


def granted_extensions(gradebook: Path, encoding: str | None) -> list[datetime]:
    """Every due time of a student's own. No other LMS's gradebook gives any."""
    sheet = Sheet(gradebook, encoding)
    layout = find_layout(sheet)
    if not layout.worksheet:
        return []
    people = {person.id: person for person in read_people(layout.rows, layout.header, layout.identity)}
    # A row's times are read for a submission, so each row gets an empty one.
    empty = tuple(Submission(student=key, problem="", path="", program=None) for key in people)
    dated = add_times(Intake(source="moodle", students=(), submissions=empty), people, layout.worksheet, sheet)
    return [submission.extension for submission in dated.submissions if submission.extension]
