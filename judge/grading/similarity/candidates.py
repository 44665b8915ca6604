"""Gives each program a few others to be compared with, so that the time grows in step with the class."""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

from judge.grading.similarity.evidence import Profile, Scales

_MIN_CANDIDATES = 5
_SPARE_COMPARISONS = 3000  # a small class has time for more candidates
_MAX_POSTINGS = 1500  # entries of the index that are read to find one program's candidates
_MAX_HOLDERS = 100  # that the index keeps of one gram or trait


def candidates(programs: Sequence[Profile], scales: Scales) -> list[set[int]]:
    """Returns for each program the later ones to compare it with: those that share most of what is rare in either."""
    gram_holders = _holders(program.grams for program in programs)
    trait_holders = _holders(program.traits for program in programs)
    later: list[set[int]] = [set() for _ in programs]
    for index, program in enumerate(programs):
        # The grams of one shared function have the same holders. Reading those once leaves budget for the others.
        weights: defaultdict[bytes, float] = defaultdict(float)
        for gram in program.grams:
            weights[gram_holders.get(gram, b"")] += scales.grams[gram]
        for trait in program.traits:
            weights[trait_holders.get(trait, b"")] += scales.worth(trait)
        shared = _shared_weights(weights)
        shared.pop(index, None)
        count = max(_MIN_CANDIDATES, _SPARE_COMPARISONS // len(programs))
        for other in heapq.nlargest(count, shared, key=shared.__getitem__):
            later[min(index, other)].add(max(index, other))
    return later


def _holders(programs: Iterable["array[int]"]) -> dict[int, bytes]:
    """Returns the programs that hold each gram or trait, packed. What only one holds is left out."""
    first: dict[int, int] = {}
    holders: dict[int, array[int]] = {}
    for index, features in enumerate(programs):
        for feature in features:
            if feature in holders:
                holders[feature].append(index)
            elif first.setdefault(feature, index) != index:
                holders[feature] = array("I", (first[feature], index))
    return {feature: indices[:_MAX_HOLDERS].tobytes() for feature, indices in holders.items()}


def _shared_weights(weights: dict[bytes, float]) -> dict[int, float]:
    """Adds up each program's weight, from the shortest lists of holders on, until the budget is spent."""
    shared: dict[int, float] = {}
    budget = _MAX_POSTINGS
    for packed in sorted(weights, key=len):
        holders, weight = array("I", packed), weights[packed]
        for holder in holders:
            shared[holder] = shared.get(holder, 0) + weight
        budget -= len(holders)
        if budget < 0:
            break
    return shared
