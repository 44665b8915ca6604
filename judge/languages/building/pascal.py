"""Pascal: a unit is found whatever the letter case of its file, as it is on the student's own machine."""

from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from judge.languages.building.recipe import BuildRecipe, SourceLayout
from judge.languages.reading import dependencies
from judge.model.program import Program

_CRT = Path(__file__).with_name("crt.pas")


class PascalRecipe(BuildRecipe):
    def layout(self, program: Program) -> SourceLayout:
        layout = super().layout(program)
        if self._needs_crt(program):
            beside_main = str(PurePosixPath(layout.main).with_name(_CRT.name))
            layout = replace(layout, files=layout.files | {beside_main: _CRT.read_bytes()})
        # The compiler finds the units by itself. A .dpr file is a Delphi project, and is written in its dialect.
        options = ("-Mdelphi",) if layout.main.endswith(".dpr") else ()
        return replace(layout, sources=(layout.main,), options=options)

    def _needs_crt(self, program: Program) -> bool:
        if any(PurePosixPath(file.name).name.lower() in ("crt.pas", "crt.pp") for file in program.files[1:]):
            return False
        return any(
            "crt" in dependencies.references(file.data.decode(errors="replace"), "pascal") for file in program.files
        )

    def is_usable(self, stem: str) -> bool:
        """Refuses every name, since a program named like math.pas would be taken for the unit."""
        return False

    def helper_name(self, name: str) -> str:
        """Gives a unit's file small letters, which are the one spelling that the compiler always tries."""
        path = PurePosixPath(name)
        return str(path.with_name(path.name.lower())) if self.language.is_source(name) else name
