"""Weighs what two programs share. What few of the class have weighs more than what most of it has."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from judge.grading.similarity.traits import TraitKind, kind_of

_SMOOTHING = 20  # programs added to the class's size, so that "all three of them have it" does not make a gram common

# For each kind of trait: how many grams one is worth, and how many count. So a long comment that half of the class
# has, such as a pledge of honesty, cannot make up by its length for being common.
_WORTH: dict[int, tuple[float, int]] = {
    TraitKind.WORD: (6, 3),
    TraitKind.PHRASE: (3, 4),
    TraitKind.NAME: (2, 6),
    TraitKind.STRING: (2, 4),
    TraitKind.LINE: (1, 12),
    TraitKind.SPACING: (0.25, 16),
}
_MAX_TRAITS_PER_GRAM = 2  # traits add to a likeness of the code, and cannot stand in for it

_MIN_SCORE = 0.4
_MIN_EVIDENCE = 20
_MIN_TRUST = 0.25  # in the evidence of a pair that is only partly alike


class Profile(Struct, frozen=True):
    """One program's distinct grams and traits, without those that were given to everybody."""

    grams: "array[int]"
    traits: "array[int]"


class Likeness(Struct, frozen=True):
    score: float  # from 0 to 1
    evidence: float  # the weight of all that is shared

    @property
    def stands_out(self) -> bool:
        """The more two programs differ, the more they must share."""
        trust = max(self.score**3, _MIN_TRUST)
        return self.score >= _MIN_SCORE and self.evidence * trust >= _MIN_EVIDENCE


class Scales:
    """The weights in one class. Each of `groups` counts as one author, so a ring cannot make its own work common."""

    def __init__(self, programs: Sequence[Profile], groups: Sequence[Sequence[int]]) -> None:
        self._programs = programs
        self.grams = _rarities([programs[index].grams for index in group] for group in groups)
        self.traits = _rarities([programs[index].traits for index in group] for group in groups)
        self._totals = [math.fsum(map(self.grams.__getitem__, program.grams)) for program in programs]

    def worth(self, trait: int) -> float:
        return self.traits[trait] * _WORTH[kind_of(trait)][0]

    def compare(self, index: int, others: Iterable[int]) -> list[Likeness]:
        """Compares one program with each of the others. Traits that differ cost nothing, as they are easily changed."""
        own = self._programs[index]
        own_grams, own_traits = set(own.grams), set(own.traits)
        found = []
        for other in others:
            grams = own_grams.intersection(self._programs[other].grams)
            traits = own_traits.intersection(self._programs[other].traits)
            of_traits = min(self._weigh(traits), _MAX_TRAITS_PER_GRAM * len(grams))
            shared = math.fsum(map(self.grams.__getitem__, grams)) + of_traits
            whole = math.sqrt(self._totals[index] * self._totals[other]) + of_traits
            found.append(Likeness(round(shared / whole, 3) if whole else 0, shared))
        return found

    def _weigh(self, traits: Iterable[int]) -> float:
        by_kind: dict[int, list[float]] = {kind: [] for kind in _WORTH}
        for trait in traits:
            by_kind[kind_of(trait)].append(self.traits[trait])
        return sum(worth * sum(sorted(by_kind[kind])[-most:]) for kind, (worth, most) in _WORTH.items())


def _rarities(authors: Iterable[Sequence["array[int]"]]) -> dict[int, float]:
    """Returns inverse document frequencies, scaled to be 1 for what at most two authors have."""
    holders: Counter[int] = Counter()
    population = _SMOOTHING
    for programs in authors:
        holders.update(set().union(*programs))
        population += 1
    by_count = {count: math.log(population / max(2, count), population / 2) for count in set(holders.values())}
    return {feature: by_count[count] for feature, count in holders.items()}
