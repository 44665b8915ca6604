"""The text of the C or C++ file that includes a student's code, holds the calls, and runs the one that it is given."""

from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto

from msgspec import Struct

from judge.languages.calls.c_names import symbol_name
from judge.languages.calls.harness import END, MISSING, START
from judge.languages.reading.definitions import used_names

CALL_FILE = "call-"  # with its number, the file that a compiler places a call in
_C_HEADERS = ("assert", "ctype", "errno", "float", "inttypes", "limits", "math", "stddef", "stdio", "stdlib", "string")
_FEW_CPP_HEADERS = ("cassert", "cstdio", "iostream", "string", "vector")
# C would let these pass, and the call would then print nonsense.
_C_ERRORS = ("implicit-function-declaration", "implicit-int", "int-conversion", "incompatible-pointer-types")
# It reads the number by itself, since atoi may be the student's.
_MAIN = """
static void judge_mark(const char *mark, unsigned size) {
    %(flush)s
    fwrite(mark, 1, size - 1, stdout);
    fflush(stdout);
}
int main(int judge_count, char **judge_args) {
    static void (*const judge_calls[])(void) = {%(calls)s};
    const char *judge_digit = judge_args[judge_count - 1];
    int judge_number = 0;
    while (*judge_digit) judge_number = judge_number * 10 + (*judge_digit++ - '0');
    judge_mark("%(start)s", sizeof "%(start)s");
    judge_calls[judge_number]();
    judge_mark("%(end)s", sizeof "%(end)s");
    return 0;
}"""
_STAND_IN = """
void judge_missing_%(number)d(void) __asm__("%(symbol)s");
void judge_missing_%(number)d(void) { fputs("%(mark)s", stdout); fflush(stdout); __builtin__Exit(1); }"""


class Standard(Enum):
    """Which standard headers the calls get, and where."""

    FIRST = auto()  # all of C++, before the student's code, where the precompiled header serves
    AFTER = auto()
    FEW = auto()
    NONE = auto()  # for a program without calls


class CallsFile(Struct, frozen=True, kw_only=True):
    is_cpp: bool
    standard: Standard
    own_files: Sequence[str]
    headers: Sequence[str]  # the problem's
    statics: dict[str, set[str]]  # for each of the student's files, its private names that an earlier one has too
    declared: set[str]  # by the student
    macros: set[str]
    has_bool: bool
    had_main: bool

    def text(self, calls: Sequence[str]) -> str:
        lines = ["#include <bits/stdc++.h>"] if self.standard is Standard.FIRST else []
        lines += self._own_code()
        lines += _without_macros(self.macros, [*self._standard_headers(), *self._main(len(calls))])
        lines += [f'#include "{name}"' for name in self.headers]
        if not self.is_cpp:
            lines += [f'#pragma GCC diagnostic error "-W{warning}"' for warning in _C_ERRORS]
        for number, call in enumerate(calls):
            lines += self._call(number, call)
        return "\n".join(lines) + "\n"

    def _own_code(self) -> list[str]:
        lines = ['#pragma GCC diagnostic ignored "-Wunused-function"']
        if self.had_main:
            lines.append('#pragma GCC diagnostic ignored "-Wunused-variable"')
        for number, name in enumerate(self.own_files):
            lines += _renaming({"main", *self.statics[name]}, f"judge_{number}_", [f'#include "{name}"'])
        return lines

    def _standard_headers(self) -> list[str]:
        if self.standard in (Standard.FIRST, Standard.NONE):
            return []
        if self.is_cpp:
            names = ["bits/stdc++.h"] if self.standard is Standard.AFTER else list(_FEW_CPP_HEADERS)
            return [f"#include <{name}>" for name in names]
        names = list(_C_HEADERS) if self.standard is Standard.AFTER else ["stdio"]
        if not self.has_bool:
            names.append("stdbool")
        # A student may have a round or a strlen of their own, of another type.
        return _renaming(self.declared, "judge_standard_", [f"#include <{name}.h>" for name in names])

    def _main(self, count: int) -> list[str]:
        if count == 0:
            return ["int main(void) { return 0; }"]
        functions = [f"judge_call_{number}" for number in range(count)]
        flush = "std::cout.flush();" if self.is_cpp else ""
        main = _MAIN % {"flush": flush, "calls": ", ".join(functions), "start": START, "end": END}
        return [*(f"static void {function}(void);" for function in functions), main]

    def _call(self, number: int, call: str) -> list[str]:
        names = ""
        if self.is_cpp:  # the student's own stack or count goes before that of std
            own = sorted((self.declared - self.macros) & used_names(call, "c"))
            names = "using namespace std; " + "".join(f"using ::{name}; " for name in own)
        place = f'#line 1 "{CALL_FILE}{number}"'
        return [place, f"static void judge_call_{number}(void) {{ {names}{{", place, call, ";}}"]


def stand_ins(symbols: Collection[str]) -> str:
    """A file that defines each symbol as a function which says that it is missing, and stops the program."""
    lines = ["#include <stdio.h>"]
    for number, symbol in enumerate(sorted(symbols)):
        lines.append(_STAND_IN % {"number": number, "symbol": symbol, "mark": MISSING + symbol_name(symbol)})
    return "\n".join(lines) + "\n"


def _without_macros(names: Iterable[str], lines: list[str]) -> list[str]:
    before = [f'#pragma push_macro("{name}")\n#undef {name}' for name in sorted(names)]
    after = [f'#pragma pop_macro("{name}")' for name in sorted(names)]
    return [*before, *lines, *after]


def _renaming(names: Collection[str], prefix: str, lines: list[str]) -> list[str]:
    return _without_macros(names, [*(f"#define {name} {prefix}{name}" for name in sorted(names)), *lines])
