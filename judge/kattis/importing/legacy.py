"""Plans groups that give the scores of the legacy format's default grader."""

import math

from msgspec import Struct
from msgspec.structs import replace

from judge.kattis.importing.groupplan import SUM_OR_MIN, GroupPlan, requiring
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import to_number
from judge.kattis.importing.testdata import InheritedSettings, KattisCase, KattisGroup, KattisTestData
from judge.model.problem import SAMPLE


class _PlannedFolder(Struct, frozen=True):
    """A folder of a legacy package, with what the folder above has to know of its verdict."""

    plans: list[GroupPlan]
    needs: list[str] | None  # it is accepted just when these plans pass; None where no such list exists
    scores_if_rejected: bool = False


class LegacyPlanner:
    """Plans the groups by the rules of the legacy format's default grader."""

    def __init__(self, package: Package, metadata: PackageMetadata) -> None:
        self._package = package
        self._custom = metadata.custom_score

    def root(self, data: KattisTestData) -> list[GroupPlan]:
        flags = _flags(data.root)
        plans = self._folder(data.secret).plans
        if "ignore_sample" in flags or not data.sample.children:
            return plans
        if _aggregate(data.root) != "sum":
            raise _unsupported(data.root, f"the {_aggregate(data.root)} of the samples and the secret tests")
        if _accept_score(data.sample.inherited) and not self._custom:
            self._package.note("samples earn no points here, though the package gives them some")
        if _stops_at_failure(data.root) and not _accepts_failures(data.sample.inherited):
            return requiring(plans, [SAMPLE])
        return plans

    def _folder(self, group: KattisGroup) -> _PlannedFolder:
        settings, key = group.inherited.nearest("grading")
        if settings.text(key) == "custom":
            raise settings.error(key, "custom graders are not supported", SUM_OR_MIN)
        settings, key = group.inherited.nearest("reject_score")
        if settings.number(key, 0, -math.inf):
            raise settings.error(key, "a rejected test cannot have a score", "remove it")
        cases = tuple(child for child in group.children if isinstance(child, KattisCase))
        below = [self._folder(child) for child in group.children if isinstance(child, KattisGroup)]
        if not below:
            return self._own_tests(group, cases)
        if cases:
            below.insert(0, self._own_tests(group, cases))
        return self._combined(group, below, mixed=bool(cases))

    def _own_tests(self, group: KattisGroup, cases: tuple[KattisCase, ...]) -> _PlannedFolder:
        plan = self._plan_cases(group, cases)
        if "always_accept" in _flags(group.inherited):
            return _PlannedFolder([plan], [])
        if _accepts_failures(group.inherited) and len(cases) > 1:
            return _PlannedFolder([plan], None)
        return _PlannedFolder([plan], [plan.path], scores_if_rejected=plan.scoring == "each")

    def _combined(self, group: KattisGroup, below: list[_PlannedFolder], *, mixed: bool) -> _PlannedFolder:
        """Joins a group's subgroups. With `mixed`, the first stands for the group's own tests."""
        aggregation = _aggregate(group.inherited) if len(below) > 1 else "sum"
        stops = _stops_at_failure(group.inherited)
        plans = [plan for folder in below for plan in folder.plans]
        needs = _needs(group.inherited, below)
        all_or_nothing = not self._custom and all(plan.scoring == "all" for plan in plans)
        if aggregation == "min" and all_or_nothing and len(plans) == len(below):
            return _as_one(group, min(plan.points for plan in plans), plans, needs)
        if aggregation not in ("sum", "avg") or (mixed and (aggregation == "avg" or stops)):
            raise _unsupported(group.inherited, f"the {aggregation} of the groups in {group.path}")
        if aggregation == "avg":
            if self._custom or stops:
                raise _unsupported(group.inherited, f"the average of the groups in {group.path}")
            plans = [replace(plan, points=plan.points / len(below)) for plan in plans]
        if stops:
            return self._stopping(group, below, needs)
        if "always_accept" in _flags(group.inherited):
            return _PlannedFolder(plans, needs)
        if _accepts_failures(group.inherited) or len(below) == 1:
            return _PlannedFolder(plans, needs, any(folder.scores_if_rejected for folder in below))
        return _PlannedFolder(plans, needs, any(plan.points for plan in plans))

    def _stopping(self, group: KattisGroup, below: list[_PlannedFolder], needs: list[str] | None) -> _PlannedFolder:
        """Adds up subgroups as far as the first that is rejected. If that rejects the group, it scores nothing."""
        plans = [plan for folder in below for plan in folder.plans]
        loses_points = _loses_points(group.inherited, below)
        needs_every_test = needs is not None and len(needs) == len(plans)
        if needs_every_test and not self._custom and (loses_points or len(below) > 1):
            return _as_one(group, sum(plan.points for plan in plans), plans, needs)
        fix = "set on_reject: continue"
        if any(folder.needs is None for folder in below[:-1]):
            message = "stopping at a group that may be accepted in part is not supported"
            raise group.inherited.own.error("on_reject", message, fix)
        if loses_points:
            message = "losing a partial score when a later test fails is not supported"
            raise group.inherited.own.error("on_reject", message, fix)
        chained: list[GroupPlan] = []
        earlier: list[str] = []
        for folder in below:
            chained += requiring(folder.plans, earlier)
            earlier += folder.needs or []
        return _PlannedFolder(chained, needs)

    def _plan_cases(self, group: KattisGroup, cases: tuple[KattisCase, ...]) -> GroupPlan:
        aggregation = _aggregate(group.inherited)
        if self._custom:
            points = _best_score(group)
        elif aggregation == "sum":
            points = _accept_score(group.inherited) * len(cases)
        else:
            points = _accept_score(group.inherited)
        if aggregation == "min" or len(cases) == 1 or not points:
            return GroupPlan(group.path, cases, points)
        if aggregation == "max" or (aggregation == "avg" and self._custom):
            raise _unsupported(group.inherited, f"the {aggregation} of the tests in {group.path}")
        if not _stops_at_failure(group.inherited):
            return GroupPlan(group.path, cases, points, "each")
        if self._custom or _accepts_failures(group.inherited):
            fix = "set on_reject: continue, or grader_flags: min"
            raise group.inherited.own.error(
                "on_reject", "a score for the tests up to the first failure is not supported", fix
            )
        return GroupPlan(group.path, cases, points)  # a group that is not accepted scores nothing


def _needs(inherited: InheritedSettings, below: list[_PlannedFolder]) -> list[str] | None:
    """`_PlannedFolder.needs` of a group with these subgroups."""
    if "always_accept" in _flags(inherited):
        return []
    if any(folder.needs is None for folder in below) or (_accepts_failures(inherited) and len(below) > 1):
        return None
    return [path for folder in below for path in folder.needs or []]


def _loses_points(inherited: InheritedSettings, below: list[_PlannedFolder]) -> bool:
    """Whether a group that stops at a failure can be rejected after its subgroups have earned something."""
    if "always_accept" in _flags(inherited):
        return False
    if _accepts_failures(inherited):
        return below[0].scores_if_rejected
    earned = False
    for folder in below:
        if folder.scores_if_rejected or (earned and folder.needs != []):
            return True
        earned |= any(plan.points for plan in folder.plans)
    return False


def _as_one(group: KattisGroup, points: float, plans: list[GroupPlan], needs: list[str] | None) -> _PlannedFolder:
    """One plan in place of `plans`, which earns the points if every test passes."""
    if needs:
        needs = [group.path] if len(needs) == len(plans) else None
    return _PlannedFolder([GroupPlan(group.path, tuple(group.cases()), points)], needs)


def _flags(inherited: InheritedSettings) -> tuple[str, ...]:
    settings, key = inherited.nearest("grader_flags")
    return settings.words(key)


def _aggregate(inherited: InheritedSettings) -> str:
    return next((flag for flag in reversed(_flags(inherited)) if flag in ("sum", "avg", "min", "max")), "sum")


def _accepts_failures(inherited: InheritedSettings) -> bool:
    return bool({"always_accept", "accept_if_any_accepted"} & set(_flags(inherited)))


def _stops_at_failure(inherited: InheritedSettings) -> bool:
    settings, key = inherited.nearest("on_reject")
    return settings.choice(key, "break", "continue", "first_error", "worst_error", "grade") in ("break", "first_error")


def _accept_score(inherited: InheritedSettings) -> float:
    settings, key = inherited.nearest("accept_score")
    return settings.number(key, 1)


def _best_score(group: KattisGroup) -> float:
    settings, key = group.inherited.nearest("range")
    best = to_number("".join(settings.words(key)[1:]))
    if not 0 <= best < math.inf:
        raise group.inherited.own.error(key, "scores without an upper bound are not supported", "write 'range: 0 100'")
    return best


def _unsupported(inherited: InheritedSettings, what: str) -> Exception:
    settings, key = inherited.nearest("grader_flags")
    return settings.error(key, f"{what} is not supported as a score", SUM_OR_MIN)
