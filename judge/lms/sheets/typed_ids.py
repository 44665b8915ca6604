"""In Gradescope students type their own id, and can type a classmate's. Their e-mail address is their account."""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.lms.sheets.people import Person, index_people
from judge.model.intake import Intake, Review
from judge.model.text import folded


def without_mistyped_ids(intake: Intake, people: Sequence[Person]) -> Intake:
    """Where a student's id and address are on different rows of the sheet, the address becomes the id."""
    if intake.source != "gradescope":
        return intake
    by_key = index_people(people, lambda person: map(folded, person.keys))
    paths = {submission.student: submission.path for submission in intake.submissions}
    ids: dict[str, str] = {}
    review = []
    for student in intake.students:
        address = next((alias for alias in student.aliases if "@" in alias), "")
        by_id, by_address = by_key.get(folded(student.id), []), by_key.get(folded(address), [])
        if by_id and by_address and not any(person in by_id for person in by_address):
            ids[student.id] = address
            reason = f"gives the id of {by_id[0]}, but the account of {by_address[0]}, so the e-mail address is the id"
            review.append(Review(paths.get(student.id, student.id), reason, address))
    return replace(
        intake,
        students=tuple(replace(s, id=ids[s.id], aliases=()) if s.id in ids else s for s in intake.students),
        submissions=tuple(replace(s, student=ids.get(s.student, s.student)) for s in intake.submissions),
        review=(*(replace(r, student=ids.get(r.student, r.student)) for r in intake.review), *review),
    )
