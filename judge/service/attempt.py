"""Judges one attempt by itself, as a server does: for marks, on the public tests, or on an input of the student's."""

from collections.abc import Callable

from msgspec.structs import replace

from judge.course.public import Public
from judge.engine.contestant import Contestant
from judge.engine.evaluate import evaluate, unjudged
from judge.engine.workbench import Workbench
from judge.model.intake import Submission
from judge.model.program import Program
from judge.model.report import Report, Verdict
from judge.model.suite import GroupRules, Suite, Test
from judge.service.batch import best_reading, readings_to_try

_OWN = "own"

# Gives a result that counts, from this machine or from a cluster.
Grade = Callable[[Suite, Program], Report]


def judge_attempt(work: Submission, suite: Suite, grade: Grade) -> tuple[Submission, Report]:
    """The work in the reading that counts, and its result."""
    if work.program is None:
        return work, unjudged(suite, Program("", ()), Verdict.CE, work.reason)
    reports = {work.program.digest: grade(suite, work.program)}
    for reading in readings_to_try(work, reports[work.program.digest]).values():
        reports[reading.digest] = grade(suite, reading)
    chosen = best_reading(work, lambda program: reports[program.digest])
    return replace(chosen, other_readings={}), reports[(chosen.program or work.program).digest]


def trial_suite(whole: Suite, public: Public) -> Suite:
    """The tests that students may see, under the problem's whole rules. They run here, so its checker may rule."""
    groups = tuple(replace(group, requires=()) for group in whole.groups if public.shows_tests(whole, group.name))
    tests = tuple(test for test in whole.tests if public.shows_tests(whole, test.group))
    return Suite(whole.name, whole.rules, groups, tests)


def run_on_input(bench: Workbench, whole: Suite, program: Program, data: bytes) -> Report:
    """One run, whose output is in the evidence. There is no answer, so AC, WA and PE all mean that it ended well."""
    rules = replace(whole.rules, checker=None, compare="exact", allow_prompts=False)
    test = Test(f"{_OWN}/input", _OWN, bench.cache.put_blob(data), bench.cache.put_blob(b""))
    suite = Suite(whole.name, rules, (GroupRules(name=_OWN, points=0, show="always"),), (test,))
    report = evaluate(bench, suite, program)
    # A test's call that cannot be made is the course's fault, but this one is the student's own.
    if report.tests[0].verdict is Verdict.JE and (objection := Contestant(bench, suite, program).objection(data)):
        return unjudged(suite, program, Verdict.CE, f"Your call {objection}")
    return report
