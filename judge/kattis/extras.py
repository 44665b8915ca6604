"""course-judge.yaml: what an exported package cannot say in Kattis's terms. Other judges ignore it; import reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from judge.model.problem import Files, LanguageSettings, Section, Show, ToleranceKind
from judge.model.program import digest

EXTRAS_FILE = "course-judge.yaml"
FORMAT = 1


def contents_digest(hashes: Mapping[str, object]) -> str:
    """What `Extras.contents` holds, from the hash of each file by its path. The file that holds it does not count."""
    return digest([(path, hashes[path]) for path in sorted(hashes, key=Path) if path != EXTRAS_FILE])


class ComparisonExtras(Section, frozen=True, kw_only=True):
    """Our mode of comparison, where the package's validator only imitates it."""

    compare: Literal["exact", "unordered", "lines", "float"]  # float only with exact_integers
    ignore_case: bool = False
    tolerance: float = 0.0
    tolerance_kind: ToleranceKind = "either"
    stand_in: str  # a digest of the validator and its flags; once they are edited, they count instead


class GroupExtras(Section, frozen=True, kw_only=True):
    name: str
    hint: str = ""
    show: Show = "never"


class Extras(Section, frozen=True, kw_only=True):
    """The content of course-judge.yaml."""

    format: int
    contents: str = ""  # a digest of the other files, which tells an export that nobody has edited
    comparison: ComparisonExtras | None = None
    points: float | None = None  # of a pass-fail problem
    allow_prompts: bool = False
    files: Files = Files()
    allowed_languages: tuple[str, ...] = ()
    languages: dict[str, LanguageSettings] = {}
    groups: dict[str, GroupExtras] = {}  # by folder in the package
