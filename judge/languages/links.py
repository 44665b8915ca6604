"""Which files of one language belong together, and which of them start a program.

This reads names, and does not parse. It errs towards taking a file along, which at worst costs time.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from judge.languages import lexical
from judge.languages.javasource import declarations
from judge.languages.language import Family, Language

# The statements whose words name other files.
_REFERENCES: dict[Family, str] = {
    "python": r"(?:^|[;:])[ \t]*+(?:from|import)\b(?:\([^()]*\)|\\\n|[^\n;])*|(?:import_module|__import__)\(.*",
    "c": r"^[ \t]*#[ \t]*include.*",
    "pascal": r"(?i:\buses\b[^;]*|\{\$i(?:nclude)?\s[^}]*)",
    "javascript": r"""\b(?:require|import|from)\s*+\(?\s*+["'`].*""",
    "rust": r"\bmod\s+\w+\s*;|\binclude\w*!.*|#\[path\b.*",
}
_ENTRY_POINTS: dict[Family, str] = {
    "c": r"\bmain\s*\([^(){};]*+\)[^(){};]*+\{",
    "pascal": r"(?i)\A\s*+(?!unit\b|library\b)\S",
    "rust": r"\bfn\s+main\s*\(",
    # A statement at the margin that does more than define something.
    "python": r"(?m)^(?!(?:def|class|import|from|async)\b|\w+\s*+[:=][^(\n]*$)[^\s@)\]}]",
    "javascript": r"\b(?:console|process|require|readline|import)\b",
}
_FOLDER_FILES = ("__init__", "index", "mod")  # these go by their folder's name


def words(text: str) -> set[str]:
    return set(re.findall(r"[\w$]+", text.casefold()))


def references(text: str, family: Family) -> set[str]:
    """The words by which a text may refer to other source files."""
    code = text if family == "pascal" else lexical.code_of(text, family, keep_strings=family != "java")
    if family not in _REFERENCES:
        return words(code)
    return words(" ".join(re.findall(_REFERENCES[family], code, re.MULTILINE)))


def has_entry_point(text: str, family: Family) -> bool:
    if family == "java":
        return bool(declarations(text).mains)
    return bool(re.search(_ENTRY_POINTS.get(family, r"\S"), lexical.code_of(text, family)))


def handle(name: str) -> set[str]:
    """The words that it takes to refer to a file."""
    path = PurePosixPath(name)
    return words(path.parent.name if path.stem in _FOLDER_FILES and path.parent.name else path.stem)


class Links:
    """The sources and headers of one language, by name."""

    def __init__(self, texts: Mapping[str, str], language: Language) -> None:
        self._texts = texts
        self._language = language

    @cached_property
    def with_entry_point(self) -> list[str]:
        sources = (name for name in self._texts if not self._language.is_header(name))
        return [name for name in sources if has_entry_point(self._texts[name], self._language.family)]

    @cached_property
    def _uses(self) -> dict[str, list[str]]:
        family = self._language.family
        handles = {name: self._handles(name) for name in self._texts}
        uses = {}
        for name, text in self._texts.items():
            named = references(text, family)
            found = [other for other in handles if other != name and any(h and h <= named for h in handles[other])]
            # `#include "sum.h"` does not make sum.c part of the program if that has a main function of its own.
            uses[name] = [other for other in found if not self._is_rival(other, name)]
        return uses

    def _handles(self, name: str) -> list[set[str]]:
        if self._language.family == "java":
            return [words(declared) for declared in declarations(self._texts[name]).types]
        return [handle(name)]

    def _is_rival(self, other: str, name: str) -> bool:
        if self._language.family == "java":  # a second version of the same class
            return any(declared in self._handles(name) for declared in self._handles(other))
        if self._language.family == "c" and other in self.with_entry_point:
            return not is_included(other, [self._texts[name]])
        # A sum.py with `import random` may lie beside random.py, but a copy of itself is not what it imports.
        return handle(other) == handle(name) and PurePosixPath(other).suffix == PurePosixPath(name).suffix

    def starts(self) -> list[str]:
        """The files that start a program and that no other program uses."""
        reach = {name: set(self._closure([name])) for name in self.with_entry_point}
        return [
            name
            for name in reach
            if not any(name in reach[other] and other not in reach[name] for other in reach if other != name)
        ]

    def program(self, entry: str) -> list[str]:
        """The entry file, then all that it needs."""
        if len(self._texts) == 1:
            return [entry]
        linked = []
        if self._language.family == "c":  # the linker joins files that never mention each other
            sources = (name for name in self._texts if not self._language.is_header(name))
            linked = [name for name in sources if name not in self.with_entry_point]
        return self._closure([entry, *linked])

    def _closure(self, names: Iterable[str]) -> list[str]:
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:
            found += [other for other in self._uses[name] if other not in seen]
            seen.update(self._uses[name])
        return found


def includes(text: str) -> list[str]:
    """The paths in a C or C++ text's #include lines."""
    code = lexical.code_of(text, "c", keep_strings=True)
    return re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', code)


def is_included(name: str, texts: Iterable[str]) -> bool:
    base = PurePosixPath(name).name
    return any(base == PurePosixPath(path).name for text in texts if base in text for path in includes(text))
