"""Judges one program on one suite. Every command and every worker grades through here."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from judge.engine.bench import Bench
from judge.engine.contestant import Contestant
from judge.engine.scoring import first_failure, score_groups, skipped, walk
from judge.languages.building.builder import CompileError
from judge.model.errors import JudgeError
from judge.model.problem import SAMPLE
from judge.model.program import Program, digest
from judge.model.report import Report, Ruling, TestResult, Verdict
from judge.model.run import Exceeded
from judge.model.suite import Suite, Test, TestOptions

# Earlier results of the same program under the same rules, by `test_key`.
Known = Mapping[str, TestResult]
_PLAIN = TestOptions()


def test_key(suite: Suite, test: Test) -> str:
    """Names a test by its content. Those that can be shown are set apart, since only their results keep evidence."""
    options = "" if test.options == _PLAIN else digest(test.options)[:24]
    audience = "s" if test.group == SAMPLE else "e" if test.group in suite.showable_groups else ""
    return f"{test.input[:24]}{test.answer[:24]}{options}{audience}"


def recall(known: Known, suite: Suite, test: Test) -> TestResult:
    """Raises KeyError if the test has to be run."""
    return replace(known[test_key(suite, test)], name=test.name, group=test.group, title=test.title)


def evaluate(bench: Bench, suite: Suite, program: Program, known: Known | None = None) -> Report:
    """Our own failures come back as a report with the verdict JE, and are not raised."""
    try:
        contestant = Contestant(bench, suite, program)
    except CompileError as error:
        report = unjudged(suite, program, Verdict.CE, str(error))
    except JudgeError as error:
        report = unjudged(suite, program, Verdict.JE, str(error))
    else:

        def run(test: Test) -> TestResult:
            if known and test_key(suite, test) in known:
                return recall(known, suite, test)
            return run_test(bench, contestant, suite, test)

        report = scored(suite, program, walk(suite, run))
        report = replace(report, notes=report.notes + contestant.notes, guesses=report.guesses + contestant.guesses)
    return replace(report, isolation=bench.runner.isolation.value, host=os.uname().nodename)


def run_test(bench: Bench, contestant: Contestant, suite: Suite, test: Test) -> TestResult:
    try:
        data, answer = bench.cache.blob(test.input), bench.cache.blob(test.answer)
        attempt = contestant.attempt(data, answer, test.options)
        if test.group in suite.showable_groups or test.options.memcheck:
            attempt = contestant.explained(data, answer, attempt, test.options)
    except JudgeError as error:
        return TestResult(name=test.name, group=test.group, ruling=Ruling(Verdict.JE, staff_message=str(error)))
    outcome, verdict = attempt.outcome, attempt.ruling.verdict
    limit = {Verdict.TLE: Exceeded.CPU, Verdict.MLE: Exceeded.MEMORY, Verdict.OLE: Exceeded.OUTPUT}.get(verdict)
    keeps_evidence = verdict is not Verdict.AC if test.group == SAMPLE else test.group in suite.showable_groups
    return TestResult(
        name=test.name,
        group=test.group,
        title=test.title,
        ruling=attempt.ruling,
        cpu_seconds=round(outcome.cpu_seconds, 4),
        wall_seconds=round(outcome.wall_seconds, 4),
        memory_bytes=outcome.memory_bytes,
        exceeded=limit and (outcome.exceeded or limit),
        evidence=contestant.evidence(data, answer, attempt, test.options) if keeps_evidence else None,
    )


def scored(suite: Suite, program: Program, results: tuple[TestResult, ...]) -> Report:
    """The report for these results; where they ran is left for the caller to fill in."""
    causes = [f"on test {r.name}, {r.ruling.staff_message}" for r in results if r.verdict is Verdict.JE]
    try:
        groups = () if causes else score_groups(suite, results)
    except JudgeError as error:
        groups, causes = (), [str(error)]
    return Report(
        problem=suite.name,
        language=program.language,
        verdict=Verdict.JE if causes else first_failure(results),
        score=None if causes else round(sum(group.score for group in groups), 6),
        max_score=suite.max_score,
        isolation="",
        tests=results,
        groups=groups,
        message=causes[0] if causes else "",
        notes=program.notes,
        guesses=program.guesses,
    )


def unjudged(suite: Suite, program: Program, verdict: Verdict, message: str) -> Report:
    """The report for a program that ran no test, with the verdict CE or JE."""
    report = scored(suite, program, tuple(map(skipped, suite.tests)))
    if verdict is Verdict.JE:
        report = replace(report, score=None, groups=())
    return replace(report, verdict=verdict, message=message)
