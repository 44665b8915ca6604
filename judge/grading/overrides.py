"""Scores that the teacher sets by hand. The file is theirs: we write it once, empty, and from then on only read it."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from judge.files.spelling import spellings
from judge.files.writing import write_file
from judge.files.yamlfile import FORMAT, Document
from judge.model.errors import Diagnostic, InputError, Warn, suggest
from judge.model.problem import Section

OVERRIDES_FILE = "overrides.yaml"
_EMPTY = f"""\
# Scores set by hand. Each replaces the judge's score, after weight and late penalty, whenever the class is graded
# into this folder. The student sees the reason. Add entries like the one below, then run judge grade again.
# With `add: 5` or `add: -5` in place of `score`, the judge's score stays, and the points are added to it.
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
    score: Annotated[float, Meta(ge=0)] | None = None
    add: float | None = None
    reason: Annotated[str, Meta(min_length=1)]


class _OverridesFile(Section, frozen=True, kw_only=True):
    overrides: tuple[Override, ...] = ()


Overrides = dict[tuple[str, str], Override]  # by student and problem


def load_overrides(path: Path, problems: Collection[str], warn: Warn) -> Overrides:
    """Reads the file, if there is one. `problems` are the names that it may use."""
    document = _filled_document(path, warn)
    if document is None:
        return {}
    found: Overrides = {}
    for index, entry in enumerate(document.value.overrides):
        if entry.problem not in problems:
            fix = suggest(entry.problem, problems)
            raise document.error(("overrides", index, "problem"), f"there is no problem {entry.problem}", fix)
        if entry.score is None and entry.add is None:
            raise document.error(("overrides", index, "score"), "is missing", "add 'score:' or 'add:' with a value")
        if entry.score is not None and entry.add is not None:
            raise document.error(("overrides", index, "add"), "cannot go with score", "remove one of them")
        if (entry.student, entry.problem) in found:
            message = f"{entry.student} already has an override for {entry.problem}"
            raise document.error(("overrides", index), message, "remove one of them")
        found[entry.student, entry.problem] = entry
    return found


def _filled_document(path: Path, warn: Warn) -> Document[_OverridesFile] | None:
    """The one spelling of the file that has entries. Our empty file may lie beside the teacher's own."""
    documents = [Document(found, _OverridesFile, warn) for found in spellings(path)]
    filled = [document for document in documents if document.value.overrides]
    if len(filled) > 1:
        names = " and ".join(document.path.name for document in filled)
        fix = f"put their entries into one file, {path.name}, and remove the rest"
        raise InputError(Diagnostic(f"holds {names}, and only one can count", str(path.parent), fix=fix))
    return filled[0] if filled else None


def offer_overrides(path: Path) -> None:
    """Writes the file with instructions and no entries, unless it is there under some spelling."""
    if not spellings(path):
        write_file(path, _EMPTY)
