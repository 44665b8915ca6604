"""Grades many programs, and runs none that it has run before.

Each result is stored as it arrives, so a run that was cut short and a regrade are the same thing: a batch in
which much is known. Results are stored test by test and without points, so that a mended test reruns that test
alone and a change of weights reruns nothing. A judge error is never stored.
"""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from judge.engine.evaluate import Known, recall, scored, test_key, unjudged
from judge.engine.jobs import Done, Graders, Job, LocalGraders, do_job
from judge.engine.parallel import Progress
from judge.engine.scoring import walk
from judge.engine.workbench import ENGINE_VERSION, Workbench
from judge.files.cache import Cache
from judge.model.guess import Guess
from judge.model.intake import Submission
from judge.model.program import Program, digest
from judge.model.report import Report, TestResult, Verdict
from judge.model.suite import Suite


class Batch(Struct, frozen=True):
    reports: dict[tuple[str, str], Report]  # by the problem's name and the program's digest; with the build's notes
    ran: int  # how many of them were not known

    def report(self, problem: str, program: Program) -> Report:
        """Identical programs share a report, but each keeps the notes on its own repairs."""
        return _with_repairs(self.reports[problem, program.digest], program)

    def report_of(self, work: Submission) -> Report | None:
        return self.report(work.problem, work.program) if work.program else None


class _Stored(Struct, frozen=True):
    isolation: str
    host: str
    compile_error: str | None
    tests: dict[str, TestResult]
    notes: tuple[str, ...] = ()
    guesses: tuple[Guess, ...] = ()


def grade_one(bench: Workbench, suite: Suite, program: Program) -> Report:
    """Grades on the calling thread."""
    found = _look_up(bench.cache, suite, program, LocalGraders(bench).setups(program.language))
    report = _store(bench.cache, found, do_job(bench, found)) if isinstance(found, Job) else found
    return _with_repairs(report, program)


def grade_on(graders: Graders, store: Cache, suite: Suite, program: Program) -> Report:
    return grade_batch([(suite, program)], graders, store, lambda *_: None).report(suite.name, program)


def grade_batch(work: Iterable[tuple[Suite, Program]], graders: Graders, store: Cache, progress: Progress) -> Batch:
    distinct = {(suite.name, program.digest): (suite, program) for suite, program in work}
    setups = cache(graders.setups)
    reports = {}
    jobs = []
    for key, (suite, program) in distinct.items():
        found = _look_up(store, suite, program, setups(program.language))
        if isinstance(found, Job):
            jobs.append(found)
        else:
            reports[key] = found
    if jobs:
        progress(len(reports), len(distinct))
        for job, done in graders.grade(jobs):
            reports[job.suite.name, job.program.digest] = _store(store, job, done)
            progress(len(reports), len(distinct))
    return Batch(reports, len(jobs))


def _with_repairs(report: Report, program: Program) -> Report:
    return replace(report, notes=program.notes + report.notes, guesses=program.guesses + report.guesses)


def _look_up(store: Cache, suite: Suite, program: Program, setups: set[str]) -> Report | Job:
    """The report if the stored results are enough for one, and else the job that completes them."""
    known: dict[str, Known] = {}
    for setup in sorted(setups):
        if stored := store.record(_key(suite, program, setup), _Stored):
            if report := _replay(suite, program, stored):
                return report
            known[setup] = stored.tests
    return Job(suite, replace(program, notes=(), guesses=()), known)


def _key(suite: Suite, program: Program, setup: str) -> str:
    """All the rules count, but for those of other languages."""
    rules = replace(suite.rules, languages={program.language: suite.rules.for_language(program.language)})
    return digest("result", ENGINE_VERSION, rules, program.digest, setup)


def _replay(suite: Suite, program: Program, stored: _Stored) -> Report | None:
    """The report, if the stored results are enough for one."""
    if stored.compile_error is not None:
        report = unjudged(suite, program, Verdict.CE, stored.compile_error)
    else:
        try:
            report = scored(suite, program, walk(suite, lambda test: recall(stored.tests, suite, test)))
        except KeyError:
            return None
    return replace(report, isolation=stored.isolation, host=stored.host, notes=stored.notes, guesses=stored.guesses)


def _store(store: Cache, job: Job, done: Done) -> Report:
    report = done.report
    tests = dict(job.known.get(done.setup, {}))
    for test, result in zip(job.suite.tests, report.tests, strict=True):
        if result.verdict not in (Verdict.SKIPPED, Verdict.JE):
            tests[test_key(job.suite, test)] = result
    compile_error = report.message if report.verdict is Verdict.CE else None
    if done.setup and (tests or compile_error is not None):
        stored = _Stored(report.isolation, report.host, compile_error, tests, report.notes, report.guesses)
        store.put_record(_key(job.suite, job.program, done.setup), stored)
    return report
