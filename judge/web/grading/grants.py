"""Gives one student an extension, extra attempts or an override, or takes that back. The log gets what it did."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Exists, OuterRef

from judge.course.policy import parse_after_due
from judge.grading.overrides import OVERRIDES_FILE
from judge.grading.regrade import review_regrade
from judge.model.errors import InputError
from judge.model.grades import Mark, StudentGrade, show_time
from judge.model.intake import Review
from judge.model.policy import Assignment
from judge.model.text import points
from judge.web.grading.grades import Grader
from judge.web.http.refusal import Refusal, not_found
from judge.web.models.accounts import Account
from judge.web.models.grants import Extension, ExtraAttempts, LogEntry, ScoreOverride
from judge.web.models.work import Attempt
from judge.web.term import Term

_MAX_EXTRA_ATTEMPTS = 1000
_POINTS = re.compile(r"[-+]?(\d{1,6}([.,]\d\d?)?|[.,]\d\d?)")  # with three decimals, 1,000 could be a thousand


class Grants:
    """What `actor` does for one student. Each method returns the change in words."""

    def __init__(self, term: Term, actor: Account, student: Account, reason: str) -> None:
        if not reason:
            raise Refusal(400, "Give a reason, for the log.")
        self._term = term
        self._actor = actor
        self._student = student
        self._reason = reason

    def extend(self, name: str, typed: str) -> str:
        assignment = self._term.assignment(name, self._actor)
        self._check_student()
        if assignment.due is None:
            raise Refusal(400, f"{assignment.title} has no deadline to extend.")
        try:
            until = parse_after_due(typed, assignment.due)
        except InputError as error:
            raise Refusal(400, f"The new deadline: {error}.") from None
        if until.timestamp() <= assignment.due.timestamp():
            raise Refusal(400, "That is the deadline itself. Write a later time, or a period such as 2d.")
        with self._logged(name, f"Extension until {show_time(until)}") as entry:
            self._put(Extension, {"assignment": name}, until=until)
        return entry.change

    def end_extension(self, name: str) -> str:
        with self._logged(name, "Extension removed") as entry:
            self._remove(Extension, "extension", assignment=name)
        return entry.change

    def allow_attempts(self, problem: str, typed: str) -> str:
        assignment = self._assignment_of(problem)
        if assignment.attempts is None:
            raise Refusal(400, f"{assignment.title} does not limit attempts.")
        if not (re.fullmatch(r"\+?\d{1,4}", typed) and 1 <= int(typed) <= _MAX_EXTRA_ATTEMPTS):
            raise Refusal(400, f"Extra attempts are a whole number from 1 to {_MAX_EXTRA_ATTEMPTS:,}.")
        change = f"{problem}: {assignment.attempts + int(typed)} attempts in place of {assignment.attempts}"
        with self._logged(assignment.name, change) as entry:
            self._put(ExtraAttempts, {"problem": problem}, count=int(typed))
        return entry.change

    def end_attempts(self, problem: str) -> str:
        with self._logged(self._place_of(problem), f"{problem}: extra attempts removed") as entry:
            self._remove(ExtraAttempts, "grant of extra attempts", problem=problem)
        return entry.change

    def override(self, problem: str, typed: str, *, is_added: bool) -> str:
        assignment = self._assignment_of(problem)
        typed = typed.replace("−", "-")
        if not _POINTS.fullmatch(typed):
            raise Refusal(400, "Write the points as a number with at most two decimals, such as 7.5.")
        value = float(typed.replace(",", "."))
        if not is_added and typed[0] in "+-":
            raise Refusal(400, "A score has no sign. To give or take points, choose “Add to the judge's score”.")
        words = f"that adds {value:g}" if is_added else f"of {points(value)}"
        with self._logged(assignment.name, f"{problem}: override {words}") as entry:
            score, add = (None, value) if is_added else (value, None)
            self._put(ScoreOverride, {"problem": problem}, score=score, add=add)
        return entry.change

    def end_override(self, problem: str) -> str:
        with self._logged(self._place_of(problem), f"{problem}: the override was removed") as entry:
            self._remove(ScoreOverride, "override", problem=problem)
        return entry.change

    def _check_student(self) -> None:
        if self._student.is_staff:
            raise Refusal(400, "Staff have no grades.")

    def _assignment_of(self, problem: str) -> Assignment:
        self._check_student()
        assignment = self._term.assignment_of(problem)
        if assignment is None:
            raise not_found("problem in any assignment")
        return assignment

    def _place_of(self, problem: str) -> str:
        assignment = self._term.assignment_of(problem)
        return assignment.name if assignment else ""

    def _put(self, model: type[Extension | ExtraAttempts | ScoreOverride], key: dict[str, str], **own: object) -> None:
        model.objects.filter(account=self._student, **key).delete()
        model.objects.create(account=self._student, reason=self._reason, **key, **own)

    def _remove(self, model: type[Extension | ExtraAttempts | ScoreOverride], what: str, **key: str) -> None:
        if not model.objects.filter(account=self._student, **key).delete()[0]:
            raise Refusal(404, f"There is no such {what}. Somebody may have removed it just now.")

    @contextmanager
    def _logged(self, assignment: str, change: str) -> Iterator[LogEntry]:
        """The entry also names each score that moved. Through slip days, that may be in a later assignment."""
        with transaction.atomic():
            Account.objects.select_for_update().only("pk").get(pk=self._student.pk)
            before = self._scores()
            entry = LogEntry(actor=self._actor, account=self._student, assignment=assignment, reason=self._reason)
            yield entry
            moves = [
                f"{name} {before[name]} → {score}" for name, score in self._scores().items() if score != before[name]
            ]
            entry.change = f"{change}. Score: {', '.join(moves)}" if moves else change
            entry.save()

    def _scores(self) -> dict[str, str]:
        term = Term(self._term.version, self._term.now)  # it holds the extensions
        marks = own_marks(term, Grader(term, [self._student]))
        return {name: "pending" if mark.score is None else points(mark.score) for name, mark in marks.items()}


def own_marks(term: Term, grader: Grader) -> dict[str, Mark]:
    """The marks of a grader's only student, by problem. An assignment is left out while a problem cannot be read."""
    readable = [item for item in term.assignments if all(name in term.version.problems for name in item.problems)]
    return {mark.problem: mark for item in readable for mark in grader.scores(item)[0].marks}


def review_overrides(problems: Sequence[str], grades: Sequence[StudentGrade]) -> Iterator[Review]:
    """The overrides that `judge grade` would doubt, and those that were set before the student's latest attempt."""
    ids = {grade.student.id for grade in grades}
    for key, problem in _overtaken(problems):
        if key in ids:
            reason = f"the override for {problem} was set before a later attempt came"
            yield Review("override", f"{reason}; remove it, or save it again to confirm it", key)
    for item in review_regrade({}, grades):
        yield Review(item.path.replace(OVERRIDES_FILE, "override"), item.reason, item.student)


def _overtaken(problems: Sequence[str]) -> list[tuple[str, str]]:
    same = {"account": OuterRef("account"), "problem": OuterRef("problem")}
    later = Attempt.objects.filter(kind=Attempt.Kind.GRADED, received__gt=OuterRef("time"), **same)
    overrides = ScoreOverride.objects.filter(Exists(later), problem__in=problems)
    return list(overrides.order_by("pk").values_list("account__key", "problem"))
