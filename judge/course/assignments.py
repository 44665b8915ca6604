"""Reads the assignments of course.yaml."""

import math
import re
from collections.abc import Collection
from datetime import tzinfo

from msgspec.structs import replace

from judge.course.policy import PolicyReader
from judge.files.yamlfile import Document, suggest_item
from judge.model.course import AssignmentSection, CourseFile
from judge.model.errors import suggest
from judge.model.grades import show_time
from judge.model.policy import Assignment, Policy
from judge.model.text import folded

_COLUMNS = ("id", "name", "total")  # of grades.csv and total.csv
_BESIDE_GRADE_FOLDERS = ("total.csv", "index.html")
# Grade folders travel to Windows and macOS, so a name has to suit those too.
_NO_FOLDER_NAME = re.compile(r'^$|^[. -]|[. ]$|[/\\<>:"|?*]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_LONGEST_NAME = 60


def read_assignments(document: Document[CourseFile], problems: Collection[str]) -> tuple[Assignment, ...]:
    """The assignments in the order of their due times, and then of the file. Those without one come last."""
    stated = document.value
    top = PolicyReader(document)
    zone = top.zone(stated.zone)
    defaults = Policy(grace=top.period(("grace",), stated.grace), late=top.late(stated.late))
    assignments: list[Assignment] = []
    for name, given in stated.assignments.items():
        reader = PolicyReader(document, ("assignments", name))
        _check_name(reader, name, assignments)
        _check_problems(reader, given, problems, assignments)
        _check_rubric(reader, given, problems)
        given = replace(given, counterexamples=given.counterexamples or stated.counterexamples)
        assignments.append(_assignment(reader, name, given, reader.zone(given.zone) or zone, defaults))
    return tuple(sorted(assignments, key=lambda item: item.due.timestamp() if item.due else math.inf))


def _assignment(
    reader: PolicyReader, name: str, given: AssignmentSection, zone: tzinfo | None, defaults: Policy
) -> Assignment:
    policy = reader.policy(given, zone, defaults)
    release = None
    if given.release is not None:
        release = reader.moment(("release",), given.release, zone, is_start=True)
    if release and policy.due and policy.due.timestamp() < release.timestamp():
        message = f"{show_time(policy.due)} is before the release, {show_time(release)}"
        raise reader.error(("due",), message, "write a later due or an earlier release")
    return Assignment(
        name=name,
        title=given.title.strip() or name,
        problems=given.problems,
        policy=policy,
        release=release,
        rubric=given.rubric,
        counts=given.counts,
        attempts=given.attempts,
        holds_counterexamples=given.counterexamples == "after_due",
        weight=given.weight,
    )


def _check_name(reader: PolicyReader, name: str, earlier: list[Assignment]) -> None:
    fix = "use a short name such as hw1, and put the rest into title"
    is_unfit = _NO_FOLDER_NAME.search(name) or not name.isprintable() or len(name) > _LONGEST_NAME
    if is_unfit or folded(name) in _BESIDE_GRADE_FOLDERS:
        raise reader.error((), "cannot name a folder in grades/", fix)
    if folded(name) in _COLUMNS:
        raise reader.error((), "is already the name of a column in total.csv", fix)
    for other in earlier:
        if folded(other.name) == folded(name):
            raise reader.error((), f"would share its folder with {other.name} on some disks", "rename one of them")


def _check_problems(
    reader: PolicyReader, given: AssignmentSection, problems: Collection[str], earlier: list[Assignment]
) -> None:
    for index, name in enumerate(given.problems):
        key = ("problems", index)
        if name not in problems:
            raise reader.error(key, f"there is no problem {name}", suggest_item(name, problems))
        if name in given.problems[:index]:
            raise reader.error(key, f"{name} is listed twice", "remove one of them")
        for other in earlier:
            if name in other.problems:
                fix = "keep it in one assignment, or copy the problem under another name"
                raise reader.error(key, f"{name} is already in the assignment {other.name}", fix)
    for name in given.weights:
        if name not in given.problems:
            raise reader.error(("weights", name), "is no problem of this assignment", suggest(name, given.problems))


def _check_rubric(reader: PolicyReader, given: AssignmentSection, problems: Collection[str]) -> None:
    taken = dict.fromkeys(map(folded, problems), "a problem") | dict.fromkeys(_COLUMNS, "a column in grades.csv")
    for item in given.rubric:
        if not item.strip():
            raise reader.error(("rubric", item), "has an item without a name", "write it as {style: 10}")
        if folded(item) in taken:
            message = f"is already the name of {taken[folded(item)]}"
            raise reader.error(("rubric", item), message, f"give the item another name, such as {item}-by-hand")
        taken[folded(item)] = "another item"
