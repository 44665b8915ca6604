"""Random trees of legacy groups score the same after import, or are refused."""

import itertools
from pathlib import Path

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from judge.files.tree import TreeEntry
from judge.kattis.importing.groupplan import split_shown
from judge.kattis.importing.metadata import read_metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.scoring import plan_groups
from judge.kattis.importing.testdata import read_testdata
from judge.model.errors import InputError

RULES = st.tuples(
    st.sampled_from(["continue", "break"]),
    st.sampled_from(["sum", "min", "avg", "max"]),
    st.sampled_from(["", "accept_if_any_accepted", "always_accept"]),
    st.integers(0, 3),
)
LEAVES = st.tuples(RULES, st.lists(st.none(), min_size=1, max_size=2))
TREES = st.recursive(
    LEAVES, lambda inner: st.tuples(RULES, st.lists(inner | st.none(), min_size=1, max_size=3)), max_leaves=3
)


def files_of(tree, path):
    if tree is None:
        return {f"{path}.in": "", f"{path}.ans": ""}
    (on_reject, how, verdict, score), children = tree
    files = {f"{path}/testdata.yaml": f"on_reject: {on_reject}\ngrader_flags: {how} {verdict}\naccept_score: {score}"}
    for number, child in enumerate(children):
        files |= files_of(child, f"{path}/{number}")
    return files


def graded(tree, path, passed):
    """The default grader. A group that stops at a failure and is not accepted scores nothing."""
    (on_reject, how, verdict, score), children = tree
    results = []
    for number, child in enumerate(children):
        ok = f"{path}/{number}" in passed
        results.append((ok, score * ok) if child is None else graded(child, f"{path}/{number}", passed))
        if on_reject == "break" and not results[-1][0]:
            break
    oks, scores = zip(*results, strict=True)
    accepted = {"": all(oks), "accept_if_any_accepted": any(oks), "always_accept": True}[verdict]
    total = {"sum": sum(scores), "min": min(scores), "max": max(scores), "avg": sum(scores) / len(scores)}[how]
    return accepted, total if accepted or on_reject == "continue" else 0


def ours(plans, passed):
    whole, total = set(), 0
    for plan in plans:
        if whole.issuperset(plan.requires):
            share = sum(case.path in passed for case in plan.cases) / len(plan.cases)
            whole |= {plan.path} if share == 1 else set()
            total += plan.points * (share if plan.scoring == "each" else share == 1)
    return total


@settings(max_examples=150)
@given(TREES, st.sets(st.integers(0, 6), max_size=3))
@example((("break", "sum", "", 0), [(("continue", "sum", "", 1), [None, None])]), set())
def test_scores_are_the_graders(tree, shown):
    files = files_of(tree, "data/secret") | {"problem.yaml": "type: scoring"}
    entries = {name: TreeEntry((name,), len(text), lambda _, text=text: text.encode()) for name, text in files.items()}
    package = Package(Path("pack"), "pack", entries)
    metadata = read_metadata(package)
    tests = [name.removesuffix(".in") for name in files if name.endswith(".in")]
    assume(len(tests) <= 7)
    try:
        plans = plan_groups(package, metadata, read_testdata(package, metadata))
    except InputError as error:
        assert "not supported" in str(error)
        return
    plans = split_shown(plans, [test for number, test in enumerate(tests) if number in shown])
    for chosen in itertools.product([False, True], repeat=len(tests)):
        passed = set(itertools.compress(tests, chosen))
        assert ours(plans, passed) == pytest.approx(graded(tree, "data/secret", passed)[1])
