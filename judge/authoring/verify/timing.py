"""Checks that the time limit lies well above the accepted solutions and well below the slow ones.

A time that would cause a warning is measured again with nothing beside it, and the best of the runs counts.
"""

import math
from functools import partial

from msgspec import Struct

from judge.authoring.verify.results import CheckResult, or_passed
from judge.authoring.verify.solutions import Solution, run_skipped
from judge.engine.contestant import OVERTIME, Contestant
from judge.model.report import Report, Verdict
from judge.model.run import Exceeded
from judge.model.suite import Test
from judge.model.units import show_seconds
from judge.testgen.programs import ProblemPrograms

SPARE = 3  # the limit is at least this multiple of an accepted solution's time
_RERUNS = 2


class _Time(Struct, frozen=True, order=True):
    seconds: float  # divided by the language's time factor
    solution: str
    test: str

    def __str__(self) -> str:
        return f"{self.solution} takes {self.seconds:.2f} s on {self.test}"


def suggested_limit(slowest: float) -> float:
    """The first half second that leaves the spare time, and 1 s at least."""
    return max(1.0, math.ceil(SPARE * slowest * 2) / 2)


def check_timing(programs: ProblemPrograms, solutions: list[Solution], reports: list[Report]) -> list[CheckResult]:
    limit = programs.problem.limits.time
    accepted: list[_Time] = []
    near: list[_Time] = []
    pairs = list(zip(solutions, reports, strict=True))
    for solution, report in pairs:
        if solution.expected.accepted and report.verdict is Verdict.AC:
            accepted.append(_slowest(programs, solution, report))
    any_slow = False
    for solution, report in pairs:
        if solution.expected.slow and solution.expected.met_by(report):
            any_slow = True
            if time := _near_miss(programs, solution, report):
                near.append(time)

    def too_close(time: _Time, rule: str) -> CheckResult:
        return CheckResult.warning(f"{time}, too close to the time limit of {show_seconds(limit)}: {rule}")

    tight = [time for time in accepted if time.seconds * SPARE > limit]
    results = [too_close(time, f"the limit should be {SPARE} times its time") for time in tight]
    results += [too_close(time, f"a slow solution should need {OVERTIME} times the limit") for time in near]
    if not accepted:
        return results
    margins = f"the time limit of {show_seconds(limit)} leaves accepted solutions {SPARE} times their time"
    if any_slow:
        margins += ", and slow ones miss it clearly"
    return [*or_passed(results, margins), _suggestion(max(accepted), near)]


def _suggestion(slowest: _Time, near: list[_Time]) -> CheckResult:
    """Suggests a limit that suits the slowest accepted time, and the slow solutions that nearly passed."""
    suggestion = suggested_limit(slowest.seconds)
    if near and suggestion * OVERTIME > min(near).seconds:
        suggestion = math.floor(min(near).seconds / OVERTIME * 100) / 100
    if suggestion < SPARE * slowest.seconds:
        advice = "no limit can be suggested that keeps both margins; make the largest tests harder"
    else:
        advice = f"suggested time limit: {show_seconds(suggestion)}"
    return CheckResult.note(f"{advice} (the slowest accepted: {slowest})")


def _factor(solution: Solution) -> float:
    return solution.suite.rules.for_language(solution.program.language).time_factor


def _slowest(programs: ProblemPrograms, solution: Solution, report: Report) -> _Time:
    comfortable = programs.problem.limits_for(solution.program.language).time / SPARE
    results = sorted(zip(solution.suite.tests, report.tests, strict=True), key=lambda pair: -pair[1].cpu_seconds)
    worst = (0.0, results[0][0].name if results else "")  # a quick unit test is timed at 0
    for test, result in results:
        if result.cpu_seconds > worst[0]:
            seconds = _best_time(programs, solution, test, result.cpu_seconds, comfortable)
            worst = max(worst, (seconds, test.name))
        if worst[0] > comfortable:  # the warning is certain, and more reruns would only refine its figure
            break
    return _Time(worst[0] / _factor(solution), solution.name, worst[1])


def _best_time(programs: ProblemPrograms, solution: Solution, test: Test, seconds: float, comfortable: float) -> float:
    bench = programs.bench
    for _ in range(_RERUNS):
        if seconds > comfortable:
            contestant = Contestant(bench, solution.suite, solution.program)
            data, answer = bench.cache.blob(test.input), bench.cache.blob(test.answer)
            run = partial(contestant.attempt_within, data, answer, contestant.limits.time, test.options)
            again = bench.runner.alone(run, doubtful=lambda attempt: attempt.outcome.cpu_seconds > comfortable)
            seconds = min(seconds, again.outcome.cpu_seconds)
    return seconds


def _near_miss(programs: ProblemPrograms, solution: Solution, report: Report) -> _Time | None:
    """A slow solution's longest time, if it ended in overtime on every test. The engine has run those twice."""
    clear = programs.problem.limits_for(solution.program.language).time * OVERTIME

    def misses_clearly(report: Report) -> bool:
        # The sandbox's clock and the reported time may differ by a tick.
        return any(test.exceeded is Exceeded.WALL or test.cpu_seconds >= 0.98 * clear for test in report.tests)

    if misses_clearly(report):
        return None
    report = run_skipped(programs, solution, report)
    if misses_clearly(report):
        return None
    longest = max(report.tests, key=lambda test: test.cpu_seconds)
    return _Time(longest.cpu_seconds / _factor(solution), solution.name, longest.name)
