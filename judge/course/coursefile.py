"""Reads course.yaml, the optional file that names a course and says which problems it shows, in what order."""

from pathlib import Path

from msgspec import Struct

from judge.course.layout import ProblemSet
from judge.course.spec import SPEC_FILE, natural_order
from judge.files.yamlfile import suggest_item
from judge.model.course import CourseFile
from judge.model.errors import Diagnostic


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
    document = problem_set.course_file()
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
