"""Renders a whole site in memory, from the problems and samples that it is given."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from markupsafe import Markup, escape

from judge.course.coursefile import Course
from judge.course.layout import COURSE_FILE
from judge.files.spelling import locate
from judge.languages.catalog import Catalog
from judge.model.errors import Warn
from judge.model.problem import Problem
from judge.pages.environment import TEMPLATE_FOLDER, environment, render
from judge.pages.errors import ErrorCollector, SourceLocation
from judge.pages.markdown.prose import ProseWriter, guess_language
from judge.pages.site.content import ShownCourse
from judge.pages.site.links import BOOKLET, INDEX, SiteLinks
from judge.pages.site.problem import ProblemReader, SampleCase, SiteContext
from judge.pages.site.sources import SiteSources, site_path

_TEMPLATE_ANCHORS = ("main", "samples", "points", "judging", "files")  # the ids in site/*.html


def render_site(
    course: Course,
    problems: Sequence[Problem],
    samples: Mapping[str, list[SampleCase]],
    *,
    catalog: Catalog,
    sources: SiteSources,
    errors: ErrorCollector,
    warn: Warn,
) -> dict[str, bytes]:
    """The site's files by path. Its own mistakes are raised together with those already in `errors`."""
    pages = _page_names(problems)
    links = SiteLinks(sources, {problem.folder: page for problem, page in zip(problems, pages, strict=True)})
    for page in (INDEX, *pages):
        links.anchors[page].update(_TEMPLATE_ANCHORS)
    for path in sorted(sources.root.glob(f"{TEMPLATE_FOLDER}/**/*")):
        with errors.at(SourceLocation(path)):
            sources.refuse_private(path)
    context = SiteContext(drafts=course.drafts, catalog=catalog, sources=sources, links=links, errors=errors, warn=warn)
    readers = [
        ProblemReader(context, problem, page, samples[problem.name])
        for problem, page in zip(problems, pages, strict=True)
    ]
    place = SourceLocation(locate(sources.root / COURSE_FILE), course.introduction_line)
    shown = ShownCourse(
        title=course.title,
        language=course.language,
        introduction=ProseWriter(course.introduction, place, INDEX, links, errors, warn).render(),
        problems=tuple(reader.shown() for reader in readers),
    )
    links.check_anchors(errors)
    errors.raise_any()

    files = _render_pages(sources.root, shown, pages, links) | links.files
    return dict(sorted(files.items()))


def _page_names(problems: Sequence[Problem]) -> list[str]:
    """NAME.html, unless that is taken. A USB stick does not tell capitals from small letters."""
    taken, pages = {INDEX, BOOKLET}, []
    for problem in problems:
        stem = site_path(problem.name)
        while f"{stem}.html".casefold() in taken:
            stem += "-problem"
        taken.add(f"{stem}.html".casefold())
        pages.append(f"{stem}.html")
    return pages


def _render_pages(root: Path, course: ShownCourse, pages: list[str], links: SiteLinks) -> dict[str, bytes]:
    templates = environment(root)
    templates.filters.update(scoped=_scoped, language=lambda text: course.language or guess_language(text))
    templates.globals.update(course=course, picture=lambda name: links.image(name, root))
    made = {INDEX: render(templates, "site/index.html"), BOOKLET: render(templates, "site/booklet.html")}
    for number, (page, problem) in enumerate(zip(pages, course.problems, strict=True), 1):
        made[page] = render(templates, "site/problem.html", problem=problem, number=number)
    return {page: html.encode(errors="replace") for page, html in made.items()}


def _scoped(html: str, prefix: str) -> Markup:
    """Keeps the ids of the booklet's problems apart. In our HTML every < starts a tag."""

    def rename(tag: re.Match[str]) -> str:
        return re.sub(r' (?:id="|href="#)', lambda start: f"{start[0]}{escape(prefix)}-", tag[0])

    return Markup(re.sub(r'<[^<>]* (?:id="|href="#)[^<>]*>', rename, html))
