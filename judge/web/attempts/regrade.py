"""Judges a problem's attempts again. The new results are proposals, which change no mark until they are applied."""

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from msgspec import Struct

from judge.model.grades import Moved
from judge.model.report import Verdict
from judge.model.text import counted, points
from judge.web.attempts.judging import WRONG, Judging
from judge.web.grading.grades import Grader, outdated_attempts, the_class
from judge.web.http.refusal import Refusal
from judge.web.models.accounts import Account
from judge.web.models.grants import LogEntry
from judge.web.models.work import Attempt, Job, Outcome, Proposal, Result
from judge.web.term import Term

_SUMMARY = ("verdict", "score", "max_score", "suite")


class Status(Struct, frozen=True, kw_only=True):
    problem: str
    outdated: int  # attempts that were judged on other tests than today's
    waiting: int  # to be judged again
    proposed: int
    missed: int  # the tests have changed again since these were, or they came in at that moment
    failure: str  # the cause of a judge error, which is being tried again

    @property
    def is_started(self) -> bool:
        return bool(self.waiting or self.proposed)

    @property
    def is_ready(self) -> bool:
        return bool(self.proposed) and not (self.waiting or self.missed)


class Regrade:
    def __init__(self, term: Term, problem: str) -> None:
        suite = term.live(problem).suite
        if suite is None:
            raise Refusal(409, f"The tests of {problem} cannot be made just now. The front page says why.")
        self.digest = suite.digest
        self._term = term
        self._problem = problem
        self._jobs = Job.objects.filter(kind=Job.Kind.REGRADE, attempt__problem=problem)
        self._proposals = Proposal.objects.filter(attempt__problem=problem)

    def status(self) -> Status:
        waiting, proposed = self._jobs.count(), self._proposals.count()
        failed = self._proposals.filter(verdict=Verdict.JE.value).first() if waiting else None
        outdated = outdated_attempts(self._problem, self.digest)
        missed = 0
        if proposed and not waiting:
            missed = outdated.filter(proposal=None).count() + self._proposals.exclude(suite=self.digest).count()
        return Status(
            problem=self._problem,
            outdated=outdated.count(),
            waiting=waiting,
            proposed=proposed,
            missed=missed,
            failure=Outcome.unpack(failed.packed).report.message if failed else "",
        )

    @transaction.atomic
    def start(self, judging: Judging) -> None:
        """Takes every attempt that has a score, since a mended compiler changes no test. Known results are quick."""
        judged = Attempt.objects.filter(kind=Attempt.Kind.GRADED, problem=self._problem, score__isnull=False)
        wanted = judged.exclude(proposal__suite=self.digest).exclude(pk__in=self._jobs.values("attempt"))
        judging.enqueue(wanted.only("account").order_by("pk"), Job.Kind.REGRADE)

    def moves(self) -> list[Moved]:
        """Later assignments may be among them, since another attempt may count, with other slip days."""
        term, accounts = self._term, the_class()
        now, then = Grader(term, accounts), Grader(term, accounts, regraded=self._problem)
        moves = []
        for assignment in term.assignments:
            if self._problem in assignment.problems or term.course.slip_days:
                for before, after in zip(now.scores(assignment), then.scores(assignment), strict=True):
                    pairs = zip(before.marks, after.marks, strict=True)
                    moves += [
                        Moved(before.student.id, a.problem, a.score, b.score) for a, b in pairs if a.score != b.score
                    ]
        return moves

    def apply(self, judging: Judging, actor: Account, reason: str) -> int:
        """Returns how many scores have moved."""
        moves = self.moves()
        with transaction.atomic():
            if not self.status().is_ready:
                raise Refusal(409, "This regrade is not ready to be applied. Look at its page again.")
            self._log(moves, actor, reason)
            same = Q(**{name: F(f"attempt__{name}") for name in _SUMMARY})
            self._proposals.filter(same).delete()  # these keep their counterexamples
            changed = self._proposals.values("attempt")
            Result.objects.filter(attempt__in=changed).update(packed=_proposed("packed"))
            Attempt.objects.filter(pk__in=changed).update(**{name: _proposed(name) for name in _SUMMARY})
            Job.objects.filter(kind=Job.Kind.SEARCH, attempt__in=changed).delete()
            judging.enqueue(_latest_wrong(Attempt.objects.filter(pk__in=changed)), Job.Kind.SEARCH)
            self._proposals.delete()
        return len(moves)

    @transaction.atomic
    def drop(self) -> None:
        self._jobs.delete()
        self._proposals.delete()

    def _log(self, moves: list[Moved], actor: Account, reason: str) -> None:
        accounts = {account.key: account for account in the_class()}

        def entry(problem: str, change: str, account: Account | None = None) -> LogEntry:
            assignment = self._term.assignment_of(problem)
            name = assignment.name if assignment else ""
            return LogEntry(actor=actor, account=account, assignment=name, change=f"{problem}: {change}", reason=reason)

        entries = [entry(self._problem, f"a regrade was applied, and moved {counted(len(moves), 'score')}")]
        for move in moves:
            before, after = ("pending" if score is None else points(score) for score in (move.before, move.after))
            entries.append(entry(move.problem, f"{before} → {after}, by a regrade", accounts[move.student]))
        LogEntry.objects.bulk_create(entries)


def _proposed(column: str) -> Subquery:
    return Subquery(Proposal.objects.filter(attempt=OuterRef("pk")).values(column))


def _latest_wrong(attempts: QuerySet[Attempt]) -> list[Attempt]:
    """One for each student. A search for every old attempt would take hours, for results that nobody opens."""
    wrong = attempts.filter(verdict__in=[verdict.value for verdict in WRONG]).only("account").order_by("pk")
    return list({attempt.account_id: attempt for attempt in wrong}.values())
