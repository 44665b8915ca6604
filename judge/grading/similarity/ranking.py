"""Ranks the pairs of submissions that look alike, in time that grows in step with the class.

A gram that few programs hold weighs more than one that most hold. An inverted index of the grams gives each program a
few candidates, those that share most of its rarest grams, and it is compared only with them.
"""

import heapq
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.starter import Starter
from judge.languages.catalog import Catalog
from judge.model.grades import Similar
from judge.model.intake import Submission
from judge.model.problem import Problem

_FAMILIES = {"c": "cpp"}  # a C program can be handed in as C++

_MIN_SCORE = 0.4
# Short programs agree by chance. So a pair must share this much weight, and a program counts as at least this heavy.
_MIN_SHARED_WEIGHT = 24
_MIN_WEIGHT = 40
_SMOOTHING = 20  # programs added to the class's size, so that "all three of them have it" does not make a gram common

_CANDIDATES = 5
_MAX_POSTINGS = 1500  # entries of the index that are read to find one program's candidates
_MAX_POSTINGS_PER_GRAM = 100
_SMALL_CLUSTER = 4  # up to this many programs that are all alike, every pair is listed

ScoredPair = tuple[float, int, int]  # a score and the indices of two programs, the lower first


def find_similar(problem: Problem, submissions: Sequence[Submission], catalog: Catalog) -> list[Similar]:
    """Returns the pairs that a teacher should look at, the most alike first, whatever the order of the submissions.

    Submissions to other problems, and unreadable ones, are passed over.
    """
    starter = Starter(problem, catalog)
    # Each language is ranked apart, or what all Java programs hold would look rare in a class that writes Python.
    families: defaultdict[str, dict[str, array[int]]] = defaultdict(dict)
    for submission in sorted(submissions, key=lambda submission: submission.student):
        program = submission.program
        if program and submission.problem == problem.name:
            lexer = catalog.get(program.language).lexer
            grams = set(fingerprint(program.files, lexer).grams()) - starter.grams(lexer)
            family = _FAMILIES.get(lexer, lexer)
            families[family][submission.student] = array("q", grams)

    found = []
    for grams_by_student in families.values():
        students = list(grams_by_student)
        ranked = rank(list(grams_by_student.values()))
        limit = min(50 + len(students) // 10, 500)
        for score, first, second in _shortlist(ranked, limit):
            found.append(Similar(problem=problem.name, students=(students[first], students[second]), score=score))
    return sorted(found, key=lambda pair: (-pair.score, pair.students))


def rank(programs: Sequence["array[int]"]) -> list[ScoredPair]:
    """Returns the pairs that score high enough, the most alike first. Each program is given as its distinct grams."""
    postings: defaultdict[int, array[int]] = defaultdict(lambda: array("I"))  # by gram: the programs that hold it
    for index, grams in enumerate(programs):
        for gram in grams:
            postings[gram].append(index)
    weights = {gram: _weight(len(holders), len(programs)) for gram, holders in postings.items()}
    weight_of = weights.__getitem__
    totals = [math.fsum(map(weight_of, grams)) for grams in programs]

    scores: dict[tuple[int, int], float] = {}
    for index, grams in enumerate(programs):
        if totals[index] < _MIN_SHARED_WEIGHT:
            continue
        own_grams = set(grams)
        for other in _candidates(index, [postings[gram] for gram in grams]):
            pair = (min(index, other), max(index, other))
            if pair not in scores:
                shared_grams = own_grams.intersection(programs[other])
                shared_weight = math.fsum(map(weight_of, shared_grams))
                scores[pair] = _score(shared_weight, totals[index], totals[other])

    best_first = sorted(scores, key=lambda pair: (-scores[pair], pair))
    return [(scores[pair], *pair) for pair in best_first if scores[pair] >= _MIN_SCORE]


def _weight(holders: int, programs: int) -> float:
    """Returns a gram's inverse document frequency, scaled to be 1 where at most two programs hold it."""
    population = programs + _SMOOTHING
    return math.log(population / max(2, holders)) / math.log(population / 2)


def _score(shared_weight: float, first_weight: float, second_weight: float) -> float:
    """Returns the weight that two programs share, over the geometric mean of their own weights."""
    if shared_weight < _MIN_SHARED_WEIGHT:
        return 0
    mean_weight = math.sqrt(first_weight * second_weight)
    return round(shared_weight / max(mean_weight, _MIN_WEIGHT), 3)


def _candidates(index: int, postings: list["array[int]"]) -> list[int]:
    """Returns the programs that hold most of one program's rarest grams. `postings` has the holders of each gram."""
    rarest_first = sorted(postings, key=len)
    # The grams of one shared function have the same holders. Reading those once leaves budget for the other grams.
    grams_by_holders = Counter(holders[:_MAX_POSTINGS_PER_GRAM].tobytes() for holders in rarest_first)
    shared_grams: dict[int, int] = {}  # by program
    budget = _MAX_POSTINGS
    for packed, gram_count in grams_by_holders.items():
        holders = array("I", packed)
        for holder in holders:
            shared_grams[holder] = shared_grams.get(holder, 0) + gram_count
        budget -= len(holders)
        if budget < 0:
            break
    shared_grams.pop(index, None)
    return heapq.nlargest(_CANDIDATES, shared_grams, key=shared_grams.__getitem__)


def _shortlist(ranked: Sequence[ScoredPair], limit: int) -> list[ScoredPair]:
    """Keeps at most `limit` pairs, chosen so that one large cluster of copies cannot crowd out the rest."""
    clusters: dict[int, frozenset[int]] = {}  # by program: those that the kept pairs link it with
    kept: list[ScoredPair] = []
    for score, first, second in ranked:
        first_cluster = clusters.get(first, frozenset([first]))
        second_cluster = clusters.get(second, frozenset([second]))
        already_linked = first_cluster == second_cluster
        max_size = _SMALL_CLUSTER if already_linked else limit // 2
        joined = first_cluster | second_cluster
        if len(joined) <= max_size:
            clusters.update(dict.fromkeys(joined, joined))
            kept.append((score, first, second))
            if len(kept) == limit:
                break
    return kept
