"""One entry of a problem's `rules.forbid`, in the form in which it is compared with what a source file uses."""

from __future__ import annotations

import re
from typing import NamedTuple

_NAME = r"(?!\d)[\w$]+"
_IMPORTS = (
    r"#?\s*include\s*[<\"]\s*([\w./+-]+)\s*[>\"]",
    r"(?:import|uses?)\s+(?:static\s+)?([\w.:/@-]*\w)(?:\.\*)?;?",
    r"require\s*\(\s*['\"]?([\w.:/@-]+)['\"]?\s*\)",
    r"from\s+([\w.]+)\s+import\s+\*",
)
# C++ has each of these headers under two names, as it has <string.h> and <cstring>.
_C_HEADER = r"c(assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|signal|std[a-z]+|string|time|wchar|wctype)"


class Forbidden(NamedTuple):
    text: str  # as the teacher wrote it
    use: str  # "sorted", "math.sqrt", "for", ".sort", "import heapq", or "import" for every import

    @property
    def is_import(self) -> bool:
        return self.use.partition(" ")[0] == "import"

    def covers(self, use: str) -> bool:
        """The import of a package covers all that is in it."""
        if self.use == "import":
            return use.startswith("import ")
        return use == self.use or (self.is_import and use.startswith((f"{self.use}.", f"{self.use}/")))


def parse_forbidden(text: str) -> Forbidden:
    """Raises ValueError if the text is no rule."""
    text = text.strip()
    if text in ("import", "#include"):
        return Forbidden(text, "import")
    for pattern in _IMPORTS:
        found = re.fullmatch(pattern, text)
        if found:
            return Forbidden(text, import_use(found[1]))
    found = re.fullmatch(r"from\s+([\w.]+)\s+import\s+(\w+)", text)
    if found:
        return Forbidden(text, f"{found[1]}.{found[2]}")
    name = text.removesuffix("()").removeprefix("std::").replace("::", ".")
    if not re.fullmatch(rf"\.{_NAME}|{_NAME}(?:\.{_NAME})*", name):
        raise ValueError(text)
    return Forbidden(text, name)


def import_use(module: str) -> str:
    """How the import of a module or a header is named, whichever of its spellings is given."""
    header = re.fullmatch(_C_HEADER, module)
    return "import " + (f"{header[1]}.h" if header else module.removeprefix("node:").replace("::", "."))
