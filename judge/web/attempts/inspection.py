"""One attempt as staff see it, with every test. None of this may reach a student."""

from msgspec import Struct
from msgspec.structs import replace

from judge.feedback.difference import DiffPanel, plain_panel
from judge.feedback.opentest import OpenTest, shown_test
from judge.feedback.setup import TestSetup, read_setups
from judge.files.cache import Cache
from judge.model.errors import JudgeError
from judge.model.problem import Kind, Problem
from judge.model.report import Report, TestResult, Verdict
from judge.model.suite import Suite
from judge.model.text import excerpt
from judge.model.units import MIB
from judge.web.models.work import Attempt, Outcome, Result
from judge.web.term import Term

_IN_FULL = 10  # failed tests whose data is on the page
_MAX_SHOWN = 4 * MIB  # of a file of test data, which has to be read whole


class InspectedTest(Struct, frozen=True, kw_only=True):
    result: TestResult
    is_hidden: bool = True  # from students, just now
    index: int | None = None  # in the problem's suite, if that is still the one that the attempt was judged on
    is_in_full: bool = False  # then the fields below are filled in
    origin: str = ""
    run: OpenTest | None = None  # where the program's output was kept
    setup: TestSetup = TestSetup()
    data: dict[str, DiffPanel] = {}  # otherwise: its input and answer, each by its heading


def outcome_of(attempt: Attempt) -> Outcome | None:
    """None until it has been judged."""
    result = Result.objects.filter(attempt=attempt).first()
    return Outcome.unpack(result.packed) if result else None


def suite_of(term: Term, attempt: Attempt) -> Suite | None:
    """The one that the attempt was judged on. None once that has changed."""
    live = term.version.problems.get(attempt.problem)
    return live.suite if live and live.suite and live.suite.digest == attempt.suite else None


def inspect_tests(term: Term, attempt: Attempt, report: Report) -> list[InspectedTest]:
    """A run on the student's own input has none."""
    if attempt.kind == Attempt.Kind.OWN_INPUT:
        return []
    live, suite = term.version.problems.get(attempt.problem), suite_of(term, attempt)
    if live is None:
        return [InspectedTest(result=result) for result in report.tests]
    indices = {test.name: index for index, test in enumerate(suite.tests)} if suite else {}
    failed = [result.name for result in report.tests if result.verdict not in (Verdict.AC, Verdict.SKIPPED)]
    inspected = []
    for result in report.tests:
        is_hidden = not term.public.shows_tests(live.problem, result.group)
        test = InspectedTest(result=result, is_hidden=is_hidden, index=indices.get(result.name))
        if result.name in failed[:_IN_FULL]:
            test = _in_full(replace(test, is_in_full=True), live.problem, suite, term.version.bench.cache)
        inspected.append(test)
    return inspected


def _in_full(test: InspectedTest, problem: Problem, suite: Suite | None, cache: Cache) -> InspectedTest:
    if suite and test.index is not None:
        try:
            test = _with_data(test, suite, test.index, cache)
        except (JudgeError, OSError):  # the cache has lost it, and the rest of the page is still of use
            test = replace(test, index=None)
    if test.result.evidence:
        return replace(test, run=shown_test(test.result, problem, test.setup, in_full=True), data={})
    return test


def _with_data(test: InspectedTest, suite: Suite, index: int, cache: Cache) -> InspectedTest:
    own = suite.tests[index]
    opened = replace(suite, tests=(own,), groups=tuple(replace(group, show="always") for group in suite.groups))
    setup = read_setups([opened], cache.blob)[suite.name, own.name]
    kind = setup.kind or suite.rules.kind
    blobs = {} if kind is Kind.UNIT else {"Call" if kind is Kind.CALL else "Input": own.input}
    if blobs and kind.has_answers and setup.compares_output:
        blobs["Expected"] = own.answer
    data = {heading: _panel(cache, blob) for heading, blob in blobs.items()}
    return replace(test, origin=own.origin, setup=setup, data=data)


def _panel(cache: Cache, blob: str) -> DiffPanel:
    if cache.blob_size(blob) > _MAX_SHOWN:
        return DiffPanel((), "It is too large to show.")
    return plain_panel(excerpt(cache.blob(blob)))
