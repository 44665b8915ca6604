"""Turns reports into marks: weight, then late penalty, then override. No I/O, so none of these reruns anything."""

from collections.abc import Iterator, Mapping, Sequence

from judge.engine.batch import Batch
from judge.grading.lookup import StudentLookup
from judge.grading.overrides import OVERRIDES_FILE, Overrides
from judge.grading.policy import Policy
from judge.model.grades import Mark, Moved, StudentGrade
from judge.model.intake import Intake, Review, Student, Submission
from judge.model.problem import Problem
from judge.model.report import Counterexample, Report, Verdict
from judge.model.text import points

Scores = Mapping[tuple[str, str], float | None]  # by student and problem


class Marker:
    """Marks a class, and gathers in `review` whatever it finds doubtful on the way."""

    def __init__(
        self, batch: Batch, inputs: Mapping[tuple[str, str], Counterexample], policy: Policy, overrides: Overrides
    ) -> None:
        self._batch = batch
        self._inputs = inputs  # keyed as the batch's reports are
        self._policy = policy
        self._overrides = overrides
        self._extension_keys: dict[str, list[str]] = {}  # by the student's id
        self._overridden: Overrides = {}  # by the student's id, whatever key the teacher used
        self.review: list[Review] = []

    def mark_class(self, intake: Intake, problems: Sequence[Problem]) -> tuple[StudentGrade, ...]:
        self._assign_exceptions(StudentLookup(intake.students))
        self.review += self._untimed(intake)
        work = {(submission.student, submission.problem): submission for submission in intake.submissions}
        grades = []
        for student in intake.students:
            marks = [self._mark(student, problem, work.get((student.id, problem.name))) for problem in problems]
            grades.append(StudentGrade(student, tuple(marks)))
        return tuple(grades)

    def _mark(self, student: Student, problem: Problem, submission: Submission | None) -> Mark:
        program = submission.program if submission else None
        report = self._report(problem, submission) if submission else None
        score = report.score if report else 0.0
        adjustments = []
        if (weight := self._policy.weight(problem.name)) != 1:
            adjustments.append(f"This problem has weight {weight:g}")
        max_score = round(problem.max_score * weight, 2)
        if submission:
            penalty = self._policy.penalty(submission, self._extension_keys.get(student.id, ()))
            weight *= 1 - penalty.percent / 100
            if penalty.words:
                adjustments.append(penalty.words)
            if penalty.doubt:
                self.review.append(Review(submission.path, penalty.doubt, student.id))
        score = None if score is None else round(score * weight, 2)
        if override := self._overridden.get((student.id, problem.name)):
            score = override.score
            adjustments.append(f"Set to {points(score)} by the teacher: {override.reason}")
            if score > max_score:
                reason = f"the override of {points(score)} for {problem.name} is above its {points(max_score)} points"
                self.review.append(Review(OVERRIDES_FILE, reason, student.id))
        found = self._inputs.get((problem.name, program.digest)) if program else None
        accepted = report is not None and report.verdict is Verdict.AC
        return Mark(
            problem=problem.name,
            score=score,
            max_score=max_score,
            submission=submission,
            report=report,
            adjustments=tuple(adjustments),
            overridden=override is not None,
            counterexample=None if accepted else found,
            audit=found if accepted else None,
        )

    def _report(self, problem: Problem, submission: Submission) -> Report | None:
        if submission.judge_error:
            return Report(
                problem=problem.name,
                language="",
                verdict=Verdict.JE,
                score=None,
                max_score=problem.max_score,
                isolation="",
                message=submission.judge_error,
            )
        return self._batch.report(problem.name, submission.program) if submission.program else None

    def _assign_exceptions(self, students: StudentLookup) -> None:
        """Finds the student of each extension and override, and lists the keys that are mistyped or ambiguous."""

        def find(key: str, rule: str, path: str) -> str | None:
            student, doubt = students.find(key)
            if doubt:
                self.review.append(Review(path, f"the {rule} for {key} {doubt}", student or ""))
            return student

        for key in self._policy.extensions:
            if student := find(key, "extension", self._policy.path):
                self._extension_keys.setdefault(student, []).append(key)
        for (key, problem), override in self._overrides.items():
            if student := find(key, "override", OVERRIDES_FILE):
                if earlier := self._overridden.get((student, problem)):
                    reason = f"{earlier.student} and {key} are one student, whose later override for {problem} counts"
                    self.review.append(Review(OVERRIDES_FILE, reason, student))
                self._overridden[student, problem] = override

    def _untimed(self, intake: Intake) -> Iterator[Review]:
        """Lists the work whose lateness cannot be told."""
        if not self._policy.due:
            return
        if any(submission.time for submission in intake.submissions):
            for work in intake.submissions:
                if not (work.time or work.late):
                    yield Review(work.path, "has no time that could be read, so it counts as on time", work.student)
        elif not any(submission.late for submission in intake.submissions):
            reason = "the download gives no times and marks nothing late, so nobody is penalised"
            yield Review(self._policy.path, reason)


def moved_scores(before: Scores, students: Sequence[StudentGrade]) -> tuple[Moved, ...]:
    """Returns the scores that differ from those of the last grading."""
    moved = []
    for grade in students:
        for mark in grade.marks:
            earlier = before.get((grade.student.id, mark.problem), mark.score)
            if earlier != mark.score:
                moved.append(Moved(grade.student.id, mark.problem, earlier, mark.score))
    return tuple(moved)


def dropped_students(before: Scores, students: Sequence[StudentGrade]) -> list[Review]:
    """Lists the students of the last grading who are not in this one."""
    gone = sorted({student for student, _ in before} - {grade.student.id for grade in students})
    return [Review(student, "was in the last grading into this folder, and is not in this one") for student in gone]
