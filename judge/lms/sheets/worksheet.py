"""What only Moodle's grading worksheet knows: when students handed in, their extensions, and locked grades."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from judge.lms.downloads.dates import parse_time
from judge.lms.sheets.people import Person, find_columns
from judge.lms.sheets.table import Row, Table
from judge.model.intake import Intake, Review

# In any language an extension ends the status, and no other part of it holds a year.
_EXTENSION = re.compile(r"(?:\D*[:：] *)?(.*\d{4}.*)")


def add_times(intake: Intake, table: Table, header: Row, rows: Mapping[str, Person]) -> Intake:
    # In any language, the first header that ends in a bracket is "Last modified (submission)".
    bracketed = [n for n, cell in enumerate(header.cells) if cell.endswith((")", "）"))]
    when = next(iter(find_columns(header, "lastmodifiedsubmission") or bracketed[:-1]), None)
    status = next(iter(find_columns(header, "status")), None)
    changeable = next(iter(find_columns(header, "gradecanbechanged")), None)
    submissions = []
    doubts: list[Review] = []
    for submission in intake.submissions:
        if person := rows.get(submission.student):
            row, place = person.row, table.place(person.row)
            time = submission.time or parse_time(row[when])
            late = submission.late or re.search(r"\blate\b", row[status]) is not None
            granted = _EXTENSION.search(row[status].rpartition(" - ")[2])
            extension = parse_time(granted[1]) if granted else None
            submission = replace(submission, time=time, late=late, extension=extension)
            if granted and not extension:
                doubts.append(
                    Review(place, f"the extension until {granted[1]!r} could not be read", submission.student)
                )
            if not time and re.search(r"\d", row[when]):
                doubts.append(Review(place, f"the time {row[when]!r} could not be read", submission.student))
            if row[status].startswith("Draft"):
                doubts.append(
                    Review(place, f"{person} was graded on a draft that was never submitted", submission.student)
                )
            if row[changeable] == "No":
                doubts.append(
                    Review(place, f"Moodle will not change the grade of {person}: it is locked", submission.student)
                )
        submissions.append(submission)
    return replace(intake, submissions=tuple(submissions), review=(*intake.review, *dict.fromkeys(doubts)))


def maximum_column(header: Row, grade: int) -> int:
    return (find_columns(header, "maximumgrade") or [grade + 1])[0]
