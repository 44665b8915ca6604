"""Compares a grading with the last one into the same folder, and finds the overrides that no longer fit the work."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from judge.grading.overrides import OVERRIDES_FILE
from judge.model.grades import Mark, Moved, StudentGrade
from judge.model.intake import Review
from judge.model.text import points


class EarlierMark(Struct, frozen=True):
    """A mark as results.json holds it. Older files lack the digests."""

    score: float | None
    adjustments: tuple[str, ...] = ()
    work: str | None = None
    overridden_work: str | None = None


EarlierMarks = Mapping[tuple[str, str], EarlierMark]  # by student and problem


def moved_scores(before: EarlierMarks, students: Sequence[StudentGrade]) -> tuple[Moved, ...]:
    """Returns the scores that differ from those of the last grading."""
    moved = []
    for grade in students:
        for mark in grade.marks:
            earlier = before.get((grade.student.id, mark.problem))
            if earlier and earlier.score != mark.score:
                moved.append(Moved(grade.student.id, mark.problem, earlier.score, mark.score))
    return tuple(moved)


def review_regrade(before: EarlierMarks, students: Sequence[StudentGrade]) -> list[Review]:
    """Lists the doubtful overrides, and the students of the last grading who are not in this one."""
    review = []
    for grade in students:
        for mark in grade.marks:
            if doubt := _override_doubt(mark, before.get((grade.student.id, mark.problem))):
                review.append(Review(OVERRIDES_FILE, doubt, grade.student.id))
    gone = {student for student, _ in before} - {grade.student.id for grade in students}
    reason = "was in the last grading into this folder, and is not in this one; check that the download is whole"
    return review + [Review(student, reason, student) for student in sorted(gone)]


def work_digest(mark: Mark) -> str | None:
    """What tells one version of the work from another. None if a failure of ours kept us from reading it."""
    if mark.submission and mark.submission.judge_error:
        return None
    return mark.submission.program.digest if mark.submission and mark.submission.program else mark.status


def overridden_work(mark: Mark, earlier: EarlierMark | None) -> str | None:
    """The digest of the work that an override was written for: that of the last grading before it was written."""
    if not mark.overridden and mark.added is None:
        return None
    if earlier is None:
        return work_digest(mark)
    is_same_override = earlier.adjustments[-1:] == mark.adjustments[-1:]  # the last gives its score and reason
    if is_same_override and earlier.overridden_work:
        return earlier.overridden_work
    return earlier.work or work_digest(mark)


def _override_doubt(mark: Mark, earlier: EarlierMark | None) -> str:
    if mark.score is None:
        return ""
    if mark.added is not None:
        return _addition_doubt(mark, mark.score, earlier)
    if not mark.overridden:
        return ""
    override = f"the override of {points(mark.score)} for {mark.problem}"
    if mark.score > mark.max_score:
        return f"{override} is above its {points(mark.max_score)} points; lower it, unless it is a bonus"
    if mark.earned is None:
        return ""
    earns = points(mark.earned)
    if overridden_work(mark, earlier) != work_digest(mark):
        remedy = "remove it, or change its score or reason to confirm it"
        return f"{override} was set for work that has changed since, and now earns {earns}; {remedy}"
    if mark.score < mark.earned:
        return f"{override} is below the {earns} that the work now earns; remove it, unless it is meant as a deduction"
    return ""


def _addition_doubt(mark: Mark, score: float, earlier: EarlierMark | None) -> str:
    override = f"the override that adds {mark.added:g} to {mark.problem}"
    if score > mark.max_score:
        above = f"{points(score)}, above its {points(mark.max_score)} points"
        return f"{override} gives {above}; lower it, unless it is a bonus"
    if overridden_work(mark, earlier) != work_digest(mark):
        return f"{override} was set for work that has changed since; remove it, or change its reason to confirm it"
    return ""
