"""The templates and the stylesheet that the site and the grading reports share.

Every value is escaped unless it is `Markup`. A file in a course's templates/ folder replaces ours of the same name,
and ours stays in reach as judge/NAME.
"""

import re
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from judge.languages.highlight import highlight
from judge.model.errors import Diagnostic, InputError
from judge.model.text import counted, decode, points
from judge.model.units import show_seconds, show_size

TEMPLATE_FOLDER = "templates"
_OURS = Path(__file__).resolve().parent / TEMPLATE_FOLDER


class _CourseLoader(jinja2.BaseLoader):
    """Reads a course's files however they were saved. What it reads ends up on pages, so it follows no link out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        path = self._folder.joinpath(*jinja2.loaders.split_template_path(template))
        if not path.is_file():
            raise jinja2.TemplateNotFound(template)
        if not path.resolve().is_relative_to(self._folder.resolve()):
            raise InputError(Diagnostic(f"is a link out of {TEMPLATE_FOLDER}/", str(path), fix="put a copy there"))
        return decode(path.read_bytes()), str(path), lambda: True


def environment(set_root: Path | None) -> jinja2.Environment:
    """Templates get `css(name)`, and the filters `counted`, `highlight`, `points`, `seconds` and `size`."""
    ours = jinja2.FileSystemLoader(_OURS)
    course = [_CourseLoader(set_root / TEMPLATE_FOLDER)] if set_root else []
    loader = jinja2.ChoiceLoader([jinja2.PrefixLoader({"judge": ours}), *course, ours])
    pages = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )

    @cache
    def css(name: str) -> Markup:
        """A stylesheet, ready for a <style> element. It is no template, since CSS may well hold `{#`."""
        try:
            text, filename, _ = loader.get_source(pages, name)
        except jinja2.TemplateNotFound:
            return Markup()
        return Markup(_compact(text) if _is_ours(filename) else text.replace("</", "<\\/"))

    pages.globals["css"] = css
    pages.filters.update(counted=counted, highlight=highlight, points=points, seconds=show_seconds, size=show_size)
    return pages


def render(pages: jinja2.Environment, template: str, /, **values: object) -> str:
    """Fill a template. A mistake in a course's own template is the user's, and is given with its file and line."""
    try:
        return pages.get_template(template).render(values)
    except Exception as error:
        if isinstance(error, InputError) and error.diagnostics[0].file:
            raise
        # Jinja rewrites tracebacks so that their frames name templates and their lines.
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if _is_course_template(frame.filename)]
        if not theirs:
            raise
        raise InputError(_template_mistake(error, theirs[-1])) from None


def _template_mistake(error: Exception, frame: traceback.FrameSummary) -> Diagnostic:
    if isinstance(error, InputError):
        message, fix = error.diagnostics[0].message, error.diagnostics[0].fix
    elif isinstance(error, RecursionError):
        message, fix = "the template extends or includes itself", 'name the built-in one, as in "judge/base.html"'
    elif isinstance(error, jinja2.TemplateNotFound):
        message, fix = f"there is no template {error.name}", f"names are relative to {TEMPLATE_FOLDER}/"
    else:
        message = f"the template fails: {getattr(error, 'message', None) or error}"
        fix = "mend it, or remove it to use the built-in one"
    return Diagnostic(message, frame.filename, frame.lineno or 0, fix=fix)


def _is_course_template(filename: str) -> bool:
    return TEMPLATE_FOLDER in Path(filename).parts and not _is_ours(filename) and not filename.endswith(".py")


def _is_ours(filename: str | None) -> bool:
    return Path(filename or "").is_relative_to(_OURS)


def _compact(text: str) -> str:
    """Our CSS without comments and spare white space. It is not safe for CSS in general."""
    text = re.sub(r"\s+", " ", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL))
    return re.sub(r" ?([{};]) ?|([:,]) ", r"\1\2", text).replace(";}", "}").strip()
