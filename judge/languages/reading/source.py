"""Makes a Program of the files that a student handed in. The originals are never altered, and each repair is noted."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct

from judge.files.junk import is_system_file, is_tool_folder
from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.languages.reading.decoding import binary_kind, check_encoding, decode_source
from judge.languages.reading.dependencies import Dependencies, has_void_main
from judge.model.errors import Diagnostic, InputError
from judge.model.problem import Problem
from judge.model.program import Program, SourceFile
from judge.model.text import visible
from judge.model.units import MIB, show_size

MAX_SOURCE_BYTES = 4 * MIB  # all the source of one program
MAX_FILE_BYTES = 32 * MIB  # a notebook carries its pictures along
MAX_FILES = 500
_PLAIN_TEXT = "hand in the source file itself, saved as plain text"


class Unreadable(InputError):
    """The files hold no program that can be read. The message suits the student."""


class _Text(Struct, frozen=True):
    name: str  # after repairs
    given: str
    text: str
    notes: tuple[str, ...]
    language: Language | None  # None for a header


def source_name(filename: str, catalog: Catalog) -> str | None:
    """The name that a source file or header has after repairs, or None if it is neither."""
    folder, slash, name = filename.rpartition("/")
    name = re.sub(r"(?i)(\.txt|(?<=\.ipynb)\.json)+$", "", name.strip().rstrip("."))
    stem, dot, suffix = name.rpartition(".")
    suffix = ".py" if suffix.lower() == "ipynb" else dot + suffix
    if not stem or not any(each.is_code(suffix) for each in catalog.languages):
        return None
    # An editor that adds its own suffix makes sum.py.py or sum.txt.py.
    stem = re.sub(rf"(?i)(?<=.)(\.txt|\.ipynb|{re.escape(suffix)})+$", "", stem)
    return f"{folder}{slash}{stem}{suffix}"


def read_program(
    files: Sequence[SourceFile],
    catalog: Catalog,
    *,
    problem: Problem | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Program:
    """The one program in these files. Files that it does not need are left out.

    Of several programs, it is the one that the first file starts, and otherwise the likeliest.
    """
    texts, refused = _read_all(files, catalog, problem, language, encoding)
    entry = min(_entries(texts, problem), key=lambda entry: entry.given != _safe_name(files[0].name))
    assert entry.language is not None
    names = _links(texts, entry.language).program(entry.name)
    folder = os.path.commonpath([str(PurePosixPath(name).parent) for name in names])
    notes = [note for name in names for note in texts[name].notes] + refused
    if entry.language.name == "c" and has_void_main(entry.text):
        notes.append(f"{entry.given} has void main, whose end is taken as exit status 0; standard C asks for int main")
    unused = [text.given for text in texts.values() if text.name not in names]
    if entry.language.family == "rust" and (library := str(PurePosixPath(entry.given).with_name("lib.rs"))) in unused:
        unused.remove(library)
        notes.append(f"{library} was left out, since Cargo is not used; to use it, write `mod lib;` and `lib::name`")
    if unused:
        listed = ", ".join(unused[:10]) + (" and more" if unused[10:] else "")
        notes.append(f"the program starts from {entry.given}, which does not use {listed}")
    sources = (SourceFile(name.removeprefix(f"{folder}/"), texts[name].text.encode()) for name in names)
    return Program(entry.language.name, tuple(sources), tuple(notes))


def separate_programs(
    files: Sequence[SourceFile], catalog: Catalog, *, problem: Problem | None = None, encoding: str | None = None
) -> list[list[SourceFile]]:
    """The files, unchanged, of each independent program among them, each list with its entry file first.

    The likeliest program comes first. The list is empty where `read_program` raises Unreadable.
    """
    try:
        texts, _ = _read_all(files, catalog, problem, None, encoding)
    except Unreadable:
        return []
    given = {_safe_name(file.name): file for file in files}
    entries = _entries(texts, problem)
    links = {entry.language.name: _links(texts, entry.language) for entry in entries if entry.language}
    programs: list[list[str]] = []
    for entry in entries:
        if entry.language and not any(entry.name in program for program in programs):
            programs.append(links[entry.language.name].program(entry.name))
    return [[given[texts[name].given] for name in program] for program in programs]


def load_program(
    path: Path,
    catalog: Catalog,
    *,
    problem: Problem | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Program:
    """As `read_program`, for a file or a folder on disk."""
    if path.is_dir():
        paths = [found for found in files_under(path) if source_name(found.name, catalog)]
        if not paths:
            raise Unreadable(Diagnostic("holds no source file", str(path), fix=_known_suffixes(catalog, problem)))
        files = [SourceFile(found.relative_to(path).as_posix(), read_file(found)) for found in paths[: MAX_FILES + 1]]
        if language is None and (programs := separate_programs(files, catalog, problem=problem, encoding=encoding)):
            files.sort(key=lambda file: file != programs[0][0])
    else:
        files = [SourceFile(path.name, read_file(path))]
    return read_program(files, catalog, problem=problem, language=language, encoding=encoding)


def files_under(folder: Path) -> list[Path]:
    """The regular files in and below a folder, without hidden ones and what tools leave behind."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_tool_folder(name))
        paths = (Path(parent, name) for name in sorted(names) if not is_system_file(name))
        found += [path for path in paths if path.is_file()]
        if len(found) > 20 * MAX_FILES:
            raise Unreadable(Diagnostic("holds too many files", str(folder), fix="name the program's own folder"))
    return found


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(Diagnostic(f"cannot be read ({error.strerror})", str(path), fix="check the path")) from None
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(Diagnostic(f"is larger than {show_size(MAX_FILE_BYTES)}", str(path), fix=_PLAIN_TEXT))
    return data


def _safe_name(name: str) -> str:
    """A relative path that can be shown and written, whatever an archive called the file."""
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(".")] or ["program"]
    return "/".join("".join(c if c.isprintable() else "_" for c in part) for part in parts)


def _read_all(
    files: Sequence[SourceFile], catalog: Catalog, problem: Problem | None, language: str | None, encoding: str | None
) -> tuple[dict[str, _Text], list[str]]:
    """The sources and headers by their repaired names, and a note on each that could not be read."""
    if encoding:
        check_encoding(encoding)
    forced = catalog.get(language) if language else None
    named = _named_sources([SourceFile(_safe_name(file.name), file.data) for file in files], catalog, forced)
    if len(named) > MAX_FILES:
        raise Unreadable(f"there are more than {MAX_FILES} source files; hand in the program's own files alone")
    texts: dict[str, _Text] = {}
    refused: list[Diagnostic] = []
    for name, file in named.items():
        chosen = _language_of(name, catalog, problem, forced)
        try:
            texts[name] = _read_one(file, name, chosen, encoding)
        except Unreadable as error:
            refused += error.diagnostics
        if sum(len(text.text) for text in texts.values()) > MAX_SOURCE_BYTES:
            message = f"the source is larger than {show_size(MAX_SOURCE_BYTES)}"
            raise Unreadable(Diagnostic(message, file.name, fix="hand in the program alone, without data"))
    if not any(text.language for text in texts.values()):
        causes = refused or [_no_source(file, catalog, problem) for file in files[:5]]
        raise Unreadable(*causes) if causes else Unreadable("there is no file")
    return texts, [f"{cause.file} {cause.message}, and was left out" for cause in refused]


def _named_sources(files: list[SourceFile], catalog: Catalog, forced: Language | None) -> dict[str, SourceFile]:
    named: dict[str, SourceFile] = {}
    # A file that needs no repair keeps its name, if another would be given the same one.
    for file in sorted(files, key=lambda file: (source_name(file.name, catalog) != file.name, file.name)):
        if name := source_name(file.name, catalog):
            while name in named:
                name = "_.".join(name.rsplit(".", 1))
            named[name] = file
    if forced is None:
        return named
    own = {name: file for name, file in named.items() if forced.is_code(name)}
    if any(map(forced.is_source, own)):
        return own
    return own | {str(PurePosixPath(f.name).with_suffix(forced.suffixes[0])): f for f in files if f not in own.values()}


def _language_of(name: str, catalog: Catalog, problem: Problem | None, forced: Language | None) -> Language | None:
    if forced:
        return forced if forced.is_source(name) else None
    candidates = catalog.candidates(name)
    return min(candidates, key=lambda language: not _allows(problem, language), default=None)


def _allows(problem: Problem | None, language: Language) -> bool:
    return problem is None or not problem.allowed_languages or language.name in problem.allowed_languages


def _read_one(file: SourceFile, name: str, language: Language | None, encoding: str | None) -> _Text:
    if len(file.data) > MAX_FILE_BYTES:
        raise Unreadable(Diagnostic(f"is larger than {show_size(MAX_FILE_BYTES)}", file.name, fix=_PLAIN_TEXT))
    if kind := binary_kind(file.data):
        raise Unreadable(Diagnostic(f"is {kind}", file.name, fix=_PLAIN_TEXT))
    family = language.family if language else "c"
    text, notes = decode_source(file.data, family, encoding)
    if family == "python" and _is_notebook(file.name, text):
        from judge.languages.reading.notebook import notebook_code

        try:
            code, note = notebook_code(text)
        except ValueError as error:
            raise Unreadable(Diagnostic(str(error), file.name, fix="hand in the code as a .py file")) from None
        text, notes = decode_source(code.encode(), family)[0], [note]
    elif name != file.name:
        notes.insert(0, f"was read as {PurePosixPath(name).name}")
    return _Text(name, file.name, text, tuple(f"{file.name} {note}" for note in notes), language)


def _is_notebook(name: str, text: str) -> bool:
    """By its name, or by its content if it was renamed: as Python, its JSON would run and print nothing."""
    looks_so = text.lstrip().startswith("{") and '"nbformat"' in text and '"cell_type"' in text
    return looks_so or bool(re.search(r"(?i)\.ipynb(\.txt|\.json)*$", name))


def _no_source(file: SourceFile, catalog: Catalog, problem: Problem | None) -> Diagnostic:
    name = visible(_safe_name(file.name))
    if kind := binary_kind(file.data):
        return Diagnostic(f"is {kind}", name, fix=f"{_PLAIN_TEXT}; {_known_suffixes(catalog, problem)}")
    return Diagnostic("is not named like a program in a known language", name, fix=_known_suffixes(catalog, problem))


def _known_suffixes(catalog: Catalog, problem: Problem | None) -> str:
    languages = [language for language in catalog.languages if _allows(problem, language)] or catalog.languages
    return f"its name must end in one of {' '.join(dict.fromkeys(each.suffixes[0] for each in languages))}"


def _links(texts: dict[str, _Text], language: Language) -> Dependencies:
    own = {name: each.text for name, each in texts.items() if each.language is language or language.is_header(name)}
    return Dependencies(own, language)


def _entries(texts: dict[str, _Text], problem: Problem | None) -> list[_Text]:
    """The files that a program could start from, the likeliest first."""
    sources = [text for text in texts.values() if text.language]
    if len(sources) == 1:
        return sources
    languages = {text.language.name: text.language for text in sources if text.language}
    starts = {name for language in languages.values() for name in _links(texts, language).starts()}

    def rank(text: _Text) -> tuple[bool, bool, bool, int]:
        stem = PurePosixPath(text.name).stem.casefold()
        allowed = text.language is not None and _allows(problem, text.language)
        named_so = problem is not None and stem == problem.name.casefold()
        return not allowed, not named_so, stem.strip("_") != "main", text.name.count("/")

    return sorted([text for text in sources if text.name in starts], key=rank) or [min(sources, key=rank)]
