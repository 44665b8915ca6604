"""Makes a Program of a generator, validator, reference or checker, with the files around it that it needs.

A staff file lies among other programs, so a neighbour is taken along only if the source imports, includes or names it.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.languages.reading import dependencies as links
from judge.languages.reading import lexical
from judge.languages.reading.decoding import decode_source
from judge.languages.reading.source import MAX_FILES, files_under, load_program, read_file
from judge.model.errors import Diagnostic, InputError
from judge.model.program import Program, SourceFile
from judge.model.text import clean


def load_problem_program(path: Path, catalog: Catalog) -> Program:
    path = Path(os.path.abspath(path))  # noqa: PTH100 (a link's neighbours are those of the link)
    try:
        program = load_program(path, catalog)
    except InputError as error:
        causes = error.diagnostics
        raise InputError(*(Diagnostic(c.message, str(_place(path, c.file)), fix=c.fix) for c in causes)) from None
    language = catalog.get(program.language)
    folder = _folder_of(program, path)
    found = {folder / file.name: file.data for file in program.files}
    waiting = list(found)
    for current in waiting:
        for other in _neighbours(current, found[current].decode(errors="replace"), folder, language):
            if other not in found and len(found) < MAX_FILES:
                data = read_file(other)
                is_code = language.is_code(other.name)
                found[other] = decode_source(data, language.family)[0].encode() if is_code else _data(data)
                waiting += [other] * is_code
    root = os.path.commonpath([each.parent for each in found])
    files = (SourceFile(each.relative_to(root).as_posix(), data) for each, data in found.items())
    return Program(program.language, tuple(files), program.notes)


def _place(path: Path, name: str) -> Path:
    return path / name if path.is_dir() and (path / name).exists() else path


def _data(data: bytes) -> bytes:
    return data if b"\0" in data else clean(data)


def _folder_of(program: Program, path: Path) -> Path:
    """The folder that the program's file names are relative to."""
    if not path.is_dir():
        return path.parent
    folders = dict.fromkeys(parent for file in files_under(path) for parent in reversed(file.parents))
    inside = (folder for folder in folders if folder.is_relative_to(path))
    return next((folder for folder in inside if (folder / program.main.name).is_file()), path)


def _neighbours(path: Path, text: str, folder: Path, language: Language) -> Iterator[Path]:
    yield from _named(path, text, language)
    if language.family == "c":
        yield from _included(path, text, language)
        return
    named = links.references(text, language.family)
    for place in dict.fromkeys((path.parent, folder)):
        for other in sorted(place.iterdir()):
            if other.name.startswith(".") or not links.words(other.stem) <= named or _shadows(other, language):
                continue
            if other.is_dir() and language.family != "java":
                yield from (file for file in files_under(other) if language.is_source(file.name))
            elif other.is_file() and _is_library(other, language):
                yield other


def _shadows(path: Path, language: Language) -> bool:
    """`import random` means the standard library, even beside the generator random.py."""
    return language.family == "python" and (path.stem in sys.stdlib_module_names or path.stem == "judge")


def _is_library(path: Path, language: Language) -> bool:
    if not language.is_code(path.name):
        return False
    if language.family in ("java", "pascal") and language.is_source(path.name):
        return not links.has_entry_point(decode_source(read_file(path), language.family)[0], language.family)
    return True


def _named(path: Path, text: str, language: Language) -> Iterator[Path]:
    """Files in or below the same folder whose relative name stands in a string."""
    for string in lexical.tokens(text, language.family, "string"):
        name = string[0].strip("\"'`")
        if 0 < len(name) < 200 and name.isprintable() and name[0] != "/" and ".." not in name:
            other = path.parent / name
            if os.path.isfile(other):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
                yield other


def _included(path: Path, text: str, language: Language) -> Iterator[Path]:
    """Included files, such as ../testlib.h, and the source file that implements each header."""
    for name in links.includes(text):
        other = Path(os.path.normpath(path.parent / name))
        is_code = language.is_code(other.name)
        if is_code and not name.startswith("/") and os.path.isfile(other):  # noqa: PTH113
            yield other
            for body in (other.with_suffix(suffix) for suffix in language.suffixes):
                if body.is_file() and not links.has_entry_point(read_file(body).decode(errors="replace"), "c"):
                    yield body
