"""Weighs what two programs share. What few of the class have weighs more than what most of it has."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from msgspec import Struct

from judge.grading.similarity.traits import TraitKind, kind_of

_SMOOTHING = 20  # programs added to the class's size, so that "all three of them have it" does not make a gram common

# For each kind of trait: how many grams one is worth, and how many count. So a comment cannot make up by its length
# for being common.
_WORTH: dict[int, tuple[float, int]] = {
    TraitKind.WORD: (8, 3),
    TraitKind.PHRASE: (6, 4),
    TraitKind.NAME: (3, 6),
    TraitKind.STRING: (4, 3),
    TraitKind.LINE: (1, 12),
    TraitKind.SPACING: (0.25, 16),
}
_MAX_TRAITS_PER_GRAM = 2  # traits add to a likeness of the code, and cannot stand in for it
# What more hold than both of these was asked for, as a pledge of honesty is, or is the obvious way to solve the task.
_CUSTOM_HOLDERS = 6
_CUSTOM_SHARE = 2 / 3

# Shorter programs agree by chance, so they must also share this weight of comments and names.
_MIN_GRAMS = 24
_MIN_OWN_WORDS = 14
_OWN_WORDS = (TraitKind.WORD, TraitKind.PHRASE, TraitKind.NAME)

_MIN_SCORE = 0.4
_MIN_EVIDENCE = 22
_MIN_TRUST = 0.25  # in the evidence of a pair that is only partly alike


class Profile(Struct, frozen=True):
    """One program's distinct grams and traits, without those that were given to everybody."""

    grams: "array[int]"
    traits: "array[int]"


class Likeness(Struct, frozen=True):
    score: float  # from 0 to 1
    evidence: float  # the weight of what is shared and not obvious; 0 for a low score, or where chance explains it

    @property
    def stands_out(self) -> bool:
        """The more two programs differ, the more they must share."""
        trust = max(self.score**5, _MIN_TRUST)
        return self.evidence * trust >= _MIN_EVIDENCE


class Scales:
    """The weights in one class. Each of `groups` counts as one author, so a ring cannot make its own work common."""

    def __init__(self, programs: Sequence[Profile], groups: Sequence[Sequence[int]]) -> None:
        self._programs = programs
        self.grams = _rarities([programs[index].grams for index in group] for group in groups)
        self.traits = _rarities([programs[index].traits for index in group] for group in groups)
        self.traits.update(dict.fromkeys(_customary_comments(programs), 0))
        self._obvious_grams = _obvious(programs, groups, lambda program: program.grams)
        self._obvious_traits = _obvious(programs, groups, lambda program: program.traits)
        self._totals = [math.fsum(map(self.grams.__getitem__, program.grams)) for program in programs]

    def worth(self, trait: int) -> float:
        return self.traits[trait] * _WORTH[kind_of(trait)][0]

    def compare(self, index: int, others: Iterable[int]) -> list[Likeness]:
        """Compares one program with each of the others. Traits that differ cost nothing, as they are easily changed."""
        own = self._programs[index]
        own_grams, own_traits = set(own.grams), set(own.traits)
        found = []
        for other in others:
            theirs = self._programs[other]
            grams, traits = own_grams.intersection(theirs.grams), own_traits.intersection(theirs.traits)
            of_traits = min(sum(self._weigh(traits).values()), _MAX_TRAITS_PER_GRAM * len(grams))
            shared = math.fsum(map(self.grams.__getitem__, grams)) + of_traits
            whole = math.sqrt(self._totals[index] * self._totals[other]) + of_traits
            score = round(shared / whole, 3) if whole else 0
            is_short = min(len(own.grams), len(theirs.grams)) < _MIN_GRAMS
            found.append(Likeness(score, self._evidence(grams, traits, is_short) if score >= _MIN_SCORE else 0))
        return found

    def _evidence(self, grams: set[int], traits: set[int], is_short: bool) -> float:
        by_kind = self._weigh(traits - self._obvious_traits)
        if is_short and sum(by_kind[kind] for kind in _OWN_WORDS) < _MIN_OWN_WORDS:
            return 0
        of_traits = min(sum(by_kind.values()), _MAX_TRAITS_PER_GRAM * len(grams))
        return math.fsum(map(self.grams.__getitem__, grams - self._obvious_grams)) + of_traits

    def _weigh(self, traits: Iterable[int]) -> dict[int, float]:
        by_kind: dict[int, list[float]] = {kind: [] for kind in _WORTH}
        for trait in traits:
            by_kind[kind_of(trait)].append(self.traits[trait])
        return {kind: worth * sum(sorted(by_kind[kind])[-most:]) for kind, (worth, most) in _WORTH.items()}


def _customary_comments(programs: Sequence[Profile]) -> list[int]:
    holders = Counter(chain.from_iterable(program.traits for program in programs))
    most = max(_CUSTOM_HOLDERS, _CUSTOM_SHARE * len(programs))
    common = (trait for trait, count in holders.items() if count > most)
    return [trait for trait in common if kind_of(trait) in (TraitKind.WORD, TraitKind.PHRASE)]


def _obvious(
    programs: Sequence[Profile], groups: Sequence[Sequence[int]], features: Callable[[Profile], "array[int]"]
) -> set[int]:
    """Returns the grams or traits that most authors have, in many different programs.

    If they were even slight evidence, enough of them would link honest programs. Each link would then leave fewer
    authors, and make them look rarer in the next round.
    """
    authors: Counter[int] = Counter()
    for group in groups:
        authors.update(set().union(*(features(programs[index]) for index in group)))
    widespread = {feature for feature, count in authors.items() if count > _CUSTOM_SHARE * len(groups)}
    different = {program.grams.tobytes(): program for program in programs}.values()
    holders = Counter(chain.from_iterable(widespread.intersection(features(program)) for program in different))
    return {feature for feature, count in holders.items() if count > _CUSTOM_HOLDERS}


def _rarities(authors: Iterable[Sequence["array[int]"]]) -> dict[int, float]:
    """Returns inverse document frequencies, scaled to be 1 for what at most two authors have."""
    holders: Counter[int] = Counter()
    population = _SMOOTHING
    for programs in authors:
        holders.update(set().union(*programs))
        population += 1
    by_count = {count: math.log(population / max(2, count), population / 2) for count in set(holders.values())}
    return {feature: by_count[count] for feature, count in holders.items()}
