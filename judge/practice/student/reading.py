"""Reads a student's files as the judge reads a submission."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.languages.catalog import Catalog
from judge.languages.reading.source import load_program, read_file, read_program
from judge.model.errors import InputError, suggest
from judge.model.problem import LanguageSettings, Problem
from judge.model.program import Program, SourceFile
from judge.model.suite import Suite
from judge.practice.student.problem import FOLDER
from judge.practice.student.runner import write_into


class ProgramReader:
    """Any method raises InputError, with one sentence, if the files hold no program for this problem."""

    def __init__(self, suite: Suite, catalog: Catalog, scratch: Path) -> None:
        self._catalog = catalog
        self._problem = _as_problem(suite, scratch / "include")

    def from_files(self, files: Mapping[str, bytes], language: str | None = None) -> Program:
        sources = [SourceFile(name, data) for name, data in files.items()]
        return self._allowed(read_program(sources, self._catalog, problem=self._problem, language=language))

    def from_paths(self, paths: Sequence[Path], language: str | None = None) -> Program:
        """One folder, or the files of one program with the file that starts it first."""
        for path in paths:
            _refuse_mistaken(path, alone=len(paths) == 1)
        if paths[0].is_dir():
            return self._allowed(load_program(paths[0], self._catalog, problem=self._problem, language=language))
        top = paths[0].absolute().parent
        return self.from_files({_name_under(top, path): read_file(path) for path in paths}, language)

    def _allowed(self, program: Program) -> Program:
        if not self._problem.allows(program.language):
            allowed = [self._catalog.get(name) for name in self._problem.allowed_languages]
            written = self._catalog.get(program.language).title
            wanted = " or ".join(f"{language.title} ({language.suffixes[0]})" for language in allowed)
            raise InputError(f"{program.main.name} is in {written}, and this problem takes only {wanted}")
        return program


def _as_problem(suite: Suite, folder: Path) -> Problem:
    """As much of the spec as reading looks at. It finds a driver among the included files, which must be on disk."""
    settings = {}
    for language, own in suite.rules.languages.items():
        for file in own.included:
            write_into(folder / language, file.name, file.data)
            settings[language] = LanguageSettings(include=language)
    return Problem(
        name=suite.name,
        folder=folder,
        library=suite.rules.library or None,
        allowed_languages=suite.rules.allowed_languages,
        languages=settings,
        groups=(),
    )


def _refuse_mistaken(path: Path, *, alone: bool) -> None:
    if not path.exists():
        folder = path.absolute().parent
        beside = [other.name for other in folder.glob("*.*") if other.is_file() and other.name != "check.py"]
        guess = suggest(path.name, beside)
        fix = guess if guess.endswith("?") else "put your program there, or give its whole path"
        raise InputError(f"There is no file {path.name} in {folder}; {fix}")
    is_start = path.name == "check.py" and path.with_name(FOLDER).is_dir()
    if is_start or (path.name == FOLDER and path.is_dir()):
        raise InputError(f"{path.name} is the checking tool itself; name the file that holds your own program")
    if path.is_dir() and ((path / FOLDER).is_dir() or not alone):
        raise InputError(f"{path.resolve()} is a folder with more than your program in it; name your own files instead")


def _name_under(top: Path, path: Path) -> str:
    whole = path.absolute()
    return whole.relative_to(top).as_posix() if whole.is_relative_to(top) else path.name
