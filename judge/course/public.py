"""What students may see of a course: which problems, which of their tests, and which files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course
from judge.course.layout import ANSWER_SUFFIXES, COURSE_FILE, ProblemSet
from judge.course.spec import matching_files, spec_path, split_command
from judge.course.times import closing, readings
from judge.files.spelling import spellings
from judge.model.errors import InputError
from judge.model.policy import Assignment, Policy
from judge.model.problem import SAMPLE, Problem
from judge.model.suite import Rules, Suite

HIDDEN_TEST = "a hidden test"
_PRIVATE_FOLDERS = {"solutions": "a solution", "generators": "a generator", "invalid": "test data"}
_ABSENT = (-1, -1)


class Public(Struct, frozen=True):
    problems: tuple[str, ...]  # in the course's order
    withheld: tuple[str, ...]  # drafts, and the problems of assignments that are not released
    assignments: tuple[Assignment, ...] = ()  # those that are released, in the order of their due times
    upcoming: Assignment | None = None  # the next to be released; for the teacher alone
    closed: frozenset[str] = frozenset()  # the problems that nobody can hand in any more

    def shows_tests(self, problem: Problem | Suite, group: str) -> bool:
        """Whether the tests of a group may be shown, with all that a program printed on them."""
        if group == SAMPLE:
            return True
        show = next((own.show for own in problem.groups if own.name == group), "never")
        return show == "always" or (show == "after_due" and problem.name in self.closed)

    def reveals(self, problem: Problem) -> bool:
        """Whether a problem has tests that are shown only because nobody can still hand in."""
        return problem.name in self.closed and any(group.show == "after_due" for group in problem.groups)

    def suite(self, whole: Suite) -> Suite:
        """A suite without its hidden tests, its hints, and what the author has not published of its own code."""
        if whole.name not in self.problems:
            raise InputError(f"{whole.name} is not public")
        rules = _published_rules(whole)
        # Where tests have no answers, even a sample's input is for the problem's own program alone.
        has_inputs = rules.kind.has_answers or rules.interactor is not None
        tests = [test for test in whole.tests if has_inputs and self.shows_tests(whole, test.group)]
        if not rules.commands:
            tests = [replace(test, options=replace(test.options, checker_args=None)) for test in tests]
        groups = tuple(replace(group, hint="") for group in whole.groups)
        return Suite(whole.name, rules, groups, tuple(tests), whole.published)


def _published_rules(whole: Suite) -> Rules:
    rules = replace(whole.rules, reference_names=())
    if "checker" not in whole.published:
        rules = replace(rules, checker=None)
    if "interactor" not in whole.published:
        rules = replace(rules, interactor=None)
    if "include" not in whole.published:
        rules = replace(rules, languages={name: replace(own, included=()) for name, own in rules.languages.items()})
    return rules


def what_is_public(
    course: Course, at: datetime, *, with_drafts: bool = False, granted: Sequence[datetime] = ()
) -> Public:
    """The site, feedback and grading all ask this. A problem in no assignment is public unless it is a draft.

    `with_drafts` is for a teacher's own preview, and withholds no problem. `granted` are extensions from the LMS.
    """
    waiting = [assignment for assignment in course.assignments if not assignment.is_released(at)]
    upcoming = min(waiting, key=lambda item: (item.release or at).timestamp(), default=None)
    unreleased = {name for assignment in waiting for name in assignment.problems}
    hidden = set() if with_drafts else course.drafts | unreleased

    closed = set(course.order) if _has_closed(course.policy, at, granted, slip_days=0) else set()
    for assignment in course.assignments:
        if _has_closed(assignment.policy, at, granted, course.slip_days):
            closed.update(assignment.problems)
    return Public(
        problems=tuple(name for name in course.order if name not in hidden),
        withheld=tuple(name for name in course.order if name in hidden),
        assignments=tuple(item for item in course.assignments if with_drafts or item.is_released(at)),
        upcoming=upcoming,
        closed=frozenset(closed),
    )


def _has_closed(policy: Policy, at: datetime, granted: Sequence[datetime], slip_days: int) -> bool:
    """Whether it is too late even for the student with the longest extension and every slip day left."""
    if policy.due is None:
        return False
    zone = policy.due.tzinfo
    from_lms = [readings(time, zone)[-1].astimezone(zone) for time in granted]
    deadlines = [policy.due, *policy.extensions.values(), *from_lms]
    now = at.replace(microsecond=0).timestamp()  # work counts by the second in which it came
    return all(closing(policy, deadline, slip_days) < now for deadline in deadlines)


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
            self._add(problem_set.hidden_folder(folder.name), HIDDEN_TEST)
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


def secret_files(problem_set: ProblemSet, problem: Problem) -> Iterator[tuple[Path, str]]:
    """A problem's files that `publish` cannot release, each with what it is. Code that names one would take it along.

    The files of every group count as hidden tests here, also where the group is shown.
    """
    kinds = ("a solution", "a generator", "the problem's spec", HIDDEN_TEST)
    tops = [(path, kind) for path, kind in _private_files(problem) if kind in kinds]
    if reference := problem_set.reference(problem.name):
        tops.append((reference, "the reference solver"))
    for top, kind in tops:
        paths = top.rglob("*") if top.is_dir() else [top]
        yield from ((path, kind) for path in paths if path.is_file())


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
            yield folder / name, HIDDEN_TEST
        for path in matching_files(folder, source.files) if source.files else ():
            yield from ((test, HIDDEN_TEST) for test in (path, *map(path.with_suffix, ANSWER_SUFFIXES)))


def _named_files(folder: Path, args: Sequence[str]) -> list[Path]:
    paths = (folder / arg.rpartition("=")[2] for arg in args)
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113 (Path.is_file raises on a long name)
