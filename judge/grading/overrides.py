"""Scores that the teacher sets by hand. The file is theirs: we write it once, empty, and from then on only read it."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from judge.files.formats import refuse_newer
from judge.files.writing import write_file
from judge.files.yamlfile import Document
from judge.model.errors import Warn, suggest
from judge.model.problem import Section

OVERRIDES_FILE = "overrides.yaml"
FORMAT = 1
_EMPTY = f"""\
# Scores set by hand. Each replaces the judge's score, after weight and late penalty, whenever the class is graded
# into this folder. The student sees the reason. Add entries like the one below, then run judge grade again.
format: {FORMAT}
overrides:
#  - student: s001
#    problem: sum
#    score: 80
#    reason: The method is right, and only the last line is missing.
"""


class Override(Section, frozen=True, kw_only=True):
    student: str
    problem: str
    score: Annotated[float, Meta(ge=0)]
    reason: Annotated[str, Meta(min_length=1)]


class _OverridesFile(Section, frozen=True, kw_only=True):
    format: int = FORMAT
    overrides: tuple[Override, ...] = ()


Overrides = dict[tuple[str, str], Override]  # by student and problem


def load_overrides(path: Path, problems: Collection[str], warn: Warn) -> Overrides:
    """Reads the file, if there is one. `problems` are the names that it may use."""
    if not path.exists():
        return {}
    document = Document(path, _OverridesFile, check_format=lambda found: refuse_newer(path, found, FORMAT))
    found: Overrides = {}
    for index, entry in enumerate(document.value.overrides):
        if entry.problem not in problems:
            fix = suggest(entry.problem, problems)
            raise document.error(("overrides", index, "problem"), f"there is no problem {entry.problem}", fix)
        if (entry.student, entry.problem) in found:
            message = f"{entry.student} already has an override for {entry.problem}"
            raise document.error(("overrides", index), message, "remove one of them")
        found[entry.student, entry.problem] = entry
    return found


def offer_overrides(path: Path) -> None:
    """Writes the file with instructions and no entries, unless it is there."""
    if not path.exists():
        write_file(path, _EMPTY)
