"""Slip days over a term.

Each grading stores how many days late a student was, and what is left is worked out afresh from the first assignment
on. So one grade folder that is out of date cannot spoil a later grading. Where something is not known, every number of
days that the student could have left is carried along, and only what is the same for all of them counts.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from judge.course.coursefile import Course
from judge.grading.lookup import index_by
from judge.model.grades import SlipDays, StudentSummary
from judge.model.intake import Student
from judge.model.policy import Assignment, Policy
from judge.model.text import folded


class SlipLedger:
    """`graded` holds the students of each assignment that has been graded, by its name."""

    def __init__(self, course: Course, graded: Mapping[str, Sequence[StudentSummary]]) -> None:
        self._course = course
        self._graded = graded
        self._classes = {name: _GradedStudents(students) for name, students in graded.items()}

    def before(self, assignment: Assignment) -> list[Assignment]:
        """The earlier assignments on which slip days could be spent."""
        earlier = self._course.assignments[: self._course.assignments.index(assignment)]
        return [other for other in earlier if takes_slip_days(other.policy)]

    def left_for(self, assignment: Assignment, student: Student) -> set[int]:
        """Each number of slip days that a student may have left for an assignment. There is one, if all is known."""
        possible = {self._course.slip_days}
        for earlier in self.before(assignment):
            if earlier.name not in self._classes:
                possible = set(range(max(possible) + 1))
                continue
            after = set()
            for days_late in self._classes[earlier.name].days_late(student):
                after |= {left - _spent(earlier.policy, days_late, left) for left in possible}
            possible = after
        return possible

    def in_doubt(self, assignment: Assignment, student: Student) -> list[str]:
        """The earlier assignments in whose grades it is not clear who this student is, where that matters."""
        graded = [earlier.name for earlier in self.before(assignment) if earlier.name in self._classes]
        return [name for name in graded if len(self._classes[name].days_late(student)) > 1]

    def lacking(self, assignment: Assignment, student: Student) -> list[str]:
        """The earlier assignments in whose grades nobody could be this student."""
        graded = [earlier.name for earlier in self.before(assignment) if earlier.name in self._classes]
        return [name for name in graded if not self._classes[name].may_hold(student)]

    def is_out_of_date(self, assignment: Assignment) -> bool:
        """Whether grading an assignment again would change the slip days that any student used or has left."""
        for stored in self._graded.get(assignment.name, ()):
            days_late = stored.slip_days.days_late if stored.slip_days else ()
            if stored.slip_days != spend(assignment.policy, days_late, self.left_for(assignment, stored.student)):
                return True
        return False


def takes_slip_days(policy: Policy) -> bool:
    """False for work that is never late, and for work that closes when it is due, such as an exam."""
    if policy.due is None:
        return False
    return policy.closes is None or policy.closes.timestamp() > policy.due.timestamp()


def spend(policy: Policy, days_late: Iterable[int], possible: Collection[int]) -> SlipDays:
    """`days_late` has a number for each of a student's submissions, and `possible` is what `left_for` gives."""
    late = tuple(sorted(set(days_late) - {0}))
    used = {left: _spent(policy, late, left) for left in possible}
    left_after = {left - days for left, days in used.items()}
    return SlipDays(used=_if_certain(set(used.values())), left=_if_certain(left_after), days_late=late)


def _spent(policy: Policy, days_late: Collection[int], left: int) -> int:
    """The latest submission counts. Where only slip days keep an assignment open, work beyond them costs none."""
    if policy.late or policy.closes:
        return min(max(days_late, default=0), left)
    return max((days for days in days_late if days <= left), default=0)


def _if_certain(possible: set[int]) -> int | None:
    return min(possible) if len(possible) == 1 else None


class _GradedStudents:
    """Finds a student in another assignment's grades, where their id may have been another."""

    def __init__(self, students: Sequence[StudentSummary]) -> None:
        self._by_key = index_by(students, lambda stored: _keys(stored.student))
        self._by_name = index_by(students, lambda stored: [folded(stored.name)])

    def may_hold(self, student: Student) -> bool:
        return bool(self._with_keys_of(student)) or folded(student.name) in self._by_name

    def days_late(self, student: Student) -> set[tuple[int, ...]]:
        """How late the student was. There are several answers where it is not clear who they are."""
        found = self._with_keys_of(student)
        if any(not _may_share_only_a_number(student, stored.student) for stored in found):
            return {_days_late(stored) for stored in found}
        # A name alone proves nothing: this may be the same student under a new id, or one who handed in nothing.
        namesakes = self._by_name.get(folded(student.name), [])
        return {(), *map(_days_late, (*found, *namesakes))}

    def _with_keys_of(self, student: Student) -> list[StudentSummary]:
        """Those who fit best: by the number of ids and aliases in common, then by name, then by id."""
        keys = _keys(student)

        def fit(stored: StudentSummary) -> tuple[int, bool, bool]:
            return len(keys & _keys(stored.student)), stored.name == student.name, stored.id == student.id

        found = [stored for key in keys for stored in self._by_key.get(key, [])]
        best = max(map(fit, found), default=None)
        return [stored for stored in found if fit(stored) == best]


def _may_share_only_a_number(one: Student, other: Student) -> bool:
    """Moodle may give one number to different students in different assignments."""
    words = [set(re.findall(r"\w+", folded(student.name))) for student in (one, other)]
    names_differ = words[0] != words[1] and all(len(each) > 1 for each in words)
    return names_differ and one.id.isdecimal() and len(_keys(one) & _keys(other)) == 1


def _keys(student: Student) -> set[str]:
    return {folded(key) for key in (student.id, *student.aliases)}


def _days_late(stored: StudentSummary) -> tuple[int, ...]:
    return stored.slip_days.days_late if stored.slip_days else ()
