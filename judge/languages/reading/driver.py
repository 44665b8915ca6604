"""A driver is an included file that starts the program, and calls the library that a student hands in."""

import re
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath

from judge.languages.language import Family, Language
from judge.languages.reading import lexical
from judge.languages.reading.copies import without_copy_mark
from judge.languages.reading.decoding import decode_source
from judge.languages.reading.definitions import defined_names, used_names
from judge.languages.reading.dependencies import has_entry_point
from judge.languages.reading.naming import is_main
from judge.model.problem import Problem
from judge.model.program import SourceFile

# Every group holds the name of a file that is asked for, or several with commas between them.
_IMPORTS: dict[Family, str] = {
    "python": r"(?:^|[;:])[ \t]*+(?:from[ \t]++([\w.]+)|import[ \t]++([\w., \t]+))"
    r"""|(?:import_module|__import__)\(["']([\w.]+)""",
    "javascript": r"""\b(?:require|import|from)\s*+\(?\s*+["'`]\./([^"'`\n]+)""",
    "rust": r'\bmod\s++(\w++)\s*+;|\binclude!\("([^"\n]+)',
    "pascal": r"(?i:\buses\s([\w,\s]++);)",
    "c": r'^[ \t]*+#[ \t]*+include[ \t]*+"([^"\n]+)',
}
_STANDARD_MODULES = {
    "python": sys.stdlib_module_names,
    "pascal": frozenset(("classes", "crt", "dateutils", "dos", "fgl", "math", "strings", "strutils", "sysutils")),
}


class Driver:
    """A problem's included code in one language, and what it expects of a student's files."""

    def __init__(self, entry: str, texts: dict[str, str], language: Language) -> None:
        self.entry = entry
        self.texts = texts  # by name
        self.language = language

    @cached_property
    def wanted_files(self) -> list[str]:
        """The files that the included code imports or includes, and that it does not bring along."""
        family = self.language.family
        if family not in _IMPORTS:
            return []
        present = {*_STANDARD_MODULES.get(family, ()), *self.language.packages}
        wanted = []
        for imports in re.finditer(_IMPORTS[family], self._code, re.MULTILINE):
            for item in "".join(imports.groups("")).split(","):
                module = next(iter(item.split()), "")  # without "as x"
                if module and module.partition(".")[0] not in present:
                    wanted.append(self._file_name(module))
        own = {name.casefold().replace("/__init__", "") for name in self.texts}
        return [name for name in dict.fromkeys(wanted) if name.casefold() not in own and not name.startswith("/")]

    @cached_property
    def wanted_names(self) -> set[str]:
        """The names that the included code uses, and does not define."""
        family = self.language.family
        defined = set().union(*(defined_names(text, family) for text in self.texts.values()))
        return used_names(self._code, family) - defined

    def names_from(self, wanted_file: str) -> set[str]:
        """The wanted names that may come from one file. Of several files, those on the lines that mention it."""
        if len(self.wanted_files) == 1 or self.language.family == "pascal":
            return self.wanted_names
        stem = PurePosixPath(wanted_file).stem
        lines = [line for line in self._code.split("\n") if stem in line]
        aliases = re.findall(rf"\b{re.escape(stem)} as (\w+)", self._code)
        lines += [line for line in self._code.split("\n") if any(f"{alias}." in line for alias in aliases)]
        return used_names("\n".join(lines), self.language.family)

    def calls(self, filename: str, text: str) -> bool:
        """Whether a student's file is what the driver asks for, by its name or by what it defines."""
        if not self.language.is_code(filename):
            return False
        is_named = any(is_named_like(filename, wanted) for wanted in self.wanted_files)
        return is_named or not self.wanted_names.isdisjoint(defined_names(text, self.language.family))

    @cached_property
    def _code(self) -> str:
        family = self.language.family
        code = "\n".join(lexical.code_of(text, family, keep_strings=True) for text in self.texts.values())
        return code.lower() if family == "pascal" else code

    def _file_name(self, module: str) -> str:
        if self.language.family == "python":
            module = module.replace(".", "/")
        elif self.language.family == "c" or PurePosixPath(module).suffix:
            return module
        return module + self.language.suffixes[0]


class LibraryDriver(Driver):
    """Stands for the tests of a library problem, which ask for one file and for the names in their calls."""

    def __init__(self, problem: Problem, language: Language) -> None:
        sources = [source for group in problem.groups for source in group.tests]
        super().__init__("", {"": "\n".join(source.call or source.random or "" for source in sources)}, language)
        self.wanted_files = [f"{problem.library}{language.suffixes[0]}"]


def is_named_like(filename: str, wanted: str) -> bool:
    """Whether two names differ only in folders, letter case, a copy mark and the suffix."""
    return without_copy_mark(PurePosixPath(filename).stem).casefold() == PurePosixPath(wanted).stem.casefold()


def find_driver(included: Sequence[SourceFile], language: Language) -> Driver | None:
    """The driver is the source named main. In C and C++, which allow only one main function, any name will do."""
    texts = {}
    for file in included:
        if language.is_code(file.name):
            texts[file.name], _ = decode_source(file.data, language.family)
    sources = [name for name in texts if language.is_source(name)]
    entries = [name for name in sources if is_main(PurePosixPath(name).stem)]
    if language.family == "c":
        entries += [name for name in sources if has_entry_point(texts[name], "c")]
    return Driver(entries[0], texts, language) if entries else None


def driver_of(problem: Problem | None, language: Language) -> Driver | None:
    """The driver in a problem's `include` folder for this language, or the one for its library."""
    if problem and problem.library and language.name == problem.library_language:
        return LibraryDriver(problem, language)
    include = problem.settings(language.name).include if problem else None
    if problem is None or include is None:
        return None
    folder = problem.folder / include
    paths = [path for path in sorted(folder.rglob("[!.]*")) if language.is_code(path.name) and path.is_file()]
    return find_driver([SourceFile(path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths], language)
