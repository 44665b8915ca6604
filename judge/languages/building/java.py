"""Java: each file is named after the class that it declares, and javac starts from an archive of its own classes."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.building.cache import BuildFiles
from judge.languages.building.compile_errors import CompileError
from judge.languages.building.recipe import SOURCES, BuildRecipe, SourceLayout, Tuning, Unavailable
from judge.languages.reading.javasource import declarations
from judge.model.program import Program, SourceFile

_ARCHIVE = "javac.jsa"
_UNNAMED = "Main"  # newer Java needs no class around main, and names one after the file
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
        files, renames = {}, []
        for number, file in enumerate(program.files):
            if number > 0 and not self.language.is_source(file.name):
                continue
            name = _file_name(file)
            path = f"{SOURCES}/{number}/{name}"
            files[path] = file.data
            renames.append((path, file.name))
            renames.append((f"({name}:", f"({PurePosixPath(file.name).name}:"))  # as a stack trace has it
        return SourceLayout(files, tuple(files), _main_class(program) or _UNNAMED, tuple(renames))

    def check(self, program: Program) -> None:
        if _main_class(program) is None:
            raise CompileError(f"{program.main.name} has no main method; add public static void main(String[] args)")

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


def _file_name(file: SourceFile) -> str:
    """Returns the name that javac expects of this file."""
    types = declarations(file.data.decode(errors="replace")).types
    if types and len(types[0].encode()) < 200:
        return f"{types[0]}.java"
    return f"{_UNNAMED}.java"


def _main_class(program: Program) -> str | None:
    for file in program.files:
        mains = declarations(file.data.decode(errors="replace")).mains
        if mains:
            is_unnamed = mains[0] == "" or mains[0].endswith(".")  # nothing, or a package alone
            return mains[0] + _UNNAMED if is_unnamed else mains[0]
    return None
