"""Joins a submission and the files that its problem adds to it: a library, a driver or data."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from judge.languages.catalog import Catalog
from judge.languages.reading import lexical
from judge.languages.reading.copies import copy_number
from judge.languages.reading.definitions import defined_names, suppliers
from judge.languages.reading.dependencies import Dependencies, has_entry_point, without_c_main
from judge.languages.reading.driver import Driver, find_driver, is_named_like
from judge.model.guess import Guess
from judge.model.program import Program, SourceFile
from judge.model.text import listed

_REMEDY = "if that is the wrong file, remove it from the download and grade again"
_RUNS_ON_IMPORT = r"(?m)^(?!def |class |if __name__)(?:\S[^\n]*?)?\b(?:input|print|main)\("
_JAVA_PACKAGE = r"(?m)^[ \t]*+package[ \t]++([\w.]++)[ \t]*+;"


def with_included(program: Program, included: tuple[SourceFile, ...], catalog: Catalog) -> Program:
    """An included file replaces the student's of the same name. A driver starts the program, and calls the rest."""
    if not included:
        return program
    language = catalog.get(program.language)
    files = {file.name: file for file in program.files}
    if driver := find_driver(included, language):
        library = _Library(program, driver)
        files = {file.name: file for file in included if file.name == driver.entry}
        files |= {file.name: file for file in program.files if not language.is_code(file.name)}
        files |= {name: SourceFile(name, text.encode()) for name, text in library.texts.items()}
        program = replace(program, notes=(*program.notes, *library.notes), guesses=(*program.guesses, *library.guesses))
    files |= {file.name: file for file in included}
    return replace(program, files=tuple(files.values()))


class _Library:
    """The `texts` of the student's files that a driver needs, under the names by which it asks for them."""

    def __init__(self, program: Program, driver: Driver) -> None:
        self.notes: list[str] = []
        self.guesses: list[Guess] = []
        self._driver = driver
        self._language = driver.language
        self._family = driver.language.family
        texts = {file.name: file.data.decode(errors="replace") for file in program.files}
        # A file that is named like the driver may still be the library, so only the other included names replace.
        replaced = {PurePosixPath(name).name for name in driver.texts if name != driver.entry}
        names = [name for name in texts if self._language.is_code(name) and PurePosixPath(name).name not in replaced]
        names.sort(key=lambda name: self._rank(name, texts[name]))
        self.texts = {name: texts[name] for name in names}
        self._supply_wanted_files()
        if self._family == "c":
            self._link_c()
        elif self._family == "java":
            self._link_java()
        else:
            self._keep_imported()

    def _rank(self, name: str, text: str) -> tuple[int, bool, int, int, str]:
        """A sort key that puts the likeliest library first, in whatever order the files came."""
        supplied = len(defined_names(text, self._family) & self._driver.wanted_names)
        is_program = has_entry_point(text, self._family)
        return -supplied, is_program, name.count("/"), -copy_number(PurePosixPath(name).stem), name

    def _supply_wanted_files(self) -> None:
        """Finds each file that the driver asks for by its name, or else by what it defines."""
        wanted_files = self._driver.wanted_files
        chosen: dict[str, str] = {}  # the student's name for each wanted file
        for wanted in wanted_files:
            package = wanted.rpartition(".")[0] + "/"
            named = [name for name in self._free(wanted, chosen) if is_named_like(name, wanted)]
            named.sort(key=lambda name: (name != wanted, name.count("/")))
            if any(name.startswith(package) for name in self.texts) and wanted not in self.texts:
                chosen[wanted] = wanted
            elif named:
                chosen[wanted] = self._choose(named)
        for wanted in wanted_files:
            if wanted not in chosen and (fitting := self._fitting(wanted, chosen)):
                chosen[wanted] = self._choose(fitting)
        moved = {name: wanted for wanted, name in chosen.items() if name != wanted}
        if moved:
            self._move(moved)

    def _free(self, wanted: str, chosen: dict[str, str]) -> list[str]:
        """The files that could stand for a wanted one: sources for a source, and headers for a header."""
        is_header = self._language.is_header
        return [name for name in self.texts if name not in chosen.values() and is_header(name) == is_header(wanted)]

    def _fitting(self, wanted: str, chosen: dict[str, str]) -> list[str]:
        free = self._free(wanted, chosen)
        names = self._driver.names_from(wanted)
        fitting = [name for name in free if names & defined_names(self.texts[name], self._family)]
        return fitting or (free if len(self._driver.wanted_files) == 1 else [])

    def _choose(self, names: list[str]) -> str:
        others = [name for name in names if self.texts[name] != self.texts[names[0]]]
        if others:
            self.guesses.append(Guess(f"has {names[0]} as the driver's library, and not {listed(others)}", _REMEDY))
        return names[0]

    def _move(self, moved: dict[str, str]) -> None:
        """Gives files the wanted names. Their neighbours move along, and may go on using the old names."""
        first, its_place = next(iter(moved.items()))
        old_folder, new_folder = PurePosixPath(first).parent, PurePosixPath(its_place).parent
        texts = {}
        for name, text in self.texts.items():
            path = PurePosixPath(name)
            if path.is_relative_to(old_folder):
                texts[str(new_folder / path.relative_to(old_folder))] = text
            else:
                texts.setdefault(name, text)
        for name, wanted in moved.items():
            self.notes.append(f"{name} was used as {wanted}, which the problem's driver asks for")
            text = self.texts[name]
            if self._family == "pascal":  # a unit must bear its file's name
                text = re.sub(r"(?im)^([ \t]*+unit\s++)\w+", rf"\g<1>{PurePosixPath(wanted).stem}", text, count=1)
            if self._family in ("pascal", "c"):  # where a second copy would define everything twice
                texts.pop(str(new_folder / PurePosixPath(name).name), None)
            texts[wanted] = text
        self.texts = texts

    def _keep_imported(self) -> None:
        own = {name: text for name, text in self.texts.items() if name not in self._driver.texts}
        needed = Dependencies(own | self._driver.texts, self._language).with_needed(self._driver.texts)
        # A driver that imports none of them may load them in a way that cannot be seen.
        self.texts = {name: own[name] for name in needed if name in own} or own
        if self._family == "python" and any(
            re.search(_RUNS_ON_IMPORT, lexical.code_of(text, "python")) for text in self.texts.values()
        ):
            what = "reads or prints as soon as the driver imports it"
            self.guesses.append(Guess(what, 'put those lines under `if __name__ == "__main__":`, or give an override'))

    def _link_c(self) -> None:
        """Keeps the headers and what the driver calls, with no main function and no second version."""
        wanted = self._driver.wanted_files
        fixed = {name: text for name, text in self.texts.items() if name in wanted or self._language.is_header(name)}
        sources = {name: text for name, text in self.texts.items() if name not in fixed}
        users = self._driver.texts | fixed
        taken, repeating = suppliers(users, sources, "c")
        programs = [name for name in sources if name not in taken and has_entry_point(sources[name], "c")]
        self._leave_out(programs, [name for name in repeating if name not in programs])
        for name, text in list(self.texts.items()):
            if has_entry_point(text, "c"):
                self.notes.append(f"the main function of {name} was left out, since the problem's driver has one")
                self.texts[name] = without_c_main(text)
        self._avoid_drivers_name()

    def _link_java(self) -> None:
        """Keeps the classes that the driver uses, in its package, and renames those that it declares itself."""
        taken, repeating = suppliers(self._driver.texts, self.texts, "java")
        programs = [name for name in self.texts if name not in taken and has_entry_point(self.texts[name], "java")]
        self._leave_out(programs, [name for name in repeating if name not in programs])
        code = self._driver.texts[self._driver.entry]
        for name in taken:
            text = self.texts[name]
            for clash in defined_names(text, "java") & defined_names(code, "java"):
                text = re.sub(rf'(?<![\w$".]){re.escape(clash)}(?![\w$"])', lambda found: f"{found[0]}_", text)
            package = re.search(_JAVA_PACKAGE, text)
            if package and not re.search(rf"\b(?:package|import)\s++{re.escape(package[1])}\b", code):
                text = text.replace(package[0], "", 1)
            self.texts[name] = text
        self.texts = {name: self.texts[name] for name in taken} or self.texts
        self._avoid_drivers_name()

    def _leave_out(self, programs: list[str], versions: list[str]) -> None:
        for name in (*programs, *versions):
            del self.texts[name]
            self.notes.append(f"{name} was left out, since the problem's driver does not need it")
        if versions:
            what = f"was built without {listed(versions)}, which repeats what another file defines"
            self.guesses.append(Guess(what, "if that is the student's answer, remove the other file and grade again"))

    def _avoid_drivers_name(self) -> None:
        entry = PurePosixPath(self._driver.entry)
        if self._driver.entry in self.texts:
            self.texts[str(entry.with_stem(f"your_{entry.stem}"))] = self.texts.pop(self._driver.entry)
