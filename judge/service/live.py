"""The course as a server shows it: the last good version of each part, kept up with the files."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course, load_course
from judge.course.layout import COURSE_FILE
from judge.course.policy import course_policy
from judge.course.public import Public, what_is_public
from judge.engine.workbench import Workbench
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import Problem
from judge.model.suite import Suite
from judge.pages.site.preview import Snapshot, snapshot
from judge.service.judge import Judge
from judge.service.statement import Statement, StatementReader

_RETRY_SECONDS = 60  # a fault may lie with the machine, and pass without an edit

# Adds to a course the extensions that its files do not hold.
Extend = Callable[[Course], Course]


class LiveProblem(Struct, frozen=True):
    problem: Problem
    suite: Suite | None = None  # None if its tests could never be made
    statement: Statement | None = None


class CourseVersion(Struct, frozen=True, kw_only=True):
    course: Course
    bench: Workbench
    problems: dict[str, LiveProblem] = {}  # without those whose spec could never be read
    faults: dict[str, str] = {}  # for staff: what is broken now, by problem, or under COURSE_FILE


class LiveCourse:
    """Any thread may read `version`. One thread calls `refresh` again and again."""

    def __init__(self, judge: Judge, skipped: Path, extend: Extend) -> None:
        """Raises InputError if the course's own files are wrong, as there is no good version yet."""
        self._judge = judge
        self._skipped = skipped
        self._extend = extend
        self._problem_set = judge.problem_set
        self._doubted = threading.Event()
        self._seen: Snapshot = snapshot(self._problem_set, skipped)
        self._read = self._seen
        self._read_at = 0.0
        self._public: Public | None = None
        self.version = CourseVersion(course=self._read_course(), bench=judge.bench)
        self._read_problems()

    def doubt(self) -> None:
        """Has every suite checked again soon. The cache may have lost their data."""
        self._doubted.set()

    def refresh(self) -> bool:
        """Reads the course again if its files have changed and come to rest, or if time has changed what is public."""
        before, self._seen = self._seen, snapshot(self._problem_set, self._skipped)
        if self._seen != before or not self._is_outdated():
            return False
        self._read = self._seen
        if self._doubted.is_set():
            self._doubted.clear()
            self._judge.forget_suites()
        faults = {name: fault for name, fault in self.version.faults.items() if name != COURSE_FILE}
        with _noting(faults, COURSE_FILE):
            course = self._read_course()
            if self.version.course.assignments and not course.assignments:  # that would release every problem
                raise InputError(Diagnostic("has lost all its assignments", COURSE_FILE, fix="if meant, restart"))
            self.version = replace(self.version, course=course, bench=self._judge.bench)
        self.version = replace(self.version, faults=faults)
        self._read_problems()
        return True

    def _is_outdated(self) -> bool:
        is_time_to_retry = bool(self.version.faults) and time.monotonic() > self._read_at + _RETRY_SECONDS
        is_edited = self._seen != self._read
        return is_edited or is_time_to_retry or self._doubted.is_set() or self._public != self._public_now()

    def _public_now(self) -> Public:
        return what_is_public(self._extend(self.version.course), datetime.now(UTC))

    def _read_course(self) -> Course:
        problem_set = self._judge.problem_set
        course = load_course(problem_set)
        if misspelt := [doubt for doubt in course.unknown if doubt.key.startswith("drafts")]:
            raise InputError(*misspelt)
        for doubt in course.unknown:
            self._judge.warn(doubt)
        if course.assignments:
            return course
        return replace(course, policy=course_policy(problem_set, None, self._judge.warn))

    def _read_problems(self) -> None:
        """Nothing is read while the course's own file is broken, since every spec depends on it."""
        self._public = self._public_now()
        if COURSE_FILE not in self.version.faults:
            faults: dict[str, str] = {}
            problems = {name: live for name in self.version.course.order if (live := self._tested(name, faults))}
            self.version = replace(self.version, problems=problems)
            self.version = replace(self.version, problems=self._stated(problems, faults), faults=faults)
        self._read_at = time.monotonic()

    def _tested(self, name: str, faults: dict[str, str]) -> LiveProblem | None:
        """A spec and its tests change together."""
        live = self.version.problems.get(name)
        with _noting(faults, name):
            problem = self._judge.problem_set.problem(name)
            live = live or LiveProblem(problem)
            return replace(live, problem=problem, suite=self._judge.suite(name))
        return live

    def _stated(self, problems: dict[str, LiveProblem], faults: dict[str, str]) -> dict[str, LiveProblem]:
        """The problems with their statements, each as students see it now, or will see it at its release."""
        course = self._extend(self.version.course)
        readers: dict[tuple[str, ...], StatementReader] = {}
        stated = dict(problems)
        for name, live in problems.items():
            public = _first_public(course, name)
            if name not in faults or live.statement is None:
                with _noting(faults, name):
                    if public.problems not in readers:
                        beside = [problems[other].problem for other in public.problems if other in problems]
                        reader = StatementReader(self._judge, course, public, beside, self._judge.warn)
                        readers[public.problems] = reader
                    stated[name] = replace(live, statement=readers[public.problems].read(live.problem))
        return stated


def _first_public(course: Course, name: str) -> Public:
    """What is public now, with all else that will be out by the time that this problem is."""
    now = datetime.now(UTC)
    releases = [item.release for item in course.assignments if item.release and name in item.problems]
    then = what_is_public(course, max([now, *releases]), with_drafts=name in course.drafts)
    return replace(then, closed=what_is_public(course, now).closed)


@contextmanager
def _noting(faults: dict[str, str], part: str) -> Iterator[None]:
    """Records why a block failed, and goes on after it."""
    try:
        yield
    except (InputError, JudgeError, OSError) as error:
        faults.setdefault(part, str(error))
