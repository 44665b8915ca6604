"""Judges all that a class handed in, on this machine or on a cluster."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from judge.engine.batch import Batch, grade_batch, grade_one
from judge.engine.jobs import Graders, LocalGraders
from judge.engine.parallel import SummedProgress, as_finished
from judge.grading.review import reference_falls_short
from judge.model.errors import Diagnostic, InputError
from judge.model.guess import Guess, Stake
from judge.model.intake import Review, Submission
from judge.model.problem import Problem
from judge.model.program import Program
from judge.model.report import Counterexample, Report
from judge.model.suite import Suite
from judge.model.text import points
from judge.search.counterexamples import find_counterexamples
from judge.service.judge import Judge
from judge.testgen.rules import reference_suite

Counterexamples = dict[tuple[str, str], Counterexample]  # by the problem's name and the program's digest


class JudgedClass(Struct, frozen=True):
    problems: list[Problem]  # those for which a program was handed in
    suites: dict[str, Suite]  # by problem
    submissions: list[Submission]  # each in the reading that counts
    batch: Batch


def judge_class(
    judge: Judge, problems: Sequence[Problem], submissions: Sequence[Submission], scheduler: str | None
) -> JudgedClass:
    programs = [(work.problem, work.program) for work in submissions if work.program]
    answered = {name for name, _ in programs}
    problems = [problem for problem in problems if problem.name in answered]
    with _graders(judge, scheduler, {program.language for _, program in programs}) as graders:
        suites = {problem.name: judge.prepare(judge.programs(problem)).suite for problem in problems}

        def grade(title: str, wanted: list[tuple[str, Program]]) -> Batch:
            with judge.progress(title) as progress:
                work = [(suites[name], program) for name, program in wanted]
                return grade_batch(work, graders, judge.bench.cache, progress)

        first = grade("Grading", programs)
        readings = []
        for work in submissions:
            if work.program and work.other_readings:
                others = readings_to_try(work, first.report(work.problem, work.program))
                readings += [(work.problem, other) for other in others.values()]
        both = Batch(first.reports | grade("Trying other encodings", readings).reports, first.ran)
    chosen = [best_reading(work, partial(both.report, work.problem)) for work in submissions]
    counting = [(work.problem, work.program.digest) for work in chosen if work.program]
    batch = Batch({key: both.reports[key] for key in counting}, first.ran)
    return JudgedClass(problems, suites, chosen, batch)


@contextmanager
def _graders(judge: Judge, scheduler: str | None, languages: Collection[str]) -> Iterator[Graders]:
    if scheduler is None:
        judge.require_isolation()
        yield LocalGraders(judge.bench)
        return

    from judge.cluster.client import DaskClient
    from judge.cluster.graders import ClusterGraders

    with closing(DaskClient(scheduler)) as client:
        yield ClusterGraders(client, judge.bench, languages=languages, least=judge.least_isolation)


def readings_to_try(work: Submission, report: Report) -> dict[str, Program]:
    """Other encodings are worth a try only where the likeliest one, whose report this is, lost points."""
    return work.other_readings if report.score is not None and report.score < report.max_score else {}


def best_reading(work: Submission, report_of: Callable[[Program], Report]) -> Submission:
    """The work in the encoding that earns most. Its `readings_to_try` must have been judged."""
    readings = readings_to_try(work, report_of(work.program)) if work.program else {}
    if work.program is None or not readings:
        return work

    def score(program: Program) -> float:
        return report_of(program).score or 0

    best = max(readings, key=lambda encoding: score(readings[encoding]))
    before, after = score(work.program), score(readings[best])
    if after <= before:
        return work
    guess = Guess(
        f"is not UTF-8, and was read as {best}, which earns {points(after)} points instead of {points(before)}",
        f"if that is what the class uses, grade with --encoding {best}",
        Stake.EITHER,
    )
    return replace(work, program=readings[best], guesses=(*work.guesses, guess))


def judge_references(judge: Judge, judged: JudgedClass) -> list[Report]:
    """The result of each problem's reference as a submission. It runs on this machine, as it does to make tests."""

    def report(problem: Problem) -> Report | None:
        try:
            reference = judge.programs(problem).reference.program
        except InputError:  # a problem whose answers are stored needs none
            return None
        return grade_one(judge.bench, reference_suite(judged.suites[problem.name]), reference)

    reports = [found for _, found in as_finished(report, judged.problems, _jobs(judge)) if found]
    return sorted(reports, key=lambda found: found.problem)


def doubtful_answers(judge: Judge, judged: JudgedClass) -> Iterator[Review]:
    """The problems whose answers may have lost a line, since the reference printed it where a prompt could stand."""
    for problem in judged.problems:
        if problem.allow_prompts and judge.problem_set.reference(problem.name):
            from judge.authoring.verify.solutions import result_taken_for_prompt

            for doubt in result_taken_for_prompt(judge.programs(problem), judged.suites[problem.name]):
                yield Review(problem.name, str(doubt.diagnostic))


def review_reference(judge: Judge, problem: Problem, suite: Suite) -> list[Review]:
    """Both checks of one problem's reference, for a server, which has no class to judge at once."""
    judged = JudgedClass([problem], {problem.name: suite}, [], Batch({}, 0))
    short = [item for report in judge_references(judge, judged) for item in reference_falls_short(report)]
    return [*short, *doubtful_answers(judge, judged)]


def search_class(judge: Judge, judged: JudgedClass, *, feedback: bool, audit: bool) -> Counterexamples:
    """Counterexamples and the audit run on this machine, also when a cluster grades."""
    if not (feedback or audit):
        return {}
    if not judge.may_grade:
        judge.warn(Diagnostic("no counterexamples or audit: they run on this machine, which has no isolation"))
        return {}

    def search(problem: Problem) -> dict[str, Counterexample]:
        programs = [work.program for work in judged.submissions if work.problem == problem.name and work.program]
        distinct = {program.digest: program for program in programs}.values()
        return find_counterexamples(
            judge.programs(problem),
            judged.suites[problem.name],
            [(program, judged.batch.report(problem.name, program)) for program in distinct],
            feedback=feedback,
            audit=audit,
            jobs=_jobs(judge),
            progress=overall.part(problem.name),
        )

    found = {}
    with judge.progress("Looking for failing inputs") as progress:
        overall = SummedProgress(progress)
        # Side by side, since one problem seldom has enough searches to keep every core busy.
        for problem, examples in as_finished(search, judged.problems, _jobs(judge)):
            for program, example in examples.items():
                found[problem.name, program] = example
    return found


def _jobs(judge: Judge) -> int:
    return judge.settings.machine.jobs
