"""Makes statement.md of one of a package's statements, and brings along the pictures that it shows."""

import posixpath
import re
from urllib.parse import unquote

from judge.authoring.draft import Draft
from judge.kattis.exporting.statement import RULES_END, RULES_START
from judge.kattis.format import file_name
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.latex.macros import TooLarge, expand_macros
from judge.kattis.latex.to_markdown import to_markdown

_STATEMENT = re.compile(r"(?:problem_)?statement/problem(?:\.([\w-]+))?\.(md|tex|pdf)|problem()\.(pdf)")
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")
_MARKDOWN_PICTURE = re.compile(r"""(!\[(?:[^\[\]]|\[[^\[\]]*\])*\]\(<?|<img\s[^<>]*?src=["'])([^\s"'<>()]+)""")


def copy_statement(
    package: Package, metadata: PackageMetadata, draft: Draft, language: str, appendix: str, *, exported: bool
) -> str:
    """Writes the statement, with `appendix` at its end, and returns the title.

    `exported`: it is as `judge export` wrote it, with rules at its end that our page shows by itself.
    """
    spoken = {}  # each statement's language
    for path in package.under(""):
        if match := _STATEMENT.fullmatch(path):
            spoken[path] = match[1] or "en"
    ranked = sorted(spoken, key=lambda path: _rank(path, spoken[path], language))
    titles = metadata.titles
    title = titles.get(spoken[ranked[0]] if ranked else "en") or next(iter(titles.values()), "")
    if not ranked:
        package.note("the package has no statement")
        return title
    for other in ranked[1:]:
        package.leave_out(other, "a problem has one statement")
    path = ranked[0]
    if path.endswith(".pdf"):
        draft.write("statement.pdf", package.read(path))
        return title
    source = _StatementFolder(package, draft, posixpath.dirname(path))
    if path.endswith(".md"):
        text = re.sub(r"\{\{(nextsample|remainingsamples)\}\}", "", metadata.expand(package.text(path)))
        text = _MARKDOWN_PICTURE.sub(lambda match: match[1] + (source.picture(unquote(match[2])) or match[2]), text)
    else:
        try:
            tex = package.text(path)
            if exported:
                tex = re.sub(f"(?ms)^{RULES_START}$.*?^{RULES_END}$", "", tex)
            tex = expand_macros(tex, source.text, metadata.constants)
            converted = to_markdown(metadata.expand(tex), source.picture)
        except (TooLarge, RecursionError):
            package.leave_out(path, "its LaTeX is too large or too deeply nested to convert")
            return title
        text = converted.text
        title = title or converted.title
        if converted.lost:
            package.note(f"not converted in {path}: {', '.join(converted.lost)}")
    sections = (text.strip(), appendix, _escaped(metadata.credit))
    draft.write("statement.md", "\n\n".join(filter(None, sections)) + "\n")
    return title


def _rank(path: str, language: str, course_language: str) -> tuple[bool, bool, int]:
    """Sorts statements: the course's language first, then English; within a language Markdown, LaTeX, then PDF."""
    form = (".md", ".tex", ".pdf").index(posixpath.splitext(path)[1])
    return language != course_language, language != "en", form


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>$])", r"\\\1", text)


class _StatementFolder:
    """Finds the files that a statement includes, and copies its pictures."""

    def __init__(self, package: Package, draft: Draft, folder: str) -> None:
        self._package = package
        self._draft = draft
        self._folder = folder

    def text(self, name: str) -> str | None:
        path = self._find(name, (".tex",))
        return self._package.text(path) if path else None

    def picture(self, name: str) -> str | None:
        """Copies a picture and returns its new address. One that a browser can show is preferred to a PDF."""
        path = self._find(name.removesuffix(".pdf"), (*_PICTURES, ".pdf"))
        if path is None or not path.lower().endswith((*_PICTURES, ".pdf")):
            return None
        target = f"figures/{file_name(path.removeprefix(f'{self._folder}/'))}"
        self._draft.write(target, self._package.read(path))
        return target

    def _find(self, name: str, suffixes: tuple[str, ...]) -> str | None:
        """Nothing but a picture of a sample may come from outside the statement's folder, as this is published."""
        path = posixpath.normpath(posixpath.join(self._folder, name.strip()))
        if not path.startswith((f"{self._folder}/", "data/sample/", "attachments/")):
            return None
        return next((path + suffix for suffix in ("", *suffixes) if path + suffix in self._package), None)
