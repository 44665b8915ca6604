"""A course as course.yaml and policy.yaml state it."""

import re
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from judge.model.policy import Counts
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


def _parse_percent(text: str) -> float:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *%", text.strip())
    if not match or float(match[1]) > 100:
        raise ValueError("write a percentage from 0% to 100%, with its sign")
    return float(match[1])


Counterexamples = Literal["always", "after_due"]  # when the server shows a student one
Percent = Annotated[float, Meta(extra={"parse": _parse_percent})]


class LateSection(Section, frozen=True, kw_only=True):
    penalty: Percent
    per: str = "1d"
    cap: Percent = 100


class PolicySection(Section, frozen=True, kw_only=True):
    """The keys of policy.yaml."""

    weights: dict[str, Annotated[float, Meta(ge=0)]] = {}
    due: str | None = None
    closes: str | None = None
    zone: str | None = None
    grace: str | None = None
    late: LateSection | None = None
    extensions: dict[str, str] = {}


class AssignmentSection(PolicySection, frozen=True, kw_only=True):
    meant: ClassVar[dict[str, str]] = {
        "deadline": "due",
        "name": "title",
        "slip_days": "slip_days at the top of the file, for the whole term",
        **dict.fromkeys(("start", "opens", "open"), "release"),
    }

    title: str = ""
    problems: Annotated[tuple[str, ...], Meta(min_length=1)]
    release: str | None = None
    rubric: Annotated[
        dict[str, Annotated[float, Meta(gt=0)]],
        Meta(extra={"fix": "give each item its points, such as {style: 10}"}),
    ] = {}
    counts: Counts = "best"
    attempts: Annotated[int, Meta(ge=1)] | None = None
    counterexamples: Counterexamples | None = None
    weight: Annotated[float, Meta(ge=0)] = 1


class CourseFile(Section, frozen=True, kw_only=True):
    """A course-judge course."""

    meant: ClassVar[dict[str, str]] = {key: f"defaults: {{{key}: ...}}" for key in Defaults.__struct_fields__}

    title: Annotated[str, Meta(description="Shown on every page.")] = "Problem set"
    introduction: Annotated[str, Meta(description="Markdown for the front page.")] = ""
    hand_in: Annotated[str, Meta(description="Markdown that tells students where and how to hand in.")] = ""
    practice: Annotated[bool, Meta(description="Gives the page of each Python problem an editor.")] = False
    language: Annotated[str, Meta(description="The language of the statements, such as de or zh-Hant.")] = ""
    order: Annotated[tuple[str, ...], Meta(description="These problems come first; the rest follow by name.")] = ()
    drafts: Annotated[tuple[str, ...], Meta(description="Problems that are not published.")] = ()
    defaults: Annotated[Defaults, Meta(description="Keys for every problem that does not set them.")] = Defaults()
    zone: Annotated[str | None, Meta(description="The time zone of every assignment that sets none.")] = None
    grace: Annotated[str, Meta(description="The grace period of every assignment that sets none.")] = "0"
    late: Annotated[LateSection | None, Meta(description="The late policy of every assignment that sets none.")] = None
    counterexamples: Annotated[
        Counterexamples,
        Meta(description="When the server shows them, in every assignment that does not say."),
    ] = "always"
    slip_days: Annotated[int, Meta(ge=0, le=366, description="Each student's free late days, for the whole term.")] = 0
    drop_lowest: Annotated[int, Meta(ge=0, description="How many assignments each student's total leaves out.")] = 0
    assignments: Annotated[
        dict[str, AssignmentSection],
        Meta(extra={"fix": "give each assignment a name and no dash, such as 'hw1: {problems: [sum]}'"}),
    ] = {}
