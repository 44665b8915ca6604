"""What students may see of a course: which problems, which of their tests, and which files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course
from judge.course.layout import ANSWER_SUFFIXES, COURSE_FILE, ProblemSet
from judge.course.spec import matching_files, spec_path, split_command
from judge.files.spelling import spellings
from judge.model.errors import InputError
from judge.model.problem import SAMPLE, Problem
from judge.model.suite import Suite

_PRIVATE_FOLDERS = {"solutions": "a solution", "generators": "a generator", "invalid": "test data"}
_ABSENT = (-1, -1)


class Public(Struct, frozen=True):
    problems: tuple[str, ...]  # in the course's order
    withheld: tuple[str, ...]

    def shows_tests(self, group: str) -> bool:
        """Whether the tests of a group may be shown, with all that a program printed on them."""
        return group == SAMPLE

    def suite(self, whole: Suite) -> Suite:
        """A suite without its hidden tests, its hints and the problem's own code."""
        if whole.name not in self.problems:
            raise InputError(f"{whole.name} is not public")
        languages = {name: replace(own, included=()) for name, own in whole.rules.languages.items()}
        return Suite(
            whole.name,
            replace(whole.rules, checker=None, interactor=None, languages=languages),
            tuple(replace(group, hint="") for group in whole.groups),
            # Where tests have no answers, even a sample's input is for the problem's own program alone.
            tuple(test for test in whole.tests if self.shows_tests(test.group) and whole.rules.kind.has_answers),
        )


def what_is_public(course: Course, *, with_drafts: bool = False) -> Public:
    """The site, feedback and grading all ask this. `with_drafts` is for a teacher's own preview."""
    withheld = () if with_drafts else tuple(name for name in course.order if name in course.drafts)
    return Public(tuple(name for name in course.order if name not in withheld), withheld)


class PrivateFiles:
    """The files that students must never get.

    They are known by device and inode, so another name for one (a link, `..`, other letter case) is private too.
    A copy is not: making one is how a teacher hands out such a file on purpose.
    """

    def __init__(self, problem_set: ProblemSet, problems: Iterable[Problem], drafts: Iterable[str]) -> None:
        self._kinds: dict[tuple[int, int], str] = {}
        self._add(problem_set.secret_file, "the secret")
        self._add(problem_set.reference_folder, "a reference solver")
        for path in spellings(problem_set.root / COURSE_FILE):
            self._add(path, "the course file")
        for folder in problem_set.private.glob("*/"):  # a renamed problem leaves its tests behind
            self._add(problem_set.hidden_folder(folder.name), "a hidden test")
        problems = list(problems)
        for name in drafts:
            self._add(problem_set.problem_folder(name), "part of a draft")
            self._add(problem_set.sample_folder(name), "part of a draft")
            with suppress(InputError):  # a draft may be unfinished
                problems.append(problem_set.problem(name))
        for problem in problems:
            for path, kind in dict.fromkeys(_private_files(problem)):
                self._add(path, kind)

    def kind(self, path: Path) -> str:
        """What a private file is, such as "a hidden test". Empty for any other file."""
        real = Path(os.path.realpath(path))
        return next((self._kinds[key] for place in (real, *real.parents) if (key := _key(place)) in self._kinds), "")

    def _add(self, top: Path, kind: str) -> None:
        inside = (Path(folder, name) for folder, folders, files in os.walk(top) for name in folders + files)
        for path in (top, *inside):
            if (key := _key(path)) != _ABSENT:
                self._kinds.setdefault(key, kind)


def _key(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return _ABSENT
    return status.st_dev, status.st_ino


def _private_files(problem: Problem) -> Iterator[tuple[Path, str]]:
    folder = problem.folder
    yield spec_path(folder), "the problem's spec"
    for name, kind in _PRIVATE_FOLDERS.items():
        yield folder / name, kind
    sources = [source for group in problem.groups for source in group.tests]
    commands: dict[str, Sequence[str | None]] = {
        "a checker": [problem.checker],
        "an interactor": [problem.interactor],
        "a visualiser": [problem.visualiser],
        "a validator": [*problem.validator, *(command for group in problem.groups for command in group.validator)],
        "a generator": [source.generate for source in sources],
    }
    for kind, listed in commands.items():
        for command in filter(None, listed):
            program, args = split_command(folder, command)
            yield program, kind
            yield from ((path, f"data for {kind}") for path in _named_files(folder, args))
    for group in problem.groups:
        yield from ((path, "data for a checker") for path in _named_files(folder, group.checker_args or ()))
    for settings in problem.languages.values():
        if settings.include:
            yield folder / settings.include, "code that the judge adds to submissions"
    for source in sources:
        for name in (*source.given.values(), *source.writes.values(), *filter(None, [source.unit])):
            yield folder / name, "a hidden test"
        for path in matching_files(folder, source.files) if source.files else ():
            yield from ((test, "a hidden test") for test in (path, *map(path.with_suffix, ANSWER_SUFFIXES)))


def _named_files(folder: Path, args: Sequence[str]) -> list[Path]:
    paths = (folder / arg.rpartition("=")[2] for arg in args)
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (Path.is_file raises on a long name)
