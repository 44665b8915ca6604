"""Java: each file is named after the class that it declares, and jars are on the class path.

javac starts from an archive of its own classes.
"""

import os
from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.building.compile_errors import CompileError
from judge.languages.building.recipe import SOURCES, BuildRecipe, SourceLayout, Tuning, Unavailable
from judge.languages.building.store import BuildFiles
from judge.languages.language import has_suffix
from judge.languages.reading.javasource import Declarations, declarations
from judge.model.program import Program, SourceFile

_ARCHIVE = "javac.jsa"
_JARS = "class-path"  # languages.yaml names this folder, which no package can be called
# Compiling this loads the parts of javac that a student's program needs.
_TRAINING_PROGRAM = """import java.util.*;
public class Main {
    enum Kind { ONE }
    public static void main(String[] args) throws Exception {
        List<Integer> numbers = new ArrayList<>();
        try (Scanner in = new Scanner(System.in)) { while (in.hasNextInt()) numbers.add(in.nextInt()); }
        numbers.sort((a, b) -> a - b);
        switch (Kind.ONE) { case ONE: for (int n : numbers) System.out.println("n = " + n); }
    }
}
"""


class JavaRecipe(BuildRecipe):
    def layout(self, program: Program) -> SourceLayout:
        sources = self._sources(program)
        implicit = _implicit_class(sources)
        files, renames = {}, []
        for number, file in enumerate(sources):
            name = _file_name(file, implicit)
            path = f"{SOURCES}/{number}/{name}"
            files[path] = file.data
            renames.append((path, file.name))
            renames.append((f"({name}:", f"({PurePosixPath(file.name).name}:"))  # as a stack trace has it
        jars = {f"{_JARS}/{number}.jar": file.data for number, file in enumerate(program.files) if _is_jar(file.name)}
        options = ("-cp", os.pathsep.join(jars)) if jars else ()
        return SourceLayout(files | jars, tuple(files), _main_class(sources) or implicit, tuple(renames), options)

    def is_data(self, name: str) -> bool:
        return super().is_data(name) and not _is_jar(name)

    def check(self, program: Program) -> None:
        if _main_class(self._sources(program)) is None:
            raise CompileError(f"{program.main.name} has no main method; add public static void main(String[] args)")

    def _sources(self, program: Program) -> list[SourceFile]:
        return [program.main, *(file for file in program.files[1:] if self.language.is_source(file.name))]

    def tuning(self, layout: SourceLayout, flags: Sequence[str]) -> Tuning:
        archive = self.shared(("archive",), self._make_archive)
        if archive is None:
            return Tuning(self.language.tuning)
        flags = (f"-J-XX:SharedArchiveFile={archive.folder / _ARCHIVE}", "-J-Xlog:disable")
        return Tuning(self.language.tuning + flags, archive)

    def _make_archive(self) -> BuildFiles:
        layout = self.layout(Program(self.language.name, (SourceFile("Main.java", _TRAINING_PROGRAM.encode()),)))
        for request in self.build_requests(layout, (), Tuning((f"-J-XX:ArchiveClassesAtExit={_ARCHIVE}",))):
            outcome = self.runner.run(replace(request, collect=(_ARCHIVE,)))
            if outcome.ok and outcome.files:
                return BuildFiles(outcome.files)
        raise Unavailable


def _is_jar(name: str) -> bool:
    return has_suffix(name, [".jar"])


def _declared(file: SourceFile) -> Declarations:
    return declarations(file.data.decode(errors="replace"))


def _implicit_class(sources: Sequence[SourceFile]) -> str:
    """A free name for the class that newer Java puts around a top-level main, and names after its file."""
    taken = {name for file in sources for name in _declared(file).types}
    name = "Main"
    while name in taken:
        name += "_"
    return name


def _file_name(file: SourceFile, implicit: str) -> str:
    """Returns the name that javac expects of this file."""
    declared = _declared(file)
    if declared.types and not declared.has_implicit_class and len(declared.types[0].encode()) < 200:
        return f"{declared.types[0]}.java"
    return f"{implicit}.java"


def _main_class(sources: Sequence[SourceFile]) -> str | None:
    for declared in map(_declared, sources):
        if declared.has_implicit_class:
            return _implicit_class(sources)
        if declared.mains:
            return declared.mains[0]
    return None
