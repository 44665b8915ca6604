"""Finds the attempts that count in a server's export, by the server's rules and with today's tests.

The server's scores are only compared with. Slip days are worked out from the export itself, so an assignment can be
graded without those before it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge.grading.counting import HandedIn, standings
from judge.grading.slipdays import takes_slip_days
from judge.lms.downloads.server import SOURCE, ExportedAttempt, ServerExport
from judge.model.intake import Intake, Review, Submission
from judge.model.policy import Assignment
from judge.model.problem import Problem
from judge.model.report import Verdict
from judge.service.batch import judge_class
from judge.service.judge import Judge

_Attempts = dict[str, dict[str, list[ExportedAttempt]]]  # by problem, and then by student


class Recount(Struct, frozen=True, kw_only=True):
    intake: Intake
    counting: dict[str, ExportedAttempt]  # by the path of its submission
    slip_days: dict[str, int]  # by student: those left when the assignment begins
    compared: int  # how many attempts were judged to make the choice


class Recounter:
    def __init__(self, judge: Judge, export: ServerExport, encoding: str | None, scheduler: str | None) -> None:
        self._judge = judge
        self._export = export
        self._encoding = encoding
        self._scheduler = scheduler
        self._attempts: _Attempts = defaultdict(lambda: defaultdict(list))
        students = {student.id for student in export.manifest.students}
        for attempt in export.manifest.attempts:
            if attempt.student in students:
                self._attempts[attempt.problem][attempt.student].append(attempt)
        self._judged: dict[int, HandedIn] = {}  # by the attempt's number
        self._judge_errors: dict[int, str] = {}

    def recount(self, assignment: Assignment, earlier: Sequence[Assignment], slip_days: int) -> Recount:
        """The assignments have the server's extensions, and only the problems that are graded."""
        earlier = [other for other in earlier if slip_days and takes_slip_days(other.policy)]
        for other in earlier:
            self._judge_rivals(other, late_only=True)
        self._judge_rivals(assignment, late_only=False)

        assignments = [*earlier, assignment]
        by_number = {attempt.number: attempt for attempt in self._export.manifest.attempts}
        problems = {problem.name: problem for problem in self._judge.problem_set.problems(assignment.problems)}
        submissions, review, counting, left = [], [], {}, {}
        for student in self._export.manifest.students:
            own = standings(assignments, slip_days, student, self._handed_in(student.id, assignments))
            left[student.id] = own[assignment.name].slip_days
            for name, chosen in own[assignment.name].counting.items():
                work = self._read(by_number[chosen.id], problems[name])
                # Judged again, it might get a score, and one lower than another attempt's.
                submissions.append(replace(work, judge_error=work.judge_error or self._judge_errors.get(chosen.id, "")))
                counting[work.path] = by_number[chosen.id]
                if work.reason:
                    review.append(Review(work.path, f"is unreadable as an answer to {name}: {work.reason}", student.id))
            for other in earlier:
                review += self._unsure_slip_days(other, own[other.name].counting, by_number)
        intake = Intake(
            source=SOURCE, students=self._export.manifest.students, submissions=tuple(submissions), review=tuple(review)
        )
        return Recount(intake=intake, counting=counting, slip_days=left, compared=len(self._judged))

    def _judge_rivals(self, assignment: Assignment, *, late_only: bool) -> None:
        """Scores matter to the choice only where the best of several counts, and to slip days only if one is late."""
        if assignment.counts != "best":
            return
        for name in assignment.problems:
            rivals = [
                attempt
                for own in self._attempts[name].values()
                if len(own) > 1 and (not late_only or _may_be_late(assignment, own))
                for attempt in own
            ]
            if rivals:
                self._judge_attempts(self._judge.problem_set.problem(name), rivals)

    def _judge_attempts(self, problem: Problem, attempts: Sequence[ExportedAttempt]) -> None:
        submissions = [self._read(attempt, problem) for attempt in attempts]
        judged = judge_class(self._judge, [problem], submissions, self._scheduler)
        for attempt, work in zip(attempts, judged.submissions, strict=True):
            report = judged.batch.report_of(work)
            if report:
                verdict, score = report.verdict, report.score
            else:
                verdict, score = (Verdict.JE, None) if work.judge_error else (Verdict.CE, 0.0)
            if score is None:
                self._judge_errors[attempt.number] = report.message if report else work.judge_error
            self._judged[attempt.number] = HandedIn(
                id=attempt.number, time=attempt.received, verdict=verdict, score=score, max_score=problem.max_score
            )

    def _read(self, attempt: ExportedAttempt, problem: Problem) -> Submission:
        return self._export.read(attempt, problem, self._judge.catalog, self._encoding)

    def _handed_in(self, student: str, assignments: Sequence[Assignment]) -> dict[str, list[HandedIn]]:
        return {
            name: [
                self._judged.get(attempt.number)
                or HandedIn(id=attempt.number, time=attempt.received, verdict="", score=None, max_score=0)
                for attempt in self._attempts[name].get(student, ())
            ]
            for assignment in assignments
            for name in assignment.problems
        }

    def _unsure_slip_days(
        self, earlier: Assignment, counting: Mapping[str, HandedIn], by_number: Mapping[int, ExportedAttempt]
    ) -> Iterator[Review]:
        for chosen in counting.values():
            if cause := self._judge_errors.get(chosen.id):
                attempt = by_number[chosen.id]
                reason = f"has a judge error, so the slip days used in {earlier.name} may be wrong: {cause}"
                yield Review(attempt.folder, f"{reason}; mend the cause, and grade again", attempt.student)


def _may_be_late(assignment: Assignment, attempts: Sequence[ExportedAttempt]) -> bool:
    deadlines = filter(None, [assignment.due, *assignment.policy.extensions.values()])
    return max(attempt.received.timestamp() for attempt in attempts) > min(time.timestamp() for time in deadlines)
