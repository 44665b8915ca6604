"""Runs every check on one problem. A check that cannot be run is a finding, and does not stop the others."""

import time
from collections.abc import Callable

from judge.authoring.slips import slips
from judge.authoring.strays import strays
from judge.authoring.verify.findings import Finding, Level, Verification
from judge.authoring.verify.generators import check_generators, commands
from judge.authoring.verify.inputs import check_duplicates, check_invalid_inputs, check_validity
from judge.authoring.verify.solutions import check_verdicts, load_solutions, run_solutions
from judge.authoring.verify.timing import check_timing
from judge.engine.parallel import Progress
from judge.model.errors import InputError, JudgeError
from judge.testgen.programs import ProblemPrograms, Rejection
from judge.testgen.suite import prepare

_CLOCK_TICK = 1.05  # seconds; a generator that is seeded by time(NULL) repeats within one


def verify(programs: ProblemPrograms, secret: Callable[[], bytes], progress: Progress) -> Verification:
    doubts = [Finding(Level.WARNING, str(slip)) for slip in slips(programs.problem.folder)]
    try:
        prepared = prepare(programs, secret, progress)
    except (InputError, JudgeError) as error:
        invalid = isinstance(error.__cause__, Rejection)
        if isinstance(error, InputError) and not invalid:
            raise
        failure = Finding(Level.ERROR if invalid else Level.JUDGE_ERROR, str(error))
        return Verification(programs.problem, (failure, *doubts))
    suite, made_at = prepared.suite, time.monotonic()
    solutions, unchecked = load_solutions(programs, suite)
    reports = run_solutions(programs, solutions, progress)
    verdicts, rows = check_verdicts(solutions, reports)
    findings = [
        *doubts,
        *(Finding(Level.WARNING, str(stray)) for stray in strays(programs.problem_set, programs.problem, suite)),
        *_guarded(lambda: check_validity(programs, suite)),
        *_guarded(lambda: check_invalid_inputs(programs)),
        *check_duplicates(programs, suite),
    ]
    timing = _guarded(lambda: check_timing(programs, solutions, reports))
    if commands(programs.problem):
        time.sleep(max(0, made_at + _CLOCK_TICK - time.monotonic()))
    findings += _guarded(lambda: check_generators(programs, suite, secret))
    return Verification(programs.problem, (*findings, *verdicts, *unchecked, *timing), tuple(rows))


def _guarded(check: Callable[[], list[Finding]]) -> list[Finding]:
    try:
        return check()
    except JudgeError as error:
        return [Finding(Level.JUDGE_ERROR, str(error))]
