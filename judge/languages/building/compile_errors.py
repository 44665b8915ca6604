"""What a failed build tells the student, and how it tells a compiler's own failure from theirs."""

import re
import unicodedata
from collections.abc import Iterator

from judge.languages.building.executable import Renames, rename
from judge.languages.language import Family
from judge.languages.reading import lexical
from judge.model.program import Program
from judge.model.run import Exceeded, Limits, RunOutcome
from judge.model.text import visible
from judge.model.units import show_seconds, show_size

MAX_LINES = 40
MAX_COLUMNS = 300
MAX_HINTS = 6
# The patterns are compiled when a build fails, and not at the start of every command.
# This one is anchored, so that a source line or an #error which the compiler quotes does not match.
_COMPILER_FAULT = (
    rb"(?m)^(?:[^\s:]+(?::\d+)*: (?:fatal error: Killed signal|internal compiler error)"
    rb"|error: internal compiler error|An exception has occurred in the compiler|# A fatal error has been detected"
    rb"|\S+ Fatal: Internal error|PLEASE submit a bug report"
    rb"|(?!.*#error)[^\s:]+:.{0,300}: '?(?:No space left on device|Disk quota exceeded|Input/output error)\b.{0,20}$)"
)
# How gcc, the linker, Free Pascal and rustc refuse variables that fit in no memory.
_TOO_LARGE = (
    rb"\S.*(?:relocation truncated to fit"
    rb"|error: (?:total )?size .{0,200}(?:is too large|exceeds maximum)"
    rb"|Error: (?:Data (?:element|segment) too large|Local variables size exceeds)"
    rb"|too big for the (?:current|target) architecture)"
)
_NOISE = r"(?m)^(?:    at .*node:.*|Node\.js v.*|Error: \S+ returned an error exit.*|Fatal: Compilation aborted)\n?"
# With -g, the linker names two such paths within one line.
_WORK_FOLDER = rb"(?m)(?:^|(?<=ld: )|(?<=\.o:))(?:file://)?/(?:(?!: |\.o:).)*/(?=src/)"
_OBJECT_FILE = r"(?<!\S)/\S*/(?:cc\w{6}\.[os]|rustc\w{6}/[^\s:]*)"
_ERROR = r"(?i)\berror\b|\bfatal\b|undefined reference"
_MISSING_HEADER = r"error: '?([\w.]{1,20})(?:: No such file|' file not found)"
_MISSING_NAME = (
    r"(?:undefined reference to|implicit declaration of function|undeclared (?:function|identifier)) [`'‘](\w{1,20})"
    r"|error: ['‘](\w{1,20})['’] was not declared"
)

_NO_WAITING = "a program that is judged must not wait for a key or clear the screen"
# Headers and functions that only compilers for Windows or DOS have, and what to do without them.
_WINDOWS_ONLY = {
    "conio.h": f"remove the #include, and calls such as getch() and clrscr(): {_NO_WAITING}",
    **dict.fromkeys(("windows.h", "dos.h", "direct.h", "io.h", "tchar.h"), "remove the #include and what needs it"),
    **dict.fromkeys(("stdafx.h", "pch.h"), "replace the #include with those of the standard headers that you use"),
    **dict.fromkeys(("getch", "_getch", "getche", "_getche", "clrscr"), f"remove the call: {_NO_WAITING}"),
    **{f"{name}_s": f"use {name}, without the sizes of buffers" for name in ("scanf", "fscanf", "sscanf")},
    **{f"{name}_s": f"use {name}" for name in ("printf", "fprintf", "fopen", "strcpy", "strncpy", "strcat", "strtok")},
    **dict.fromkeys(("sprintf_s", "itoa", "_itoa"), "use snprintf"),
    **dict.fromkeys(("stricmp", "_stricmp", "strcmpi"), "use strcasecmp, from strings.h"),
    **dict.fromkeys(("strrev", "strupr", "strlwr"), "write a loop in its place"),
    "gets_s": "use fgets",
}

# What word processors and input methods put in place of ASCII.
_LOOK_ALIKES = {
    '"': "“”„‟″«»",
    "'": "‘’‚‛′´",
    "-": "‐‑‒–—−",
    "*": "×∗",
    "/": "÷∕⁄",
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    ".": "。",
    ",": "、",
    "[": "【",
    "]": "】",
}
_PLAIN = {char: plain for plain, chars in _LOOK_ALIKES.items() for char in chars}
_PASCAL = {'"': "'", "!=": "<>"}


class CompileError(Exception):
    """The student's source does not build (verdict CE). The text is for the student."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output  # all that the compiler said, where the message has only its start


def is_compiler_fault(outcome: RunOutcome) -> bool:
    """Whether the compiler failed in a way that says nothing about the source."""
    if outcome.exceeded is not None:
        return outcome.exceeded is Exceeded.WALL  # a compiler that waits, and does not work, is stuck on the machine
    return outcome.status < 0 or bool(re.search(_COMPILER_FAULT, outcome.stderr + b"\n" + outcome.stdout[-8000:]))


def is_too_large(outcome: RunOutcome) -> bool:
    """Whether the build failed on the size of the program's variables."""
    lines = (outcome.stdout[:200_000] + b"\n" + outcome.stderr).split(b"\n")
    return any(re.match(_TOO_LARGE, line[:1000]) for line in lines)


def linker_hints(said: str) -> list[str]:
    """Explains names that are defined twice, since the linker's own words name only our temporary files."""
    names = dict.fromkeys(re.findall(r"multiple definition of [`'‘]([^'’\n]+)", said))
    where = "is defined in more than one source file, or in a header that several include"
    usual = "define it in one source file, and in a header only declare it (a variable with extern)"
    of_main = "a program has one main, so remove the other, or leave its file out"
    return [f"{name} {where}; {of_main if name == 'main' else usual}" for name in list(names)[:3]]


def windows_hints(said: str) -> list[str]:
    """Names what the compiler lacks because only compilers for Windows have it, and what to write instead."""
    headers = [header.lower() for header in re.findall(_MISSING_HEADER, said)]
    names = dict.fromkeys([*headers, *map("".join, re.findall(_MISSING_NAME, said))])
    known = [name for name in names if name in _WINDOWS_ONLY]
    return [f"{name} exists only on Windows; {_WINDOWS_ONLY[name]}" for name in known[:MAX_HINTS]]


def compiler_message(outcome: RunOutcome, limits: Limits, renames: Renames) -> str:
    """Returns what the compiler said, shortened and with the student's file names, or the limit that it hit."""
    if outcome.exceeded is not None:
        return _limit_message(outcome.exceeded, limits)
    lines = compiler_output(outcome, renames).strip("\n").split("\n")
    first_error = next((number for number, line in enumerate(lines) if re.search(_ERROR, line)), 0)
    if first_error > MAX_LINES // 2:  # warnings must not crowd out the error
        lines = lines[first_error - 2 :]
    shown = [_shortened(line) for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES:
        shown.append(f"[{len(lines) - MAX_LINES:,} more lines]")
    return "\n".join(shown).rstrip() or f"the compiler ended with status {outcome.status}"


def compiler_output(outcome: RunOutcome, renames: Renames) -> str:
    """Returns what the compiler said, with the student's file names."""
    said = re.sub(_WORK_FOLDER, b"", outcome.stdout[:200_000] + outcome.stderr)
    text = rename(said, renames).decode(errors="backslashreplace")
    text = re.sub(_NOISE, "", text)
    return re.sub(_OBJECT_FILE, "(object file)", text)


def _limit_message(exceeded: Exceeded, limits: Limits) -> str:
    if exceeded is Exceeded.WALL:
        return f"it stalled for {show_seconds(limits.wall)}"
    if exceeded is Exceeded.MEMORY:
        needed = f"{show_size(limits.memory)} of memory"
    elif exceeded is Exceeded.OUTPUT:
        needed = f"{show_size(limits.output)} of output"
    else:
        needed = show_seconds(limits.time)
    return f"compiling needs more than {needed}; look for a huge initialised array, macro or template"


def _shortened(line: str) -> str:
    shown = visible(line[:MAX_COLUMNS], keep="\t")
    return f"{shown}…" if len(line) > MAX_COLUMNS else shown


def typographic_hints(program: Program, family: Family) -> list[str]:
    """Names the line, the character and the replacement for each look-alike of ASCII in code. Nothing is repaired."""
    hints = []
    for file in program.files:
        if file.data.isascii():
            continue
        for line, advice in _look_alikes(file.data.decode(errors="replace"), family):
            hints.append(f"{file.name}, line {line}: {advice}")
            if len(hints) == MAX_HINTS:
                return hints
    return hints


def _look_alikes(text: str, family: Family) -> Iterator[tuple[int, str]]:
    code = list(lexical.code_of(text, family))
    for string in lexical.tokens(text, family, "string"):
        if lexical.is_unclosed(string[0]):  # "opened with a plain quote, and closed with a curly one”
            code[string.start() : string.end()] = map(_blank_unless_quote, string[0])
    for number, line in enumerate("".join(code).split("\n"), 1):
        for char in dict.fromkeys(re.findall(r"[^\0-\x7f]", line)):
            if advice := _advice(char, family):
                yield number, advice


def _blank_unless_quote(char: str) -> str:
    is_curly_quote = _PLAIN.get(char) in ('"', "'")
    return char if is_curly_quote or char == "\n" else " "


def _advice(char: str, family: Family) -> str | None:
    name = f"{unicodedata.name(char, 'a character').lower()}, U+{ord(char):04X}"
    category = unicodedata.category(char)
    if category == "Cf":
        return f"remove the invisible character ({name})"
    if category.startswith("Z"):
        return f"replace the special space ({name}) with a plain space"
    plain = _PLAIN.get(char) or unicodedata.normalize("NFKC", char)
    if not plain.isascii() or char.isalpha():
        return None
    if family == "pascal":
        plain = _PASCAL.get(plain, plain)
    return f"replace {char} ({name}) with {plain}"
