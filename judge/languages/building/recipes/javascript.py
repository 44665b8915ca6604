"""JavaScript: says whether the program is an ES module, which Node would ask a package.json outside the build."""

import re

from msgspec.structs import replace

from judge.languages.building.recipes.base import SOURCES, Layout, Recipe
from judge.languages.reading import lexical
from judge.model.program import Program

_MODULE_SYNTAX = r"(?m)^[ \t]*(?:import\b(?!\s*\()|export\b)"
_TOP_LEVEL_AWAIT = r"(?m)^(?:for |(?:const|let|var) [^=\n]*= *)?await\b"


class JavaScriptRecipe(Recipe):
    def layout(self, program: Program) -> Layout:
        layout = super().layout(program)
        code = lexical.code_of(program.main.data.decode(errors="replace"), "javascript")
        is_module = re.search(_MODULE_SYNTAX, code) or (re.search(_TOP_LEVEL_AWAIT, code) and "require" not in code)
        package = b'{"type": "module"}' if is_module else b'{"type": "commonjs"}'
        return replace(layout, files=layout.files | {f"{SOURCES}/package.json": package})
