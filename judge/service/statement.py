"""One problem's statement as the site shows it, made apart from the others so that their mistakes do not matter."""

from collections.abc import Sequence
from urllib.parse import unquote

from msgspec import Struct

from judge.course.coursefile import Course
from judge.course.public import Public
from judge.model.errors import Warn
from judge.model.problem import Problem
from judge.pages.errors import ErrorCollector
from judge.pages.site.content import ShownProblem
from judge.pages.site.links import SiteLinks
from judge.pages.site.problem import ProblemReader, SiteContext
from judge.pages.site.sources import SiteSources, site_path
from judge.service.gathering import gather_problems
from judge.service.judge import Judge


class Statement(Struct, frozen=True):
    shown: ShownProblem
    files: dict[str, bytes]  # those that it links to, by their address in the site

    def file(self, href: str) -> bytes:
        return self.files[unquote(href)]


class StatementReader:
    """For the `problems` that are `public` together."""

    def __init__(self, judge: Judge, course: Course, public: Public, problems: Sequence[Problem], warn: Warn) -> None:
        self._judge = judge
        self._course = course
        self._public = public
        self._warn = warn
        self._sources = SiteSources(judge.problem_set, problems, course, public)
        self._pages = {problem.folder: f"{site_path(problem.name)}.html" for problem in problems}

    def read(self, problem: Problem) -> Statement:
        judge, sources, errors = self._judge, self._sources, ErrorCollector()
        (data,) = gather_problems(judge, [problem], self._public, sources, errors, self._warn)
        links = SiteLinks(sources, self._pages, self._warn)
        context = SiteContext(
            drafts=self._course.drafts,
            public=self._public,
            assignments={},
            catalog=judge.catalog,
            sources=sources,
            links=links,
            errors=errors,
            warn=self._warn,
        )
        shown = ProblemReader(context, data, self._pages[problem.folder]).shown()
        errors.raise_any()
        return Statement(shown, links.files)
