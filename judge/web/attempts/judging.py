"""Does the jobs of the queue. A result is stored in the transaction that deletes its job, so none is stored twice."""

import logging
import threading
from collections.abc import Iterable

from django.db import DatabaseError, InterfaceError, connection, transaction
from msgspec.structs import replace

from judge.engine.batch import grade_one
from judge.grading.marks import judge_error
from judge.lms.downloads.upload import read_upload
from judge.model.errors import InputError, JudgeError
from judge.model.intake import Submission
from judge.model.program import Program
from judge.model.report import Counterexample, Report, Verdict
from judge.model.suite import Suite
from judge.search.counterexamples import find_counterexamples
from judge.service.attempt import Grade, judge_attempt, run_on_input, trial_suite
from judge.service.judge import Judge
from judge.service.live import CourseVersion, LiveCourse, LiveProblem
from judge.web.attempts.queue import FairQueue, Lane, Ticket, most_at_once
from judge.web.hosting.database import spare_connection
from judge.web.models.work import Attempt, Job, Outcome, Proposal, Result
from judge.web.term import Term

log = logging.getLogger("judge")

_RESTS = (2, 10, 60, 300, 1800)  # seconds before each further try after a judge error; the last is repeated
_DATABASE_REST = 2
_MOST_CONNECTED_SLOTS = 8  # with more, a thread holds its connection to the database only while it uses it
_LANES = {Job.Kind.JUDGE.value: Lane.VERDICT, Job.Kind.SEARCH.value: Lane.SEARCH, Job.Kind.REGRADE.value: Lane.REGRADE}
WRONG = (Verdict.WA, Verdict.PE, Verdict.RE)


class Judging:
    def __init__(self, judge: Judge, live: LiveCourse, slots: int, grade: Grade | None = None) -> None:
        """With `grade`, results that count come from elsewhere than this machine."""
        self.queue = FairQueue(slots)
        self._judge = judge
        self._live = live
        self._slots = slots
        self._threads = 0
        self._resizing = threading.Lock()
        self._grade = grade or self._grade_here

    def start(self) -> None:
        self.load()
        self._add_threads()

    def resize(self, slots: int) -> None:
        self._slots = slots
        self.queue.resize(slots)
        self._add_threads()

    def _add_threads(self) -> None:
        with self._resizing:
            while self._threads < most_at_once(self._slots):
                threading.Thread(target=self._work, daemon=True).start()
                self._threads += 1

    def _spare_connection(self) -> None:
        if self._threads > most_at_once(_MOST_CONNECTED_SLOTS):
            spare_connection()

    def load(self) -> None:
        """Queues every stored job that is not in the queue."""
        rows = Job.objects.order_by("pk").values_list("pk", "attempt", "attempt__account", "kind", "failures")
        for job, attempt, owner, kind, failures in rows:
            self.queue.add(Ticket(job=job, attempt=attempt, owner=owner, lane=_lane(kind, failures)))

    def enqueue(self, attempts: Iterable[Attempt], kind: Job.Kind) -> None:
        """Stores a job for each attempt. They start once the transaction is committed."""
        jobs = Job.objects.bulk_create(Job(attempt=attempt, kind=kind) for attempt in attempts)

        def queue_them() -> None:
            for job in jobs:
                self.queue.add(Ticket(job=job.pk, attempt=job.attempt_id, owner=job.attempt.account_id, lane=lane))

        lane = _LANES[kind]
        transaction.on_commit(queue_them)

    def _work(self) -> None:
        while ticket := self.queue.take():
            try:
                connection.close_if_unusable_or_obsolete()  # the database may have restarted since the last job
                failures = self._do(ticket)
                self._spare_connection()
            except Exception as error:
                is_database = isinstance(error, DatabaseError | InterfaceError)
                log.error("attempt %s is put back: %s", ticket.attempt, error, exc_info=not is_database)
                connection.close()
                self.queue.finish(ticket, ticket, _DATABASE_REST if is_database else _RESTS[-1])
            else:
                again = replace(ticket, lane=max(ticket.lane, Lane.RETRY)) if failures else None
                self.queue.finish(ticket, again, _RESTS[min(failures, len(_RESTS)) - 1])

    def _do(self, ticket: Ticket) -> int:
        """Returns how often the job has ended in a judge error, or 0 if it is done with."""
        job = Job.objects.select_related("attempt__upload").filter(pk=ticket.job).first()
        if job is None:
            return 0
        if job.kind == Job.Kind.SEARCH:
            self._search(job)
            return 0
        self._spare_connection()
        outcome, suite = self._outcome(job.attempt, self._live.version)
        if self.queue.is_closed:  # closing the sandbox may have cut it short
            return 0
        is_retried = outcome.report.verdict is Verdict.JE and job.attempt.kind != Attempt.Kind.OWN_INPUT
        if is_retried:
            log.error(
                "judge error on attempt %s at %s: %s", job.attempt_id, job.attempt.problem, outcome.report.message
            )
            if not job.failures:
                self._live.doubt()
        with transaction.atomic():
            own = Job.objects.filter(pk=job.pk)
            if not (own.update(failures=job.failures + 1) if is_retried else own.delete()[0]):
                return 0  # its regrade was dropped, or another server has done it
            if job.kind == Job.Kind.REGRADE:
                Proposal(attempt=job.attempt, packed=outcome.pack(), **_summary(outcome.report, suite)).save()
            else:
                self._store(job.attempt, outcome, suite)
        return job.failures + 1 if is_retried else 0

    def _store(self, attempt: Attempt, outcome: Outcome, suite: str) -> None:
        Attempt.objects.filter(pk=attempt.pk).update(**_summary(outcome.report, suite))
        Result(attempt=attempt, packed=outcome.pack()).save(force_insert=not attempt.verdict)
        if not attempt.is_trial and outcome.report.verdict in WRONG:
            self.enqueue([attempt], Job.Kind.SEARCH)

    def _outcome(self, attempt: Attempt, version: CourseVersion) -> tuple[Outcome, str]:
        """With the digest of the suite. Whatever goes wrong on our side gives JE."""
        work = Submission(student="", problem=attempt.problem, path="", program=None)
        left_out: tuple[str, ...] = ()
        try:
            live = version.problems.get(attempt.problem)
            if live is None:
                raise JudgeError(version.faults.get(attempt.problem, f"the course has no problem {attempt.problem}"))
            read = read_upload(attempt.upload.files, live.problem, version.bench.catalog)
            work, left_out = read.work, read.left_out
            if live.suite is None:
                raise JudgeError(version.faults.get(attempt.problem, "its tests are still being made"))
            work, report = self._judged(attempt, work, live.suite, version)
            return Outcome(work=work, report=report, left_out=left_out), live.suite.digest
        except (DatabaseError, InterfaceError):
            raise
        except Exception as error:
            if not isinstance(error, InputError | JudgeError | OSError):
                log.exception("a fault in course-judge")
            report = judge_error(attempt.problem, attempt.max_score, str(error) or type(error).__name__)
            return Outcome(work=work, report=report, left_out=left_out), ""

    def _judged(
        self, attempt: Attempt, work: Submission, suite: Suite, version: CourseVersion
    ) -> tuple[Submission, Report]:
        if attempt.kind == Attempt.Kind.OWN_INPUT and work.program:
            return work, run_on_input(version.bench, suite, work.program, bytes(attempt.upload.own_input))
        if attempt.is_trial:
            suite = trial_suite(suite, Term(version).public)
        return judge_attempt(work, suite, self._grade)

    def _grade_here(self, suite: Suite, program: Program) -> Report:
        return grade_one(self._live.version.bench, suite, program)

    def _search(self, job: Job) -> None:
        attempt, version = job.attempt, self._live.version
        live = version.problems.get(attempt.problem)
        stored = Result.objects.filter(attempt=attempt).first()
        found = None
        self._spare_connection()
        # A search reads the problem's own files, so they must be those that the attempt was judged by.
        if (
            stored
            and live
            and live.suite
            and live.suite.digest == attempt.suite
            and not version.faults.get(attempt.problem)
        ):
            outcome = Outcome.unpack(stored.packed)
            found = self._counterexample(live, live.suite, outcome)
        if self.queue.is_closed:
            return
        with transaction.atomic():
            if Job.objects.filter(pk=job.pk).delete()[0] and found:  # a regrade that changes the result deletes the job
                Result.objects.filter(attempt=attempt).update(packed=replace(outcome, counterexample=found).pack())

    def _counterexample(self, live: LiveProblem, suite: Suite, outcome: Outcome) -> Counterexample | None:
        program = outcome.work.program
        if program is None:
            return None
        try:
            programs, graded = self._judge.programs(live.problem), [(program, outcome.report)]
            found = find_counterexamples(
                programs, suite, graded, feedback=True, audit=False, jobs=1, progress=lambda *_: None
            )
        except (InputError, JudgeError) as error:
            log.warning("no counterexample for %s: %s", suite.name, error)
            return None
        return found.get(program.digest)


def _lane(kind: str, failures: int) -> Lane:
    return max(_LANES[kind], Lane.RETRY) if failures else _LANES[kind]


def _summary(report: Report, suite: str) -> dict[str, object]:
    return {"verdict": report.verdict.value, "score": report.score, "max_score": report.max_score, "suite": suite}
