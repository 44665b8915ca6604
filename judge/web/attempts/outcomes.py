"""How far an attempt has got, and what its student may see of it. Pages and the API show nothing else to students."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from judge.feedback.redacted import Feedback, ProblemFeedback, redact, redact_mark
from judge.feedback.setup import read_setups
from judge.grading.counting import Standing
from judge.model.grades import ClassGrades, Mark, StudentGrade
from judge.model.report import Report, Verdict
from judge.web.grading.grades import Grader
from judge.web.http.refusal import not_found
from judge.web.http.routing import Request
from judge.web.models.accounts import Account
from judge.web.models.work import Attempt, Job, Outcome, Result
from judge.web.term import Term

_ENDED_WELL = (Verdict.AC, Verdict.WA, Verdict.PE)


class Progress(Struct, frozen=True):
    """After `searching` a counterexample may be added. After `retrying`, the judge error may be replaced."""

    stage: Literal["queued", "running", "searching", "retrying", "done"]
    place: int = 0  # in the queue

    @property
    def is_judged(self) -> bool:
        return self.stage not in ("queued", "running")

    @property
    def words(self) -> str:
        return {
            "queued": f"Received. It is number {self.place} in the queue.",
            "running": "Received. It is being judged.",
            "searching": "Judged. Looking for a small input that your program gets wrong…",
            "retrying": "The judge has failed and will try again. That costs you no attempt, and your time stands.",
            "done": "Judged.",
        }[self.stage]


class OwnRun(Struct, frozen=True, kw_only=True):
    """A run on the student's own input."""

    failure: Verdict | None  # None if the program ended well
    message: str = ""
    output: str = ""
    error: str = ""


class Shown(Struct, frozen=True, kw_only=True):
    feedback: ProblemFeedback | None = None  # one of these two
    own_run: OwnRun | None = None
    left_out: tuple[str, ...] = ()
    counts: bool = False
    is_held: bool = False  # a counterexample would not be shown yet


def find_attempt(request: Request, number: int) -> Attempt:
    """To a student, another's is the same as none."""
    account = request.account
    own = Attempt.objects.all() if account.is_staff else Attempt.objects.filter(account=account)
    attempt = own.filter(pk=number).first()
    if attempt is None:
        raise not_found("submission")
    if attempt.account_id == account.pk:
        attempt.account = account
    return attempt


def progress(request: Request, attempt: Attempt) -> Progress:
    if not attempt.verdict:
        place = request.server.judging.queue.place(attempt.account_id, attempt.pk)
        return Progress("queued" if place else "running", place)
    if attempt.verdict == Verdict.AC:
        return Progress("done")
    jobs = set(Job.objects.filter(attempt=attempt).values_list("kind", flat=True))
    return Progress("retrying" if Job.Kind.JUDGE in jobs else "searching" if Job.Kind.SEARCH in jobs else "done")


def shown(term: Term, attempt: Attempt, reader: Account) -> Shown:
    """Of an attempt that has been judged."""
    term.problem(attempt.problem, reader)
    outcome = Outcome.unpack(Result.objects.get(attempt=attempt).packed)
    if attempt.kind == Attempt.Kind.OWN_INPUT:
        return Shown(own_run=_own_run(outcome.report), left_out=outcome.left_out)
    grader = Grader(term, [attempt.account])
    assignment = term.assignment_of(attempt.problem)
    standing = grader.records[0].standings[assignment.name] if assignment else None
    counting = standing.counting.get(attempt.problem) if standing else None
    return Shown(
        feedback=redacted(term, grader.mark(attempt, outcome), standing),
        left_out=outcome.left_out,
        counts=counting is not None and counting.id == attempt.pk,
        is_held=holds_counterexamples(term, standing),
    )


def redacted(term: Term, mark: Mark, standing: Standing | None) -> ProblemFeedback:
    live, bench = term.live(mark.problem), term.version.bench
    if holds_counterexamples(term, standing):
        mark = replace(mark, counterexample=None)
    setups = read_setups(filter(None, [live.suite]), bench.cache.blob)
    return redact_mark(replace(live.problem, title=term.title(mark.problem)), mark, bench.catalog, term.public, setups)


def redacted_grade(term: Term, grades: ClassGrades, grade: StudentGrade, standing: Standing) -> Feedback:
    """As `redacted`, for a whole assignment with its marks by hand."""
    bench = term.version.bench
    if holds_counterexamples(term, standing):
        grade = replace(grade, marks=tuple(replace(mark, counterexample=None) for mark in grade.marks))
    suites = filter(None, [term.live(mark.problem).suite for mark in grade.marks])
    problems = tuple(replace(problem, title=term.title(problem.name)) for problem in grades.problems)
    return redact(
        replace(grades, problems=problems), grade, bench.catalog, term.public, read_setups(suites, bench.cache.blob)
    )


def holds_counterexamples(term: Term, standing: Standing | None) -> bool:
    """Until work of this student's would be late."""
    if standing is None or not standing.assignment.holds_counterexamples:
        return False
    return not standing.penalty(term.now).is_late


def _own_run(report: Report) -> OwnRun:
    if report.verdict is Verdict.JE:
        return OwnRun(failure=Verdict.JE, message="The fault is ours, not yours. Try again.")
    if not report.tests or report.tests[0].evidence is None:
        return OwnRun(failure=report.verdict, message=report.message)
    test, evidence = report.tests[0], report.tests[0].evidence
    if test.verdict in _ENDED_WELL:
        return OwnRun(failure=None, output=evidence.output, error=evidence.error)
    headline = test.ruling.message.partition("\n")[0] if evidence.error else test.ruling.message
    return OwnRun(failure=test.verdict, message=headline, output=evidence.output, error=evidence.error)
