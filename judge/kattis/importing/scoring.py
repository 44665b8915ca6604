"""Flattens a package's tree of scoring rules into our groups.

Every submission must get the score that the package's own rules give it. A rule that rules this out is refused.
"""

import math
from itertools import groupby
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from judge.kattis.exporting.data import NEEDS
from judge.kattis.importing.groupplan import SUM_OR_MIN, GroupPlan, requiring
from judge.kattis.importing.legacy import LegacyPlanner
from judge.kattis.importing.metadata import LEGACY_SCORING, PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import PackageSettings, to_number
from judge.kattis.importing.testdata import KattisCase, KattisGroup, KattisTestData
from judge.model.problem import SAMPLE, Scoring

FULL_MARKS = 100


def plan_groups(package: Package, metadata: PackageMetadata, data: KattisTestData) -> list[GroupPlan]:
    """The groups that give every submission the score that the package gives it."""
    if not metadata.scoring:
        plans = [GroupPlan(data.secret.path, tuple(data.secret.cases()), FULL_MARKS, requires=(SAMPLE,))]
    elif metadata.legacy or _has_legacy_keys(data):
        plans = LegacyPlanner(package, metadata).root(data)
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
        return requiring([_plan_folder(secret, top, FULL_MARKS)], top.requires)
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
            raise own.error("score_aggregation", "a minimum of partial scores is not supported", SUM_OR_MIN)
        plans = [GroupPlan(secret.path, tuple(secret.cases()), min(plan.points for plan in plans))]
    return requiring(plans, top.requires)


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
