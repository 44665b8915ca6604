"""Which files of one language belong together, and which of them start a program.

This reads names, and does not parse. It errs towards taking a file along, which at worst costs time.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from judge.languages.language import Family, Language
from judge.languages.reading import lexical
from judge.languages.reading.javasource import declarations

# The statements whose words name other files.
_REFERENCES: dict[Family, str] = {
    "python": r"(?:^|[;:])[ \t]*+(?:from|import)\b(?:\([^()]*\)|\\\n|[^\n;])*|(?:import_module|__import__)\(.*",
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
_FOLDER_FILES = ("__init__.py", "index.js", "mod.rs")  # these go by their folder's name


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


def has_void_main(text: str) -> bool:
    """For C. False if another main stands beside it, since #if may choose either."""
    if not re.search(r"\bvoid\s+main\b", text):
        return False
    return set(re.findall(r"\b(\w++)\s++" + _ENTRY_POINTS["c"], lexical.code_of(text, "c"))) == {"void"}


def _is_folder_file(name: str) -> bool:
    return "/" in name and name.rpartition("/")[2].startswith(_FOLDER_FILES)


def _handle(name: str) -> set[str]:
    """The words that it takes to refer to a file."""
    path = PurePosixPath(name)
    return words(path.parent.name if _is_folder_file(name) else path.stem)


class Dependencies:
    """The sources and headers of one language, by name."""

    def __init__(self, texts: Mapping[str, str], language: Language) -> None:
        self._texts = texts
        self._language = language

    @cached_property
    def with_entry_point(self) -> list[str]:
        sources = (name for name in self._texts if not self._language.is_header(name))
        return [name for name in sources if has_entry_point(self._texts[name], self._language.family)]

    @cached_property
    def _handles(self) -> dict[str, list[set[str]]]:
        if self._language.family == "java":
            return {name: list(map(words, declarations(text).types)) for name, text in self._texts.items()}
        return {name: [_handle(name)] for name in self._texts}

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        return {name: self._used_by(name) for name in self._texts}

    def _used_by(self, name: str) -> set[str]:
        text, family, handles = self._texts[name], self._language.family, self._handles
        if family == "c":
            # Whole names, since `#include "sum.h"` does not make sum.c part of the program.
            included = {path.rpartition("/")[2].casefold() for path in includes(text)}
            return {other for other in self._texts if other.rpartition("/")[2].casefold() in included}
        named = references(text, family)
        # A file that goes by the same name is another version of this one, or a package that holds it.
        return {
            other
            for other, theirs in handles.items()
            if any(handle and handle <= named for handle in theirs)
            and (_is_folder_file(other) or not any(handle in handles[name] for handle in theirs))
        }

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
            new = self._uses[name] - seen
            found += sorted(new)
            seen |= new
        return found


def includes(text: str) -> list[str]:
    """The paths in a C or C++ text's #include lines."""
    code = lexical.code_of(text, "c", keep_strings=True)
    return re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', code)
