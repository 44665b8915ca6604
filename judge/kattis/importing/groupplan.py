"""The plan of an imported group, and the splitting off of tests that students may see."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from judge.kattis.importing.testdata import KattisCase
from judge.model.problem import Scoring

SUM_OR_MIN = "give each group a sum or a minimum of its tests, and add the groups up"


class GroupPlan(Struct, frozen=True):
    """The tests and the rule of scoring that become one of our groups."""

    path: str  # its folder in the package; `requires` holds such paths too
    cases: tuple[KattisCase, ...]
    points: float
    scoring: Scoring = "all"
    requires: tuple[str, ...] = ()
    shown: bool = False


def requiring(plans: list[GroupPlan], paths: list[str]) -> list[GroupPlan]:
    return [replace(plan, requires=tuple(dict.fromkeys((*paths, *plan.requires)))) for plan in plans]


def split_shown(plans: list[GroupPlan], shown: Collection[str]) -> list[GroupPlan]:
    """Moves the tests with these paths into groups that students see. Every submission keeps its score."""
    result = []
    split_off: dict[str, str] = {}  # the path of each new plan, by that of the plan which it came from
    for plan in plans:
        requires = (*plan.requires, *(split_off[path] for path in plan.requires if path in split_off))
        seen = tuple(case for case in plan.cases if case.path in shown)
        rest = tuple(case for case in plan.cases if case.path not in shown)
        if not seen or not rest:
            result.append(replace(plan, requires=requires, shown=bool(seen)))
            continue
        path = split_off[plan.path] = f"{plan.path}//shown"  # no folder has such a path
        points = plan.points * len(seen) / len(plan.cases) if plan.scoring == "each" else 0
        result.append(GroupPlan(path, seen, points, "each", requires, shown=True))
        if plan.scoring == "all":
            requires = (*requires, path)
        result.append(replace(plan, cases=rest, points=plan.points - points, requires=requires))
    return result
