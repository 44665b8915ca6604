"""Java: each file is named after the class that it declares, and javac starts from an archive of its own classes."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.building.cache import Contents
from judge.languages.building.messages import CompileError
from judge.languages.building.recipes.base import SOURCES, Layout, Recipe, Tuning, Unavailable
from judge.languages.reading.javasource import declarations
from judge.model.program import Program, SourceFile

_ARCHIVE = "javac.jsa"
_UNNAMED = "Main"  # newer Java needs no class around main, and names one after the file
# Compiling this loads the parts of javac that a student's program needs.
_REHEARSAL = """import java.util.*;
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


class JavaRecipe(Recipe):
    def layout(self, program: Program) -> Layout:
        files, renames = {}, []
        for number, file in enumerate(program.files):
            if number == 0 or self.language.is_source(file.name):
                types = declarations(file.data.decode(errors="replace")).types
                name = f"{types[0] if types and len(types[0].encode()) < 200 else _UNNAMED}.java"
                files[f"{SOURCES}/{number}/{name}"] = file.data
                renames += [
                    (f"{SOURCES}/{number}/{name}", file.name),
                    (f"({name}:", f"({PurePosixPath(file.name).name}:"),
                ]
        return Layout(files, tuple(files), _main_class(program) or _UNNAMED, tuple(renames))

    def check(self, program: Program) -> None:
        if _main_class(program) is None:
            raise CompileError(f"{program.main.name} has no main method; add public static void main(String[] args)")

    def tuning(self, layout: Layout, flags: Sequence[str]) -> Tuning:
        folder = self.shared(("archive",), self._make_archive)
        if folder is None:
            return Tuning(self.language.tuning)
        flags = (f"-J-XX:SharedArchiveFile={folder / _ARCHIVE}", "-J-Xlog:disable")
        return Tuning(self.language.tuning + flags, (str(folder),))

    def _make_archive(self) -> Contents:
        layout = self.layout(Program(self.language.name, (SourceFile("Main.java", _REHEARSAL.encode()),)))
        for request in self.build_requests(layout, (), Tuning((f"-J-XX:ArchiveClassesAtExit={_ARCHIVE}",))):
            outcome = self.runner.run(replace(request, collect=(_ARCHIVE,)))
            if outcome.ok and outcome.files:
                return Contents(outcome.files)
        raise Unavailable


def _main_class(program: Program) -> str | None:
    for file in program.files:
        if mains := declarations(file.data.decode(errors="replace")).mains:
            return mains[0] + _UNNAMED * (mains[0] == "" or mains[0].endswith("."))
    return None
