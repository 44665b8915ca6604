"""Which of many sets of grams are alike, in time that grows in step with their number.

A gram that few programs hold weighs more than one that most hold. Each program is compared only with those few that
share most of its rarest grams.
"""

import heapq
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

_LEAST_SCORE = 0.4
# Short programs agree by chance. So a pair must share this much weight, and a program counts as at least this heavy.
_LEAST_SHARED = 24
_LEAST_WEIGHT = 40
_IMAGINED = 20  # programs added to the class, so that "all three of them have it" does not make a gram common
_VOTES = 1500  # the work spent on finding one program's candidates
_VOTES_PER_GRAM = 100
_CANDIDATES = 5
_SMALL_RING = 4  # up to this many programs that are all alike, every pair is listed

Pair = tuple[float, int, int]  # a score and two indices, the lower first


def rank(programs: Sequence["array[int]"]) -> list[Pair]:
    """The pairs worth a look, the most alike first. Each program is its distinct grams."""
    holders: defaultdict[int, array[int]] = defaultdict(lambda: array("I"))
    for index, grams in enumerate(programs):
        for gram in grams:
            holders[gram].append(index)
    crowd = len(programs) + _IMAGINED
    weights = {gram: math.log(crowd / max(2, len(held))) / math.log(crowd / 2) for gram, held in holders.items()}
    totals = [math.fsum(map(weights.__getitem__, grams)) for grams in programs]

    scores: dict[tuple[int, int], float] = {}
    for a, grams in enumerate(programs):
        if totals[a] < _LEAST_SHARED:
            continue
        own = set(grams)
        for b in _candidates(a, [holders[gram] for gram in grams]):
            pair = (a, b) if a < b else (b, a)
            if pair not in scores:
                shared = math.fsum(map(weights.__getitem__, own.intersection(programs[b])))
                whole = max(math.sqrt(totals[a] * totals[b]), _LEAST_WEIGHT)
                scores[pair] = round(shared / whole, 3) if shared >= _LEAST_SHARED else 0
    pairs = [(score, a, b) for (a, b), score in scores.items() if score >= _LEAST_SCORE]
    return sorted(pairs, key=lambda pair: (-pair[0], pair[1:]))


def _candidates(index: int, holders: list["array[int]"]) -> list[int]:
    """The programs that hold most of one program's rarest shared grams."""
    # The grams of one shared function have the same holders. They vote as a block, so as not to use up the votes.
    blocks = Counter(held[:_VOTES_PER_GRAM].tobytes() for held in sorted(holders, key=len))
    votes: Counter[int] = Counter()
    budget = _VOTES
    for block, grams in blocks.items():
        voters = array("I", block)
        for voter in voters:
            votes[voter] = votes.get(voter, 0) + grams
        if (budget := budget - len(voters)) < 0:
            break
    del votes[index]
    return heapq.nlargest(_CANDIDATES, votes, key=votes.__getitem__)


def thin(pairs: Sequence[Pair], most: int) -> list[Pair]:
    """At most `most` of some ranked pairs, chosen so that one large ring of copies cannot crowd out the rest."""
    rings: dict[int, frozenset[int]] = {}
    kept: list[Pair] = []
    for pair in pairs:
        left, right = (rings.get(index, frozenset([index])) for index in pair[1:])
        ring = left | right
        if len(ring) <= (_SMALL_RING if left == right else most // 2):
            rings.update(dict.fromkeys(ring, ring))
            kept.append(pair)
            if len(kept) == most:
                break
    return kept
