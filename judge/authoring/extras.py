"""course-judge.yaml: what an exported package cannot say in Kattis's terms. Other judges ignore it; import reads it."""

from typing import Literal

from judge.model.problem import Files, LanguageSettings, Section

EXTRAS_FILE = "course-judge.yaml"
FORMAT = 1


class Comparison(Section, frozen=True, kw_only=True):
    """Ours, where the package has only a stand-in for it."""

    compare: Literal["exact", "unordered", "lines"]
    ignore_case: bool = False
    stand_in: str  # a digest of the validator and its flags; once they are edited, they count instead


class GroupExtras(Section, frozen=True, kw_only=True):
    name: str
    hint: str = ""


class Extras(Section, frozen=True, kw_only=True):
    format: int
    contents: str = ""  # a digest of the other files, which tells an export that nobody has edited
    comparison: Comparison | None = None
    points: float | None = None  # of a pass-fail problem
    allow_prompts: bool = False
    files: Files = Files()
    allowed_languages: tuple[str, ...] = ()
    languages: dict[str, LanguageSettings] = {}
    groups: dict[str, GroupExtras] = {}  # by folder in the package
