"""Makes a Program of a generator, validator, reference or checker, with the files around it that it needs.

Such a file lies among other programs, so a neighbour is taken along only if the source imports, includes or names it.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.languages.reading import dependencies, lexical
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
        raise InputError(*(_with_full_path(cause, path) for cause in error.diagnostics)) from None
    language = catalog.get(program.language)
    folder = _folder_of(program, path)
    found = {folder / file.name: file.data for file in program.files}
    waiting = list(found)
    for current in waiting:  # the list grows as we go
        for other in _neighbours(current, found[current].decode(errors="replace"), folder, language):
            if other in found or len(found) >= MAX_FILES:
                continue
            data = read_file(other)
            if language.is_code(other.name):
                text, _ = decode_source(data, language.family)
                found[other] = text.encode()
                waiting.append(other)
            else:
                is_binary = b"\0" in data
                found[other] = data if is_binary else clean(data)
    root = os.path.commonpath([each.parent for each in found])
    files = (SourceFile(each.relative_to(root).as_posix(), data) for each, data in found.items())
    return Program(program.language, tuple(files), program.notes)


def _with_full_path(cause: Diagnostic, program: Path) -> Diagnostic:
    is_inside = program.is_dir() and (program / cause.file).exists()
    path = program / cause.file if is_inside else program
    return Diagnostic(cause.message, str(path), fix=cause.fix)


def _folder_of(program: Program, path: Path) -> Path:
    """The folder that the program's file names are relative to."""
    if not path.is_dir():
        return path.parent
    for file in files_under(path):
        for folder in reversed(file.parents):
            if folder.is_relative_to(path) and (folder / program.main.name).is_file():
                return folder
    return path


def _neighbours(path: Path, text: str, folder: Path, language: Language) -> Iterator[Path]:
    """The files that one file of the program refers to, beside it or in the program's `folder`."""
    yield from _named_in_strings(path, text, language)
    if language.family == "c":
        yield from _included(path, text, language)
        return
    referenced = dependencies.references(text, language.family)
    for place in dict.fromkeys((path.parent, folder)):
        for other in sorted(place.iterdir()):
            is_referenced = dependencies.words(other.stem) <= referenced
            if other.name.startswith(".") or not is_referenced or _shadows_library(other, language):
                continue
            if other.is_dir() and language.family != "java":
                yield from (file for file in files_under(other) if language.is_source(file.name))
            elif other.is_file() and _is_module(other, language):
                yield other


def _shadows_library(path: Path, language: Language) -> bool:
    """Whether a file is named like an installed module: `import random` never means the generator random.py."""
    return language.family == "python" and (path.stem in sys.stdlib_module_names or path.stem == "judge")


def _is_module(path: Path, language: Language) -> bool:
    if not language.is_code(path.name):
        return False
    if language.family in ("java", "pascal") and language.is_source(path.name):
        return not dependencies.has_entry_point(decode_source(read_file(path), language.family)[0], language.family)
    return True


def _named_in_strings(path: Path, text: str, language: Language) -> Iterator[Path]:
    """Files in or below the same folder whose relative name stands in a string."""
    for string in lexical.tokens(text, language.family, "string"):
        name = string[0].strip("\"'`")
        if 0 < len(name) < 200 and name.isprintable() and name[0] != "/" and ".." not in name:
            other = path.parent / name
            if os.path.isfile(other):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
                yield other


def _included(path: Path, text: str, language: Language) -> Iterator[Path]:
    """Included files, such as ../testlib.h, and the source file that implements each header."""
    for name in dependencies.includes(text):
        other = Path(os.path.normpath(path.parent / name))
        is_code = language.is_code(other.name)
        if is_code and not name.startswith("/") and os.path.isfile(other):  # noqa: PTH113
            yield other
            for body in (other.with_suffix(suffix) for suffix in language.suffixes):
                if body.is_file() and not dependencies.has_entry_point(read_file(body).decode(errors="replace"), "c"):
                    yield body
