"""Gives the marks to the students, and takes their requests for a second look."""

from django.db import transaction

from judge.model.policy import Assignment
from judge.web.http.refusal import Refusal
from judge.web.marking.stored import is_released
from judge.web.models.accounts import Account
from judge.web.models.grants import LogEntry
from judge.web.models.marking import Release, SecondLook

MAX_REQUESTS = 3  # of one student in one assignment


@transaction.atomic
def set_released(actor: Account, assignment: Assignment, *, released: bool) -> None:
    if released:
        _, has_changed = Release.objects.get_or_create(assignment=assignment.name)
    else:
        has_changed = bool(Release.objects.filter(assignment=assignment.name).delete()[0])
    if has_changed:
        change = "marks by hand released" if released else "marks by hand hidden again"
        LogEntry.objects.create(actor=actor, assignment=assignment.name, change=change)


@transaction.atomic
def ask_for_second_look(student: Account, assignment: Assignment, question: str) -> None:
    """Asking the same twice, as by a double click, asks once."""
    if student.is_staff:
        raise Refusal(403, "Only a student can ask for a second look.")
    if not is_released(assignment):
        raise Refusal(403, "You can ask for a second look once the marks are released.")
    if not question:
        raise Refusal(400, "Say what staff should look at again, and why.")
    own = SecondLook.objects.filter(account=student, assignment=assignment.name)
    if own.exclude(answered=None).count() >= MAX_REQUESTS:
        raise Refusal(429, f"You have had {MAX_REQUESTS} answers on this assignment. Speak to your teacher.")
    request, _ = own.get_or_create(
        account=student, assignment=assignment.name, answered=None, defaults={"question": question}
    )
    if request.question != question:
        raise Refusal(409, "Your earlier request is still open. Send this one when that has been answered.")
