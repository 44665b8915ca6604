"""Finds by its tokens what a program uses and what its functions call, in every language but Python."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from judge.languages.language import Family
from judge.languages.rules.declarations import STATEMENTS, FileDeclarations, count_items, is_lambda_start
from judge.languages.rules.facts import DefinedFunction, SourceFacts, SourceUse
from judge.languages.rules.tokens import TokenizedFile
from judge.model.forbidden import import_use

_MEMBER_OF = (".", "->", "?.")
_LONGEST_PATH = 8  # of names with dots between them
_MOST_OVERLOADS = 20
_UNKNOWN_TYPES = ("", "auto", "var", "let", "mut")


def token_facts(texts: Mapping[str, str], family: Family) -> SourceFacts:
    files = [FileDeclarations(TokenizedFile(name, text, family), family) for name, text in texts.items()]
    return _TokenizedProgram(files, family).facts()


class _TokenizedProgram:
    def __init__(self, files: list[FileDeclarations], family: Family) -> None:
        self._files = files
        self._family = family
        self._file_names = {PurePosixPath(each.file.name).name for each in files}
        self._types = {name for each in files for name in each.types}
        self._macros = {name for each in files for name in each.macros}
        self._spans = [span for each in files for span in each.functions]
        self._named: dict[str, list[int]] = {}  # the numbers of the functions of each name
        for number, span in enumerate(self._spans):
            self._named.setdefault(span.name, []).append(number)
        # The type of each variable, by its name and the file and function that it belongs to.
        self._variables: dict[tuple[str, FileDeclarations | None, int], str] = {}
        for each in files:
            for index, kind in each.variables.items():
                owner = each.owners[index]
                key = (each.file[index], each if owner >= 0 else None, owner)
                self._variables[key] = self._variables.get(key) or kind

    def facts(self) -> SourceFacts:
        uses: list[SourceUse] = []
        functions: list[DefinedFunction] = []
        for source in self._files:
            file = source.file
            own = [DefinedFunction(span.name, file.name, file.line(span.at), []) for span in source.functions]
            functions += own
            for module, line in file.imports:
                if module not in self._file_names and not module.startswith("."):
                    uses.append(SourceUse(import_use(module), file.name, line))
            packages = [module[:-1] for module, _ in file.imports if module.endswith(".*")][:_MOST_OVERLOADS]
            declared = {span.at for span in source.functions} | source.variables.keys()
            for index, owner in enumerate(source.owners):
                if is_lambda_start(file, index, self._family):
                    uses.append(SourceUse("lambda", file.name, file.line(index)))
                if not file.is_name(index) or index in declared:
                    continue
                for what, certain in self._uses(source, index, packages):
                    uses.append(SourceUse(what, file.name, file.line(index), certain))
                if owner >= 0 and index > source.functions[owner].body:
                    own[owner].calls.extend(self._callees(source, index))
        return SourceFacts(uses, functions)

    def _uses(self, source: FileDeclarations, index: int, packages: list[str]) -> Iterator[tuple[str, bool]]:
        """Yields what a name uses, and whether that is certain. `packages` are those that Java imports whole."""
        file = source.file
        name = file[index]
        path = self._library_path(source, index)
        if path:
            names = [".".join(path[start:]) for start in range(len(path))]
            if len(path) > 1:
                names.append(f".{name}")
            if self._family == "java" and path[0] in ("java", "javax"):
                names.append(import_use(names[0]))
            if len(path) == 1 and (name[0].isupper() or file[index + 1] == "("):
                names += [import_use(package + name) for package in packages]
                names += [f"{package.split('.')[-2]}.{name}" for package in packages]
            for each in names:
                yield each, True
        elif self._is_member(file, index) or file[index - 1] == "::":
            is_field = file[index + 1] != "(" and (name, None, -1) in self._variables
            receiver = self._receiver(source, index)
            if is_field or receiver == "own":
                return
            yield f".{name}", receiver == "library" or not self._methods(name)

    def _is_member(self, file: TokenizedFile, index: int) -> bool:
        return file[index - 1] in _MEMBER_OF and (file[index - 1] != "->" or self._family == "c")

    def _library_path(self, source: FileDeclarations, index: int) -> list[str]:
        """The names in `sort`, `std::sort` or `Arrays.sort`, unless they start from something of the student's."""
        file = source.file
        start = index
        joints = ("::",) if self._family in ("c", "rust") else ("::", ".")
        while file[start - 1] in joints and file.is_name(start - 2) and index - start < 2 * _LONGEST_PATH:
            if file[start - 2] in STATEMENTS:  # as in `return ::abs(x)`
                break
            start -= 2
        if start < index and file[index] in STATEMENTS:
            return []
        first = file[start]
        if self._is_member(file, start) or first in ("this", "super", "self"):
            return []
        if first not in STATEMENTS and self._is_own(source, start):
            return []
        return file.words[start : index + 1 : 2]

    def _is_own(self, source: FileDeclarations, index: int) -> bool:
        file = source.file
        name = file[index]
        if name in self._types or name in self._macros or self._variable_type(source, index) is not None:
            return True
        if self._family == "javascript" and file[index + 1] == ":" and file[index - 1] in ("{", ","):
            return True  # a key
        owner = source.owners[index]
        sees_methods = self._family != "javascript" and (owner < 0 or source.functions[owner].is_method)
        numbers = self._named.get(name, [])[:_MOST_OVERLOADS]
        return any(sees_methods or not self._spans[number].is_method for number in numbers)

    def _variable_type(self, source: FileDeclarations, index: int) -> str | None:
        """The type of the student's variable that a name means here. None if there is none."""
        name = source.file[index]
        owner = source.owners[index]
        for _ in range(_LONGEST_PATH):
            if owner < 0:
                break
            if (name, source, owner) in self._variables:
                return self._variables[name, source, owner]
            owner = source.owners[source.functions[owner].at]
        kind = self._variables.get((name, None, -1))
        # A field named max does not hide the function max.
        is_call = source.file[index + 1] == "(" and self._family != "javascript"
        return None if is_call and kind else kind

    def _receiver(self, source: FileDeclarations, index: int) -> str:
        """Whose object a member is taken from: "own", "library", or "unknown"."""
        file = source.file
        before = file[index - 2]
        if before in ("this", "self") or before in self._types:
            return "own"
        if before == '"':
            return "library"
        kind = self._variable_type(source, index - 2) if file.is_name(index - 2) else None
        if kind in self._types:
            return "own"
        is_pointer = file[index - 1] == "->"  # a smart pointer or an alias may lead to the student's own type
        if kind is None or kind in _UNKNOWN_TYPES or len(kind) == 1 or is_pointer:
            return "unknown"
        return "library"

    def _methods(self, name: str) -> list[int]:
        return [number for number in self._named.get(name, [])[:_MOST_OVERLOADS] if self._spans[number].is_method]

    def _callees(self, source: FileDeclarations, index: int) -> list[int]:
        """The functions that a name may call. One that is handed to another function counts as called."""
        file = source.file
        name = file[index]
        if name not in self._named or self._library_path(source, index) or file[index - 2] == "super":
            return []
        if self._is_member(file, index):
            candidates = [] if self._receiver(source, index) == "library" else self._methods(name)
        elif (name, source, source.owners[index]) in self._variables and self._family != "pascal":
            return []
        else:
            candidates = self._named[name][:_MOST_OVERLOADS]
        opener = index + 1
        if file[opener] == "<" and file[opener + 2] == ">":
            opener += 3
        if file[opener] != "(":
            is_argument = file[index - 1] in ("(", ",", "::") and file[opener] in (",", ")")
            is_pascal_call = self._family == "pascal" and file[opener] == ";" and file[index - 1] != ":="
            return candidates if is_argument or is_pascal_call else []
        count = count_items(file, opener)
        return [number for number in candidates if self._spans[number].parameters == count] or candidates
