"""The service: one course on one machine. It may be kept for a term, and used from many threads.

It notices by itself when a problem, languages.yaml or a compiler changes.
"""

import functools
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from judge.course.layout import ProblemSet
from judge.engine.evaluate import evaluate
from judge.engine.parallel import Progress
from judge.engine.workbench import Machine, Workbench
from judge.files.spelling import locate
from judge.files.writing import change_stamp
from judge.languages.catalog import FILE as LANGUAGES_FILE
from judge.languages.catalog import Catalog
from judge.model.errors import Diagnostic, InputError, JudgeError, Warn
from judge.model.problem import Problem
from judge.model.program import Program
from judge.model.report import Report, Verdict
from judge.model.run import Isolation
from judge.model.suite import Suite
from judge.testgen.programs import ProblemPrograms
from judge.testgen.seeds import load_secret
from judge.testgen.suite import Prepared, fingerprint, prepare

if TYPE_CHECKING:
    from judge.feedback.redacted import ProblemFeedback

# Given the title of a long step, it gives what to call as that step advances.
ShowProgress = Callable[[str], AbstractContextManager[Progress]]

_MAX_HINTS = 3


class Settings(Struct, frozen=True, kw_only=True):
    root: Path | None  # the problem set; None for the bundled one
    machine: Machine
    secret: bytes = b""  # used instead of the set's own
    allow_unisolated: bool = False


def _ignore(*_: object) -> None:
    pass


def _no_progress(title: str) -> AbstractContextManager[Progress]:
    return nullcontext(_ignore)


class Judge:
    """It prints nothing: warnings go to `warn`, and mistakes are raised. The sandbox starts when it is first needed."""

    def __init__(self, settings: Settings, warn: Warn = _ignore, progress: ShowProgress = _no_progress) -> None:
        self.settings = settings
        self.warn = warn
        self.progress = progress
        self._located = ProblemSet.at(settings.root) if settings.root else ProblemSet.bundled()
        self._lock = threading.RLock()
        self._catalog: tuple[str | None, Catalog] | None = None  # with the stamp of its file
        self._bench: Workbench | None = None
        self._suites: dict[str, tuple[str | None, Suite]] = {}  # by problem, each with its fingerprint
        self._preparing: dict[str, threading.Lock] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the runs under way."""
        if self._bench:
            self._bench.close()

    def suite(self, name: str) -> Suite:
        """A problem's tests as its files now describe them. They are made or hashed again only after an edit."""
        programs = self.programs(self.problem_set.problem(name))
        name = programs.problem.name
        with self._preparing.setdefault(name, threading.Lock()):
            now = fingerprint(programs)
            before, suite = self._suites.get(name, (None, None))
            if suite is None or now is None or now != before:
                suite = self.prepare(programs).suite
                self._suites[name] = now, suite
            return suite

    def forget_suites(self) -> None:
        """Has each suite's data put into the cache again when it is next asked for."""
        self._suites.clear()

    def public_suite(self, name: str) -> Suite:
        """The part of a suite that students may have."""
        from judge.course.coursefile import load_course
        from judge.course.public import what_is_public

        return what_is_public(load_course(self.problem_set), datetime.now(UTC)).suite(self.suite(name))

    def judge(self, name: str, program: Program) -> Report:
        """A result that counts. Tests that the same program has had before are not run again."""
        from judge.engine.batch import grade_one

        self.require_isolation()
        suite = self.suite(name)
        report = grade_one(self.bench, suite, program)
        if report.verdict is Verdict.JE:  # the cache may have lost the suite's data
            self._suites.pop(suite.name, None)
        return report

    def feedback(self, name: str, program: Program, report: Report) -> "ProblemFeedback":
        """What the student who wrote a program may see of its result."""
        from judge.course.coursefile import load_course
        from judge.course.public import what_is_public
        from judge.feedback.redacted import redact_mark
        from judge.feedback.setup import read_setups
        from judge.model.grades import Mark
        from judge.model.intake import Submission

        problem = self.problem_set.problem(name)
        work = Submission(student="", problem=problem.name, path=program.main.name, program=program)
        mark = Mark(
            problem=problem.name, score=report.score, max_score=report.max_score, submission=work, report=report
        )
        public = what_is_public(load_course(self.problem_set), datetime.now(UTC))
        return redact_mark(problem, mark, self.catalog, public, read_setups([self.suite(name)], self.bench.cache.blob))

    def try_out(self, problem: Problem, program: Program) -> Report:
        """A result for staff, who vouch for the program. It is always run afresh, and needs no isolation."""
        suite = self.prepare(self.programs(problem)).suite
        self.warn_if_unisolated()
        return evaluate(self.bench, suite, program)

    @property
    def least_isolation(self) -> Isolation:
        """The weakest level at which students' programs may run, here or on a cluster."""
        weakest = Isolation.LIMITS if self.settings.allow_unisolated else Isolation.LANDLOCK
        forced = self.settings.machine.isolation
        return forced if forced and forced.at_least(weakest) else weakest

    @property
    def may_grade(self) -> bool:
        return self.bench.runner.isolation.at_least(self.least_isolation)

    def require_isolation(self) -> None:
        if not self.may_grade:
            message = "there is no isolation here, only limits, so students' programs could read and change your files"
            raise InputError(Diagnostic(message, fix="see judge doctor, or accept that with --allow-unisolated"))
        self.warn_if_unisolated()

    def warn_if_unisolated(self) -> None:
        if self.bench.runner.isolation is Isolation.LIMITS:
            message = "there is no isolation, only limits: the program can read and change your files"
            self.warn(Diagnostic(message, fix="see judge doctor"))

    @property
    def catalog(self) -> Catalog:
        path = locate(self._located.root / LANGUAGES_FILE)
        with self._lock:
            stamp = change_stamp([path])
            if self._catalog is None or stamp is None or stamp != self._catalog[0]:
                self._catalog = stamp, Catalog.load(self._located.root, self.warn)
            return self._catalog[1]

    @property
    def problem_set(self) -> ProblemSet:
        return replace(self._located, languages=tuple(self.catalog.names), warn=self.warn)

    @property
    def bench(self) -> Workbench:
        with self._lock:
            catalog = self.catalog
            if self._bench is None:
                self._bench = Workbench(self.settings.machine, catalog, self.warn, hidden=self._located.folders)
            elif self._bench.catalog != catalog:
                self._bench = self._bench.with_catalog(catalog)
            return self._bench

    def programs(self, problem: Problem) -> ProblemPrograms:
        return ProblemPrograms(self.bench, self.problem_set, problem)

    def secret(self) -> bytes:
        return self.settings.secret or load_secret(self._located.secret_file)

    def prepare(self, programs: ProblemPrograms) -> Prepared:
        """Checks every test of a problem, and makes those that are missing or stale."""
        problem = programs.problem
        try:
            with self.progress(f"Generating tests for {problem.name}") as progress:
                return prepare(programs, functools.cache(self.secret), progress)
        except (InputError, JudgeError) as error:
            from judge.authoring.lint import lint_spec

            hints = [f"hint: {hint}" for hint in lint_spec(problem.folder, tests_only=True)[:_MAX_HINTS]]
            if not hints:
                raise
            kind = InputError if isinstance(error, InputError) else JudgeError
            raise kind("\n".join([str(error), *hints])) from None
