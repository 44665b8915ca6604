"""Attempts as staff see them: with hidden tests, against an earlier one, and beside another student's."""

from django.http import HttpResponse

from judge.feedback.changes import changes
from judge.feedback.listing import listings
from judge.feedback.opentest import open_test
from judge.grading.similarity.starter import Starter
from judge.model.grades import Mark
from judge.model.program import Program
from judge.model.report import guesses_that_matter
from judge.service.reports import pair_sides
from judge.web.attempts.inspection import inspect_tests, outcome_of, suite_of
from judge.web.attempts.outcomes import find_attempt, progress
from judge.web.grading.grades import Grader
from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import download, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role
from judge.web.models.work import Attempt, Outcome

routes = Routes()


@routes.get("staff/attempts/<int:number>", Role.ASSISTANT)
def staff_attempt(request: Request, number: int) -> HttpResponse:
    term, attempt = request.term, find_attempt(request, number)
    outcome, live = outcome_of(attempt), term.version.problems.get(attempt.problem)
    grader, assignment = Grader(term, [attempt.account]), term.assignment_of(attempt.problem)
    counting = grader.records[0].standings[assignment.name].counting.get(attempt.problem) if assignment else None
    program = outcome.work.program if outcome else None
    found = outcome.counterexample if outcome else None
    return page(
        request,
        "staff_attempt",
        attempt=attempt,
        title=term.title(attempt.problem),
        siblings=_siblings(attempt),
        progress=progress(request, attempt),
        is_in_course=live is not None,
        counts=counting is not None and counting.id == attempt.pk,
        outcome=outcome,
        mark=grader.mark(attempt, outcome) if outcome and live else None,
        guesses=guesses_that_matter(outcome.report, outcome.work.guesses) if outcome else [],
        tests=inspect_tests(term, attempt, outcome.report) if outcome else [],
        is_outdated=not (attempt.is_trial or suite_of(term, attempt)),
        counterexample=open_test(found, live.problem) if found and live else None,
        sources=listings(program, term.version.bench.catalog) if program else (),
        files=attempt.upload.files,
    )


@routes.get("staff/attempts/<int:number>/tests/<int:index>", Role.ASSISTANT)
def attempt_test(request: Request, number: int, index: int) -> HttpResponse:
    """The input of a test that the attempt was judged on or, with `answer` in the query, its answer."""
    suite = suite_of(request.term, find_attempt(request, number))
    if suite is None or index >= len(suite.tests):
        raise Refusal(404, "There is no such test. The problem may have changed since this attempt was judged.")
    test = suite.tests[index]
    blob, suffix = (test.answer, "ans") if request.typed("answer") else (test.input, "in")
    return download(request.term.version.bench.cache.blob(blob), f"{test.name.replace('/', '-')}.{suffix}")


@routes.get("staff/attempts/<int:number>/changes", Role.ASSISTANT)
def attempt_changes(request: Request, number: int) -> HttpResponse:
    """Between this attempt and the `other` of the query, which is by default the one before it."""
    attempt = find_attempt(request, number)
    siblings = _siblings(attempt)
    if typed := request.typed("other", 18):
        other = next((one for one in siblings if str(one.pk) == typed), None)
    else:
        other = next((one for one in reversed(siblings) if one.pk < number), attempt)
    if other is None:
        raise not_found("attempt of this student's at this problem")
    older, newer = sorted((attempt, other), key=lambda one: one.pk)
    versions = [listings(_judged(one)[1], request.term.version.bench.catalog) for one in (older, newer)]
    title, files = request.term.title(attempt.problem), changes(*versions)
    return page(request, "changes", attempt=attempt, title=title, older=older, newer=newer, files=files)


@routes.get("staff/attempts/<int:number>/beside/<int:other>", Role.ASSISTANT)
def side_by_side(request: Request, number: int, other: int) -> HttpResponse:
    term, attempts = request.term, [find_attempt(request, one) for one in (number, other)]
    problem, catalog = term.problem(attempts[0].problem, request.account).problem, term.version.bench.catalog
    if attempts[1].problem != problem.name:
        raise Refusal(400, "These attempts are at different problems.")
    left, right = (_side(request, attempt) for attempt in attempts)
    return page(
        request,
        "side_by_side",
        title=term.title(problem.name),
        assignment=term.assignment_of(problem.name),
        attempts=attempts,
        sides=pair_sides(left, right, Starter(problem, catalog), catalog),
    )


def _siblings(attempt: Attempt) -> list[Attempt]:
    """All that its owner has sent for the problem, the oldest first. Runs are among them only if it is one."""
    own = Attempt.objects.filter(account=attempt.account_id, problem=attempt.problem).order_by("pk")
    return list(own if attempt.is_trial else own.filter(kind__in=[Attempt.Kind.GRADED, Attempt.Kind.STAFF]))


def _judged(attempt: Attempt) -> tuple[Outcome, Program]:
    outcome = outcome_of(attempt)
    if outcome is None or outcome.work.program is None:
        raise Refusal(409, f"The judge has not read attempt {attempt.pk} yet. Its files can be downloaded on its page.")
    return outcome, outcome.work.program


def _side(request: Request, attempt: Attempt) -> tuple[str, Mark]:
    return attempt.account.key, Grader(request.term, [attempt.account]).mark(attempt, _judged(attempt)[0])
