"""One assignment as staff see it now: the overview of `judge grade`, and what only a server can know."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import wait
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from judge.grading.similarity import find_similar, similar_groups
from judge.grading.statistics import FailureSummary, SharedJudgeError, failure
from judge.model.grades import ClassGrades, Mark, Similar, SimilarGroup, StudentGrade
from judge.model.intake import Review
from judge.model.policy import Assignment
from judge.model.report import Verdict
from judge.service.batch import review_reference
from judge.web.grading.grades import Grader, Record, the_class
from judge.web.grading.grants import review_overrides
from judge.web.models.grants import ExtraAttempts
from judge.web.models.work import Attempt, Outcome, Result
from judge.web.server import Server
from judge.web.term import Term

STUCK_AFTER = 3  # attempts in a row that earn no more than an earlier one
_REFERENCE_WAIT = 0.5  # seconds; what takes longer is on the page the next time
_MAX_CAUSE = 4000  # characters

_Scored = tuple[int, float, float, str]  # an attempt's number, score, maximum and verdict


class QueuedMark(Mark, frozen=True):
    """For work that has no verdict yet. The overview would take it for a judge error."""

    @property
    def outcome(self) -> str:
        return "queued"


class NotStarted(Struct, frozen=True):
    """The ids of those who have handed nothing in, by how far they have got."""

    never_signed_in: list[str] = []
    idle: list[str] = []
    only_ran: list[str] = []  # they have run a program without handing it in

    @property
    def count(self) -> int:
        return len(self.never_signed_in) + len(self.idle) + len(self.only_ran)


class Stuck(Struct, frozen=True, kw_only=True):
    student: str
    problem: str
    attempts: int
    best: float  # the judge's score
    max_score: float
    latest: int  # the number of an attempt
    verdict: str  # of that one
    has_none_left: bool


class ClassView:
    """The number of its queries does not grow with the class."""

    def __init__(self, server: Server, term: Term, assignment: Assignment) -> None:
        self._server = server
        self._term = term
        self._assignment = assignment
        grader = Grader(term, the_class())
        self._records = {record.account.key: record for record in grader.records}
        self._present = [record for record in grader.records if record.account.is_active]
        grades = grader.class_grades(assignment)
        self.grades = replace(grades, students=tuple(map(self._with_queued, grades.students)))

    def reviewed(self) -> ClassGrades:
        """The grades with all that needs review, but for judge errors. Each place is in words."""
        overrides = review_overrides(self._assignment.problems, self.grades.students)
        review = (*self._reference_doubts(), *map(_placed, self.grades.review), *overrides)
        return replace(self.grades, review=review)

    def judge_errors(self) -> list[SharedJudgeError]:
        """Of anybody's attempts, whether they count or not. Those at a problem of no assignment are on every list."""
        others = [name for item in self._term.assignments if item != self._assignment for name in item.problems]
        failed = Attempt.objects.filter(verdict=Verdict.JE.value).exclude(kind=Attempt.Kind.OWN_INPUT)
        results = Result.objects.filter(attempt__in=failed.exclude(problem__in=others)).order_by("pk")
        hit: dict[FailureSummary, dict[str, None]] = defaultdict(dict)
        for key, packed in results.values_list("attempt__account__key", "packed"):
            if cause := failure(Outcome.unpack(packed).report, _MAX_CAUSE):
                hit[cause][key] = None
        return [SharedJudgeError(cause, list(keys)) for cause, keys in hit.items()]

    def not_started(self) -> NotStarted:
        kinds = [Attempt.Kind.TRIAL, Attempt.Kind.OWN_INPUT]
        runs = Attempt.objects.filter(kind__in=kinds, problem__in=self._assignment.problems)
        has_run = set(runs.values_list("account", flat=True).distinct())
        found = NotStarted()
        for record in self._present:
            if not record.standings[self._assignment.name].counting:
                account = record.account
                others = found.idle if account.last_login else found.never_signed_in
                (found.only_ran if account.pk in has_run else others).append(account.key)
        return found

    def stuck(self) -> list[Stuck]:
        """Those short of full marks who have stopped improving, or have no attempt left. The most attempts first."""
        problems = self._assignment.problems
        short = [
            record.account.pk
            for record in self._present
            if any(one.score != one.max_score for one in record.standings[self._assignment.name].counting.values())
        ]
        scored = Attempt.objects.filter(
            kind=Attempt.Kind.GRADED, account__in=short, problem__in=problems, score__isnull=False
        )
        histories: dict[tuple[int, str], list[_Scored]] = defaultdict(list)
        rows = scored.values_list("account", "problem", "pk", "score", "max_score", "verdict")
        for account, problem, number, score, max_score, verdict in rows:
            histories[account, problem].append((number, score or 0, max_score, verdict))
        extra = {(row.account_id, row.problem): row.count for row in ExtraAttempts.objects.filter(problem__in=problems)}
        found = []
        for record in self._present:
            for problem in problems:
                key = record.account.pk, problem
                if key in histories and (stuck := self._stuck(record, problem, histories[key], extra.get(key, 0))):
                    found.append(stuck)
        return sorted(found, key=lambda stuck: -stuck.attempts)

    def similar(self) -> tuple[list[SimilarGroup], dict[Similar, list[int]]]:
        """The groups among the attempts that count, and the numbers of each pair's attempts. It can take a while."""
        catalog, pairs = self._term.version.bench.catalog, []
        for index, problem in enumerate(self.grades.problems):
            marks = (grade.marks[index] for grade in self.grades.students)
            work = [mark.submission for mark in marks if mark.submission and mark.submission.program]
            inputs = self._term.version, [(one.student, one.path) for one in work]
            pairs += self._server.similar.get(
                problem.name, inputs, partial(find_similar, problem, work, catalog)
            ).result()
        numbers = {pair: [self._counting(key, pair.problem) for key in pair.students] for pair in pairs}
        return similar_groups(pairs), numbers

    def _counting(self, key: str, problem: str) -> int:
        return self._records[key].standings[self._assignment.name].counting[problem].id

    def _with_queued(self, grade: StudentGrade) -> StudentGrade:
        counting = self._records[grade.student.id].standings[self._assignment.name].counting
        queued = {problem for problem, attempt in counting.items() if not attempt.verdict}
        marks = (
            QueuedMark(**asdict(replace(mark, report=None))) if mark.problem in queued else mark for mark in grade.marks
        )
        return replace(grade, marks=tuple(marks))

    def _stuck(self, record: Record, problem: str, history: list[_Scored], extra: int) -> Stuck | None:
        numbers, scores, maxima, verdicts = zip(*sorted(history), strict=True)
        best, limit = max(scores), self._assignment.attempts
        at = scores.index(best)
        has_none_left = limit is not None and len(scores) >= limit + extra
        if best >= maxima[at] or not (has_none_left or len(scores) - 1 - at >= STUCK_AFTER):
            return None
        return Stuck(
            student=record.account.key,
            problem=problem,
            attempts=len(scores),
            best=best,
            max_score=maxima[at],
            latest=numbers[-1],
            verdict=verdicts[-1],
            has_none_left=has_none_left,
        )

    def _reference_doubts(self) -> Iterator[Review]:
        """The reference is judged once after each edit of the course. It is read from files, which must be sound."""
        version, checks = self._term.version, []
        for name in self._assignment.problems:
            live = version.problems[name]
            if live.suite and name not in version.faults:
                work = partial(review_reference, self._server.judge, live.problem, live.suite)
                checks.append(self._server.reference_doubts.get(name, (id(version), version), work))
        wait(checks, _REFERENCE_WAIT)
        for check in checks:
            if check.done() and not check.exception():
                yield from check.result()


def _placed(item: Review) -> Review:
    """The path of a student's work is the number of the attempt. The server's own folders are left out of a file's."""
    if item.student and item.path.isdecimal():
        return replace(item, path=f"attempt {item.path}")
    return replace(item, path=Path(item.path).name) if Path(item.path).is_absolute() else item
