"""Joins a submission and the files that its problem adds to it: a library, a driver or data."""

from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.catalog import Catalog
from judge.model.program import Program, SourceFile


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
