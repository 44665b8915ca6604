"""Finds the pairs of submissions that look alike, and lists enough of them to link each group."""

from array import array
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from judge.grading.similargroups import Partition
from judge.grading.similarity.candidates import candidates
from judge.grading.similarity.evidence import Profile, Scales
from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.starter import Starter
from judge.grading.similarity.traits import TraitKind, Traits, kind_of, traits
from judge.languages.catalog import Catalog
from judge.model.grades import Similar
from judge.model.intake import Submission
from judge.model.problem import Problem
from judge.model.program import Program

_FAMILIES = {"c": "cpp"}  # a C program can be handed in as C++

_MAX_ROUNDS = 6
_MIN_DISTINCT = 0.5  # the share of a class's programs that must differ, for sameness to be the exception
_SETTLED = 0.97  # if this share of the authors is left after a round, the weights would hardly change
_SMALL_GROUP = 4  # up to this many programs that are all alike, every pair is listed

_CLUES: dict[int, str] = {TraitKind.WORD: "“{}” in a comment", TraitKind.NAME: "the name {}"}
_MIN_CLUE_RARITY = 0.5
_MAX_CLUES = 8
_MAX_CLUE_LENGTH = 40

ScoredPair = tuple[float, int, int]  # a score and the indices of two programs, the lower first


class Ranking(Struct, frozen=True):
    pairs: list[ScoredPair]  # those that stand out, the most alike first
    scales: Scales  # by which they were scored


def find_similar(problem: Problem, submissions: Sequence[Submission], catalog: Catalog) -> list[Similar]:
    """Returns the pairs that a teacher should look at, the most alike first, whatever the order of the submissions.

    Submissions to other problems, and unreadable ones, are passed over.
    """
    starter = Starter(problem, catalog)
    # Each language is ranked apart, or what all Java programs hold would look rare in a class that writes Python.
    families: defaultdict[str, dict[str, Program]] = defaultdict(dict)
    for submission in sorted(submissions, key=lambda submission: submission.student):
        if submission.program and submission.problem == problem.name:
            lexer = catalog.get(submission.program.language).lexer
            families[_FAMILIES.get(lexer, lexer)][submission.student] = submission.program

    found = []
    for programs in families.values():
        students = list(programs)
        profiles = [profile(program, starter, catalog) for program in programs.values()]
        ranking = rank(profiles)
        for score, first, second in _shortlist(ranking.pairs, max_groups=min(50 + len(students) // 10, 500)):
            pair = students[first], students[second]
            shared = set(profiles[first].traits).intersection(profiles[second].traits)
            clues = _clues(_traits(programs[pair[0]], catalog), shared, ranking.scales)
            found.append(Similar(problem=problem.name, students=pair, score=score, clues=clues))
    return sorted(found, key=lambda pair: (-pair.score, pair.students))


def profile(program: Program, starter: Starter, catalog: Catalog) -> Profile:
    lexer = catalog.get(program.language).lexer
    words = fingerprint(program.files, lexer)
    own_grams = set(words.grams()) - starter.grams(lexer)
    own_traits = traits(program.files, lexer, words).keys() - starter.traits(lexer)
    return Profile(array("q", sorted(own_grams)), array("q", sorted(own_traits)))


def rank(programs: Sequence[Profile]) -> Ranking:
    """A ring makes its own work look common. So the class is weighed again, with each group found as one author."""
    linked = _first_authors(programs)
    authors = linked.sets(range(len(programs)))
    scales = Scales(programs, authors)
    to_compare = candidates(programs, scales)
    scores: dict[tuple[int, int], float] = {}
    for rounds_left in reversed(range(_MAX_ROUNDS)):
        for index, others in enumerate(to_compare):
            for other, likeness in zip(others, scales.compare(index, others), strict=True):
                if likeness.stands_out:
                    scores[index, other] = likeness.score
                    linked.join(index, other)
        groups = linked.sets(range(len(programs)))
        if len(groups) >= _SETTLED * len(authors) or not rounds_left:
            break
        authors = groups
        scales = Scales(programs, authors)
    best_first = sorted(scores, key=lambda pair: (-scores[pair], pair))
    return Ranking([(scores[pair], *pair) for pair in best_first], scales)


def _first_authors(programs: Sequence[Profile]) -> Partition[int]:
    """Programs with the very same grams start as one author, unless the task has only a few obvious solutions."""
    first: dict[bytes, int] = {}
    twins: Partition[int] = Partition()
    for index, program in enumerate(programs):
        twins.join(first.setdefault(program.grams.tobytes(), index), index)
    is_varied = len(first) > _MIN_DISTINCT * len(programs)
    return twins if is_varied else Partition()


def _shortlist(ranked: Sequence[ScoredPair], max_groups: int) -> list[ScoredPair]:
    """Keeps the groups with the best pairs. Of a large group, it keeps only the best pairs that link all of it."""
    linked: Partition[int] = Partition()
    links = {(first, second) for _, first, second in ranked if linked.join(first, second)}
    leaders = list(dict.fromkeys(linked.members(first)[0] for _, first, _ in ranked))
    kept_leaders = set(leaders[:max_groups])
    kept = []
    for score, first, second in ranked:
        group = linked.members(first)
        if group[0] in kept_leaders and (len(group) <= _SMALL_GROUP or (first, second) in links):
            kept.append((score, first, second))
    return kept


def _traits(program: Program, catalog: Catalog) -> Traits:
    lexer = catalog.get(program.language).lexer
    return traits(program.files, lexer, fingerprint(program.files, lexer))


def _clues(texts: Traits, shared: set[int], scales: Scales) -> tuple[str, ...]:
    """Returns the rarest of the shared words and names, for the teacher."""
    telling = [trait for trait in texts if trait in shared and kind_of(trait) in _CLUES]
    rare = [trait for trait in telling if scales.traits[trait] >= _MIN_CLUE_RARITY]
    rarest = sorted(rare, key=lambda trait: -scales.traits[trait])[:_MAX_CLUES]
    return tuple(_CLUES[kind_of(trait)].format(texts[trait][:_MAX_CLUE_LENGTH]) for trait in rarest)
