"""Chooses the attempt that is graded where a student's latest came after closing."""

from collections.abc import Collection
from datetime import datetime

from msgspec.structs import replace

from judge.course.times import closing, readings
from judge.grading.lateness import late_penalty
from judge.grading.lookup import StudentLookup
from judge.grading.slipdays import SlipLedger
from judge.model.intake import Intake, Submission
from judge.model.policy import Assignment, Policy


def may_be_refused(policy: Policy, time: datetime) -> bool:
    """Whether work of this time came after closing for a student with no extension and no slip days."""
    if policy.due is None or policy.always_open:
        return False
    earliest_deadline = min([policy.due, *policy.extensions.values()], key=datetime.timestamp)
    return readings(time, policy.due.tzinfo)[-1].timestamp() > closing(policy, earliest_deadline)


def take_attempts_in_time(
    intake: Intake, policy: Policy, assignment: Assignment | None, ledger: SlipLedger | None
) -> Intake:
    """Replaces each submission that came after closing by the latest earlier one that did not, if there is one."""
    if not any(work.earlier for work in intake.submissions):
        return intake
    students = {student.id: student for student in intake.students}
    lookup = StudentLookup(intake.students)
    owners = {key: lookup.find(key)[0] for key in policy.extensions}
    submissions = []
    for work in intake.submissions:
        chosen = work
        if work.earlier:
            keys = [key for key, owner in owners.items() if owner == work.student]
            possible = ledger.left_for(assignment, students[work.student]) if ledger and assignment else {0}
            chosen = _latest_taken(work, policy, keys, max(possible))
        submissions.append(chosen)
    return replace(intake, submissions=tuple(submissions))


def _latest_taken(work: Submission, policy: Policy, keys: Collection[str], slip_days: int) -> Submission:
    if not late_penalty(policy, work, keys, slip_days).refused:
        return work
    for earlier in work.earlier:
        candidate = replace(earlier, student=work.student, extension=work.extension, in_place_of=work.path)
        is_readable_or_our_fault = candidate.program or candidate.judge_error
        if is_readable_or_our_fault and not late_penalty(policy, candidate, keys, slip_days).refused:
            return candidate
    return work
