"""Makes a Program of the files that a student handed in. The originals are never altered, and each repair is noted."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from judge.files.junk import is_system_file, is_tool_folder, kit_files
from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.languages.reading import naming
from judge.languages.reading.copies import latest_copies
from judge.languages.reading.decoding import binary_kind, check_encoding, decode_source, guessed_encoding
from judge.languages.reading.dependencies import Dependencies, has_entry_point, has_void_main
from judge.languages.reading.driver import driver_of
from judge.model.errors import Diagnostic, InputError
from judge.model.guess import Guess
from judge.model.problem import Problem
from judge.model.program import Program, SourceFile
from judge.model.text import decode, visible
from judge.model.units import MIB, show_size

MAX_SOURCE_BYTES = 4 * MIB  # all the source of one program
MAX_FILE_BYTES = 32 * MIB  # a notebook carries its pictures along
MAX_FILES = 500
_MAX_LISTED = 10
_PLAIN_TEXT = "hand in the source file itself, saved as plain text"


class Unreadable(InputError):
    """The files hold no program that can be read. The message suits the student."""


class _DecodedFile(Struct, frozen=True):
    """A source file or header as text."""

    name: str  # after repairs
    given_name: str
    text: str
    notes: tuple[str, ...]
    language: Language | None  # None for a header
    guessed_encoding: str | None


class _EntryFile(Struct, frozen=True):
    """A source file that a program could start from."""

    file: _DecodedFile
    language: Language
    dependencies: Dependencies  # among the files of its language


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
    Under a problem's driver, every file of the language stays, for `with_included` to choose from.
    """
    decoded, refusals = _decode_all(files, catalog, problem, language, encoding)
    entries = _entry_files(decoded, problem)
    first_name = _safe_name(files[0].name)
    entry = next((entry for entry in entries if entry.file.given_name == first_name), entries[0])
    names = entry.dependencies.program(entry.file.name)
    if driver_of(problem, entry.language):
        names = list(dict.fromkeys((entry.file.name, *filter(entry.language.is_code, decoded))))

    notes = [note for name in names for note in decoded[name].notes]
    notes += [f"{refusal.file} {refusal.message}, and was left out" for refusal in refusals]
    notes += _entry_notes(entry, unused=[file.given_name for file in decoded.values() if file.name not in names])
    folder = os.path.commonpath([str(PurePosixPath(name).parent) for name in names])
    sources = (SourceFile(name.removeprefix(f"{folder}/"), decoded[name].text.encode()) for name in names)
    remedy = "if its letters look wrong, grade again with --encoding, such as --encoding cp1251"
    guessed = dict.fromkeys(decoded[name].guessed_encoding for name in names)
    guesses = (Guess(f"is not UTF-8, and was read as {title}", remedy) for title in guessed if title)
    return Program(entry.language.name, tuple(sources), tuple(notes), tuple(guesses))


def _entry_notes(entry: _EntryFile, unused: list[str]) -> list[str]:
    """What the student should know about where the program starts, and about the files that it does not use."""
    name = entry.file.given_name
    notes = []
    if entry.language.name == "c" and has_void_main(entry.file.text):
        notes.append(f"{name} has void main, whose end is taken as exit status 0; standard C asks for int main")
    if entry.language.family == "rust":
        library = str(PurePosixPath(name).with_name("lib.rs"))
        if library in unused:
            unused.remove(library)
            notes.append(
                f"{library} was left out, since Cargo is not used; to use it, write `mod lib;` and `lib::name`"
            )
    if unused:
        more = " and more" if len(unused) > _MAX_LISTED else ""
        notes.append(f"the program starts from {name}, which does not use {', '.join(unused[:_MAX_LISTED])}{more}")
    return notes


def separate_programs(
    files: Sequence[SourceFile], catalog: Catalog, *, problem: Problem | None = None, encoding: str | None = None
) -> list[list[SourceFile]]:
    """The files, unchanged, of each independent program among them, each list with its entry file first.

    The likeliest program comes first. The list is empty where `read_program` raises Unreadable.
    """
    try:
        decoded, _ = _decode_all(files, catalog, problem, None, encoding)
    except Unreadable:
        return []
    originals = {_safe_name(file.name): file for file in files}
    programs = []
    taken: set[str] = set()
    for entry in _entry_files(decoded, problem):
        if entry.file.name not in taken:
            names = entry.dependencies.program(entry.file.name)
            taken.update(names)
            programs.append([originals[decoded[name].given_name] for name in names])
    return programs


def load_program(
    path: Path,
    catalog: Catalog,
    *,
    problem: Problem | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Program:
    """As `read_program`, for a file or a folder on disk."""
    if not path.is_dir():
        file = SourceFile(path.name, read_file(path))
        return read_program([file], catalog, problem=problem, language=language, encoding=encoding)
    inside = files_under(path)
    of_kit = kit_files([found.parts for found in inside])
    paths = [found for found in inside if found.parts not in of_kit and source_name(found.name, catalog)]
    if not paths:
        raise Unreadable(Diagnostic("holds no source file", str(path), fix=_known_suffixes(catalog, problem)))
    files = [SourceFile(found.relative_to(path).as_posix(), read_file(found)) for found in paths[: MAX_FILES + 1]]
    if problem:
        files = latest_copies(files, problem.name)
    if language is None:
        files = _with_entry_first(files, catalog, problem, encoding)
    return read_program(files, catalog, problem=problem, language=language, encoding=encoding)


def _with_entry_first(
    files: list[SourceFile], catalog: Catalog, problem: Problem | None, encoding: str | None
) -> list[SourceFile]:
    """Starts from the likeliest program, but not from a script that only tries out the one named for the problem."""
    programs = separate_programs(files, catalog, problem=problem, encoding=encoding)
    if not programs:
        return files
    entry, *modules = programs[0]
    rest = [file for file in files if file is not entry]
    stem = PurePosixPath(entry.name).stem
    if problem and not naming.is_main(stem) and not naming.is_named_for(stem, problem.name):
        for module in modules:
            if naming.is_named_for(PurePosixPath(module.name).stem, problem.name) and _is_program(module, catalog):
                return _with_entry_first(rest, catalog, problem, encoding)
    return [entry, *rest]


def _is_program(file: SourceFile, catalog: Catalog) -> bool:
    return any(has_entry_point(decode(file.data), language.family) for language in catalog.candidates(file.name))


def files_under(folder: Path) -> list[Path]:
    """The regular files in and below a folder, without hidden ones and what tools leave behind."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_refuse_folder):
        if "pyvenv.cfg" in names and Path(parent) != folder:  # a virtual environment
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not is_tool_folder(name))
        paths = (Path(parent, name) for name in sorted(names) if not is_system_file(name))
        found += [path for path in paths if path.is_file()]
        if len(found) > 20 * MAX_FILES:
            raise Unreadable(Diagnostic("holds too many files", str(folder), fix="name the program's own folder"))
    return found


def _refuse_folder(error: OSError) -> None:
    raise InputError(Diagnostic(f"cannot be read ({error.strerror})", str(error.filename), fix="check the path"))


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
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(".")]
    path = "/".join(parts) or "program"
    return "".join(character if character.isprintable() else "_" for character in path)


def _decode_all(
    files: Sequence[SourceFile], catalog: Catalog, problem: Problem | None, language: str | None, encoding: str | None
) -> tuple[dict[str, _DecodedFile], list[Diagnostic]]:
    """The sources and headers by their repaired names, and why the others of them could not be read."""
    if encoding:
        check_encoding(encoding)
    forced = catalog.get(language) if language else None
    safe_files = [SourceFile(_safe_name(file.name), file.data) for file in files]
    by_name = _by_repaired_name(safe_files, catalog)
    if forced:
        by_name = _in_language(forced, by_name, safe_files)
    if len(by_name) > MAX_FILES:
        raise Unreadable(f"there are more than {MAX_FILES} source files; hand in the program's own files alone")
    decoded: dict[str, _DecodedFile] = {}
    refusals: list[Diagnostic] = []
    total_length = 0
    for name, file in by_name.items():
        try:
            decoded[name] = _decode(file, name, _language_of(name, catalog, problem, forced), encoding)
        except Unreadable as error:
            refusals += error.diagnostics
            continue
        total_length += len(decoded[name].text)
        if total_length > MAX_SOURCE_BYTES:
            message = f"the source is larger than {show_size(MAX_SOURCE_BYTES)}"
            raise Unreadable(Diagnostic(message, file.name, fix="hand in the program alone, without data"))
    if not any(file.language for file in decoded.values()):
        for name, header in decoded.items():  # a driver's library may be headers alone
            callers = [each for each in catalog.languages if each.is_header(name) and driver_of(problem, each)]
            decoded[name] = replace(header, language=next(iter(callers), None))
    if not any(file.language for file in decoded.values()):
        causes = refusals or [_no_source(file, catalog, problem) for file in files[:5]]
        raise Unreadable(*causes) if causes else Unreadable("there is no file")
    return decoded, refusals


def _by_repaired_name(files: list[SourceFile], catalog: Catalog) -> dict[str, SourceFile]:
    """The sources and headers. Where two would get one name, a file that needs no repair keeps it."""

    def rank(file: SourceFile) -> tuple[bool, str]:
        needs_repair = source_name(file.name, catalog) != file.name
        return needs_repair, file.name

    by_name: dict[str, SourceFile] = {}
    for file in sorted(files, key=rank):
        if name := source_name(file.name, catalog):
            while name in by_name:
                stem, _, suffix = name.rpartition(".")
                name = f"{stem}_.{suffix}"
            by_name[name] = file
    return by_name


def _in_language(language: Language, by_name: dict[str, SourceFile], files: list[SourceFile]) -> dict[str, SourceFile]:
    """The files of a language that the user asked for. If none is its source, all the rest get its suffix."""
    own = {name: file for name, file in by_name.items() if language.is_code(name)}
    if any(language.is_source(name) for name in own):
        return own
    rest = [file for file in files if file not in own.values()]
    for file in rest:
        own[str(PurePosixPath(file.name).with_suffix(language.suffixes[0]))] = file
    return own


def _language_of(name: str, catalog: Catalog, problem: Problem | None, forced: Language | None) -> Language | None:
    """The likeliest language of a file, preferring those that the problem allows. None for a header."""
    if forced:
        return forced if forced.is_source(name) else None
    candidates = catalog.candidates(name)
    return min(candidates, key=lambda language: not _allows(problem, language), default=None)


def _allows(problem: Problem | None, language: Language) -> bool:
    return problem is None or problem.allows(language.name)


def _decode(file: SourceFile, name: str, language: Language | None, encoding: str | None) -> _DecodedFile:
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
        text, _ = decode_source(code.encode(), family)
        notes = [note]
    elif name != file.name:
        notes.insert(0, f"was read as {PurePosixPath(name).name}")
    guessed = guessed_encoding(file.data, family, encoding)
    return _DecodedFile(name, file.name, text, tuple(f"{file.name} {note}" for note in notes), language, guessed)


def _is_notebook(name: str, text: str) -> bool:
    """By its name, or by its content if it was renamed: as Python, its JSON would run and print nothing."""
    has_its_json = text.lstrip().startswith("{") and '"nbformat"' in text and '"cell_type"' in text
    return has_its_json or bool(re.search(r"(?i)\.ipynb(\.txt|\.json)*$", name))


def _no_source(file: SourceFile, catalog: Catalog, problem: Problem | None) -> Diagnostic:
    name = visible(_safe_name(file.name))
    if kind := binary_kind(file.data):
        return Diagnostic(f"is {kind}", name, fix=f"{_PLAIN_TEXT}; {_known_suffixes(catalog, problem)}")
    return Diagnostic("is not named like a program in a known language", name, fix=_known_suffixes(catalog, problem))


def _known_suffixes(catalog: Catalog, problem: Problem | None) -> str:
    languages = [language for language in catalog.languages if _allows(problem, language)] or catalog.languages
    suffixes = dict.fromkeys(language.suffixes[0] for language in languages)
    return f"its name must end in one of {' '.join(suffixes)}"


def _entry_files(decoded: dict[str, _DecodedFile], problem: Problem | None) -> list[_EntryFile]:
    """The files that start a program, the likeliest first. If none does, the likeliest source file stands in."""
    dependencies: dict[str, Dependencies] = {}  # by language
    sources = []
    for file in decoded.values():
        if language := file.language:
            if language.name not in dependencies:
                dependencies[language.name] = _dependencies(decoded, language)
            sources.append(_EntryFile(file, language, dependencies[language.name]))
    if len(sources) == 1:
        return sources
    sources.sort(key=lambda source: _rank(source, problem))
    starts = {name for each in dependencies.values() for name in each.starts()}
    return [source for source in sources if source.file.name in starts] or sources[:1]


def _dependencies(decoded: dict[str, _DecodedFile], language: Language) -> Dependencies:
    texts = {name: file.text for name, file in decoded.items() if file.language is language or language.is_header(name)}
    return Dependencies(texts, language)


def _rank(entry: _EntryFile, problem: Problem | None) -> tuple[object, ...]:
    """A sort key that puts the likeliest entry file first."""
    return not _allows(problem, entry.language), *naming.rank(entry.file.name, problem.name if problem else "")
