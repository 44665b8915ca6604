"""Reads course.yaml, the optional file that names a course and says which problems it shows, and when."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from judge.course.assignments import read_assignments
from judge.course.layout import COURSE_FILE, ProblemSet
from judge.course.policy import POLICY_FILE, PolicyReader, course_policy
from judge.course.spec import SPEC_FILE, natural_order
from judge.files.yamlfile import Document, suggest_item
from judge.model.course import CourseFile
from judge.model.errors import Diagnostic, InputError, suggest
from judge.model.policy import Assignment, Policy

WHOLE_COURSE = "all"  # on a server, the one assignment of a course that declares none


class Course(Struct, frozen=True, kw_only=True):
    title: str
    order: tuple[str, ...]  # every problem of the set, drafts too
    drafts: frozenset[str] = frozenset()
    language: str = ""
    introduction: str = ""
    introduction_line: int = 1  # where its text starts in the file
    hand_in: str = ""
    hand_in_line: int = 1
    practice: bool = False
    unknown: tuple[Diagnostic, ...] = ()  # names and folders of no problem; they must not hold up grading
    assignments: tuple[Assignment, ...] = ()  # in the order of their due times
    zone: tzinfo | None = None
    slip_days: int = 0
    drop_lowest: int = 0
    policy: Policy = Policy()  # that of policy.yaml, in a course without assignments

    def assignment(self, name: str) -> Assignment:
        by_name = {assignment.name: assignment for assignment in self.assignments}
        if name not in by_name:
            fix = suggest(name, by_name) if by_name else f"list it under assignments in {COURSE_FILE}"
            raise InputError(Diagnostic(f"there is no assignment {name}", fix=fix))
        return by_name[name]

    def extended(self, granted: Mapping[str, Mapping[str, datetime]]) -> Self:
        """As if the file also listed the extensions that a server `granted`, by assignment and student."""
        assignments = [replace(one, policy=one.policy.extended(granted.get(one.name, {}))) for one in self.assignments]
        return replace(self, assignments=tuple(assignments), policy=self.policy.extended(granted.get(WHOLE_COURSE, {})))


def load_course(problem_set: ProblemSet) -> Course:
    names = sorted(problem_set.names(), key=lambda name: natural_order(Path(name.casefold())))
    document = problem_set.course_file()
    fix = "add one, or start the folder's name with _"
    bare = [Diagnostic(f"has no {SPEC_FILE}, so it is left out", str(f), fix=fix) for f in problem_set.without_spec()]
    bare += left_behind(problem_set)
    if document is None:
        return Course(title=CourseFile().title, order=tuple(names), unknown=tuple(bare), policy=_policy(problem_set))
    stated = document.value
    unknown = [
        document.diagnostic((key, index), f"there is no problem {name}", suggest_item(name, names))
        for key, listed in (("order", stated.order), ("drafts", stated.drafts))
        for index, name in enumerate(listed)
        if name not in names
    ]
    assignments = read_assignments(document, names)
    if not assignments:
        fix = f"add assignments, or set a single deadline in {POLICY_FILE}"
        idle = [key for key in ("grace", "late", "counterexamples", "slip_days", "drop_lowest") if document.gives(key)]
        unknown += [document.diagnostic((key,), "has no effect without assignments", fix) for key in idle]
    return Course(
        title=stated.title.strip() or CourseFile().title,
        order=tuple(dict.fromkeys([*(name for name in stated.order if name in names), *names])),
        drafts=frozenset(stated.drafts),
        language=stated.language,
        introduction=stated.introduction,
        introduction_line=_first_line(document, "introduction", stated.introduction),
        hand_in=stated.hand_in,
        hand_in_line=_first_line(document, "hand_in", stated.hand_in),
        practice=stated.practice,
        unknown=(*unknown, *bare),
        assignments=assignments,
        zone=PolicyReader(document).zone(stated.zone),
        slip_days=stated.slip_days,
        drop_lowest=stated.drop_lowest,
        policy=Policy() if assignments else _policy(problem_set),
    )


def left_behind(problem_set: ProblemSet) -> list[Diagnostic]:
    """Warnings about the samples and references of a problem whose folder was renamed or removed."""
    warnings = []
    for name, paths in problem_set.left_behind().items():
        files = " and ".join(path.relative_to(problem_set.root).as_posix() for path in paths)
        fix = "if you renamed its folder, give the same name to what was left behind, and otherwise remove that"
        warnings.append(Diagnostic(f"there is no problem {name}, so nothing uses {files}", fix=fix))
    return warnings


def _first_line(document: Document[CourseFile], key: str, text: str) -> int:
    """A block of text starts below its key."""
    return document.line(key) + ("\n" in text)


def _policy(problem_set: ProblemSet) -> Policy:
    """A mistake in policy.yaml holds up grading alone. Until it is mended, no deadline has passed."""
    try:
        return course_policy(problem_set, None, None)
    except InputError:
        return Policy()
