"""Looks people up by keys, such as ids and e-mail addresses, that several of them may share."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from judge.model.intake import Student
from judge.model.text import folded

T = TypeVar("T")


def index_by(items: Iterable[T], keys: Callable[[T], Iterable[str]]) -> dict[str, list[T]]:
    """Maps each key to the items that have it, in their order. An empty key stands for nobody."""
    index: dict[str, list[T]] = {}
    for item in items:
        for key in set(keys(item)) - {""}:
            index.setdefault(key, []).append(item)
    return index


class StudentLookup:
    """Finds the student whom a teacher means by a key in the policy or the overrides. A key never stands for two."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._by_key = index_by(students, lambda student: map(folded, (student.id, *student.aliases)))

    def find(self, key: str) -> tuple[str | None, str]:
        """Returns the student's id, and any doubt about it. An id goes before another student's alias."""
        ids = [student.id for student in self._by_key.get(folded(key), [])]
        if not ids:
            return None, "matches no student of this class; write an id from grades.csv, or remove it"
        if len(ids) == 1:
            return ids[0], ""
        listed = ", ".join(ids[:10])
        if key in ids:
            return key, f"fits the students {listed}; it went to {key} alone; if another was meant, use that id"
        return None, f"fits the students {listed}, so none has it; use one of those ids"
