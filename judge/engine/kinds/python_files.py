"""Chooses, among the Python files that a student handed in, the library and the files that go with it."""

import re
from pathlib import PurePosixPath

from judge.languages.language import Language
from judge.languages.reading import lexical
from judge.languages.reading.copies import copy_number
from judge.languages.reading.dependencies import Dependencies
from judge.languages.reading.driver import is_named_like
from judge.model.guess import Guess
from judge.model.program import Program, SourceFile
from judge.model.text import listed

_DEFINITION = r"(?m)^(?:async )?(?:def|class)[ \t]++(\w+)"
_TEST_FILE = r"(?i)tests?(_.*)?|.*_tests?|conftest"
_TESTS = "<tests>.py"
_REMEDY = "if that is the wrong file, remove it from the download and grade again"


class LibraryFiles:
    """A file that is named like the library is the library. Without one, all that the files define is in it.

    `tests` is the source of the problem's tests, if it is at hand. A file that they have no use for is left out.
    """

    def __init__(
        self, program: Program, library: str, included: tuple[SourceFile, ...], language: Language, tests: str
    ) -> None:
        self.notes: list[str] = []
        self.guesses: list[Guess] = []
        self.elsewhere: dict[str, str] = {}  # the file for each name that the library's own file does not define
        self._library = library
        self._main = program.main.name
        self._wanted = set(re.findall(r"\w+", tests))
        included_names = {PurePosixPath(file.name).name for file in included}
        sources = [file for file in program.files if language.is_code(file.name)]
        own = [file for file in sources if PurePosixPath(file.name).name not in included_names]
        own = own or [SourceFile(f"your_{library}.py", program.main.data)]
        self._texts = {file.name: file.data.decode(errors="replace") for file in own}
        self._defined = {name: _definitions(text) for name, text in self._texts.items()}
        if self._wanted:
            self._defined = {name: defined & self._wanted for name, defined in self._defined.items()}

        chosen = self._choose()
        added = {file.name: file.data.decode(errors="replace") for file in included if language.is_code(file.name)}
        added[_TESTS] = tests
        texts = {name: text for name, text in self._texts.items() if name in chosen or not self._is_named(name)}
        needed = Dependencies(texts | added, language).with_needed([*chosen, *added])
        names = dict.fromkeys([*chosen, *needed])
        by_name = {file.name: file for file in own}
        self.files = tuple(by_name[name] for name in names if name in by_name)  # the library comes first
        data = {file.name: file for file in program.files if not language.is_code(file.name)}
        self.others = tuple((data | {file.name: file for file in included}).values())
        unused = [name for name in by_name if name not in names]
        if unused:
            self.notes.append(f"the library is {chosen[0]}, which does not use {listed(unused)}")
            self._doubt_unused(chosen[0], unused)

    def _doubt_unused(self, library: str, unused: list[str]) -> None:
        """The student may have split the work, and not have imported one part into the other."""
        loaded = set().union(*(self._defined[file.name] for file in self.files))
        for name in unused:
            lacking = (self._defined[name] & self._wanted) - loaded
            if lacking and not _is_test_file(name) and not self._is_named(name):
                what = f"has {listed(sorted(lacking))} in {name}, which {library} does not import"
                self.guesses.append(Guess(what, "if that should count, add the import in the download and grade again"))

    def _choose(self) -> list[str]:
        """The library's file, and then those that add definitions to it."""
        ranked = sorted(self._texts, key=self._rank)
        named = [name for name in ranked if self._is_named(name) and self._could_be_library(name)]
        candidates = named or [name for name in ranked if not _is_test_file(name)] or ranked
        first, *rest = candidates
        known = set(self._defined[first])
        rivals = []
        for name in rest:
            is_rival = named or known & self._defined[name]
            if is_rival and self._texts[name] != self._texts[first]:
                rivals.append(name)
            if not named:
                self.elsewhere |= dict.fromkeys(sorted(self._defined[name] - known), name)
                known |= self._defined[name]
        if rivals:
            what = f"has {first} as the library, and not {listed(rivals)}"
            self.guesses.append(Guess(what, _REMEDY))
        return list(dict.fromkeys([first, *self.elsewhere.values()]))

    def _is_named(self, name: str) -> bool:
        is_package = name == "__init__.py" or name.split("/")[-2:] == [self._library, "__init__.py"]
        return is_package or is_named_like(name, f"{self._library}.py")

    def _could_be_library(self, name: str) -> bool:
        """An empty file is not, where the work is in another."""
        return bool(lexical.code_of(self._texts[name], "python").strip())

    def _rank(self, name: str) -> tuple[int, int, int, bool, str]:
        """A sort key that puts the likeliest library first."""
        defined = len(self._defined[name]) if self._wanted and not self._is_named(name) else 0
        return -defined, name.count("/"), -copy_number(PurePosixPath(name).stem), name != self._main, name


def _definitions(text: str) -> set[str]:
    return set(re.findall(_DEFINITION, lexical.code_of(text, "python"))) - {"main"}


def _is_test_file(name: str) -> bool:
    return bool(re.fullmatch(_TEST_FILE, PurePosixPath(name).stem))
