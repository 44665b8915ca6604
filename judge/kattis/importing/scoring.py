"""Flattens a package's tree of scoring rules into our groups.

Every submission must get the score that the package's own rules give it. A rule that rules this out is refused.
"""

import math
from itertools import groupby
from posixpath import basename
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from judge.kattis.importing.metadata import Metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.settings import Settings, to_number
from judge.kattis.importing.testdata import LEGACY_SCORING, Case, Chain, Node, TestData
from judge.model.problem import SAMPLE

FULL_MARKS = 100
_SUM_OR_MIN = "give each group a sum or a minimum of its tests, and add the groups up"


class Part(Struct, frozen=True):
    """What becomes one group."""

    path: str  # its folder in the package; `requires` holds such paths too
    cases: tuple[Case, ...]
    points: float
    scoring: Literal["all", "each"] = "all"
    requires: tuple[str, ...] = ()


def scored_parts(package: Package, metadata: Metadata, data: TestData) -> list[Part]:
    samples = (SAMPLE,) if data.sample.children else ()
    owns = [data.root.own, *(node.chain.own for node in data.secret.nodes())]
    if not metadata.scoring:
        parts = [Part(data.secret.path, tuple(data.secret.cases()), FULL_MARKS, requires=samples)]
    elif metadata.legacy or any(key in own for own in owns for key in LEGACY_SCORING):
        parts = _Legacy(package, metadata).root(data)
    else:
        parts = _current(data.secret)
    return [replace(p, requires=tuple(r for r in p.requires if r != SAMPLE or samples)) for p in parts]


class _Legacy:
    def __init__(self, package: Package, metadata: Metadata) -> None:
        self._package = package
        self._custom = metadata.custom_score

    def root(self, data: TestData) -> list[Part]:
        flags = _flags(data.root)
        parts = self._parts(data.secret)
        if "ignore_sample" in flags or not data.sample.children:
            return parts
        if _aggregate(data.root) != "sum":
            raise _unsupported(data.root, f"the {_aggregate(data.root)} of the samples and the secret tests")
        if _accept_score(data.sample.chain) and not self._custom:
            self._package.note("samples earn no points here, though the package gives them some")
        return _requiring(parts, [SAMPLE]) if _breaks(data.root) and not _forgives(data.sample.chain) else parts

    def _parts(self, node: Node) -> list[Part]:
        settings, key = node.chain.having("grading")
        if settings.text(key) == "custom":
            raise settings.refusal(key, "custom graders are not supported", _SUM_OR_MIN)
        settings, key = node.chain.having("reject_score")
        if settings.number(key, 0, -math.inf):
            raise settings.refusal(key, "a rejected test cannot have a score", "remove it")
        cases = tuple(child for child in node.children if isinstance(child, Case))
        if len(cases) == len(node.children):
            return [self._leaf(node, cases)]
        below = [self._parts(child) for child in node.children if isinstance(child, Node)]
        if cases:
            below.insert(0, [self._leaf(node, cases)])
        return self._combined(node, below, mixed=bool(cases))

    def _combined(self, node: Node, below: list[list[Part]], *, mixed: bool) -> list[Part]:
        how, parts = _aggregate(node.chain), [part for parts in below for part in parts]
        if len(below) == 1:
            return parts
        if how == "min" and not self._custom and all(len(p) == 1 and p[0].scoring == "all" for p in below):
            return [Part(node.path, tuple(node.cases()), min(part.points for part in parts))]
        if how not in ("sum", "avg") or (mixed and (how == "avg" or _breaks(node.chain))):
            raise _unsupported(node.chain, f"the {how} of the groups in {node.path}")
        if how == "avg":
            if self._custom or _breaks(node.chain):
                raise _unsupported(node.chain, f"the average of the groups in {node.path}")
            return [replace(part, points=part.points / len(below)) for part in parts]
        if not _breaks(node.chain):
            return parts
        if any(_forgives(child.chain) for child in node.children[:-1]):
            message = "stopping at a group that may be accepted in part is not supported"
            raise node.chain.own.refusal("on_reject", message, "set on_reject: continue")
        if not _forgives(node.chain) and not self._custom and all(part.scoring == "all" for part in parts):
            return [Part(node.path, tuple(node.cases()), sum(part.points for part in parts))]
        chained: list[Part] = []
        for group in below:
            chained += _requiring(group, [part.path for part in chained])
        return chained

    def _leaf(self, node: Node, cases: tuple[Case, ...]) -> Part:
        how = _aggregate(node.chain)
        points = _best_score(node) if self._custom else _accept_score(node.chain) * (len(cases) if how == "sum" else 1)
        if how == "min" or len(cases) == 1 or not points:
            return Part(node.path, cases, points)
        if how == "max" or (how == "avg" and self._custom):
            raise _unsupported(node.chain, f"the {how} of the tests in {node.path}")
        if not _breaks(node.chain):
            return Part(node.path, cases, points, "each")
        if self._custom or _forgives(node.chain):
            fix = "set on_reject: continue, or grader_flags: min"
            raise node.chain.own.refusal(
                "on_reject", "a score for the tests up to the first failure is not supported", fix
            )
        return Part(node.path, cases, points)  # a group that is not accepted scores nothing


def _flags(chain: Chain) -> tuple[str, ...]:
    settings, key = chain.having("grader_flags")
    return settings.words(key)


def _aggregate(chain: Chain) -> str:
    return next((flag for flag in reversed(_flags(chain)) if flag in ("sum", "avg", "min", "max")), "sum")


def _forgives(chain: Chain) -> bool:
    return bool({"always_accept", "accept_if_any_accepted"} & set(_flags(chain)))


def _breaks(chain: Chain) -> bool:
    settings, key = chain.having("on_reject")
    return settings.choice(key, "break", "continue", "first_error", "worst_error", "grade") in ("break", "first_error")


def _accept_score(chain: Chain) -> float:
    settings, key = chain.having("accept_score")
    return settings.number(key, 1)


def _best_score(node: Node) -> float:
    settings, key = node.chain.having("range")
    best = to_number("".join(settings.words(key)[1:]))
    if not 0 <= best < math.inf:
        raise node.chain.own.refusal(key, "scores without an upper bound are not supported", "write 'range: 0 100'")
    return best


def _unsupported(chain: Chain, what: str) -> Exception:
    settings, key = chain.having("grader_flags")
    return settings.refusal(key, f"{what} is not supported as a score", _SUM_OR_MIN)


def _requiring(parts: list[Part], paths: list[str]) -> list[Part]:
    return [replace(part, requires=tuple(dict.fromkeys((*paths, *part.requires)))) for part in parts]


def _current(secret: Node) -> list[Part]:
    how, most, required = _rule(secret.chain.own, "sum")
    groups = [child for child in secret.children if isinstance(child, Node) and child.chain.own.names()]
    if not groups or how == "pass-fail":
        scoring: Literal["all", "each"] = "each" if how == "sum" else "all"
        return _requiring(
            [Part(secret.path, tuple(secret.cases()), _bounded(secret, most, FULL_MARKS), scoring)], required
        )
    if len(groups) < len(secret.children):
        stray = next(child for child in secret.children if child not in groups)
        raise secret.chain.own.refusal("", f"{stray.path} is in no group", "give every group a test_group.yaml")
    parts: list[Part] = []
    for group in groups:
        own_how, own_most, own_required = _rule(group.chain.own, "pass-fail")
        if unknown := [path for path in own_required if path not in (SAMPLE, *(part.path for part in parts))]:
            raise group.chain.own.refusal("require_pass", f"{basename(unknown[0])} is not an earlier group")
        scoring = "each" if own_how == "sum" else "all"
        parts.append(Part(group.path, tuple(group.cases()), _bounded(group, own_most), scoring, tuple(own_required)))
    if how == "min" and len(parts) > 1:
        if any(_rule(group.chain.own, "pass-fail")[0] != "pass-fail" for group in groups):
            raise secret.chain.own.refusal(
                "score_aggregation", "a minimum of partial scores is not supported", _SUM_OR_MIN
            )
        parts = [Part(secret.path, tuple(secret.cases()), min(part.points for part in parts))]
    return _requiring(parts, required)


def _rule(own: Settings, default: str) -> tuple[str, str, list[str]]:
    """How a group's scores are combined, its greatest score as typed, and the groups that it requires."""
    draft = own.section("scoring")  # where the drafts of 2025-09 kept these keys
    how = own.choice(
        "score_aggregation", draft.choice("aggregation", default, "pass-fail", "sum", "min"), "pass-fail", "sum", "min"
    )
    names = own.words("require_pass") or draft.words("require_pass")
    paths = [name if name == SAMPLE else f"data/secret/{name.removeprefix('secret/')}" for name in names]
    return how, own.text("max_score", draft.text("score")), paths


def _bounded(node: Node, text: str, default: float = math.inf) -> float:
    most = to_number(text) if text else default
    if not 0 <= most < math.inf:
        raise node.chain.own.refusal("max_score", "scores without an upper bound are not supported", "give a number")
    return most


def split_by_flags(parts: list[Part], package: Package, metadata: Metadata) -> list[Part]:
    """Flags belong to whole groups here. The last piece of an all-or-nothing part has its points and needs the rest."""
    pieces: dict[str, list[Part]] = {}
    for part in parts:
        runs = [tuple(run) for _, run in groupby(part.cases, lambda case: case.chain.output_flags())]
        if len(runs) > 1 and metadata.scoring and metadata.custom and part.scoring == "all":
            raise package.refusal(part.path, "its tests are scored together but have different validator flags")
        requires = tuple(piece.path for path in part.requires for piece in pieces.get(path, [Part(path, (), 0)]))
        pieces[part.path] = []
        for number, run in enumerate(runs, 1):
            path = part.path if len(runs) == 1 else f"{part.path}-{number}"
            share = len(run) / len(part.cases) if part.scoring == "each" else number == len(runs)
            pieces[part.path].append(Part(path, run, part.points * share, part.scoring, requires))
            requires = (path,) if part.scoring == "all" else requires
    return [piece for listed in pieces.values() for piece in listed]
