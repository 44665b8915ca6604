"""Finds small failing inputs for a class: for students who lost marks, and for the teacher among those who did not.

Programs that fail the same tests mostly share a fault. So one of them is searched for, and the others are tried on
what was found before they get a search of their own. No input that equals a hidden test, white space aside, is run.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import starmap

from msgspec import Struct
from msgspec.structs import asdict, replace

from judge.engine.contestant import Contestant
from judge.engine.parallel import Progress, as_finished, own_core
from judge.engine.workbench import ENGINE_VERSION
from judge.files.cache import content_hash
from judge.languages.building.builder import CompileError
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE
from judge.model.program import Program, digest
from judge.model.report import Counterexample, Report, Verdict
from judge.model.suite import Suite
from judge.search.finder import Effort, Failure, Search
from judge.search.pool import Pool, require_searchable, sources
from judge.testgen.programs import ProblemPrograms, identity

_WRONG = frozenset({Verdict.WA, Verdict.PE, Verdict.RE})
FEEDBACK = Effort(runs=80, steps=60, steps_per_byte=0.05, small_enough=40, verdicts=_WRONG, trusting=True)
AUDIT = Effort(runs=200, steps=150)
_BORROWED = 4  # how many inputs found for other programs are tried first
_FAULTS_SHOWN = 3
_SEARCH_VERSION = 1  # raise it when a better search should replace stored results


class _Found(Struct, frozen=True):
    """What is stored for a program. Without an example, it records that the search found none."""

    example: Counterexample | None = None
    input: bytes = b""
    source: str = ""


class _Case(Struct, frozen=True):
    program: Program
    report: Report
    effort: Effort

    @property
    def symptoms(self) -> tuple[Verdict, ...]:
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
    """By `Program.digest`. What stands in the way of a search becomes a warning, and is not raised."""
    cases = [
        _Case(program, report, effort)
        for program, report in sorted(graded, key=lambda pair: pair[0].digest)
        if (effort := _effort(report, feedback=feedback, audit=audit))
    ]
    if not cases:
        return {}
    try:
        require_searchable(programs)
    except InputError as error:
        if audit:
            programs.bench.warn(Diagnostic(f"{suite.name} cannot be audited: {error}"))
        return {}
    return _Finder(programs, suite).find(cases, jobs, progress)


def _effort(report: Report, *, feedback: bool, audit: bool) -> Effort | None:
    if audit and report.score == report.max_score and report.verdict is Verdict.AC:
        return AUDIT
    passes_samples = all(test.verdict is Verdict.AC for test in report.tests if test.group == SAMPLE)
    return FEEDBACK if feedback and passes_samples and any(test.verdict in _WRONG for test in report.tests) else None


class _Finder:
    def __init__(self, programs: ProblemPrograms, suite: Suite) -> None:
        self._programs = programs
        self._suite = suite
        self._bench = programs.bench
        self._pool = Pool(programs)
        self._faults: set[str] = set()
        self._hidden = suite.hidden_tests
        self._leads: dict[tuple[Verdict, ...], _Found] = {}  # changed between the two waves alone

    def find(self, cases: list[_Case], jobs: int, progress: Progress) -> dict[str, Counterexample]:
        first = {case.symptoms: index for index, case in reversed([*enumerate(cases)]) if case.effort is FEEDBACK}
        leaders = sorted(first.values())
        found: dict[int, _Found] = {}
        for wave in (leaders, sorted(set(range(len(cases))).difference(leaders))):
            for index, result in as_finished(lambda index: self._examine(cases[index]), wave, jobs):
                found[index] = result
                progress(len(found), len(cases))
            self._leads = {cases[index].symptoms: found[index] for index in leaders if found[index].example}
        for fault in sorted({*self._faults, *self._pool.faults.values()})[:_FAULTS_SHOWN]:
            self._bench.warn(Diagnostic(f"{self._suite.name}: in the search for counterexamples, {fault}"))
        if any(result.example and cases[index].effort is AUDIT for index, result in found.items()):
            self._pool.warn_if_unvalidated()
        return {cases[index].program.digest: result.example for index, result in found.items() if result.example}

    def _examine(self, case: _Case) -> _Found:
        try:
            effort = asdict(case.effort) | {"verdicts": sorted(case.effort.verdicts)}
            key = digest(self._rules, effort, case.program.digest, self._bench.builder.toolchain(case.program.language))
            with self._bench.runner.background():
                return self._bench.cache.remember(key, _Found, lambda: self._search(case))
        except (CompileError, InputError, JudgeError) as error:
            self._faults.add(str(error))
            return _Found()

    @own_core()
    def _search(self, case: _Case) -> _Found:
        contestant = Contestant(self._bench, self._suite, case.program)
        effort = case.effort
        if Verdict.TLE not in effort.verdicts:  # so an input on which the program loops is not worth the whole limit
            times = (test.cpu_seconds for test in case.report.tests if test.verdict is not Verdict.TLE)
            effort = replace(effort, seconds=max(1, 2 * max(times)))
        hunt = Search(self._pool, contestant, effort, lambda data: _bare(data) not in self._secrets)
        leads = sorted(self._leads.items(), key=lambda lead: (lead[0] != case.symptoms, len(lead[1].input)))
        borrowed = [*dict.fromkeys((lead.input, lead.source) for _, lead in leads)][:_BORROWED]
        results = zip(self._suite.tests, case.report.tests, strict=True)
        suspects = [test.origin for test, result in results if result.verdict in _WRONG]
        failure = next(filter(None, starmap(hunt.check, borrowed)), None) or hunt.search(suspects).failure
        return _Found(self._example(contestant, failure), failure.data, failure.source) if failure else _Found()

    def _example(self, contestant: Contestant, failure: Failure) -> Counterexample:
        try:
            picture = self._programs.picture(failure.data, failure.answer)
        except JudgeError as error:
            self._faults.add(f"one has no picture, since {error}")
            picture = ""
        evidence = contestant.evidence(failure.data, failure.answer, failure.attempt)
        message = failure.attempt.ruling.message
        return Counterexample(verdict=failure.verdict, message=message, evidence=evidence, picture=picture)

    @cached_property
    def _secrets(self) -> set[str]:
        return {_bare(self._bench.cache.blob(test.input)) for test in self._hidden}

    @cached_property
    def _rules(self) -> str:
        """All that a search depends on, but for the program. Points and hints are not part of it."""
        programs, problem = self._programs, self._programs.problem
        commands = [
            programs.reference,
            *(programs.command("generator", source) for source in sources(problem)),
            *(command for group in problem.groups for command in programs.validators(group.name)),
            *([programs.command("visualiser", problem.visualiser)] if problem.visualiser else []),
            *self._suite.rules.commands,
        ]
        settings = asdict(problem) | dict.fromkeys(("folder", "groups", "title", "starter", "attachments"))
        hidden = sorted(test.input for test in self._hidden)
        extras = self._suite.rules, [group.checker_args for group in problem.groups]
        versions = _SEARCH_VERSION, ENGINE_VERSION
        return digest("counterexample", versions, settings, extras, [*map(identity, commands)], hidden)


def _bare(data: bytes) -> str:
    return content_hash(data.translate(None, b" \t\n\r\v\f"))
