"""Finds small failing inputs for a class: for students who lost marks, and for the teacher among those who did not.

Programs that fail the same tests mostly share a fault. So one of them is searched for, and the others are tried on
what was found before they get a search of their own. A student is shown only fresh inputs; the audit may use any.
"""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import asdict, replace

from judge.engine.contestant import Contestant
from judge.engine.parallel import Progress, as_finished, own_core
from judge.engine.workbench import ENGINE_VERSION
from judge.languages.building.builder import CompileError
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE
from judge.model.program import Program, digest
from judge.model.report import Counterexample, Report, Verdict
from judge.model.suite import Suite
from judge.search.finder import Effort, FailingInput, Search
from judge.search.freshness import SEED_FIX, Freshness
from judge.search.pool import Pool, require_searchable, seeded_sources, sources
from judge.testgen.programs import ProblemPrograms, identity

_WRONG = frozenset({Verdict.WA, Verdict.PE, Verdict.RE})
FEEDBACK = Effort(
    runs=80, steps=60, steps_per_byte=0.05, small_enough=40, verdicts=_WRONG, lower_scores=False, trusting=True
)
AUDIT = Effort(runs=200, steps=150)
_MAX_REUSED = 4  # how many inputs found for other programs are tried first
_MAX_WARNINGS = 3
_UNVALIDATED = "The judge made this input up and could not check it, so it may break a rule of the statement."
_SEARCH_VERSION = 3  # raise it when a better search should replace stored results


class _StoredResult(Struct, frozen=True):
    """What is stored for a program. Without an example, it records that the search found none."""

    example: Counterexample | None = None
    input: bytes = b""
    source: str = ""


class _SearchTask(Struct, frozen=True):
    program: Program
    report: Report
    effort: Effort

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(test.verdict for test in self.report.tests)


def find_counterexamples(
    programs: ProblemPrograms,
    suite: Suite,
    graded: Sequence[tuple[Program, Report]],
    *,
    feedback: bool,
    audit: bool,
    jobs: int,
    progress: Progress,
) -> dict[str, Counterexample]:
    """Returns the counterexamples by `Program.digest`. What hinders a search is warned of, and is not raised."""
    tasks = []
    for program, report in sorted(graded, key=lambda pair: pair[0].digest):
        if effort := _effort(report, feedback=feedback, audit=audit):
            tasks.append(_SearchTask(program, report, effort))
    if not tasks:
        return {}
    try:
        require_searchable(programs)
    except InputError as error:
        if audit:
            programs.bench.warn(Diagnostic(f"{suite.name} cannot be audited: {error}"))
        return {}
    if not seeded_sources(programs.problem) and any(task.effort is FEEDBACK for task in tasks):
        message = f"{suite.name} gives students no counterexamples, since its generators would repeat hidden tests"
        programs.bench.warn(Diagnostic(message, fix=SEED_FIX))
        tasks = [task for task in tasks if task.effort is AUDIT]
    return _ClassSearch(programs, suite).find(tasks, jobs, progress)


def _effort(report: Report, *, feedback: bool, audit: bool) -> Effort | None:
    """The search that a program with this report gets, if any."""
    if audit and report.score == report.max_score and report.verdict is Verdict.AC:
        return AUDIT
    passes_samples = all(test.verdict is Verdict.AC for test in report.tests if test.group == SAMPLE)
    is_wrong = any(test.verdict in _WRONG for test in report.tests)
    return FEEDBACK if feedback and passes_samples and is_wrong else None


def _representatives(tasks: list[_SearchTask]) -> list[int]:
    """The index of the first wrong program with each sequence of verdicts."""
    first: dict[tuple[Verdict, ...], int] = {}
    for index, task in enumerate(tasks):
        if task.effort is FEEDBACK:
            first.setdefault(task.verdicts, index)
    return list(first.values())


class _ClassSearch:
    def __init__(self, programs: ProblemPrograms, suite: Suite) -> None:
        self._programs = programs
        self._suite = suite
        self._bench = programs.bench
        self._warnings: set[Diagnostic] = set()  # held back, so that the same few are shown on every run
        self._audit_pool = Pool(programs, self._warnings.add)
        self._student_pool = Pool(programs, self._warnings.add, seeded_only=True)
        self._freshness = Freshness(self._student_pool, suite, self._bench.cache, self._warnings.add)
        self._hidden = suite.hidden_tests
        # What the first wave found, by the verdicts of the program. It never changes while searches run.
        # No audit is in that wave, so all of it is fit for students.
        self._reusable: dict[tuple[Verdict, ...], _StoredResult] = {}

    def find(self, tasks: list[_SearchTask], jobs: int, progress: Progress) -> dict[str, Counterexample]:
        """Searches in two waves: one program for each way to fail the tests, and then all the others."""
        results: dict[int, _StoredResult] = {}

        def search_all(indexes: list[int]) -> None:
            for index, result in as_finished(lambda index: self._cached_search(tasks[index]), indexes, jobs):
                results[index] = result
                progress(len(results), len(tasks))

        first_wave = _representatives(tasks)
        search_all(first_wave)
        self._reusable = {tasks[index].verdicts: results[index] for index in first_wave if results[index].example}
        search_all([index for index in range(len(tasks)) if index not in results])

        for warning in sorted(self._warnings, key=str)[:_MAX_WARNINGS]:
            message = f"{self._suite.name}: in the search for counterexamples, {warning.message}"
            self._bench.warn(replace(warning, message=message))
        examples = {index: replace(r.example, whole_input=r.input) for index, r in results.items() if r.example}
        if any(tasks[index].effort is AUDIT for index in examples):
            self._audit_pool.warn_if_unvalidated()
        return {tasks[index].program.digest: example for index, example in examples.items()}

    def _cached_search(self, task: _SearchTask) -> _StoredResult:
        try:
            effort = asdict(task.effort) | {"verdicts": sorted(task.effort.verdicts)}
            toolchain = self._bench.builder.toolchain(task.program.language)
            key = digest(self._problem_digest, effort, task.program.digest, toolchain)
            with self._bench.runner.background():
                return self._bench.cache.remember(key, _StoredResult, lambda: self._search(task))
        except (CompileError, InputError, JudgeError) as error:
            self._warnings.add(Diagnostic(str(error)))
            return _StoredResult()

    @own_core()
    def _search(self, task: _SearchTask) -> _StoredResult:
        contestant = Contestant(self._bench, self._suite, task.program)
        effort = task.effort
        if Verdict.TLE not in effort.verdicts:  # so an input on which the program loops is not worth the whole limit
            slowest = max(test.cpu_seconds for test in task.report.tests if test.verdict is not Verdict.TLE)
            effort = replace(effort, seconds=max(1, 2 * slowest))
        if task.effort is AUDIT:
            search = Search(self._audit_pool, contestant, effort)
        else:
            freshness = self._freshness
            search = Search(self._student_pool, contestant, effort, freshness.is_unlike_hidden, freshness.is_fresh)
        failure = self._try_reusable(search, task)
        if failure is None:
            results = zip(self._suite.tests, task.report.tests, strict=True)
            suspects = [test.origin for test, result in results if result.verdict in _WRONG]
            failure = search.search(suspects).failure
        if failure is None:
            return _StoredResult()
        return _StoredResult(self._example(contestant, failure), failure.data, failure.source)

    def _try_reusable(self, search: Search, task: _SearchTask) -> FailingInput | None:
        """Tries what other programs failed: the input of one with the same verdicts first, then the shortest."""
        same = [found for verdicts, found in self._reusable.items() if verdicts == task.verdicts]
        by_length = sorted(self._reusable.values(), key=lambda found: len(found.input))
        distinct = dict.fromkeys((found.input, found.source) for found in same + by_length)
        for data, source in list(distinct)[:_MAX_REUSED]:
            if failure := search.check(data, source):
                return failure
        return None

    def _example(self, contestant: Contestant, failure: FailingInput) -> Counterexample:
        try:
            picture = self._programs.picture(failure.data, failure.answer)
        except JudgeError as error:
            self._warnings.add(Diagnostic(f"one has no picture, since {error}"))
            picture = ""
        evidence = contestant.evidence(failure.data, failure.answer, failure.attempt)
        message = failure.message if self._programs.inputs_are_allowed else _with_caveat(failure.message)
        return Counterexample(verdict=failure.verdict, message=message, evidence=evidence, picture=picture)

    @cached_property
    def _problem_digest(self) -> str:
        """All that a search depends on, but for the program. Points and hints are not part of it."""
        programs = self._programs
        problem = programs.problem
        commands = [programs.reference]
        commands += [programs.command("generator", source) for source in sources(problem)]
        for group in problem.groups:
            commands += programs.validators(group.name)
        if problem.visualiser:
            commands.append(programs.command("visualiser", problem.visualiser))
        commands += self._suite.rules.commands
        settings = asdict(problem) | dict.fromkeys(("folder", "groups", "title", "starter", "attachments"))
        hidden = sorted(test.input for test in self._hidden)
        extras = self._suite.rules, [group.checker_args for group in problem.groups]
        versions = _SEARCH_VERSION, ENGINE_VERSION
        return digest("counterexample", versions, settings, extras, [*map(identity, commands)], hidden)


def _with_caveat(message: str) -> str:
    """The caveat goes on the first line, since a page shows no more than that of a crash's message."""
    first, newline, rest = message.partition("\n")
    return f"{first} ({_UNVALIDATED}){newline}{rest}".lstrip()
