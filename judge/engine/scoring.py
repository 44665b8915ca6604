"""Which tests are run, and what their results are worth. No I/O, so stored results can be scored afresh."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from judge.model.errors import JudgeError
from judge.model.problem import SAMPLE
from judge.model.report import GroupResult, Ruling, TestResult, Verdict
from judge.model.suite import GroupRules, Suite, Test
from judge.model.text import points

_SKIPPED = Ruling(Verdict.SKIPPED)


def skipped(test: Test) -> TestResult:
    return TestResult(name=test.name, group=test.group, title=test.title, ruling=_SKIPPED)


def walk(suite: Suite, run: Callable[[Test], TestResult]) -> tuple[TestResult, ...]:
    """A result for every test. `run` is called only for those that could still change the score."""
    groups = {group.name: group for group in suite.groups}
    failed: set[str] = set()
    closed: set[str] = set()
    results = []
    for test in suite.tests:
        group = groups.get(test.group)
        runnable = test.group not in closed and not (group and failed.intersection(group.requires))
        result = run(test) if runnable else skipped(test)
        results.append(result)
        if result.verdict is not Verdict.AC:
            failed.add(test.group)
        if result.verdict is Verdict.JE:
            closed.update(groups, [SAMPLE])
        elif _ends_group(group, result.verdict):
            closed.add(test.group)
    return tuple(results)


def _ends_group(group: GroupRules | None, verdict: Verdict) -> bool:
    if group is None:  # each failed sample teaches something, but a second time-out only costs time
        return verdict is Verdict.TLE
    return group.scoring == "all" and verdict is not Verdict.AC


def first_failure(results: Sequence[TestResult]) -> Verdict:
    verdicts = [result.verdict for result in results if result.verdict is not Verdict.SKIPPED]
    return next((v for v in verdicts if v is not Verdict.AC), Verdict.AC) if verdicts else Verdict.SKIPPED


def score_groups(suite: Suite, results: Sequence[TestResult]) -> tuple[GroupResult, ...]:
    by_group = defaultdict(list)
    for result in results:
        by_group[result.group].append(result)
    return tuple(_score(group, by_group[group.name]) for group in suite.groups)


def _score(group: GroupRules, results: list[TestResult]) -> GroupResult:
    worth = group.points if group.scoring == "all" else group.points / max(1, len(results))
    earned = [_earned(result, worth) for result in results]
    return GroupResult(
        name=group.name,
        verdict=first_failure(results),
        score=round(min(earned, default=0) if group.scoring == "all" else sum(earned), 9),
        max_score=group.points,
        passed=sum(result.verdict is Verdict.AC for result in results),
        tests=len(results),
        hint=group.hint,
    )


def _earned(result: TestResult, worth: float) -> float:
    ruling = result.ruling
    if ruling.verdict is not Verdict.AC:
        return 0.0
    if ruling.points is None:
        return worth * ruling.share
    if ruling.points > worth + 0.005:  # a checker may round
        raise JudgeError(f"the checker gave {points(ruling.points)} points on {result.name}, of {points(worth)}")
    return min(ruling.points, worth)
