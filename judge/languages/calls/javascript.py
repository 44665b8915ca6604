"""Calls in JavaScript. They need no build: run_call.cjs loads the library, and is given one call."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from judge.languages.building.builder import CompileError, Executable
from judge.languages.calls.harness import END, INVALID, MISSING, START, CallProgram, Harness
from judge.languages.reading import lexical
from judge.languages.reading.definitions import defined_names, suppliers
from judge.languages.reading.dependencies import Dependencies
from judge.model.run import Limits, RunRequest
from judge.model.text import counted

_SCRIPT = Path(__file__).with_name("run_call.cjs")
_SCRIPT_NAME = "judge_run_call.cjs"
_JOB = "judge_call.json"
# It hands the file's scope over before any of the file runs, so a name needs no export, and outlives a crash.
_HOOK = ";globalThis.judgeScope?.(function () { return eval(arguments[0]); });"
_PROLOGUE = r"""(?:#![^\n]*\n)?(?:\s*+(["'])use strict\1;?)?"""
_OUR_FRAMES = rb"(?m)^    at .*(?:judge_run_call|node:|\(call:| call:).*\n?"
# Only with plain parameters, since defaults and `...` allow other numbers of arguments.
_FUNCTION = (
    r"(?m)^(?:export )?(?:(?:async )?function (?P<declared>\w++)"
    r"|(?:const|let|var) (?P<assigned>\w++) ?= ?(?:function)?)"
    r" ?\((?P<parameters>[\w$, ]*+)\) ?(?:\{|=>)"
)
_METHOD = r"(?m)^[ \t]*+(?:(?:static|async|get|set) )*+([\w$]++)\s*+(?:\([^()]*+\)\s*+\{|:)"


class JavaScriptHarness(Harness):
    compiles_calls = False

    def _choose_files(self) -> None:
        self.own = self.own or {f"{self.library}.js": ""}
        supplied = {name: defined_names(text, "javascript") for name, text in self.own.items()}
        # A script that only imports the library has its names too, and comes after it.
        dependencies = Dependencies(self.own | self.included, self.language)
        uses_others = {name: len(dependencies.with_needed([name])) > 1 for name in self.own}
        imported = {name: _imported_names(text) for name, text in self.own.items()}
        ranked = sorted(self.own, key=lambda name: self._rank(name, supplied[name] - imported[name], uses_others[name]))
        first, *rest = ranked
        users = {"calls": " ".join(self.wanted - supplied[first])}
        taken, _ = suppliers(users, {name: self.own[name] for name in rest}, "javascript")
        self._loaded = [first, *(name for name in taken if self.wanted & (supplied[name] - supplied[first]))]
        needed = dependencies.with_needed(self._loaded)
        self.own = {name: self.own[name] for name in ranked}
        spare = [name for name in rest if name not in needed]
        versions = [name for name in spare if self.wanted & (supplied[name] - imported[name])]
        self._leave_out([name for name in spare if name not in versions], versions)

    def program(self, calls: Sequence[str], undefined: Collection[str] = ()) -> CallProgram:
        files = [(name, _with_hook(text)) for name, text in self.own.items()]
        return CallProgram(
            self._with_data([*files, *self.included.items(), (_SCRIPT_NAME, _SCRIPT.read_bytes().decode())])
        )

    def build_alone(self, build: Callable[[CallProgram], Executable]) -> Executable:
        try:
            return build(self.program([]))
        except CompileError:
            build(CallProgram(self._with_data((self.own | self.included).items())))  # its error quotes no hook
            raise

    def request(self, executable: Executable, number: int, call: str, limits: Limits) -> RunRequest:
        first = str(executable.values["main"]).partition("/")[2]  # the build may have renamed it
        job = {
            "call": call,
            "library": self.library,
            "files": [first, *self._loaded[1:]],
            "marks": {"start": START, "end": END, "missing": MISSING, "invalid": INVALID},
        }
        script = replace(executable, values={**executable.values, "main": f"src/{_SCRIPT_NAME}"})
        return script.request(limits, args=(_JOB,), files=[(_JOB, msgspec.json.encode(job))])

    def advice(self, call: str) -> str:
        code = "\n".join(lexical.code_of(text, "javascript") for text in self.own.values())
        # A text still has to count as an argument.
        call = re.sub(r"([(,])\s*+(?=[\"'`])", r"\1_", call)
        call = lexical.code_of(call, "javascript")
        for definition in re.finditer(_FUNCTION, code):
            name = definition["declared"] or definition["assigned"]
            used = re.search(rf"(?<![\w$]){re.escape(name)}\s*\(", call) if name in self.wanted else None
            if used is None:
                continue
            takes, gets = _count_arguments(definition["parameters"]), _count_arguments(call[used.end() :])
            if takes != gets:
                return f"{name} has {counted(takes, 'parameter')}, and the call gives it {counted(gets, 'argument')}"
            return ""
        return ""

    def _defined(self) -> set[str]:
        names: set[str] = set()
        for text in self.own.values():
            names |= defined_names(text, "javascript")
            names.update(re.findall(_METHOD, lexical.code_of(text, "javascript")))
        return names - {"if", "for", "while", "switch", "catch", "constructor"}

    def own_trace(self, error: bytes) -> bytes:
        return re.sub(_OUR_FRAMES, b"", error)


def _imported_names(text: str) -> set[str]:
    return set(re.findall(r"\b(\w++)\s*+=\s*+require\b", lexical.code_of(text, "javascript")))


def _count_arguments(code: str) -> int:
    """Counts up to the parenthesis that ends the list."""
    depth = count = 0
    is_empty = True
    for character in code:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            break
        if character == "," and depth == 0:
            is_empty = True
        elif is_empty and not character.isspace():
            count += 1
            is_empty = False
    return count


def _with_hook(text: str) -> str:
    prologue = re.match(_PROLOGUE, lexical.code_of(text, "javascript", keep_strings=True))
    start = prologue.end() if prologue else 0
    return text[:start] + _HOOK + text[start:]
