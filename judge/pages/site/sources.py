"""Reads and checks every file of the problem set that goes into the site.

A file must lie in a public place, both by its name and after links are followed, and must be neither private nor
among the grades. Pictures and documents are checked by their content as well as their name.
"""

import difflib
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from judge.course.coursefile import Course
from judge.course.layout import FOLDERS, GRADES, ProblemSet
from judge.course.public import PrivateFiles, Public
from judge.model.problem import Problem
from judge.model.units import MIB, show_size
from judge.pages.errors import mistake

MAX_FILE_BYTES = 100 * MIB  # GitHub takes no larger file
MAX_TEXT_BYTES = 1 * MIB
STATEMENT_FILE = "statement.md"
PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_USE_A_COPY = "leave it out, or use a copy if students are meant to have it"
_BITMAP = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftypavi", re.DOTALL)
_REMOTE = re.compile(r"""(?:url\(|@import)\s*["']?\s*(?:https?:)?//""", re.IGNORECASE)


def site_path(*parts: str) -> str:
    """A path in the site. GitHub Pages leaves out names that start with _, # or ~, so these get a dash in front."""
    path = "/".join(parts)
    if re.search("[\x00-\x1f\ud800-\udfff]", path):
        raise mistake(f"the name {path!r} cannot be part of a web address", "rename it")
    return re.sub(r"(^|/)(?=[-_#~])", r"\1-", path)


class SiteSources:
    def __init__(self, problem_set: ProblemSet, problems: Sequence[Problem], course: Course, public: Public) -> None:
        self.root = problem_set.root
        self.unreleased = [name for name in public.withheld if name not in course.drafts]
        self._private = PrivateFiles(problem_set, problems, public.withheld)
        self._secret = _real(problem_set.secret_file)
        self._grades = _real(problem_set.root / GRADES)
        self._withheld: dict[Path, str] = {}  # the problems that are not published, by their folders
        for name in public.withheld:
            for folder in (problem_set.problem_folder(name), problem_set.sample_folder(name).parent):
                self._withheld |= {folder: name, _real(folder): name}
        # Each public folder, and where its files go. A problem's folder may itself be a link into a shared library.
        self._homes = {problem.folder: f"files/{problem.name}" for problem in problems}
        samples = {problem_set.sample_folder(problem.name): f"samples/{problem.name}" for problem in problems}
        self._real_samples = {_real(folder.parent) / folder.name for folder in samples}
        self._real_homes = {_real(folder) for folder in self._homes} | self._real_samples
        self._homes |= samples
        self._texts = [problem.folder / STATEMENT_FILE for problem in problems]
        self._texts += [path for folder in samples for path in folder.glob("*.md")]

    def address(self, path: Path) -> str:
        """Where a file goes in the site."""
        path = Path(os.path.normpath(path))
        for folder in path.parents:
            if folder in self._homes:
                return site_path(self._homes[folder], path.relative_to(folder).as_posix())
        if not self._is_shared(path):
            raise mistake(f"{self.name(path)} lies outside the published folders", "move it to the problem's folder")
        return site_path("shared", path.relative_to(self.root).as_posix())

    def read(self, path: Path, *, within: Path | None = None, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        """A public file's bytes. `within` narrows the public places to one folder."""
        self.require_public(path, within)
        try:
            if path.stat().st_size > max_bytes:
                raise mistake(f"{self.name(path)} is larger than {show_size(max_bytes)}", "make it smaller")
            return path.read_bytes()
        except OSError as error:
            raise mistake(f"{self.name(path)} cannot be read ({error.strerror})") from None

    def require_public(self, path: Path, within: Path | None = None) -> None:
        real = _real(path)
        if not os.path.isfile(real):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise mistake(f"there is no file {self.name(path)}", _nearest(path))
        self._refuse_grades(path)
        # A spec may score the samples too, and that does not hide them.
        if not (real.parent in self._real_samples and real.stat().st_nlink == 1):
            self.refuse_private(path)
        homes = {_real(within)} if within else self._real_homes
        home = next((folder for folder in real.parents if folder in homes), None)
        if home is None and (within or not self._is_shared(real)):
            where = self.name(within) if within else "the published folders"
            raise mistake(f"{self.name(path)} leads out of {where}", "put a copy in the problem's folder")
        if any(part.startswith(".") for part in real.relative_to(home or self.root).parts):
            raise mistake(f"{self.name(path)} is a dot file or lies in a dot folder", "give it a plain name")

    def refuse_private(self, path: Path) -> None:
        self._refuse_grades(path)
        if (name := self.withheld_problem(path)) in self.unreleased:
            raise mistake(f"{self.name(path)} is part of {name}, which is not released yet", _USE_A_COPY)
        if kind := self._private.kind(path):
            raise mistake(f"{self.name(path)} is {kind}, which is never published", _USE_A_COPY)

    def refuse_text_source(self, path: Path) -> None:
        """A statement or an explanation is published as a page alone, since its source holds the comments."""
        if _identity(path) in self._text_identities:
            message = f"{self.name(path)} is the source of a page, with your comments, which is never published"
            raise mistake(message, _USE_A_COPY)

    @cached_property
    def _text_identities(self) -> set[tuple[int, int]]:
        return set(filter(None, map(_identity, self._texts)))

    def check_test_data(self, path: Path) -> None:
        """For a file of a shown test, which may be any that its spec names but these."""
        self._refuse_grades(path)
        self.refuse_text_source(path)
        if self.withheld_problem(path) or _real(path) == self._secret:
            self.refuse_private(path)

    def withheld_problem(self, path: Path) -> str:
        """The draft or unreleased problem that a path belongs to, if any."""
        real = _real(path)
        for place in (path, *path.parents, real, *real.parents):
            if place in self._withheld:
                return self._withheld[place]
        return ""

    def _refuse_grades(self, path: Path) -> None:
        """The folder is large, so it is searched only for a file that has several names."""
        is_grade = _real(path).is_relative_to(self._grades) or path.is_relative_to(self.root / GRADES)
        if not is_grade and os.path.isfile(path) and path.stat().st_nlink > 1:  # noqa: PTH113
            is_grade = any(other.is_file() and other.samefile(path) for other in self._grades.rglob("*"))
        if is_grade:
            raise mistake(f"{self.name(path)} lies in {GRADES}/, which is never published", "leave it out")

    def name(self, path: Path) -> str:
        return os.path.relpath(path, self.root)

    def _is_shared(self, path: Path) -> bool:
        """In the set, but in none of the folders that the judge gives a meaning to."""
        return self.root in path.parents and path.relative_to(self.root).parts[0].lower() not in FOLDERS


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, it does not raise on a ring of links."""
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _nearest(path: Path) -> str:
    try:
        names = {entry.name.lower(): entry.name for entry in path.parent.iterdir() if entry.is_file()}
    except OSError:
        names = {}
    if close := difflib.get_close_matches(path.name.lower(), names, n=1):
        return f"did you mean {names[close[0]]}?"
    return "check its name and folder"


def media_fault(suffix: str, data: bytes) -> str:
    """Why a picture or a PDF cannot be published, as the rest of a sentence. Empty if it can."""
    if suffix == ".svg":
        return _svg_fault(data)
    if suffix == ".pdf":
        return "" if b"%PDF-" in data[:1024] else "is not a PDF"
    return "" if _BITMAP.match(data) else "is not a picture that browsers can show"


def is_unsized(svg: bytes) -> bool:
    """Whether a well-formed SVG leaves its size to the page. A percentage does."""
    root = ElementTree.fromstring(svg)
    return not any(re.fullmatch(r"[\d.]+[a-z]*", root.get(side, "").strip()) for side in ("width", "height"))


def _svg_fault(data: bytes) -> str:
    """<img> keeps an SVG from running script or loading files, but a reader can also open it on its own."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        return f"is not well-formed SVG ({error})"
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        return 'does not start with <svg xmlns="http://www.w3.org/2000/svg">'
    for element in root.iter():
        tag = _local(element.tag)
        values = {_local(name): re.sub(r"\s", "", value).lower() for name, value in element.attrib.items()}
        if tag in ("script", "iframe") or any(n.startswith("on") or "javascript:" in v for n, v in values.items()):
            return "holds a script"
        loaded = values.get("src") or values.get("data") or (values.get("href", "") if tag != "a" else "")
        styles = " ".join([*values.values(), element.text or "" if tag == "style" else ""])
        if loaded.startswith(("http:", "https:", "//")) or _REMOTE.search(styles):
            return "loads a file from another host"
    return ""


def _local(name: str) -> str:
    return name.rpartition("}")[2].lower()
