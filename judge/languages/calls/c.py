"""Calls in C and C++. They follow the student's code in one file, so they see its types, templates and statics."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import product
from pathlib import PurePosixPath

from judge.languages.building.builder import CompileError, Executable
from judge.languages.calls import c_errors
from judge.languages.calls.c_names import declared_names, macro_names, static_names, symbol_name
from judge.languages.calls.c_source import CallsFile, Standard, stand_ins
from judge.languages.calls.harness import CallFault, CallProgram, Cause, Harness, closest, misspelt, shortened
from judge.languages.reading import lexical
from judge.languages.reading.definitions import defined_names, suppliers, used_names
from judge.languages.reading.dependencies import Dependencies, has_entry_point, without_c_main

_CALLS = "judge_calls"
_OUR_LINES = rf"(?m)^(?:In file included| +) from {_CALLS}\.\w+:\d+[:,]\n|^{_CALLS}\.\w+: At top level:\n"
_FRAGMENTS = (".inc", ".inl", ".ipp", ".tpp")  # headers that make sense only where they are included
_MAX_BUILTINS = 300


class CHarness(Harness):
    def _choose_files(self) -> None:
        self._is_cpp = self.language.is_source("a.cpp")
        self._standard = Standard.FIRST if self._is_cpp else Standard.AFTER
        self._headers = [name for name in self.included if self._is_whole_header(name)]
        self._misdeclared: dict[str, str] = {}  # each function, with the problem's header that declares it otherwise
        self.own = {re.sub(r'["\\]', "_", name): text for name, text in self.own.items()}
        self._declared = {name: declared_names(text) for name, text in (self.own | self.included).items()}
        for name in self._headers:
            self.wanted |= self._declared[name]
        programs = [name for name, text in self.own.items() if has_entry_point(text, "c")]
        self._had_main = bool(programs)
        self._supplied = {name: defined_names(text, "c") for name, text in self.own.items()}
        ranked = sorted(self.own, key=lambda name: self._rank(name, self._supplied[name], name in programs))
        self.own = {name: without_c_main(self.own[name]) for name in ranked}
        self.included = {name: without_c_main(text) for name, text in self.included.items()}
        self._leave_out_spare_sources(programs)
        self._dependencies = Dependencies(self.own | self.included, self.language)
        self._note_misspellings()

    def _note_misspellings(self) -> None:
        """The headers are no secret, so this much can be told even where every test is hidden."""
        asked = set().union(*(self._declared[name] for name in self._headers))
        given = set().union(*(defined_names(text, "c") for text in self.included.values()))
        for name in sorted(asked - given - self._defined()):
            is_function = any(_calls_function(self.included[header], name) for header in self._headers)
            close = closest(name, self._defined() - asked)
            if is_function and close:
                self.notes.append(misspelt(name, close))

    def _leave_out_spare_sources(self, programs: list[str]) -> None:
        """Those are the student's own tests, and other versions of the library."""
        if len(self.own) < 2:
            return
        users = {"calls": " ".join(self.wanted)} | self.included
        sources = {name: text for name, text in self.own.items() if self.language.is_source(name)}
        first = next(iter(self.own))
        users[first] = sources.pop(first, self.own[first])
        taken, repeating = suppliers(users, sources, "c")
        needed = Dependencies(self.own, self.language).with_needed([first, *taken])
        tests = [name for name in programs if name in sources and name not in needed]
        self._leave_out(tests, [name for name in repeating if name not in needed and name not in tests])

    def program(self, calls: Sequence[str], undefined: Collection[str] = ()) -> CallProgram:
        own_files = self._files_in_scope(used_names("\n".join(calls), "c"))
        in_scope = self._dependencies.with_needed(own_files)
        texts = [(self.own | self.included)[name] for name in in_scope]
        declared = set().union(*(self._declared[name] for name in in_scope))
        code = "\n".join([*texts, *(self.included[name] for name in self._headers)])
        calls_file = CallsFile(
            is_cpp=self._is_cpp,
            standard=self._standard,
            own_files=own_files,
            headers=self._headers,
            statics=self._clashing_statics(own_files),
            declared=declared,
            macros=set().union(*map(macro_names, texts)),
            has_bool=re.search(r"\bbool\s*+;|\bdefine\s++bool\b|[{,]\s*+false\s*+[,=]\s*+(?:0|true)", code) is not None,
            had_main=self._had_main,
        )
        suffix = self.language.suffixes[0]
        files = [(_CALLS + suffix, calls_file.text(calls))]
        files += [(name, self._guarded(name, text)) for name, text in self.own.items()]
        files += [(name, self._guarded(name, self._without_misdeclared(text))) for name, text in self.included.items()]
        if undefined:
            files.append((f"judge_missing{suffix}", stand_ins(undefined)))
        # The compiler would put its own strlen in place of the student's.
        options = [f"-fno-builtin-{name}" for name in sorted(self._defined())[:_MAX_BUILTINS] if name.isidentifier()]
        options.append("-Wl,--no-demangle" if calls else "-Wl,--unresolved-symbols=ignore-all")
        return CallProgram(self._with_data(files), tuple(options))

    def _files_in_scope(self, used: set[str]) -> list[str]:
        """The student's files to include: the likeliest source, and what else declares a name that the calls use.

        The other sources are compiled by themselves.
        """
        sources = [name for name in self.own if self.language.is_source(name)]
        headers = [name for name in self.own if self._is_whole_header(name)]
        chosen = (sources or headers)[:1]
        for name in (*headers, *sources):
            seen = self._dependencies.with_needed([*chosen, *self._headers])
            lacking = used.difference(*(self._declared[other] for other in seen))
            if name not in seen and lacking & (self._declared[name] | macro_names(self.own[name])):
                chosen.append(name)
        for name in sources:  # a source that includes another stands in for it
            inner = self._dependencies.with_needed([name])[1:]
            if any(other in sources and other in chosen for other in inner):
                chosen = [name, *(other for other in chosen if other != name and other not in inner)]
        return chosen

    def _clashing_statics(self, files: Sequence[str]) -> dict[str, set[str]]:
        clashes = {}
        earlier: set[str] = set()
        for name in files:
            clashes[name] = static_names(self.own[name]) & earlier
            earlier |= self._declared[name]
        return clashes

    def _is_whole_header(self, name: str) -> bool:
        return self.language.is_header(name) and PurePosixPath(name).suffix.lower() not in _FRAGMENTS

    def _guarded(self, name: str, text: str) -> str:
        """A header may lack its guard, and be included both by the student and for the calls."""
        return f"{text}\n#pragma once\n" if self._is_whole_header(name) else text

    def _without_misdeclared(self, text: str) -> str:
        for name in self._misdeclared:
            text = re.sub(rf"\b{name}(?=\s*\()", f"judge_declared_{name}", text)
        return text

    def build_alone(self, build: Callable[[CallProgram], Executable]) -> Executable:
        """Where the student's code clashes with the headers that the calls get, the calls get fewer."""
        try:
            return build(self.program([]))
        except CompileError as error:
            self._misdeclared = self._misdeclared_functions(error.output)
        if self._misdeclared:
            with suppress(CompileError):
                return build(self.program([]))
        usual, headers = self._standard, self._headers
        try:
            self._standard, self._headers = Standard.NONE, []
            bare = build(self.program([]))
        except CompileError as error:
            raise CompileError(re.sub(_OUR_LINES, "", str(error))) from None
        choices = product(dict.fromkeys((usual, Standard.AFTER, Standard.FEW)), dict.fromkeys((tuple(headers), ())))
        for standard, kept in list(choices)[1:]:  # the first has failed already
            self._standard, self._headers = standard, list(kept)
            with suppress(CompileError):
                return build(self.program([]))
        return bare

    def _misdeclared_functions(self, output: str) -> dict[str, str]:
        """A student's own copy of a header's type makes every function that uses it conflict, so none is blamed."""
        if c_errors.redefines_type(output):
            return {}
        conflicting = c_errors.conflicting_names(output)
        functions = {}
        for header in self._headers:
            for name in conflicting & self._declared[header]:
                if not _calls_function(self.included[header], name):  # the typedef of a nameless struct
                    return {}
                functions[name] = header
        return functions

    def known_fault(self, call: str) -> CallFault | None:
        for name, header in sorted(self._misdeclared.items()):
            if _calls_function(call, name):
                return CallFault(f"{name} does not have the parameters and the return type that {header} gives it")
        return None

    def faults(self, calls: Sequence[str], output: str) -> dict[str, CallFault]:
        faults: dict[str, CallFault] = {}
        implicit = []
        for error in c_errors.call_errors(output):
            name = c_errors.undeclared_name(error.text)
            if error.number >= len(calls):
                continue
            if name and "implicit declaration" in error.text and _calls_function(calls[error.number], name):
                implicit.append(name)
            else:
                faults.setdefault(calls[error.number], self._fault(error, name))
        # The compiler speaks of the first use alone, and other errors follow from the int that it assumes.
        for name in reversed(implicit):
            for call in calls:
                is_syntax_error = call in faults and "compile: expected" in faults[call].message
                if _calls_function(call, name) and not is_syntax_error:
                    faults[call] = CallFault(self.missing(name), Cause.UNDECLARED)
        return faults

    def _fault(self, error: c_errors.CallError, name: str | None) -> CallFault:
        if error.place:
            return CallFault(shortened(f"the call does not compile: {error.place}: {error.text}"))
        if name:
            return CallFault(self.missing(name), Cause.UNDECLARED)
        if re.match("too (many|few) arguments", error.text):
            return CallFault(shortened(f"a function has the wrong number of parameters: the call gives {error.text}"))
        cause = Cause.UNDECLARED if re.search("incomplete|storage size", error.text) else Cause.INVALID
        return CallFault(shortened(f"the call does not compile: {error.text}"), cause)

    def undefined(self, output: str) -> set[str]:
        return c_errors.undefined_symbols(output)

    def undefined_fault(self, call: str, undefined: Collection[str]) -> CallFault | None:
        used = used_names(call, "c")
        for name in sorted(map(symbol_name, undefined)):
            if name.rpartition("::")[2] in used:
                return CallFault(self.missing(name), Cause.UNDEFINED)
        return None

    def missing(self, name: str) -> str:
        if self._is_cpp and name.rpartition("::")[2] in self._defined():
            return shortened(f"{name} is not defined as the call needs it; check its parameters, const and class")
        return super().missing(name)

    def _defined(self) -> set[str]:
        return set().union(*(self._supplied[name] for name in self.own))


def _calls_function(call: str, name: str) -> bool:
    return re.search(rf"(?<![\w.])(?<!->){re.escape(name)}\s*\(", lexical.code_of(call, "c")) is not None
