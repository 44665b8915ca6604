"""Flattens a package's tree of scoring rules into our groups.

Every submission must get the score that the package's own rules give it. A rule that rules this out is refused.
"""

import math
from itertools import groupby
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from judge.kattis.exporting.data import NEEDS
from judge.kattis.importing.metadata import LEGACY_SCORING, PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import PackageSettings, to_number
from judge.kattis.importing.testdata import InheritedSettings, KattisCase, KattisGroup, KattisTestData
from judge.model.problem import SAMPLE, Scoring

FULL_MARKS = 100
_SUM_OR_MIN = "give each group a sum or a minimum of its tests, and add the groups up"


class GroupPlan(Struct, frozen=True):
    """The tests and the rule of scoring that become one of our groups."""

    path: str  # its folder in the package; `requires` holds such paths too
    cases: tuple[KattisCase, ...]
    points: float
    scoring: Scoring = "all"
    requires: tuple[str, ...] = ()


def plan_groups(package: Package, metadata: PackageMetadata, data: KattisTestData) -> list[GroupPlan]:
    """The groups that give every submission the score that the package gives it."""
    if not metadata.scoring:
        plans = [GroupPlan(data.secret.path, tuple(data.secret.cases()), FULL_MARKS, requires=(SAMPLE,))]
    elif metadata.legacy or _has_legacy_keys(data):
        plans = _LegacyPlanner(package, metadata).root(data)
    else:
        plans = _plan_2025(data.secret)
    if data.sample.children:
        return plans
    return [_without_samples(plan) for plan in plans]


def _has_legacy_keys(data: KattisTestData) -> bool:
    folders = [data.root, *(group.inherited for group in data.secret.groups())]
    return any(key in folder.own for folder in folders for key in LEGACY_SCORING)


def _without_samples(plan: GroupPlan) -> GroupPlan:
    return replace(plan, requires=tuple(path for path in plan.requires if path != SAMPLE))


class _LegacyPlanner:
    """Plans the groups by the rules of the legacy format's default grader."""

    def __init__(self, package: Package, metadata: PackageMetadata) -> None:
        self._package = package
        self._custom = metadata.custom_score

    def root(self, data: KattisTestData) -> list[GroupPlan]:
        flags = _flags(data.root)
        plans = self._plans(data.secret)
        if "ignore_sample" in flags or not data.sample.children:
            return plans
        if _aggregate(data.root) != "sum":
            raise _unsupported(data.root, f"the {_aggregate(data.root)} of the samples and the secret tests")
        if _accept_score(data.sample.inherited) and not self._custom:
            self._package.note("samples earn no points here, though the package gives them some")
        if _stops_at_failure(data.root) and not _accepts_failures(data.sample.inherited):
            return _requiring(plans, [SAMPLE])
        return plans

    def _plans(self, group: KattisGroup) -> list[GroupPlan]:
        settings, key = group.inherited.nearest("grading")
        if settings.text(key) == "custom":
            raise settings.error(key, "custom graders are not supported", _SUM_OR_MIN)
        settings, key = group.inherited.nearest("reject_score")
        if settings.number(key, 0, -math.inf):
            raise settings.error(key, "a rejected test cannot have a score", "remove it")
        cases = tuple(child for child in group.children if isinstance(child, KattisCase))
        if len(cases) == len(group.children):
            return [self._plan_cases(group, cases)]
        below = [self._plans(child) for child in group.children if isinstance(child, KattisGroup)]
        if cases:
            below.insert(0, [self._plan_cases(group, cases)])
        return self._combined(group, below, mixed=bool(cases))

    def _combined(self, group: KattisGroup, below: list[list[GroupPlan]], *, mixed: bool) -> list[GroupPlan]:
        """Joins the plans of a group's subgroups. With `mixed`, the first is that of the group's own tests."""
        aggregation = _aggregate(group.inherited)
        plans = [plan for subgroup in below for plan in subgroup]
        if len(below) == 1:
            return plans
        all_or_nothing = not self._custom and all(plan.scoring == "all" for plan in plans)
        if aggregation == "min" and all_or_nothing and all(len(subgroup) == 1 for subgroup in below):
            return [GroupPlan(group.path, tuple(group.cases()), min(plan.points for plan in plans))]
        if aggregation not in ("sum", "avg") or (
            mixed and (aggregation == "avg" or _stops_at_failure(group.inherited))
        ):
            raise _unsupported(group.inherited, f"the {aggregation} of the groups in {group.path}")
        if aggregation == "avg":
            if self._custom or _stops_at_failure(group.inherited):
                raise _unsupported(group.inherited, f"the average of the groups in {group.path}")
            return [replace(plan, points=plan.points / len(below)) for plan in plans]
        if not _stops_at_failure(group.inherited):
            return plans
        if any(_accepts_failures(child.inherited) for child in group.children[:-1]):
            message = "stopping at a group that may be accepted in part is not supported"
            raise group.inherited.own.error("on_reject", message, "set on_reject: continue")
        if not _accepts_failures(group.inherited) and all_or_nothing:
            return [GroupPlan(group.path, tuple(group.cases()), sum(plan.points for plan in plans))]
        chained: list[GroupPlan] = []
        for subgroup in below:
            chained += _requiring(subgroup, [plan.path for plan in chained])
        return chained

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
    return settings.error(key, f"{what} is not supported as a score", _SUM_OR_MIN)


def _requiring(plans: list[GroupPlan], paths: list[str]) -> list[GroupPlan]:
    return [replace(plan, requires=tuple(dict.fromkeys((*paths, *plan.requires)))) for plan in plans]


class _Rule2025(Struct, frozen=True):
    """How one folder is scored in the 2025-09 format."""

    aggregation: str
    max_score: str  # as typed
    requires: list[str]


def _plan_2025(secret: KattisGroup) -> list[GroupPlan]:
    """Plans the groups by the rules of the 2025-09 format."""
    own = secret.inherited.own
    top = _read_rule(own, "sum")
    groups = [child for child in secret.children if isinstance(child, KattisGroup) and child.inherited.own.names()]
    if not groups or top.aggregation == "pass-fail":
        return _requiring([_plan_folder(secret, top, FULL_MARKS)], top.requires)
    for child in secret.children:
        if child not in groups:
            raise own.error("", f"{child.path} is in no group", "give every group a test_group.yaml")
    plans: list[GroupPlan] = []
    has_partial_scores = False
    for group in groups:
        rule = _read_rule(group.inherited.own, "pass-fail")
        earlier = {SAMPLE, *(plan.path for plan in plans)}
        for path in rule.requires:
            if path not in earlier:
                raise group.inherited.own.error("require_pass", f"{basename(path)} is not an earlier group")
        plans.append(_plan_folder(group, rule))
        has_partial_scores |= rule.aggregation != "pass-fail"
    if top.aggregation == "min" and len(plans) > 1:
        if has_partial_scores:
            raise own.error("score_aggregation", "a minimum of partial scores is not supported", _SUM_OR_MIN)
        plans = [GroupPlan(secret.path, tuple(secret.cases()), min(plan.points for plan in plans))]
    return _requiring(plans, top.requires)


def _read_rule(own: PackageSettings, default_aggregation: str) -> _Rule2025:
    draft = own.section("scoring")  # where the drafts of 2025-09 kept these keys
    choices = ("pass-fail", "sum", "min")
    fallback = draft.choice("aggregation", default_aggregation, *choices)
    aggregation = own.choice("score_aggregation", fallback, *choices)
    names = own.words("require_pass") or draft.words("require_pass")
    paths = [name if name == SAMPLE else f"data/secret/{name.removeprefix('secret/')}" for name in names]
    return _Rule2025(aggregation, own.text("max_score", draft.text("score")), paths)


def _plan_folder(group: KattisGroup, rule: _Rule2025, default_points: float = math.inf) -> GroupPlan:
    points = to_number(rule.max_score) if rule.max_score else default_points
    if not 0 <= points < math.inf:
        raise group.inherited.own.error("max_score", "scores without an upper bound are not supported", "give a number")
    scoring: Scoring = "each" if rule.aggregation == "sum" else "all"
    return GroupPlan(group.path, tuple(group.cases()), points, scoring, tuple(rule.requires))


def split_by_flags(plans: list[GroupPlan], package: Package, metadata: PackageMetadata) -> list[GroupPlan]:
    """Splits each group whose tests differ in their validator flags, since flags belong to whole groups here."""
    pieces: dict[str, list[GroupPlan]] = {}
    for plan in plans:
        runs = [tuple(run) for _, run in groupby(plan.cases, lambda case: case.inherited.output_flags())]
        if len(runs) > 1 and metadata.scoring and metadata.custom and plan.scoring == "all":
            raise package.error(plan.path, "its tests are scored together but have different validator flags")
        requires: list[str] = []
        for path in plan.requires:
            requires += [piece.path for piece in pieces[path]] if path in pieces else [path]
        pieces[plan.path] = _split(replace(plan, requires=tuple(requires)), runs)
    return [piece for listed in pieces.values() for piece in listed]


def _split(plan: GroupPlan, runs: list[tuple[KattisCase, ...]]) -> list[GroupPlan]:
    """One piece for each run of tests. If all must pass, each requires the one before, and the last has the points."""
    pieces = []
    requires = plan.requires
    for number, run in enumerate(runs, 1):
        path = plan.path if len(runs) == 1 else f"{plan.path}-{number}"
        if plan.scoring == "each":
            share = len(run) / len(plan.cases)
        elif number == len(runs):
            share = 1
        else:
            share = 0
        pieces.append(GroupPlan(path, run, plan.points * share, plan.scoring, requires))
        if plan.scoring == "all":
            requires = (path,)
    return pieces


def plan_exported_groups(package: Package, metadata: PackageMetadata, data: KattisTestData) -> list[GroupPlan]:
    """Plans an unedited export of ours. A group requires those whose tests it has copies of, and loses the copies."""
    paths = {SAMPLE: SAMPLE}  # of the plans, by their folders' names
    needs: dict[str, list[str]] = {}
    groups: list[KattisCase | KattisGroup] = []
    for group in data.secret.children:
        children = group.children if isinstance(group, KattisGroup) else ()
        copies = [child.path for child in children if basename(child.path).startswith(NEEDS)]
        own = children[-1] if copies else group
        groups.append(own)
        paths[basename(group.path)] = own.path
        copied = [basename(path).removeprefix(NEEDS) for path in copies]
        needs[own.path] = [paths[name] for name in copied if name in paths]
        for path in copies:
            package.mark_used(path)
    secret = replace(data.secret, children=tuple(groups))
    plans = plan_groups(package, metadata, replace(data, secret=secret))
    return [replace(plan, requires=(*plan.requires, *_direct_needs(plan.path, needs))) for plan in plans]


def _direct_needs(path: str, needs: dict[str, list[str]]) -> list[str]:
    """The groups that one needs, without those that follow from the others."""
    needed = needs.get(path, [])
    implied = {each for other in needed for each in needs.get(other, ())}
    return [each for each in needed if each not in implied]
