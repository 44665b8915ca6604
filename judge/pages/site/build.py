"""Makes a whole site in memory. Nothing is written here, so a mistake cannot harm an earlier site."""

import re
from collections.abc import Callable, Sequence

from markupsafe import Markup, escape
from msgspec import Struct

from judge.course.coursefile import COURSE_FILE, Course, load_course
from judge.course.layout import ProblemSet
from judge.languages.catalog import Catalog
from judge.model.errors import Diagnostic
from judge.model.problem import Problem
from judge.pages.environment import TEMPLATE_FOLDER, environment, render
from judge.pages.markdown.prose import ProseWriter, guess_language
from judge.pages.site.content import ShownCourse
from judge.pages.site.findings import Findings, Place
from judge.pages.site.links import BOOKLET, INDEX, Links
from judge.pages.site.problem import ProblemReader, Workshop
from judge.pages.site.samples import complete, read_cases
from judge.pages.site.sources import Sources, site_path
from judge.testgen.programs import ProblemPrograms

_TEMPLATE_ANCHORS = ("main", "samples", "points", "judging", "files")  # the ids in site/*.html


class Site(Struct, frozen=True):
    files: dict[str, bytes]  # by path, with "/" between folders
    problems: int
    drafts: int  # left out
    warnings: tuple[Diagnostic, ...]


def build_site(
    problem_set: ProblemSet,
    catalog: Catalog,
    programs: Callable[[Problem], ProblemPrograms],
    *,
    with_drafts: bool = False,
) -> Site:
    course, findings = load_course(problem_set), Findings()
    drafts = [name for name in course.order if name in course.drafts and not with_drafts]
    problems = _load_problems(problem_set, course, drafts, findings)
    pages = _page_names(problems)
    sources = Sources(problem_set, problems, drafts)
    links = Links(sources, {problem.folder: page for problem, page in zip(problems, pages, strict=True)})
    for page in (INDEX, *pages):
        links.anchors[page].update(_TEMPLATE_ANCHORS)
    for path in sorted(problem_set.root.glob(f"{TEMPLATE_FOLDER}/**/*")):
        with findings.at(Place(path)):
            sources.refuse_private(path)
    cases = {p.name: read_cases(p, problem_set.sample_folder(p.name), sources, findings) for p in problems}
    cases = complete(problems, cases, programs)
    workshop = Workshop(drafts=course.drafts, catalog=catalog, sources=sources, links=links, findings=findings)
    readers = [ProblemReader(workshop, p, page, cases[p.name]) for p, page in zip(problems, pages, strict=True)]
    place = Place(problem_set.root / COURSE_FILE, course.introduction_line)
    shown = ShownCourse(
        title=course.title,
        language=course.language,
        introduction=ProseWriter(course.introduction, place, INDEX, links, findings).render(),
        problems=tuple(reader.shown() for reader in readers),
    )
    links.check_anchors(findings)
    findings.raise_errors()

    files = _render_pages(problem_set, shown, pages, links) | links.files
    return Site(dict(sorted(files.items())), len(problems), len(drafts), tuple(findings.warnings))


def _load_problems(problem_set: ProblemSet, course: Course, drafts: list[str], findings: Findings) -> list[Problem]:
    if not course.order:
        return problem_set.problems()  # it refuses an empty set
    for unknown in course.unknown:  # a misspelt draft would be published
        (findings.errors if unknown.key.startswith("drafts") else findings.warnings).append(unknown)
    problems = []
    for name in course.order:
        if name not in drafts:
            with findings.at(Place(problem_set.problem_folder(name))):
                problems.append(problem_set.problem(name))
    findings.raise_errors()
    return problems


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


def _render_pages(problem_set: ProblemSet, course: ShownCourse, pages: list[str], links: Links) -> dict[str, bytes]:
    templates = environment(problem_set.root)
    templates.filters.update(scoped=_scoped, language=lambda text: course.language or guess_language(text))
    templates.globals.update(course=course, picture=lambda name: links.image(name, problem_set.root))
    made = {INDEX: render(templates, "site/index.html"), BOOKLET: render(templates, "site/booklet.html")}
    for number, (page, problem) in enumerate(zip(pages, course.problems, strict=True), 1):
        made[page] = render(templates, "site/problem.html", problem=problem, number=number)
    return {page: html.encode(errors="replace") for page, html in made.items()}


def _scoped(html: str, prefix: str) -> Markup:
    """Keeps the ids of the booklet's problems apart. In our HTML every < starts a tag."""

    def rename(tag: re.Match[str]) -> str:
        return re.sub(r' (?:id="|href="#)', lambda start: f"{start[0]}{escape(prefix)}-", tag[0])

    return Markup(re.sub(r'<[^<>]* (?:id="|href="#)[^<>]*>', rename, html))
