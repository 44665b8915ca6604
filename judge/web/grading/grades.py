"""Students' grades, worked out afresh from their attempts by the code that `judge grade` uses.

Nothing derived is stored, so an edited deadline or an extension counts at once. The number of queries does not grow
with the class.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from django.db.models import Case, Count, Exists, F, Max, OuterRef, Q, QuerySet, Value, When
from msgspec import Struct
from msgspec.structs import replace

from judge.grading.counting import HandedIn, KnownLedger, Standing, standings
from judge.grading.marks import Marker, judge_error
from judge.grading.overrides import Override, Overrides
from judge.grading.review import class_wide, guessed
from judge.model.grades import ClassGrades, Mark, StudentGrade
from judge.model.intake import Intake, Review, Submission
from judge.model.policy import Assignment
from judge.model.problem import Problem
from judge.model.report import Verdict
from judge.model.text import counted, points
from judge.web.marking.handmarks import with_hand_marks
from judge.web.models.accounts import Account, Role
from judge.web.models.grants import ScoreOverride
from judge.web.models.work import Attempt, Outcome, Result
from judge.web.term import Term

_MOST_PARAMETERS = 30_000  # that SQLite takes in one query

# The account, problem, score, verdict and maximum; the number and time of the latest such attempt; and their count.
_Contender = tuple[int, str, float | None, str, float, int, datetime, int]


class Record(Struct, frozen=True, kw_only=True):
    """One student's term."""

    account: Account
    standings: dict[str, Standing]  # by assignment
    used: Counter[str]  # attempts by problem, without judge errors

    @property
    def slip_days_left(self) -> int:
        return min((standing.slip_days_after for standing in self.standings.values()), default=0)


def the_class() -> list[Account]:
    """The students, with those who have left the roster but had handed something in."""
    has_work = Exists(Attempt.objects.filter(kind=Attempt.Kind.GRADED, account=OuterRef("pk")))
    return sorted(Account.objects.filter(Q(is_active=True) | has_work, role=Role.STUDENT), key=lambda one: one.key)


def outdated_attempts(problem: str, digest: str) -> QuerySet[Attempt]:
    """Those with a score from another suite. Two ranges of an index find them without reading the others."""
    own = Q(kind=Attempt.Kind.GRADED, problem=problem)
    return Attempt.objects.filter((own & Q(suite__lt=digest)) | (own & Q(suite__gt=digest)), score__isnull=False)


def review_outdated(term: Term, problems: Iterable[str]) -> Iterator[Review]:
    for name in problems:
        live = term.version.problems.get(name)
        if live and live.suite and (count := outdated_attempts(name, live.suite.digest).count()):
            reason = f"has changed since {counted(count, 'attempt')} got a score, which still stands; regrade it"
            yield Review(name, reason)


class Grader:
    """For one student or for `the_class`. With `regraded`, as if that problem's regrade had been applied."""

    def __init__(self, term: Term, accounts: Sequence[Account], *, regraded: str | None = None) -> None:
        self._term = term
        self._own = Q(account=accounts[0]) if len(accounts) == 1 else Q()
        attempts: dict[int, dict[str, list[HandedIn]]] = defaultdict(lambda: defaultdict(list))
        used: dict[int, Counter[str]] = defaultdict(Counter)
        for account, problem, score, verdict, most, last, time, count in self._contenders(regraded):
            attempts[account][problem].append(
                HandedIn(id=last, time=time, verdict=verdict, score=score, max_score=most)
            )
            used[account][problem] += 0 if verdict == Verdict.JE else count
        self.records = []
        for one in accounts:
            own = standings(term.assignments, term.course.slip_days, one.student, attempts[one.pk])
            self.records.append(Record(account=one, standings=own, used=used[one.pk]))
        self._overrides: list[ScoreOverride] | None = None

    def scores(self, assignment: Assignment) -> tuple[StudentGrade, ...]:
        """Quick, since it reads no program and no test's result. It has no marks by hand."""
        return self._marked(assignment, self.records, {}, self._overrides_in(assignment))[0]

    def class_grades(self, assignment: Assignment, *, released_only: bool = False) -> ClassGrades:
        """Whole, but for similarity. A submission's `path` is the number of its attempt.

        `released_only` leaves out the marks by hand that students may not see yet.
        """
        ids = [one.id for record in self.records for one in record.standings[assignment.name].counting.values()]
        outcomes = {}
        for start in range(0, len(ids), _MOST_PARAMETERS):
            results = Result.objects.filter(pk__in=ids[start : start + _MOST_PARAMETERS]).values_list("pk", "packed")
            outcomes.update({number: Outcome.unpack(packed) for number, packed in results})
        students, review = self._marked(assignment, self.records, outcomes, self._overrides_in(assignment))
        students, by_hand = with_hand_marks(assignment, self.records, students, released_only=released_only)
        if not released_only:
            review += review_outdated(self._term, assignment.problems)
        return ClassGrades(
            title=self._term.course.title,
            problems=tuple(self._problems(assignment)),
            students=students,
            review=(*class_wide(students), *by_hand, *review, *guessed(students)),
            due=assignment.due,
            assignment=assignment if self._term.is_declared(assignment) else None,
            source="server",
        )

    def mark(self, attempt: Attempt, outcome: Outcome) -> Mark:
        """What one attempt of the only student would earn if it counted, without any override."""
        record = self.records[0]
        assignment = self._term.assignment_of(attempt.problem)
        if assignment is None or attempt.kind != Attempt.Kind.GRADED:
            report = outcome.report
            mark = Mark(problem=attempt.problem, score=report.score, max_score=report.max_score, report=report)
            return replace(mark, submission=outcome.work, counterexample=outcome.counterexample)
        only = HandedIn(id=attempt.pk, time=attempt.received, verdict=attempt.verdict, score=None, max_score=0)
        standing = replace(record.standings[assignment.name], counting={attempt.problem: only})
        alone = replace(record, standings={assignment.name: standing})
        students, _ = self._marked(replace(assignment, problems=(attempt.problem,)), [alone], {attempt.pk: outcome}, {})
        return students[0].marks[0]

    def _contenders(self, regraded: str | None) -> list[_Contender]:
        """The attempts that may count: each late one, and of those in time the latest with each result.

        The grouping follows an index, so the database has nothing to sort.
        """
        is_late = Q(pk__in=[])
        for item in self._term.assignments:
            if item.due:
                is_late |= Q(problem__in=item.problems, received__gt=item.due)
        proposed = Q(problem=regraded, proposal__isnull=False)
        columns = {
            f"its_{name}": Case(When(proposed, then=f"proposal__{name}"), default=name) if regraded else F(name)
            for name in ("score", "verdict", "max_score")
        }
        attempts = Attempt.objects.filter(self._own, kind=Attempt.Kind.GRADED).annotate(**columns)
        result = ("account", "problem", *columns)
        in_time = attempts.exclude(is_late).values_list(*result)
        return [
            *in_time.annotate(last=Max("pk"), time=Max("received"), count=Count("*")),
            *attempts.filter(is_late).values_list(*result, "pk", "received", Value(1)),
        ]

    def _problems(self, assignment: Assignment) -> list[Problem]:
        return [self._term.live(name).problem for name in assignment.problems]

    def _overrides_in(self, assignment: Assignment) -> Overrides:
        if self._overrides is None:
            self._overrides = list(ScoreOverride.objects.filter(self._own))
        keys = {record.account.pk: record.account.key for record in self.records}
        found = {}
        for row in self._overrides:
            if row.problem in assignment.problems and (key := keys.get(row.account_id)):
                override = Override(student=key, problem=row.problem, score=row.score, add=row.add, reason=row.reason)
                found[key, row.problem] = override
        return found

    def _marked(
        self, assignment: Assignment, records: Sequence[Record], outcomes: Mapping[int, Outcome], overrides: Overrides
    ) -> tuple[tuple[StudentGrade, ...], list[Review]]:
        submissions, reports, waiting = [], {}, set()
        examples = {}
        for record in records:
            for problem, attempt in record.standings[assignment.name].counting.items():
                outcome = outcomes.get(attempt.id) or _summary(problem, attempt)
                path = str(attempt.id)
                submissions.append(replace(outcome.work, student=record.account.key, path=path, time=attempt.time))
                reports[path] = outcome.report
                if outcome.work.program and outcome.counterexample:
                    examples[problem, outcome.work.program.digest] = outcome.counterexample
                if not attempt.verdict:
                    waiting.add(path)
        course = self._term.course
        left = {record.account.key: record.standings[assignment.name].slip_days for record in records}
        ledger = KnownLedger(course, left) if course.slip_days and self._term.is_declared(assignment) else None
        marker = Marker(lambda work: reports[work.path], examples, assignment.policy, overrides, assignment, ledger)
        students = tuple(record.account.student for record in records)
        intake = Intake(source="server", students=students, submissions=tuple(submissions))
        problems = self._problems(assignment)
        graded = []
        for grade in marker.mark_class(intake, problems):
            marks = (_explained(mark, problem, waiting) for mark, problem in zip(grade.marks, problems, strict=True))
            graded.append(replace(grade, marks=tuple(marks)))
        return tuple(graded), marker.review


def _summary(problem: str, attempt: HandedIn) -> Outcome:
    """Stands in for a result that is not there yet, or is not worth reading."""
    report = judge_error(problem, attempt.max_score, "it is still in the queue")
    if attempt.verdict:
        report = replace(report, verdict=Verdict(attempt.verdict), score=attempt.score, message="")
    return Outcome(work=Submission(student="", problem=problem, path="", program=None), report=report)


def _explained(mark: Mark, problem: Problem, waiting: set[str]) -> Mark:
    """Work in the queue is pending, which is no judge error. A score from before a change of points says so."""
    if mark.score is None and mark.submission and mark.submission.path in waiting:
        return replace(mark, pending=True)
    if mark.report and mark.report.score is not None and mark.report.max_score != problem.max_score:
        then, now = points(mark.report.max_score), points(problem.max_score)
        words = f"This was judged when the problem had {then} points, not {now}, and stands until it is regraded"
        return replace(mark, adjustments=(*mark.adjustments, words))
    return mark
