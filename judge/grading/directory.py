"""Which student a teacher means by a key in the policy or the overrides. A key never stands for two."""

from collections.abc import Sequence

from judge.model.intake import Student
from judge.model.text import folded


class Directory:
    def __init__(self, students: Sequence[Student]) -> None:
        self._students: dict[str, list[Student]] = {}
        for student in students:
            for key in {folded(key) for key in (student.id, *student.aliases)}:
                self._students.setdefault(key, []).append(student)

    def find(self, key: str) -> tuple[str | None, str]:
        """The student's id, and any doubt about it. An id goes before another student's alias."""
        fitting = self._students.get(folded(key), [])
        if len(fitting) <= 1:
            return (fitting[0].id, "") if fitting else (None, "matches no student of this class")
        listed = ", ".join(student.id for student in fitting[:10])
        if any(student.id == key for student in fitting):
            return key, f"fits the students {listed}; it went to {key} alone"
        return None, f"fits the students {listed}, so none has it; use one of those ids"
