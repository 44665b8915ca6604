"""Gathers what one problem's page shows, and the files that go with it."""

import io
import os
import re
import zipfile
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup, escape
from msgspec import Struct
from msgspec.structs import replace

from judge.course.spec import SPEC_FILE, matching_files, split_command
from judge.files.yamlfile import Document
from judge.languages.catalog import Catalog
from judge.model.problem import Problem, Spec
from judge.model.text import clean, decode, unicode_encoding
from judge.pages.markdown.prose import Prose, ProseWriter
from judge.pages.site import rules
from judge.pages.site.content import ShownGroup, ShownProblem, ShownSample
from judge.pages.site.findings import Findings, Place, mistake
from judge.pages.site.links import STATEMENT_FILE, Links
from judge.pages.site.listing import Listing, dialogue, listing
from judge.pages.site.samples import Case
from judge.pages.site.sources import MAX_TEXT_BYTES, Sources, site_path

_PDF_STATEMENT = "statement.pdf"


class Workshop(Struct, frozen=True, kw_only=True):
    """What the problems of one build share."""

    drafts: frozenset[str]
    catalog: Catalog
    sources: Sources
    links: Links
    findings: Findings


class ProblemReader:
    def __init__(self, workshop: Workshop, problem: Problem, page: str, cases: list[Case]) -> None:
        self._shop = workshop
        self._problem = problem
        self._page = page
        self._title = "" if problem.title == problem.name else problem.title  # the statement may know a better one
        self._zipped: dict[str, bytes] = {}
        # Files are offered before any text is read, since every text may link to them.
        self._starter = self._handouts("starter", self._starter_files())
        attached = [path for pattern in problem.attachments for path in matching_files(problem.folder, pattern)]
        self._attachments = self._handouts("attachments", attached)
        self._cases = {case.path: self._sample(case) for case in cases}

    def shown(self) -> ShownProblem:
        problem = self._problem
        statement = self._statement()
        return ShownProblem(
            name=problem.name,
            title=self._title or statement.heading.striptags() or problem.name,
            href=quote(self._page),
            draft=problem.name in self._shop.drafts,
            limits=problem.limits,
            points=problem.max_score,
            comparison=rules.comparison_name(problem),
            answer_label=rules.answer_label(problem),
            statement=statement,
            judging=tuple(map(_with_code, rules.judging(problem, self._shop.catalog))),
            samples=tuple(self._explained(path, sample) for path, sample in self._cases.items()),
            groups=tuple(ShownGroup(group.name, group.points, rules.group_rule(group)) for group in problem.groups),
            starter=self._starter,
            attachments=self._attachments,
            download=self._download(),
        )

    def _starter_files(self) -> list[Path]:
        if self._problem.starter is None:
            return []
        path, _ = split_command(self._problem.folder, self._problem.starter)
        return matching_files(path, "**/*") if path.is_dir() else [path]

    def _handouts(self, key: str, paths: list[Path]) -> tuple[Listing, ...]:
        folder = self._problem.folder
        if not paths:
            return ()
        place = Place(folder / SPEC_FILE, Document(folder / SPEC_FILE, Spec).error((key,), "").diagnostics[0].line, key)
        handouts = []
        for path in paths:
            name = os.path.relpath(path, folder)
            if name in self._zipped or path.parent.name == "__pycache__":
                continue
            with self._shop.findings.at(place):
                data = self._shop.sources.read(path, within=folder)
                if name.startswith("../"):
                    raise mistake(f"{name} is outside the problem's folder", "put a copy there")
                is_code = key == "starter" and (b"\0" not in data or unicode_encoding(data))
                data = self._zipped[name] = clean(data) if is_code else data
                href = self._shop.links.offer(path, data)
                if is_code:
                    language = self._shop.catalog.for_file(path.name)
                    handouts.append(listing(name, href, decode(data).encode(), language.lexer if language else ""))
                else:
                    handouts.append(Listing(name=name, href=href, size=len(data)))
        return tuple(handouts)

    def _sample(self, case: Case) -> ShownSample:
        name, given = case.path.stem, self._sample_file(case.path, case.data)
        if case.answer is None:
            turns = dialogue(decode(case.data), Place(case.path, 1), self._shop.findings)
            return ShownSample(name=name, dialogue=turns)
        picture = site_path("pictures", self._problem.name, f"{name}.svg") if case.picture else ""
        if picture:
            self._shop.links.files[picture] = case.picture
        answer = self._sample_file(case.path.with_suffix(".ans"), case.answer)
        return ShownSample(name=name, input=given, output=answer, picture=quote(picture))

    def _sample_file(self, path: Path, data: bytes) -> Listing:
        self._zipped[f"samples/{path.name}"] = data
        return listing(path.name, self._shop.links.offer(path, data), data)

    def _explained(self, path: Path, sample: ShownSample) -> ShownSample:
        notes = path.with_suffix(".md")
        return replace(sample, explanation=self._prose(notes, None, 4)) if os.path.lexists(notes) else sample

    def _statement(self) -> Prose:
        path, pdf = self._problem.folder / STATEMENT_FILE, self._problem.folder / _PDF_STATEMENT
        if os.path.lexists(path):
            return self._prose(path, self._title, 2)
        if pdf.exists():
            text = f"[Read the statement (PDF)]({_PDF_STATEMENT})"
            return ProseWriter(text, Place(pdf), self._page, self._shop.links, self._shop.findings).render()
        self._shop.findings.warnings.append(Place(path).diagnostic("is missing, so the page has no statement", ""))
        return Prose()

    def _prose(self, path: Path, title: str | None, top_level: int) -> Prose:
        shop = self._shop
        with shop.findings.at(Place(path)):
            data = shop.sources.read(path, most=MAX_TEXT_BYTES)
            if (text := decode(data)).encode() != clean(data):
                fix = "if its letters look wrong, save it as UTF-8"
                shop.findings.warnings.append(Place(path).diagnostic("was read as Windows-1252", fix))
            writer = ProseWriter(text, Place(path, 1), self._page, shop.links, shop.findings)
            return writer.render(title=title, top_level=top_level)
        return Prose()

    def _download(self) -> Listing | None:
        if not self._zipped:
            return None
        name = f"{self._problem.name}.zip"
        address = site_path("downloads", name)
        data = self._shop.links.files[address] = _zip(self._problem.name, self._zipped)
        return Listing(name=name, href=quote(address), size=len(data))


def _with_code(sentence: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def _zip(folder: str, files: dict[str, bytes]) -> bytes:
    """Undated, and not compressed either, since versions of zlib differ in their output."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{folder}/{name}")
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data)
    return buffer.getvalue()
