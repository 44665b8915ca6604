"""A course as course.yaml states it."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from judge.model.problem import LanguageSettings, Section, Spec, ToleranceKind
from judge.model.run import Limits


class Defaults(Section, frozen=True, kw_only=True):
    """The keys of a spec that a course may set for all its problems. Only those that the file gives are used."""

    meant: ClassVar[dict[str, str]] = {**Spec.meant, "flags": "languages: {c: {flags: ...}}"}

    limits: Limits | None = None
    compare: Literal["exact", "unordered", "lines", "tokens", "float"] | None = None
    tolerance: Annotated[float, Meta(ge=0)] | None = None
    tolerance_kind: ToleranceKind | None = None
    exact_integers: bool | None = None
    ignore_case: bool | None = None
    allow_prompts: bool | None = None
    allowed_languages: tuple[str, ...] = ()
    languages: dict[str, LanguageSettings] = {}


class CourseFile(Section, frozen=True, kw_only=True):
    """A course-judge course."""

    meant: ClassVar[dict[str, str]] = {key: f"defaults: {{{key}: ...}}" for key in Defaults.__struct_fields__}

    title: Annotated[str, Meta(description="Shown on every page.")] = "Problem set"
    introduction: Annotated[str, Meta(description="Markdown for the front page.")] = ""
    language: Annotated[str, Meta(description="The language of the statements, such as de or zh-Hant.")] = ""
    order: Annotated[tuple[str, ...], Meta(description="These problems come first; the rest follow by name.")] = ()
    drafts: Annotated[tuple[str, ...], Meta(description="Problems that are not published.")] = ()
    defaults: Annotated[Defaults, Meta(description="Keys for every problem that does not set them.")] = Defaults()
