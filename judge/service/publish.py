"""Publishes a course: chooses what is public, has the problems' programs make the public tests, and writes the site."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course, load_course
from judge.course.layout import ProblemSet
from judge.course.public import Public, what_is_public
from judge.course.typedtime import parse_moment
from judge.model.errors import Diagnostic, InputError, Warn
from judge.model.grades import show_time
from judge.model.problem import Problem
from judge.pages.errors import ErrorCollector, SourceLocation
from judge.pages.site.build import render_site
from judge.pages.site.links import download_address
from judge.pages.site.practice import takes_python
from judge.pages.site.sources import SiteSources
from judge.practice.browser.runtime import Runtime, runtime
from judge.service.gathering import gather_problems
from judge.service.judge import Judge
from judge.service.sitefolder import write_site
from judge.service.statement import StatementReader


class Site(Struct, frozen=True):
    files: dict[str, bytes]  # by path, with "/" between folders
    course: Course
    public: Public
    as_of: datetime | None  # the time that it was made for, if one was asked for
    with_drafts: bool
    revealed: tuple[str, ...] = ()  # the problems with tests that are shown since nobody can still hand in

    @property
    def drafts(self) -> int:
        """How many were left out."""
        return len(self.course.drafts.intersection(self.public.withheld))

    def is_outdated(self) -> bool:
        """Whether an assignment has been released or has closed since it was made."""
        at = self.as_of or datetime.now(UTC)
        return what_is_public(self.course, at, with_drafts=self.with_drafts) != self.public


def publish(
    judge: Judge,
    out: Path | None,
    warn: Warn,
    *,
    with_drafts: bool = False,
    at: str | None = None,
    pyodide: Path | None = None,
) -> Site:
    """Makes the site, and writes it if `out` is given. It is whole before that, so a mistake harms no earlier site.

    `at` is a time as the teacher typed it, for which the site is made instead of for the present. `pyodide` is a
    local copy of its archive, for a course with `practice: true`.
    """
    problem_set = judge.problem_set
    course = load_course(problem_set)
    now = datetime.now(UTC)
    as_of = None if at is None else _read_time(at, course)
    public = what_is_public(course, as_of or now, with_drafts=with_drafts)
    problems = _load_problems(problem_set, course, public, warn)
    sources = SiteSources(problem_set, problems, course, public)

    errors = ErrorCollector()
    gathered = gather_problems(judge, problems, public, sources, errors, warn)
    has_editors = course.practice and any(takes_python(problem, judge.catalog) for problem in problems)
    python = runtime(judge.bench.cache, pyodide) if has_editors else Runtime("", {})
    files = python.files | render_site(
        course,
        public,
        as_of or now,
        gathered,
        is_preview=as_of is not None,
        worker=python.worker,
        catalog=judge.catalog,
        sources=sources,
        errors=errors,
        warn=warn,
    )
    if out is not None:
        write_site(files, out, warn)
        if as_of and as_of.timestamp() > now.timestamp():
            message = f"holds the site as of {show_time(as_of)}, which is in the future"
            warn(Diagnostic(message, str(out), fix="do not upload it before then, or publish again without --at"))
    revealed = tuple(problem.name for problem in problems if public.reveals(problem))
    return Site(files, course, public, as_of, with_drafts, revealed)


def problem_download(judge: Judge, name: str, public: Public) -> bytes | None:
    """The bytes of downloads/NAME.zip in the site. Raises InputError if the problem is not public."""
    if name not in public.problems:
        raise InputError(f"{name} is not public")
    problem = judge.problem_set.problem(name)
    beside = []  # its statement may link to them
    for other in public.problems:
        with suppress(InputError):
            beside.append(judge.problem_set.problem(other))
    reader = StatementReader(judge, load_course(judge.problem_set), public, beside, judge.warn)
    return reader.read(problem).files.get(download_address(name))


def _read_time(text: str, course: Course) -> datetime:
    """A time without a zone is in the course's, or else in the one that all its times share."""
    times = [course.policy.due]
    for assignment in course.assignments:
        times += [assignment.release, assignment.due]
    zones = {time.tzinfo for time in times if time} or {UTC}
    shared = zones.pop() if len(zones) == 1 else None
    try:
        return parse_moment(text, course.zone or shared, is_start=True)
    except InputError as error:
        raise InputError(replace(error.diagnostics[0], key="--at")) from None


def _load_problems(problem_set: ProblemSet, course: Course, public: Public, warn: Warn) -> list[Problem]:
    if not course.order:
        return problem_set.problems()  # it refuses an empty set
    errors = ErrorCollector()
    for unknown in course.unknown:
        if unknown.key.startswith("drafts"):  # a misspelt draft would be published
            errors.add(unknown)
        else:
            warn(unknown)
    problems = []
    for name in public.problems:
        with errors.at(SourceLocation(problem_set.problem_folder(name))):
            problems.append(problem_set.problem(name))
    errors.raise_any()
    return problems
