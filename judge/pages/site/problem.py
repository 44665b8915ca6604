"""Gathers what one problem's page shows, and the files that go with it."""

import io
import os
import re
import zipfile
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup, escape
from msgspec import Struct
from msgspec.structs import replace

from judge.course.public import Public
from judge.course.spec import matching_files, spec_path, split_command
from judge.files.junk import is_tool_folder
from judge.files.yamlfile import Document
from judge.languages.catalog import Catalog
from judge.model.errors import Warn
from judge.model.problem import Group, Problem, Spec
from judge.model.text import clean, decode, listed, unicode_encoding
from judge.pages.errors import ErrorCollector, SourceLocation, mistake
from judge.pages.markdown.formulas import Formulas
from judge.pages.markdown.labels import has_formula, label_html, label_words
from judge.pages.markdown.prose import Prose, ProseWriter
from judge.pages.site import rules
from judge.pages.site.content import (
    DialogueTurn,
    ShownAssignment,
    ShownFile,
    ShownGroup,
    ShownPractice,
    ShownProblem,
    ShownSample,
    listing,
)
from judge.pages.site.links import SiteLinks, download_address
from judge.pages.site.practice import shown_practice, takes_python
from judge.pages.site.shown_tests import PublicTests, ShownTestReader
from judge.pages.site.sources import MAX_TEXT_BYTES, STATEMENT_FILE, SiteSources, site_path

_PDF_STATEMENT = "statement.pdf"


class SampleCase(Struct, frozen=True):
    path: Path
    data: bytes  # the input; in an interactive problem, the dialogue
    answer: bytes | None = None
    picture: bytes = b""


class ProblemData(Struct, frozen=True):
    """A problem with its public test data, which may have taken the problem's programs to make."""

    problem: Problem
    samples: list[SampleCase]
    tests: PublicTests = PublicTests()
    kit: dict[str, bytes] = {}  # check.py and what it needs, by path


class SiteContext(Struct, frozen=True, kw_only=True):
    """What the problems of one build share."""

    drafts: frozenset[str]
    public: Public
    assignments: dict[str, ShownAssignment]  # by problem
    catalog: Catalog
    sources: SiteSources
    links: SiteLinks
    errors: ErrorCollector
    warn: Warn
    worker: str = ""  # the address of the script that runs Python, if the site has editors


class ProblemReader:
    def __init__(self, context: SiteContext, data: ProblemData, page: str) -> None:
        problem = data.problem
        self._context = context
        self._problem = problem
        self._page = page
        is_titled = problem.title != problem.name or self._spec.value.title
        self._title = problem.title if is_titled else ""  # the statement may know a better one
        self._kit = data.kit
        self._example = next((case.data for case in data.samples if case.answer is not None), b"")
        self._zipped: dict[str, bytes] = {}
        self._lexer = context.catalog.get(problem.library_language).lexer if problem.library else ""
        self._tests = ShownTestReader(problem, data.tests, context.links, self._lexer)
        # Files are offered before any text is read, since every text may link to them.
        self._starter = self._handouts("starter", self._starter_files())
        attached = [path for pattern in problem.attachments for path in matching_files(problem.folder, pattern)]
        self._attachments = self._handouts("attachments", attached)
        self._cases = {case.path: self._sample(case) for case in data.samples}

    def shown(self) -> ShownProblem:
        problem = self._problem
        statement = self._statement()
        groups = tuple(map(self._group, problem.groups))
        title, title_html = self._titles(statement)
        shown = ShownProblem(
            name=problem.name,
            title=title,
            title_html=title_html,
            href=quote(self._page),
            draft=problem.name in self._context.drafts,
            assignment=self._context.assignments.get(problem.name),
            limits=problem.limits,
            points=problem.max_score,
            comparison=rules.comparison_name(problem),
            library=problem.library or "",
            input_label=rules.input_label(problem),
            answer_label=rules.answer_label(problem),
            statement=statement,
            judging=tuple(map(_with_code, rules.judging(problem, self._context.catalog))),
            samples=tuple(self._explained(path, sample) for path, sample in self._cases.items()),
            groups=groups,
            starter=self._starter,
            attachments=self._attachments,
            download=self._download(),
            download_contents=self._download_contents(),
            practice=self._practice(),
        )
        self._warn_of_losses(shown)
        return shown

    @cached_property
    def _spec(self) -> Document[Spec]:
        """Read again, since a Problem keeps no line numbers."""
        return Document(spec_path(self._problem.folder), Spec)

    def _place(self, key: str) -> SourceLocation:
        return SourceLocation(self._spec.path, self._spec.line(key), key)

    def _titles(self, statement: Prose) -> tuple[str, Markup]:
        """The title as plain words, and with its formulas."""
        if statement.heading:
            return statement.heading_words, Markup(re.sub(r"</?a\b[^>]*>", "", statement.heading))  # it becomes a link
        title = self._problem.title
        if has_formula(title):
            with self._context.errors.at(self._place("title")):
                return label_words(title), label_html(title, Formulas())
        return title, escape(title)

    def _warn_of_losses(self, shown: ShownProblem) -> None:
        """What the page shows raw, and what paper cannot hold."""
        tests = [test for group in shown.groups for test in group.tests]
        names = [group.name for group in shown.groups] + [test.name for test in tests]
        for name in filter(has_formula, names):
            message = f"the formula in the name {name} is shown as it is typed"
            self._context.warn(self._place("groups").diagnostic(message, "write the name in plain words"))
        files = [file for sample in shown.samples for file in (sample.input, sample.output) if file]
        files += [*shown.starter, *(part.file for test in tests for part in (*test.given, *test.expected))]
        if cut := [file.name for file in files if file.is_cut_on_paper]:
            message = f"the printed booklet has only the start of {listed(cut, 3)}"
            fix = "shorten what students need on paper"
            self._context.warn(SourceLocation(self._problem.folder).diagnostic(message, fix))

    def _group(self, group: Group) -> ShownGroup:
        tests = self._tests.tests(group.name)
        is_shown = self._context.public.shows_tests(self._problem, group.name)
        return ShownGroup(
            name=group.name,
            points=group.points,
            rule=rules.group_rule(group),
            visibility=rules.visibility(self._problem, group, is_shown=is_shown),
            tests=tests,
            more_tests=self._tests.count(group.name) - len(tests),
        )

    def _starter_files(self) -> list[Path]:
        if self._problem.starter is None:
            return []
        path, _ = split_command(self._problem.folder, self._problem.starter)
        return matching_files(path, "**/*") if path.is_dir() else [path]

    def _handouts(self, key: str, paths: list[Path]) -> tuple[ShownFile, ...]:
        folder = self._problem.folder
        if not paths:
            return ()
        place = self._place(key)
        handouts = []
        for path in paths:
            name = os.path.relpath(path, folder)
            if name in self._zipped or _is_tool_output(name):
                continue
            with self._context.errors.at(place):
                handouts.append(self._handout(path, name, is_starter=key == "starter"))
        return tuple(handouts)

    def _handout(self, path: Path, name: str, *, is_starter: bool) -> ShownFile:
        data = self._context.sources.read(path, within=self._problem.folder)
        self._context.sources.refuse_text_source(path)
        if name.startswith("../"):
            raise mistake(f"{name} is outside the problem's folder", "put a copy there")
        if name.partition("/")[0].casefold() in {own.partition("/")[0] for own in self._kit}:
            raise mistake(f"{name} would collide with the students' checking kit in the download", "rename it")
        is_code = is_starter and (b"\0" not in data or unicode_encoding(data))
        if is_code:
            data = clean(data)
        self._zipped[name] = data
        href = self._context.links.offer(path, data)
        if not is_code:
            return ShownFile(name=name, href=href, size=len(data))
        language = self._context.catalog.for_file(path.name)
        return listing(name, href, decode(data).encode(), language.lexer if language else "")

    def _sample(self, case: SampleCase) -> ShownSample:
        name, given = case.path.stem, self._sample_file(case.path, case.data, self._lexer)
        if case.answer is None:
            turns = _dialogue(decode(case.data), SourceLocation(case.path, 1), self._context.errors)
            return ShownSample(name=name, dialogue=turns)
        picture = site_path("pictures", self._problem.name, f"{name}.svg") if case.picture else ""
        if picture:
            self._context.links.files[picture] = case.picture
        answer = self._sample_file(case.path.with_suffix(".ans"), case.answer)
        return ShownSample(name=name, input=given, output=answer, picture=quote(picture))

    def _sample_file(self, path: Path, data: bytes, lexer: str = "") -> ShownFile:
        self._zipped[f"samples/{path.name}"] = data
        return listing(path.name, self._context.links.offer(path, data), data, lexer)

    def _explained(self, path: Path, sample: ShownSample) -> ShownSample:
        notes = path.with_suffix(".md")
        return replace(sample, explanation=self._prose(notes, None, 4)) if os.path.lexists(notes) else sample

    def _statement(self) -> Prose:
        path, pdf = self._problem.folder / STATEMENT_FILE, self._problem.folder / _PDF_STATEMENT
        if os.path.lexists(path):
            return self._prose(path, self._title, 2)
        if pdf.exists():
            fix = f"print it beside the booklet, or write {STATEMENT_FILE}"
            self._context.warn(SourceLocation(pdf).diagnostic("is linked, so the printed booklet lacks it", fix))
            text = f"[Read the statement (PDF)]({_PDF_STATEMENT})"
            return self._writer(text, SourceLocation(pdf)).render()
        self._context.warn(SourceLocation(path).diagnostic("is missing, so the page has no statement", ""))
        return Prose()

    def _prose(self, path: Path, title: str | None, top_level: int) -> Prose:
        with self._context.errors.at(SourceLocation(path)):
            data = self._context.sources.read(path, max_bytes=MAX_TEXT_BYTES)
            text = decode(data)
            if text.encode() != clean(data):
                fix = "if its letters look wrong, save it as UTF-8"
                self._context.warn(SourceLocation(path).diagnostic("was read as Windows-1252", fix))
            return self._writer(text, SourceLocation(path, 1)).render(title=title, top_level=top_level)
        return Prose()

    def _writer(self, text: str, place: SourceLocation) -> ProseWriter:
        return ProseWriter(text, place, self._page, self._context.links, self._context.errors, self._context.warn)

    def _practice(self) -> ShownPractice | None:
        if not (self._context.worker and takes_python(self._problem, self._context.catalog)):
            return None
        starter = {file.name: self._zipped[file.name] for file in self._starter}
        return shown_practice(self._problem, self._context.worker, starter, self._example)

    def _download(self) -> ShownFile | None:
        files = self._tests.zipped | self._zipped | self._kit
        if not files:
            return None
        name = f"{self._problem.name}.zip"
        address = download_address(self._problem.name)
        data = self._context.links.files[address] = _zip(self._problem.name, files)
        return ShownFile(name=name, href=quote(address), size=len(data))

    def _download_contents(self) -> str:
        parts = {
            "the samples": self._cases,
            "the shown tests": self._tests.zipped,
            "the files above": self._starter or self._attachments,
            "check.py, which tries your program on the public tests": self._kit,
        }
        present = [words for words, files in parts.items() if files]
        return rules.in_words(present, "and") if present else ""


def _dialogue(text: str, place: SourceLocation, errors: ErrorCollector) -> tuple[DialogueTurn, ...]:
    """Reads an .interaction file: `>` starts a line from the submission, and `<` one from the judge."""
    turns: list[DialogueTurn] = []
    for number, line in enumerate(text.split("\n")):
        if not line.strip():
            continue
        if line[0] not in "<>":
            fix = "start it with > if the program writes it, or < if the judge does"
            errors.add(place.below(number).diagnostic("this line belongs to neither side", fix))
        elif turns and turns[-1].yours == (line[0] == ">"):
            turns[-1] = DialogueTurn(turns[-1].yours, f"{turns[-1].text}\n{line[1:]}")
        else:
            turns.append(DialogueTurn(line[0] == ">", line[1:]))
    return tuple(turns)


def _is_tool_output(name: str) -> bool:
    """Whether a handout lies in a folder such as __pycache__. One in a dot folder is refused later, with a message."""
    folder = Path(name).parent.name
    return is_tool_folder(folder) and not folder.startswith(".")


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
