"""Renders a whole site in memory, from the problems and samples that it is given."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from markupsafe import Markup, escape

from judge.course.coursefile import Course
from judge.course.layout import COURSE_FILE
from judge.course.public import Public
from judge.files.spelling import locate
from judge.languages.catalog import Catalog
from judge.model.errors import Warn
from judge.model.policy import Assignment
from judge.model.problem import Problem
from judge.pages.environment import TEMPLATE_FOLDER, environment, render
from judge.pages.errors import ErrorCollector, SourceLocation
from judge.pages.markdown.labels import has_formula
from judge.pages.markdown.prose import ProseWriter, guess_language
from judge.pages.site import deadlines
from judge.pages.site.content import ShownAssignment, ShownCourse
from judge.pages.site.links import BOOKLET, CALENDAR, GUIDE, INDEX, SiteLinks
from judge.pages.site.problem import ProblemData, ProblemReader, SiteContext
from judge.pages.site.sources import SiteSources, site_path

_TEMPLATE_ANCHORS = ("main", "samples", "tests", "points", "judging", "files")  # the ids in site/*.html
_PRACTICE_ANCHORS = ("practice", "practice-source", "practice-keys")
_GUIDE_ANCHORS = ("main", "browser", "computer", "results", "hand-in")


def render_site(
    course: Course,
    public: Public,
    at: datetime,
    gathered: Sequence[ProblemData],
    *,
    is_preview: bool,
    worker: str,
    catalog: Catalog,
    sources: SiteSources,
    errors: ErrorCollector,
    warn: Warn,
) -> dict[str, bytes]:
    """The site's files by path. Its own mistakes are raised together with those already in `errors`.

    `public` holds for the time `at`. With `is_preview`, that is not the present, and every page says so.
    `worker` is the address of the script that runs Python in a page; if it is empty, no page has an editor.
    """
    assignments = _listed_assignments(public)
    gathered = _by_assignment(gathered, assignments)
    problems = [data.problem for data in gathered]
    pages = _page_names(problems)
    links = SiteLinks(sources, {problem.folder: page for problem, page in zip(problems, pages, strict=True)}, warn)
    for page in (INDEX, *pages):
        links.anchors[page].update(_TEMPLATE_ANCHORS, _PRACTICE_ANCHORS if worker else ())
    links.anchors[GUIDE].update(_GUIDE_ANCHORS)
    for path in sorted(sources.root.glob(f"{TEMPLATE_FOLDER}/**/*")):
        with errors.at(SourceLocation(path)):
            sources.refuse_private(path)
    if calendar := deadlines.calendar(course, assignments):
        links.files[CALENDAR] = calendar
    shown_assignments = []
    by_problem: dict[str, ShownAssignment] = {}
    for assignment in assignments:
        shown_assignments.append(deadlines.shown_assignment(course, assignment, is_released=assignment.is_released(at)))
        by_problem |= dict.fromkeys(assignment.problems, shown_assignments[-1])
        links.anchors[INDEX].add(shown_assignments[-1].anchor)
    context = SiteContext(
        drafts=course.drafts,
        public=public,
        assignments=by_problem,
        catalog=catalog,
        sources=sources,
        links=links,
        errors=errors,
        warn=warn,
        worker=worker,
    )
    readers = [ProblemReader(context, data, page) for data, page in zip(gathered, pages, strict=True)]
    place = SourceLocation(locate(sources.root / COURSE_FILE), course.introduction_line)
    hand_in_place = SourceLocation(place.file, course.hand_in_line)
    shown = ShownCourse(
        title=course.title,
        language=course.language,
        introduction=ProseWriter(course.introduction, place, INDEX, links, errors, warn).render(),
        problems=tuple(reader.shown() for reader in readers),
        assignments=tuple(shown_assignments),
        slip_rule=deadlines.slip_rule(course.slip_days) if calendar else "",
        calendar=CALENDAR if calendar else "",
        as_of=deadlines.shown_time(at) if is_preview else None,
        guide=GUIDE,
        hand_in=ProseWriter(course.hand_in, hand_in_place, GUIDE, links, errors, warn).render(top_level=3),
    )
    for title in filter(has_formula, [course.title, *(assignment.title for assignment in assignments)]):
        message = f"the formula in the title {title} is shown as it is typed"
        warn(SourceLocation(place.file).diagnostic(message, "write the title in plain words"))
    links.check_anchors(errors)
    errors.raise_any()

    files = _render_pages(sources.root, shown, pages, links) | links.files
    return dict(sorted(files.items()))


def _listed_assignments(public: Public) -> list[Assignment]:
    """One whose problems are all drafts is withheld with them."""
    return [item for item in public.assignments if not item.problems or set(item.problems) & set(public.problems)]


def _by_assignment(gathered: Sequence[ProblemData], assignments: Sequence[Assignment]) -> list[ProblemData]:
    """The problems in the order of the assignments, and then the others as they were."""
    names = [name for assignment in assignments for name in assignment.problems]
    places = {name: place for place, name in enumerate(names)}
    return sorted(gathered, key=lambda data: places.get(data.problem.name, len(places)))


def _page_names(problems: Sequence[Problem]) -> list[str]:
    """NAME.html, unless that is taken. A USB stick does not tell capitals from small letters."""
    taken, pages = {INDEX, BOOKLET, GUIDE}, []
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
    fixed = {INDEX: "site/index.html", BOOKLET: "site/booklet.html", GUIDE: "site/guide.html"}
    made = {page: render(templates, template) for page, template in fixed.items()}
    for number, (page, problem) in enumerate(zip(pages, course.problems, strict=True), 1):
        made[page] = render(templates, "site/problem.html", problem=problem, number=number)
    return {page: html.encode(errors="replace") for page, html in made.items()}


def _scoped(html: str, prefix: str) -> Markup:
    """Keeps the ids of the booklet's problems apart. In our HTML every < starts a tag."""

    def rename(tag: re.Match[str]) -> str:
        return re.sub(r' (?:id="|href="#)', lambda start: f"{start[0]}{escape(prefix)}-", tag[0])

    return Markup(re.sub(r'<[^<>]* (?:id="|href="#)[^<>]*>', rename, html))
