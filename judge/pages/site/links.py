"""Turns the addresses in Markdown into addresses in the site, and gathers the files that they name.

All pages lie in the site's top folder and every address is relative, so the site works from any place.
"""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize
from urllib.parse import quote, unquote

from judge.model.errors import Warn, suggest
from judge.pages.errors import ErrorCollector, SourceLocation, mistake
from judge.pages.site.sources import PICTURES, STATEMENT_FILE, SiteSources, is_unsized, media_fault, site_path

INDEX, BOOKLET, CALENDAR = "index.html", "booklet.html", "calendar.ics"
GUIDE = "how-to-check.html"
OUTWARD = re.compile(r"(https?|ftp|mailto|tel):", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_HOST = re.compile(r"(www\.[\w.-]+|[\w.-]+\.(com|org|net|edu|gov|io))([/?#]|$)", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=%\s]*", re.IGNORECASE)


def download_address(problem: str) -> str:
    return site_path("downloads", f"{problem}.zip")


class SiteLinks:
    def __init__(self, sources: SiteSources, pages: Mapping[Path, str], warn: Warn) -> None:
        """`pages` maps each published problem's folder to its page."""
        self.files: dict[str, bytes] = {}  # by address
        self.anchors: dict[str, set[str]] = defaultdict(set)  # by page
        self._sources = sources
        self._pages = pages
        self._warn = warn
        self._wanted: list[tuple[str, str, SourceLocation]] = []

    def offer(self, path: Path, data: bytes) -> str:
        """Publish a sample or a handout. From now on, text may link to it."""
        address = self._sources.address(path)
        self.files[address] = data
        return quote(address)

    def image(self, url: str, folder: Path) -> str:
        if _EMBEDDED.fullmatch(url):
            return url
        if _SCHEME.match(url) or url.startswith("//"):
            fix = "save it in the problem's folder, so that the site needs no other host"
            raise mistake(f"the image {url[:100]} is not a file of the problem set", fix)
        path, _ = _split(url, folder)
        self._sources.require_public(path)
        if path.suffix.lower() not in PICTURES:
            raise mistake(f"{self._sources.name(path)} is not a picture", "use SVG, PNG, JPEG, GIF, WebP or AVIF")
        return self._media(path)

    def is_unsized(self, url: str) -> bool:
        """Whether an address that `image` gave names an SVG with neither a width nor a height."""
        data = self.files.get(unquote(url))
        return data is not None and url.lower().endswith(".svg") and is_unsized(data)

    def link(self, url: str, place: SourceLocation, page: str) -> str:
        """The address for a link that stands at `place` and is shown on `page`.

        It is empty for a link into an unreleased problem. Such a link is no mistake, since it will work one day.
        """
        if OUTWARD.match(url):
            return url
        if url.startswith("//"):
            return f"https:{url}"
        if _SCHEME.match(url):
            raise mistake(f"cannot link to {url[:100]}", "link to a file of the problem, or to an https: address")
        path, fragment = _split(url, place.file.parent)
        tail = f"#{quote(fragment)}" if fragment else ""
        target = page if url.startswith("#") or not url else self._page(path, url)
        if target is None:
            if name := self._unreleased_problem(path, url):
                message = f"{name} is not released yet, so the words of this link are published without the link"
                self._warn(place.diagnostic(message, "check that they give nothing away"))
                return ""
            if _HOST.match(url) and not os.path.lexists(path):
                raise mistake(f"there is no file {url[:100]}", f"for another site, write https://{url[:100]}")
            return self._file(path) + (f"#{url.partition('#')[2]}" if fragment else "")
        if fragment:
            self._wanted.append((target, fragment, place))
        return tail if target == page and tail else quote(target) + tail

    def check_anchors(self, errors: ErrorCollector) -> None:
        """Call it once every page has been made."""
        for page, fragment, place in self._wanted:
            if fragment not in self.anchors[page]:
                fix = suggest(fragment, sorted(self.anchors[page]))
                errors.add(place.diagnostic(f"{page} has no heading #{fragment}", fix))

    def _page(self, path: Path, url: str) -> str | None:
        """A page is named by its problem's folder, by its statement, or as the site names it."""
        name = unquote(url.partition("#")[0])
        is_ours = name in (INDEX, BOOKLET, GUIDE, *self._pages.values()) or (name == CALENDAR and name in self.files)
        if is_ours and not path.exists():
            return name
        return self._pages.get(path.parent if path.name == STATEMENT_FILE else path)

    def _unreleased_problem(self, path: Path, url: str) -> str:
        """The one that a link leads to, by one of its files or by the name that its page will have."""
        page = unquote(url.partition("#")[0])
        for name in self._sources.unreleased:
            if page == site_path(f"{name}.html") and not path.exists():
                return name
        owner = self._sources.withheld_problem(path)
        return owner if owner in self._sources.unreleased else ""

    def _file(self, path: Path) -> str:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            self._sources.refuse_private(path)
            raise mistake(f"{self._sources.name(path)} is a folder", "link to a file")
        self._sources.require_public(path)
        if (address := self._sources.address(path)) in self.files:
            return quote(address)
        if path.suffix.lower() not in (*PICTURES, ".pdf"):
            own = any(folder in self._pages for folder in path.parents)
            how = "list it" if own else "link to a copy in the problem's folder, and list that"
            raise mistake(f"{self._sources.name(path)} is not published", f"{how} under attachments in problem.yaml")
        return self._media(path)

    def _media(self, path: Path) -> str:
        data = self._sources.read(path)
        if fault := media_fault(path.suffix.lower(), data):
            raise mistake(f"{self._sources.name(path)} {fault}", "save it again as a plain picture or document")
        return self.offer(path, data)


def _split(url: str, folder: Path) -> tuple[Path, str]:
    """The file that a relative address names, and its fragment."""
    before, _, fragment = url.partition("#")
    name = unquote(before.partition("?")[0]).replace("\\", "/").replace("\0", "\ufffd")
    if name.startswith("/"):
        raise mistake(f"{name[:100]} is an absolute path", "write it relative to this file")
    # macOS spells an accent in a file's name as a character of its own.
    paths = [Path(os.path.normpath(folder / form)) for form in (name, normalize("NFC", name), normalize("NFD", name))]
    return next(filter(os.path.lexists, paths), paths[0]), normalize("NFC", unquote(fragment))
