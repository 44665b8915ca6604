"""What a class handed in."""

from collections.abc import Mapping
from datetime import datetime
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from judge.model.guess import Guess
from judge.model.program import Program


class Student(Struct, frozen=True, kw_only=True):
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # other exact keys that the download or roster gives, such as an e-mail address
    folder: str = ""  # Moodle's name for the student's folder, which its feedback zip must repeat


class Submission(Struct, frozen=True, kw_only=True):
    """One student's work on one problem."""

    student: str
    problem: str
    path: str  # where it was in the download
    program: Program | None  # None if it is unreadable, which is not the same as missing
    reason: str = ""  # why it is unreadable, in words for the student
    time: datetime | None = None  # without a zone where the download gives none
    late: bool = False  # the LMS marked it so
    extension: datetime | None = None  # the later due time that the LMS granted
    guesses: tuple[Guess, ...] = ()  # about its files and its time
    other_readings: dict[str, Program] = {}  # by encoding, where that was guessed and the program depends on it
    judge_error: str = ""  # why we could not read it, where that is not the student's doing
    earlier: tuple["Submission", ...] = ()  # from earlier attempts, the latest first, if this one may be too late
    in_place_of: str = ""  # the path of a later attempt's work, which came after closing


class Review(Struct, frozen=True):
    """Something that the teacher should look at."""

    path: str
    reason: str
    student: str = ""


class RoutineReview(Review, frozen=True, kw_only=True):
    """What happens to some students in every class. Those with one topic are shown together, at the end."""

    topic: str  # the words of the reason that follow the person's name
    who: str


class Intake(Struct, frozen=True, kw_only=True):
    source: str  # canvas, moodle, blackboard, brightspace, gradescope, git or folder
    students: tuple[Student, ...]
    submissions: tuple[Submission, ...]  # at most one for each student and problem
    review: tuple[Review, ...] = ()

    def renamed(self, new_ids: Mapping[str, str], *, keep_old: bool) -> Self:
        """Gives some students another id. With `keep_old`, the old one stays as an alias."""
        students = []
        for student in self.students:
            if student.id in new_ids:
                aliases = (*student.aliases, student.id) if keep_old else student.aliases
                student = replace(student, id=new_ids[student.id], aliases=tuple(dict.fromkeys(aliases)))
            students.append(student)
        submissions = tuple(replace(work, student=new_ids.get(work.student, work.student)) for work in self.submissions)
        review = tuple(replace(item, student=new_ids.get(item.student, item.student)) for item in self.review)
        return replace(self, students=tuple(students), submissions=submissions, review=review)
