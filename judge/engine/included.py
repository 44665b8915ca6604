"""The files that a problem adds to every submission in some language: a library, a driver or data."""

from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.catalog import Catalog
from judge.languages.reading.source import files_under, read_file
from judge.model.problem import Problem
from judge.model.program import Program, SourceFile
from judge.model.text import clean


def load_included(problem: Problem) -> dict[str, tuple[SourceFile, ...]]:
    """The files by language."""
    found = {}
    for language, settings in problem.languages.items():
        if settings.include is not None:
            folder = problem.folder / settings.include
            contents = {path.relative_to(folder).as_posix(): read_file(path) for path in files_under(folder)}
            found[language] = tuple(
                SourceFile(n, data if b"\0" in data else clean(data)) for n, data in contents.items()
            )
    return found


def with_included(program: Program, included: tuple[SourceFile, ...], catalog: Catalog) -> Program:
    """An included file replaces the student's of the same name, and one that is named main starts the program."""
    if not included:
        return program
    language = catalog.get(program.language)
    drivers = [
        file
        for file in included
        if language.is_source(file.name) and PurePosixPath(file.name).stem.strip("_").lower() == "main"
    ]
    files = {file.name: file for file in (*drivers, *program.files, *included)}
    return replace(program, files=tuple(files.values()))
