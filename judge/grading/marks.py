"""Turns reports into marks: weight, then late penalty, then override. No I/O, so none of these reruns anything."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from judge.engine.batch import Batch
from judge.grading.lateness import Penalty, late_penalty
from judge.grading.lookup import StudentLookup
from judge.grading.overrides import OVERRIDES_FILE, Overrides
from judge.model.grades import DeadlineReview, Mark, StudentGrade, TimeGuess, show_time
from judge.model.guess import Guess, Stake
from judge.model.intake import Intake, Review, Student, Submission
from judge.model.policy import Policy
from judge.model.problem import Problem
from judge.model.report import Counterexample, Report, Verdict
from judge.model.text import points

_NEARLY_ALL = 0.8  # of the students who handed something in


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
        self._has_times = False  # the download gives some
        self._nearly_all_late = False
        self.review: list[Review] = []

    def mark_class(self, intake: Intake, problems: Sequence[Problem]) -> tuple[StudentGrade, ...]:
        self._assign_exceptions(StudentLookup(intake.students), [problem.name for problem in problems])
        self._has_times = any(submission.time for submission in intake.submissions)
        self._review_deadline(intake.submissions)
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
            penalty = self._penalty(submission)
            weight *= 1 - penalty.percent / 100
            if penalty.words:
                adjustments.append(penalty.words)
            guesses = [guess for guess in submission.guesses if not isinstance(guess, TimeGuess)]
            if score and max_score:  # lateness takes nothing from nothing
                guesses += self._lateness_guesses(submission, penalty)
            submission = replace(submission, guesses=tuple(guesses))
        earned = None if score is None else round(score * weight, 2)
        score = earned
        if override := self._overridden.get((student.id, problem.name)):
            score = override.score
            adjustments.append(f"Set to {points(score)} by the teacher: {override.reason}")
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
            earned=earned,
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

    def _assign_exceptions(self, students: StudentLookup, graded: Sequence[str]) -> None:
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
                if problem not in graded:
                    reason = f"the override for {problem} was not used, as that problem is not being graded"
                    remedy = f"correct or remove it, or add --problem {problem}"
                    self.review.append(Review(OVERRIDES_FILE, f"{reason}; {remedy}", student))
                elif earlier := self._overridden.get((student, problem)):
                    reason = f"{earlier.student} and {key} are one student, whose later override for {problem} counts"
                    self.review.append(Review(OVERRIDES_FILE, f"{reason}; remove one of them", student))
                self._overridden[student, problem] = override

    def _penalty(self, submission: Submission) -> Penalty:
        return late_penalty(self._policy, submission, self._extension_keys.get(submission.student, ()))

    def _review_deadline(self, submissions: Sequence[Submission]) -> None:
        """Tells if the deadline seems to be the wrong one, or could not be applied to anybody."""
        due = self._policy.due
        if due is None or not submissions:
            return
        students = {submission.student for submission in submissions}
        late = {submission.student for submission in submissions if self._penalty(submission).is_late}
        self._nearly_all_late = len(late) > 1 and len(late) >= _NEARLY_ALL * len(students)
        if self._nearly_all_late:
            reason = (
                f"{len(late):,} of {len(students):,} students are late for the deadline of {show_time(due)}; "
                "if that is not this assignment's deadline, correct due and zone, or name the right file with --policy"
            )
            self.review.append(DeadlineReview(self._policy.path, reason))
        elif not self._has_times and not any(submission.late for submission in submissions):
            reason = (
                "the download gives no times and marks nothing late, so nobody is penalised; "
                "for Moodle, give the grading worksheet with --gradebook, and otherwise give late work an override"
            )
            self.review.append(DeadlineReview(self._policy.path, reason))

    def _lateness_guesses(self, submission: Submission, penalty: Penalty) -> Iterator[Guess]:
        """What was assumed about lateness, but for what an item about the whole class already says."""
        yield from penalty.guesses
        if self._policy.due and self._has_times and not (submission.time or submission.late):
            what = "has no time that could be read, so it counts as on time"
            yield Guess(what, "if it was late, give an override", Stake.EITHER)
        if penalty.is_late and self._policy.late is None and not self._nearly_all_late:
            what = "was handed in late, but the policy sets no penalty"
            yield Guess(what, "add 'late: {penalty: 10%}', or 0% if lateness is free", Stake.EITHER)
