"""Which files of one language belong together, and which of them start a program.

This reads names, and does not parse. It errs towards taking a file along, which at worst costs time.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from judge.languages.language import Family, Language
from judge.languages.reading import lexical
from judge.languages.reading.definitions import suppliers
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
    "python": r"(?m)^(?!(?:def|class|import|from|async)\b|\w+\s*+[:=][^(\n]*$)[^\s@)\]}]"
    r"|^(?:import|from)\b[^\n;]*+;[^\n(]*+\(",
    "javascript": r"\b(?:console|process|require|readline|import)\b",
}
_MAX_TYPES = 100  # of one Java file, by which others may refer to it
_PACKAGE_FILES = ("__init__.py", "index.js", "mod.rs")  # these go by their folder's name


def words(text: str) -> set[str]:
    """The identifiers and numbers in a text, without letter case."""
    return set(re.findall(r"[\w$]+", text.casefold()))


def references(text: str, family: Family) -> set[str]:
    """The words by which a text may refer to other source files."""
    code = text
    if family != "pascal":  # its {$include} has the form of a comment
        code = lexical.code_of(text, family, keep_strings=family != "java")
    if family not in _REFERENCES:
        return words(code)
    return words(" ".join(re.findall(_REFERENCES[family], code, re.MULTILINE)))


def has_entry_point(text: str, family: Family) -> bool:
    """Whether a program could start from this text, as opposed to a module that only defines things."""
    if family == "java":
        return bool(declarations(text).mains)
    return bool(re.search(_ENTRY_POINTS.get(family, r"\S"), lexical.code_of(text, family)))


def has_void_main(text: str) -> bool:
    """Whether a C text defines `void main` and no other main. With another, #if may choose either."""
    if not re.search(r"\bvoid\s+main\b", text):
        return False
    return_types = re.findall(r"\b(\w++)\s++" + _ENTRY_POINTS["c"], lexical.code_of(text, "c"))
    return set(return_types) == {"void"}


def without_c_main(text: str) -> str:
    """A C or C++ text with its main function cut out. The other lines keep their numbers."""
    code = lexical.code_of(text, "c")
    main = re.search(r"(?:\b(?:int|void|signed|int32_t|auto)\s++)?" + _ENTRY_POINTS["c"], code)
    if main is None:
        return text
    depth = 1
    for brace in re.compile(r"[{}]").finditer(code, main.end()):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return text[: main.start()] + "\n" * text.count("\n", main.start(), brace.end()) + text[brace.end() :]
    return text


def includes(text: str) -> list[str]:
    """The paths in a C or C++ text's #include lines."""
    code = lexical.code_of(text, "c", keep_strings=True)
    return re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', code)


class Dependencies:
    """Tells which of one language's files use which. `texts` are its sources and headers, by name."""

    def __init__(self, texts: Mapping[str, str], language: Language) -> None:
        self._texts = texts
        self._family = language.family
        self._sources = [name for name in texts if not language.is_header(name)]

    def starts(self) -> list[str]:
        """The files that start a program and that no other program uses. Files that use each other all count."""
        needs = {name: set(self.with_needed([name])) for name in self._with_entry_point}
        starts = []
        for name in needs:
            users = [other for other in needs if name in needs[other]]
            if needs[name].issuperset(users):
                starts.append(name)
        return starts

    def program(self, entry: str) -> list[str]:
        """The entry file, then all that it needs."""
        if len(self._texts) == 1:
            return [entry]
        linked = self._linked_with(entry) if self._family == "c" else []
        return self.with_needed([entry, *linked])

    def _linked_with(self, entry: str) -> list[str]:
        """The linker joins files that never mention each other. It would fail on a draft that repeats the program."""
        programs = set(self._with_entry_point)
        offered = {}
        for name in self._sources:
            if name != entry and name not in programs and programs.isdisjoint(self._uses[name]):
                offered[name] = self._texts[name]
        users = {name: self._texts[name] for name in self.with_needed([entry])}
        _, drafts = suppliers(users, offered, "c")
        return [name for name in offered if name not in drafts]

    def with_needed(self, names: Iterable[str]) -> list[str]:
        """The files, and then all that they use, directly or not."""
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:  # the list grows as we go
            new = self._uses[name] - seen
            found += sorted(new)
            seen |= new
        return found

    @cached_property
    def _with_entry_point(self) -> list[str]:
        return [name for name in self._sources if has_entry_point(self._texts[name], self._family)]

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        """The files that each file uses directly."""
        used_by = self._included_by if self._family == "c" else self._imported_by
        return {name: used_by(name) for name in self._texts}

    def _included_by(self, name: str) -> set[str]:
        # Whole names, since `#include "sum.h"` does not make sum.c part of the program.
        included = {_base_name(path).casefold() for path in includes(self._texts[name])}
        return {other for other in self._texts if _base_name(other).casefold() in included}

    def _imported_by(self, name: str) -> set[str]:
        referenced = references(self._texts[name], self._family)
        own_names = self._import_names[name]
        imported = set()
        for other, its_names in self._import_names.items():
            if not any(its_name and its_name <= referenced for its_name in its_names):
                continue
            # A file that goes by the same name is another version of this one, or a package that holds it.
            has_same_name = any(its_name in own_names for its_name in its_names)
            if not has_same_name or _is_package_file(other):
                imported.add(other)
        return imported

    @cached_property
    def _import_names(self) -> dict[str, list[set[str]]]:
        """The names by which other files can refer to each file. A name is the set of its words."""
        names = {}
        for file, text in self._texts.items():
            if self._family == "java":
                names[file] = [words(declared) for declared in declarations(text).types[:_MAX_TYPES]]
            elif _is_package_file(file):
                names[file] = [words(PurePosixPath(file).parent.name)]
            else:
                names[file] = [words(PurePosixPath(file).stem)]
        return names


def _base_name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_package_file(path: str) -> bool:
    return "/" in path and _base_name(path).startswith(_PACKAGE_FILES)
