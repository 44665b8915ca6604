"""The course at one moment, with the extensions that staff granted on the server."""

from collections import defaultdict
from datetime import datetime

from django.utils import timezone
from msgspec.structs import replace

from judge.course.coursefile import WHOLE_COURSE, Course
from judge.course.public import what_is_public
from judge.model.policy import Assignment
from judge.service.live import CourseVersion, LiveProblem
from judge.web.http.refusal import Refusal, not_found
from judge.web.models.accounts import Account
from judge.web.models.grants import Extension

_PRACTICE = "-practice"  # no declared assignment can have this name


class Term:
    """Made anew for each request. Every problem lies in one of `assignments`, and no draft does."""

    def __init__(self, version: CourseVersion, now: datetime | None = None) -> None:
        self.version = version
        self.now = now or timezone.now()
        self.course = with_extensions(version.course)
        self.public = what_is_public(self.course, self.now)
        self.assignments = _assignments(self.course)

    def is_declared(self, assignment: Assignment) -> bool:
        """False for the one that gathers the problems which course.yaml puts in no assignment."""
        return bool(self.course.assignments) and assignment.name != _PRACTICE

    def assignments_for(self, account: Account) -> list[Assignment]:
        return [item for item in self.assignments if account.is_staff or item.is_released(self.now)]

    def assignment(self, name: str, account: Account) -> Assignment:
        for assignment in self.assignments_for(account):
            if assignment.name == name:
                return assignment
        raise not_found("assignment")

    def assignment_of(self, problem: str) -> Assignment | None:
        """None for a draft."""
        return next((item for item in self.assignments if problem in item.problems), None)

    def shows(self, problem: str, account: Account) -> bool:
        return problem in (self.course.order if account.is_staff else self.public.problems)

    def problem(self, name: str, account: Account) -> LiveProblem:
        """To a student, one that is withheld is the same as one that does not exist."""
        if not self.shows(name, account):
            raise not_found("problem")
        return self.live(name)

    def live(self, name: str) -> LiveProblem:
        if name not in self.version.problems:
            raise Refusal(503, f"The problem {name} cannot be read just now. The staff's front page says why.")
        return self.version.problems[name]

    def title(self, problem: str) -> str:
        live = self.version.problems.get(problem)
        if live and live.statement:
            return live.statement.shown.title
        return live.problem.title if live else problem


def with_extensions(course: Course) -> Course:
    """The course as if its file listed the extensions of the database too."""
    granted: dict[str, dict[str, datetime]] = defaultdict(dict)
    for name, key, until in Extension.objects.values_list("assignment", "account__key", "until"):
        granted[name][key] = until
    return course.extended(granted)


def _assignments(course: Course) -> list[Assignment]:
    ready = [name for name in course.order if name not in course.drafts]
    if not course.assignments:
        return [Assignment(name=WHOLE_COURSE, title="Problems", problems=tuple(ready), policy=course.policy)]
    declared = [
        replace(item, problems=tuple(name for name in item.problems if name in ready)) for item in course.assignments
    ]
    assigned = {name for item in declared for name in item.problems}
    loose = tuple(name for name in ready if name not in assigned)
    return [item for item in (*declared, Assignment(name=_PRACTICE, title="Practice", problems=loose)) if item.problems]
