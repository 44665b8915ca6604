"""Pascal: a unit is found whatever the letter case of its file, as it is on the student's own machine."""

from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from judge.languages.building.recipes.base import Layout, Recipe
from judge.languages.reading import dependencies as links
from judge.model.program import Program

_CRT = Path(__file__).with_name("crt.pas")


class PascalRecipe(Recipe):
    def layout(self, program: Program) -> Layout:
        layout = super().layout(program)
        if self._needs_crt(program):
            beside_main = str(PurePosixPath(layout.main).with_name(_CRT.name))
            layout = replace(layout, files=layout.files | {beside_main: _CRT.read_bytes()})
        # The compiler finds the units by itself. A .dpr file is a Delphi project, and is written in its dialect.
        return replace(layout, sources=(layout.main,), options=("-Mdelphi",) if layout.main.endswith(".dpr") else ())

    def _needs_crt(self, program: Program) -> bool:
        if any(PurePosixPath(file.name).name.lower() in ("crt.pas", "crt.pp") for file in program.files[1:]):
            return False
        return any("crt" in links.references(file.data.decode(errors="replace"), "pascal") for file in program.files)

    def is_usable(self, stem: str) -> bool:
        """Under its own name, a program such as math.pas would be taken for the unit."""
        return False

    def helper_name(self, name: str) -> str:
        """Small letters are the one spelling that the compiler always tries."""
        path = PurePosixPath(name)
        return str(path.with_name(path.name.lower())) if self.language.is_source(name) else name
