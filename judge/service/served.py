"""What a server's export brings to a grading besides the work: extensions, slip days, overrides and marks by hand.

They are read from the export each time, and never written to the grade folder. That folder's overrides.yaml and
marks.csv stay the teacher's own. They go first, and the review list says where they differ from the server's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from judge.course.coursefile import WHOLE_COURSE, Course
from judge.grading.comments import CommentPlacer, FileVersions, Misplaced
from judge.grading.counting import KnownLedger
from judge.grading.handmarks import MarkRow
from judge.grading.lookup import StudentLookup
from judge.grading.overrides import OVERRIDES_FILE, Overrides
from judge.grading.regrade import EarlierMarks
from judge.grading.slipdays import SlipLedger
from judge.lms.downloads.server import MANIFEST, ExportedAssignment, ExportedAttempt, ExportedMark, ServerExport
from judge.model.errors import Diagnostic, InputError
from judge.model.grades import Comment, DeadlineReview, StudentGrade
from judge.model.intake import Intake, Review
from judge.model.policy import Assignment, Policy
from judge.model.problem import Problem
from judge.model.text import counted, listed, points
from judge.service.recount import Recounter


class ServedClass:
    """Making it judges the attempts. Call `join` once the roster and the gradebook have had their say on ids."""

    def __init__(
        self,
        recounter: Recounter,
        export: ServerExport,
        course: Course,
        assignment: Assignment | None,
        policy: Policy,
        problems: Sequence[Problem],
    ) -> None:
        manifest = export.manifest
        name = assignment.name if assignment else WHOLE_COURSE
        if assignment and name not in manifest.assignments:
            fix = f"it has {listed(list(manifest.assignments), 20)}; use the name that it had on the server"
            raise InputError(Diagnostic(f"has no assignment {name}", MANIFEST, fix=fix))
        self._manifest = manifest
        self._own = manifest.assignments.get(name, ExportedAssignment())
        counting = set(self._own.counting)
        self._counted_there = {(one.student, one.problem): one for one in manifest.attempts if one.number in counting}
        self._course, self._assignment = course, assignment
        self._problems = tuple(problem.name for problem in problems)
        self._ids: dict[str, str] = {}  # today's, by the server's
        self._overridden: set[tuple[str, str]] = set()  # the students and problems where the server's override counts
        self.review = [replace(item, reason=f"on the server: {item.reason}") for item in self._own.review]
        self.policy = policy.extended(self._own.extensions)
        self.course = course.extended({name: each.extensions for name, each in manifest.assignments.items()})

        earlier = self.course.assignments[: course.assignments.index(assignment)] if assignment else ()
        ready = [replace(one, problems=tuple(p for p in one.problems if p not in course.drafts)) for one in earlier]
        graded = assignment or Assignment(name=name, title=name, problems=())
        graded = replace(graded, problems=self._problems, policy=self.policy)
        self.recount = recounter.recount(graded, ready, course.slip_days if assignment else 0)

    def join(self, intake: Intake) -> Intake:
        """Follows a change of ids, and drops what an LMS's sheet says of deadlines, since the server's counted."""
        lookup = StudentLookup(intake.students)
        self._ids = {student.id: lookup.find(student.id)[0] or student.id for student in self._manifest.students}
        return replace(intake, submissions=tuple(replace(w, late=False, extension=None) for w in intake.submissions))

    def ledger(self, assignment: Assignment, intake: Intake, stored: SlipLedger) -> SlipLedger:
        """`stored` is that of the term's grade folders, which `judge total` and other downloads go by."""
        left = dict.fromkeys((student.id for student in intake.students), self._course.slip_days)
        left |= {self._ids[key]: days for key, days in self.recount.slip_days.items()}
        if others := [one.id for one in intake.students if left[one.id] not in stored.left_for(assignment, one)]:
            who = f"{counted(len(others), 'student')} ({listed(others)})"
            reason = f"the earlier assignments' grade folders leave other slip days to {who}"
            remedy = "the export's counted, so grade those assignments from it too"
            self.review.append(DeadlineReview(assignment.name, f"{reason}; {remedy}"))
        return KnownLedger(self._course, left)

    def overrides(self, intake: Intake, teachers: Overrides) -> Overrides:
        lookup = StudentLookup(intake.students)
        by_student = {(lookup.find(key)[0], problem): entry for (key, problem), entry in teachers.items()}
        merged = dict(teachers)
        for entry in self._manifest.overrides:
            student = self._ids.get(entry.student)
            if student is None or entry.problem not in self._problems:
                continue
            if (student, entry.problem) not in by_student:
                merged[student, entry.problem] = entry
                self._overridden.add((student, entry.problem))
                continue
            other = by_student[student, entry.problem]
            if (other.score, other.add) != (entry.score, entry.add):
                what = f"adds {entry.add:g}" if entry.score is None else f"sets {points(entry.score)}"
                reason = f"the override for {entry.problem} counts in place of the server's, which {what}"
                self.review.append(Review(OVERRIDES_FILE, f"{reason}; remove it if that should count", student))
        return merged

    def earlier(self, marks: EarlierMarks) -> EarlierMarks:
        """The last grading into the folder cannot tell which work an override of the server's was set for."""
        forgotten = {key: replace(marks[key], work=None, overridden_work=None) for key in self._overridden & set(marks)}
        return {**marks, **forgotten}

    def points(self) -> list[MarkRow]:
        """The points given by hand, without their comments."""
        rubric = self._assignment.rubric if self._assignment else {}
        rows = []
        for mark in self._own.marks:
            if mark.points is None:
                continue
            student = self._ids.get(mark.student, mark.student)
            if mark.points <= round(rubric.get(mark.item, -1), 2):
                cells = {"student": student, "item": mark.item, "file": "", "comment": ""}
                rows.append(MarkRow(path=MANIFEST, row=0, points=mark.points, line=None, **cells))
            else:
                reason = f"was given {points(mark.points)} for {mark.item}, which the rubric no longer allows"
                self.review.append(Review(MANIFEST, f"{reason}, so that does not count; put the rubric back", student))
        return rows

    def with_comments(self, intake: Intake, students: Sequence[StudentGrade]) -> tuple[StudentGrade, ...]:
        """Adds the server's comments, and lists each result that is not the server's."""
        for grade in students:
            self.review += self._differences(grade)
        same = [work for work in intake.submissions if self._is_the_servers(self.recount.counting[work.path])]
        placer = CommentPlacer(replace(intake, submissions=tuple(same)), (), FileVersions())
        comments = defaultdict(list)
        for mark in self._own.marks:
            if mark.comment and (student := self._ids.get(mark.student)):
                comments[student].append(self._comment(mark, student, placer))
        return tuple(replace(one, comments=(*comments[one.student.id], *one.comments)) for one in students)

    def _is_the_servers(self, attempt: ExportedAttempt) -> bool:
        return self._counted_there.get((attempt.student, attempt.problem)) is attempt

    def _comment(self, mark: ExportedMark, student: str, placer: CommentPlacer) -> Comment:
        problem = mark.item if mark.item in self._problems else ""
        comment = Comment(item=mark.item, problem=problem, file=mark.file, line=mark.line, text=mark.comment)
        owner, _, name = mark.file.partition("/")
        try:
            return placer.place(student, replace(comment, problem=owner) if name else comment)
        except Misplaced:
            return Comment(text=f"On line {mark.line} of {mark.file} in another attempt: {mark.comment}")

    def _differences(self, grade: StudentGrade) -> Iterator[Review]:
        cause = "check that the problem, its secret and the deadlines are as they were there"
        for mark in grade.marks:
            if not (mark.submission and mark.report and mark.report.score is not None):
                continue
            path = mark.submission.path
            attempt = self.recount.counting[path]
            there = self._counted_there.get((attempt.student, attempt.problem))
            if attempt.score is not None and attempt.score != mark.report.score:
                reason = f"earns {points(mark.report.score)}, but earned {points(attempt.score)} on the server"
                yield Review(path, f"{reason}; {cause}", grade.student.id)
            elif there and there.score is not None and there is not attempt:
                yield Review(path, f"counts, but attempt {there.number} did on the server; {cause}", grade.student.id)
