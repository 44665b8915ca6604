"""Adds the stored marks by hand to students' grades, as the rows of a marks.csv and through the code that reads one.

Points count even where another attempt now counts than was marked, and the review list says so.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from judge.grading.comments import CommentPlacer, FileVersions, Misplaced
from judge.grading.handmarks import MARKS_FILE, HandMarks, MarkRow
from judge.model.grades import Comment, StudentGrade
from judge.model.intake import Intake, Review
from judge.model.policy import Assignment
from judge.model.text import counted, listed
from judge.web.marking.stored import Paper, is_released, papers, version_of
from judge.web.models.marking import LineComment
from judge.web.models.work import Outcome, Result

if TYPE_CHECKING:
    from judge.web.grading.grades import Record

_PLACE = "marking"  # in the review list
_REMEDY = "fill them in on the page Marking"


def mark_rows(assignment: Assignment, records: "Sequence[Record]") -> list[MarkRow]:
    """The stored marks, released or not, for the attempts that count. A file is written as `problem/name`."""
    found = papers(assignment, records)
    owners = {number: paper.account.key for paper in found if paper.comments for number in paper.counting.values()}
    results = Result.objects.filter(pk__in=owners).values_list("pk", "packed")
    work = [replace(Outcome.unpack(packed).work, student=owners[number]) for number, packed in results]
    students = tuple(paper.account.student for paper in found)
    return _rows(found, Intake(source="server", students=students, submissions=tuple(work)))


def with_hand_marks(
    assignment: Assignment, records: "Sequence[Record]", grades: Sequence[StudentGrade], *, released_only: bool
) -> tuple[tuple[StudentGrade, ...], list[Review]]:
    """`records` and `grades` are of the same students, in the same order. An item without points is pending."""
    found = [] if released_only and not is_released(assignment) else papers(assignment, records)
    students = tuple(grade.student for grade in grades)
    commented = {paper.account.key for paper in found if paper.comments}
    work = [mark.submission for grade in grades if grade.student.id in commented for mark in grade.marks]
    intake = Intake(source="server", students=students, submissions=tuple(filter(None, work)))
    marks = HandMarks(_rows(found, intake), assignment.rubric, students, lambda key: [key], _placer(intake))
    marked = tuple(map(marks.apply, grades))
    pending = [replace(item, path=_PLACE) for item in marks.review(marked, _REMEDY)]
    return marked, [*pending, *mark_review(found)]


def _placer(intake: Intake) -> CommentPlacer:
    return CommentPlacer(intake, (), FileVersions())


def _rows(found: Sequence[Paper], intake: Intake) -> list[MarkRow]:
    """`intake` has the work that counts, of those at least who have a comment on a line."""
    placer = _placer(intake)
    versions = {
        (work.student, version_of(work.problem, file))
        for work in intake.submissions
        for file in (work.program.files if work.program else ())
    }
    rows = []
    for paper in found:
        key = paper.account.key
        blank = MarkRow(path=MARKS_FILE, row=0, student=key, item="", points=None, file="", line=None, comment="")
        rows += [replace(blank, item=item, points=given) for item, given in paper.points.items()]
        if paper.marking and paper.marking.remark:
            rows.append(replace(blank, comment=paper.marking.remark))
        for comment in paper.comments:
            file = f"{comment.problem}/{comment.file}"
            if (key, comment.version) in versions and _can_place(placer, key, file, comment):
                rows.append(replace(blank, file=file, line=comment.line, comment=comment.text))
            else:
                item = comment.problem if comment.problem in paper.assignment.problems else ""
                rows.append(replace(blank, item=item, comment=_with_its_line(comment)))
    return [replace(row, row=number) for number, row in enumerate(rows, 2)]


def _can_place(placer: CommentPlacer, student: str, file: str, comment: LineComment) -> bool:
    """A name can fit two files, as sum/a.py does in a zip that holds both a.py and sum/a.py."""
    with suppress(Misplaced):
        placer.place(student, Comment(file=file, line=comment.line, text=comment.text))
        return True
    return False


def _with_its_line(comment: LineComment) -> str:
    place = f"On line {comment.line} of {comment.file} in attempt {comment.attempt_id}"
    return f"{place}, “{comment.quote}”: {comment.text}" if comment.quote else f"{place}: {comment.text}"


def mark_review(found: Sequence[Paper]) -> Iterator[Review]:
    left_out = defaultdict(list)
    for paper in found:
        key = paper.account.key
        if paper.changed:
            what = f"was marked on another attempt than now counts for {listed(paper.changed)}, and keeps those marks"
            yield Review(_PLACE, f"{what}; confirm or change them on the page Marking", key)
        if paper.open_request:
            yield Review(_PLACE, "asks for a second look; answer on the page Marking", key)
        for item in sorted(paper.given.keys() - paper.points.keys()):
            left_out[item].append(key)
    for item, keys in left_out.items():
        what = f"the points for {item} of {counted(len(keys), 'student')} ({listed(keys)}) do not count"
        yield Review(_PLACE, f"{what}, as the rubric no longer allows them; they count again if it is put back")
