"""Orders the review list and gathers its like items, so that one which changes many grades is not lost among them."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from judge.model.grades import review_rank
from judge.model.intake import Review, RoutineReview

_MANY = 3  # fewer like items read better apart


class ReviewGroup(Struct, frozen=True, kw_only=True):
    """One entry of the review list: a single item, or many that say the same."""

    reason: str
    items: tuple[Review, ...]

    @property
    def is_routine(self) -> bool:
        return isinstance(self.items[0], RoutineReview)

    @property
    def is_for_class(self) -> bool:
        return not (self.is_routine or self.items[0].student)

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(item.student for item in self.items if item.student))

    @property
    def subjects(self) -> list[str]:
        """Whom or what each item is about, in a few words."""
        named = (item.who if isinstance(item, RoutineReview) else item.student or item.path for item in self.items)
        return list(dict.fromkeys(named))


def review_groups(items: Iterable[Review]) -> list[ReviewGroup]:
    """The deadline leads. Then come the whole class, many students, single students, and last what is routine."""
    alike: defaultdict[tuple[type, bool, str], list[Review]] = defaultdict(list)
    listed = list(items)
    for item in listed:
        alike[_likeness(item)].append(item)
    groups = []
    for item in listed:
        key = _likeness(item)
        if len(alike[key]) < _MANY:
            groups.append(ReviewGroup(reason=item.reason, items=(item,)))
        elif item is alike[key][0]:
            groups.append(ReviewGroup(reason=key[-1], items=tuple(alike[key])))
    return sorted(groups, key=lambda group: (review_rank(group.items[0]), -len(group.students)))


def _likeness(item: Review) -> tuple[type, bool, str]:
    if isinstance(item, RoutineReview):
        return RoutineReview, False, item.topic
    return type(item), bool(item.student), item.reason
