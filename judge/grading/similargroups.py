"""Joins similar pairs into groups: two students are in one group if a chain of pairs links them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from judge.model.grades import Similar, SimilarGroup

_MAX_CLUES = 6

_Member = TypeVar("_Member", bound=Hashable)


class Partition(Generic[_Member]):
    """Sets that can be joined. Every member starts in a set of its own."""

    def __init__(self) -> None:
        self._sets: dict[_Member, list[_Member]] = {}

    def members(self, member: _Member) -> list[_Member]:
        """Returns the set that holds `member`. Its first element is the same for all of them."""
        return self._sets.setdefault(member, [member])

    def sets(self, members: Iterable[_Member]) -> list[list[_Member]]:
        """Returns a copy of each set, given all the members."""
        return [list(self.members(member)) for member in members if self.members(member)[0] == member]

    def join(self, first: _Member, second: _Member) -> bool:
        """Returns whether the two were in different sets."""
        smaller, larger = sorted((self.members(second), self.members(first)), key=len)
        if smaller is larger:
            return False
        larger.extend(smaller)
        self._sets.update(dict.fromkeys(smaller, larger))
        return True


def similar_groups(pairs: Sequence[Similar]) -> list[SimilarGroup]:
    """Returns the groups, the most alike first and then the largest. The pairs may be of several problems."""
    linked: Partition[tuple[str, str]] = Partition()
    for pair in pairs:
        linked.join((pair.problem, pair.students[0]), (pair.problem, pair.students[1]))
    by_leader = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        by_leader[linked.members((pair.problem, pair.students[0]))[0]].append(pair)
    groups = []
    for leader, own in by_leader.items():
        students = tuple(sorted(student for _, student in linked.members(leader)))
        usual = Counter(clue for pair in own for clue in pair.clues).most_common(_MAX_CLUES)
        best, clues = own[0], tuple(clue for clue, _ in usual)
        groups.append(
            SimilarGroup(problem=best.problem, students=students, score=best.score, pairs=tuple(own), clues=clues)
        )
    return sorted(groups, key=lambda group: (-group.score, -len(group.students), group.problem, group.students))
