"""Pascal: a unit is found whatever the letter case of its file, as it is on the student's own machine."""

from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.recipes.base import Layout, Recipe
from judge.model.program import Program


class PascalRecipe(Recipe):
    def layout(self, program: Program) -> Layout:
        layout = super().layout(program)
        # The compiler finds the units by itself. A .dpr file is a Delphi project, and is written in its dialect.
        return replace(layout, sources=(layout.main,), options=("-Mdelphi",) if layout.main.endswith(".dpr") else ())

    def helper_name(self, name: str) -> str:
        """Small letters are the one spelling that the compiler always tries."""
        path = PurePosixPath(name)
        return str(path.with_name(path.name.lower())) if self.language.is_source(name) else name
