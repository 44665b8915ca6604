"""Reads course.yaml, the optional file that names a course and says which problems it shows, in what order."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from judge.course.layout import ProblemSet
from judge.course.spec import SPEC_FILE, natural_order
from judge.files.yamlfile import find_document, suggest_item
from judge.model.errors import Diagnostic
from judge.model.problem import Section

COURSE_FILE = "course.yaml"


class CourseFile(Section, frozen=True, kw_only=True):
    """A course-judge course."""

    title: Annotated[str, Meta(description="Shown on every page.")] = "Problem set"
    introduction: Annotated[str, Meta(description="Markdown for the front page.")] = ""
    language: Annotated[str, Meta(description="The language of the statements, such as de or zh-Hant.")] = ""
    order: Annotated[tuple[str, ...], Meta(description="These problems come first; the rest follow by name.")] = ()
    drafts: Annotated[tuple[str, ...], Meta(description="Problems that are not published.")] = ()


class Course(Struct, frozen=True, kw_only=True):
    title: str
    order: tuple[str, ...]  # every problem of the set, drafts too
    drafts: frozenset[str] = frozenset()
    language: str = ""
    introduction: str = ""
    introduction_line: int = 1  # where its text starts in the file
    unknown: tuple[Diagnostic, ...] = ()  # names and folders of no problem; they must not hold up grading


def load_course(problem_set: ProblemSet) -> Course:
    names = sorted(problem_set.names(), key=lambda name: natural_order(Path(name.casefold())))
    document = find_document(problem_set.root / COURSE_FILE, CourseFile, problem_set.warn)
    fix = "add one, or start the folder's name with _"
    bare = [Diagnostic(f"has no {SPEC_FILE}, so it is left out", str(f), fix=fix) for f in problem_set.without_spec()]
    if document is None:
        return Course(title=CourseFile().title, order=tuple(names), unknown=tuple(bare))
    stated = document.value
    unknown = [
        document.diagnostic((key, index), f"there is no problem {name}", suggest_item(name, names))
        for key, listed in (("order", stated.order), ("drafts", stated.drafts))
        for index, name in enumerate(listed)
        if name not in names
    ]
    key_line = document.line("introduction")
    return Course(
        title=stated.title.strip() or CourseFile().title,
        order=tuple(dict.fromkeys([*(name for name in stated.order if name in names), *names])),
        drafts=frozenset(stated.drafts),
        language=stated.language,
        introduction=stated.introduction,
        introduction_line=key_line + ("\n" in stated.introduction),  # a block of text starts below its key
        unknown=(*unknown, *bare),
    )
