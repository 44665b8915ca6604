"""Turns reports into marks: weight, then lateness, then override. No I/O, so none of these reruns anything."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from judge.grading.lateness import Penalty, late_penalty, own_deadline
from judge.grading.lookup import StudentLookup
from judge.grading.overrides import OVERRIDES_FILE, Override, Overrides
from judge.grading.slipdays import SlipLedger, spend
from judge.model.grades import DeadlineReview, Mark, StudentGrade, TimeGuess, show_time
from judge.model.guess import Guess, Stake
from judge.model.intake import Intake, Review, Student, Submission
from judge.model.policy import Assignment, Policy
from judge.model.problem import Problem
from judge.model.report import Counterexample, Report, Verdict
from judge.model.text import listed, points

_NEARLY_ALL = 0.8  # of the students who handed something in


class Marker:
    """Marks a class, and gathers in `review` whatever it finds doubtful on the way."""

    def __init__(
        self,
        report_of: Callable[[Submission], Report | None],
        inputs: Mapping[tuple[str, str], Counterexample],
        policy: Policy,
        overrides: Overrides,
        assignment: Assignment | None = None,
        ledger: SlipLedger | None = None,
    ) -> None:
        """`report_of` gives None for unreadable work. Only an assignment of a course with slip days has a `ledger`."""
        self._assignment = assignment
        self._ledger = ledger
        self._report_of = report_of
        self._inputs = inputs  # by the problem's name and the program's digest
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
        self._review_deadline(intake)
        work = {(submission.student, submission.problem): submission for submission in intake.submissions}
        return tuple(self._grade(student, problems, work) for student in intake.students)

    def _grade(
        self, student: Student, problems: Sequence[Problem], work: Mapping[tuple[str, str], Submission]
    ) -> StudentGrade:
        ledger, assignment = self._ledger, self._assignment
        possible = ledger.left_for(assignment, student) if ledger and assignment else {0}
        marks = []
        days_late = []
        for problem in problems:
            submission = work.get((student.id, problem.name))
            penalties = self._penalties(submission, possible) if submission else [Penalty()]
            days_late.append(penalties[0].days_late)
            mark = self._mark(problem, submission, penalties)
            if override := self._overridden.get((student.id, problem.name)):
                mark = _with_override(mark, override)
            self._review_lateness(mark, penalties[0])
            marks.append(mark)
        handed_in = [mark.submission for mark in marks if mark.submission]
        extension = own_deadline(self._policy, self._extension_keys.get(student.id, ()), handed_in)
        if not (ledger and assignment):
            return StudentGrade(student, tuple(marks), extension=extension)
        slip_days = spend(self._policy, days_late, possible)
        self._review_identity(student, ledger, assignment, is_late=any(days_late))
        return StudentGrade(student, tuple(marks), slip_days=slip_days, extension=extension)

    def _mark(self, problem: Problem, submission: Submission | None, penalties: Sequence[Penalty]) -> Mark:
        """`penalties` has one for each number of slip days that the student may have left, the mildest first."""
        program = submission.program if submission else None
        report = self._report(problem, submission) if submission else None
        score = report.score if report else 0.0
        adjustments = []
        if (weight := self._policy.weight(problem.name)) != 1:
            adjustments.append(f"This problem has weight {weight:g}")
        max_score = round(problem.max_score * weight, 2)
        if submission and submission.in_place_of:
            adjustments.append("Your latest attempt came after closing, so this earlier one was graded")
        penalty = penalties[0]
        is_certain = all(other.cost == penalty.cost for other in penalties)
        if not is_certain:
            adjustments.append("Handed in late: what that costs depends on the slip days of an earlier assignment")
        elif penalty.words:
            adjustments.append(penalty.words)
        if submission:
            guesses = [guess for guess in submission.guesses if not isinstance(guess, TimeGuess)]
            if (score and max_score) or self._ledger:  # lateness takes nothing from nothing, but for slip days
                guesses += self._lateness_guesses(submission, penalty)
            submission = replace(submission, guesses=tuple(guesses))
        pending = bool(score and max_score) and any(other.percent != penalty.percent for other in penalties)
        factor = weight * (1 - penalty.percent / 100)
        earned = None if score is None or pending else round(score * factor, 2)
        found = self._inputs.get((problem.name, program.digest)) if program else None
        accepted = report is not None and report.verdict is Verdict.AC
        return Mark(
            problem=problem.name,
            score=earned,
            max_score=max_score,
            weight=weight,
            submission=submission,
            report=report,
            adjustments=tuple(adjustments),
            pending=pending,
            earned=earned,
            counterexample=None if accepted else found,
            audit=found if accepted else None,
        )

    def _report(self, problem: Problem, submission: Submission) -> Report | None:
        if submission.judge_error:
            return judge_error(problem.name, problem.max_score, submission.judge_error)
        return self._report_of(submission)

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

    def _penalties(self, submission: Submission, slip_days: Collection[int] = (0,)) -> list[Penalty]:
        keys = self._extension_keys.get(submission.student, ())
        return [late_penalty(self._policy, submission, keys, left) for left in sorted(slip_days, reverse=True)]

    def _review_lateness(self, mark: Mark, penalty: Penalty) -> None:
        """Tells of work that was not taken, and of a score that is pending. An override settles both."""
        work = mark.submission
        if work is None or mark.overridden:
            return
        if work.in_place_of:
            reason = f"was graded in place of {work.in_place_of}, which came after closing"
            remedy = "if that one should count, give an extension"
            self.review.append(Review(work.path, f"{reason}; {remedy}", work.student))
        if penalty.refused:
            reason = penalty.words.replace("Handed in", "was handed in").replace(": not taken", ", so it is not taken")
            if mark.report and mark.report.score is not None:
                reason += f"; it would earn {points(mark.report.score * self._policy.weight(mark.problem))}"
            remedy = "if it or an earlier version should count, give an extension or an override"
            self.review.append(Review(work.path, f"{reason}; {remedy}", work.student))
        elif mark.pending:
            reason = "is late, and its score is pending until the student's earlier slip days are known"
            self.review.append(Review(work.path, reason, work.student))

    def _review_identity(self, student: Student, ledger: SlipLedger, assignment: Assignment, *, is_late: bool) -> None:
        remedy = "grade each assignment with --roster, so that its students can be told by their ids there"
        if unclear := ledger.in_doubt(assignment, student):
            reason = f"cannot be told for sure in the grades of {listed(unclear)}, so the slip days left are not known"
            self.review.append(Review(student.id, f"{reason}; {remedy}", student.id))
        if is_late and (lacking := ledger.lacking(assignment, student)):
            reason = f"is not in the grades of {listed(lacking)}, and counts as having used no slip days there"
            self.review.append(Review(student.id, f"{reason}; if they had another id, {remedy}", student.id))

    def _review_deadline(self, intake: Intake) -> None:
        """Tells if the deadline seems to be the wrong one, or could not be applied to anybody."""
        due, submissions = self._policy.due, intake.submissions
        if due is None or not submissions:
            return
        students = {submission.student for submission in submissions}
        late = {submission.student for submission in submissions if self._penalties(submission)[0].is_late}
        self._nearly_all_late = len(late) > 1 and len(late) >= _NEARLY_ALL * len(students)
        if self._nearly_all_late:
            other = "assignment with --assignment" if self._assignment else "file with --policy"
            or_else = "" if intake.source == "server" and self._assignment else f", or name the right {other}"
            reason = (
                f"{len(late):,} of {len(students):,} students are late for the deadline of {show_time(due)}; "
                f"if that is not this assignment's deadline, correct due and zone{or_else}"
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
        is_free = penalty.is_late and not penalty.words
        if is_free and self._policy.late is None and not self._nearly_all_late:
            what = "was handed in late, but the policy sets no penalty"
            yield Guess(what, "add 'late: {penalty: 10%}', or 0% if lateness is free", Stake.EITHER)


def judge_error(problem: str, max_score: float, cause: str) -> Report:
    """The report on work that never reached a sandbox, through our own failure."""
    return Report(
        problem=problem, language="", verdict=Verdict.JE, score=None, max_score=max_score, isolation="", message=cause
    )


def _with_override(mark: Mark, override: Override) -> Mark:
    if override.score is not None:
        adjustments = (*mark.adjustments, f"Set to {points(override.score)} by the teacher: {override.reason}")
        return replace(mark, score=override.score, adjustments=adjustments, overridden=True, pending=False)
    added = override.add or 0
    change = f"{points(abs(added))} {'added' if added >= 0 else 'taken off'}"
    adjustments = (*mark.adjustments, f"{change} by the teacher: {override.reason}")
    score = None if mark.score is None else max(0.0, round(mark.score + added, 2))
    return replace(mark, score=score, adjustments=adjustments, added=added)
