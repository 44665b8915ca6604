"""What a failed build tells the student, and how it tells a compiler's own failure from theirs."""

import re

from judge.languages.building.executable import Renames, rename
from judge.model.run import Exceeded, Limits, RunOutcome
from judge.model.text import visible
from judge.model.units import show_seconds, show_size

MAX_LINES = 40
MAX_COLUMNS = 300
# The patterns are compiled when a build fails, and not at the start of every command.
# This one is anchored, so that a source line or an #error which the compiler quotes does not match.
_BREAKDOWN = (
    rb"(?m)^(?:[^\s:]+(?::\d+)*: (?:fatal error: Killed signal|internal compiler error)"
    rb"|error: internal compiler error|An exception has occurred in the compiler|# A fatal error has been detected"
    rb"|\S+ Fatal: Internal error|PLEASE submit a bug report"
    rb"|(?!.*#error)[^\s:]+:.{0,300}: '?(?:No space left on device|Disk quota exceeded|Input/output error)\b.{0,20}$)"
)
_NOISE = r"(?m)^(?:    at .*node:.*|Node\.js v.*|Error: \S+ returned an error exit.*|Fatal: Compilation aborted)\n?"
_WORK_FOLDER = rb"(?m)^(?:file://)?/.*/(?=src/)"
_OBJECT_FILE = r"(?<!\S)/\S*/(?:cc\w{6}\.[os]|rustc\w{6}/[^\s:]*)"
_ERROR = r"(?i)\berror\b|\bfatal\b|undefined reference"


class CompileError(Exception):
    """The student's source does not build (verdict CE). The text is for the student."""


def broke_down(outcome: RunOutcome) -> bool:
    """Whether the compiler failed in a way that says nothing about the source."""
    if outcome.exceeded is not None:
        return outcome.exceeded is Exceeded.WALL  # a compiler that waits, and does not work, is stuck on the machine
    return outcome.status < 0 or bool(re.search(_BREAKDOWN, outcome.stderr + b"\n" + outcome.stdout[-8000:]))


def linker_hints(said: str) -> list[str]:
    """The linker knows only our temporary files, so its own words do not say where to look."""
    names = dict.fromkeys(re.findall(r"multiple definition of [`'‘]([^'’\n]+)", said))
    fix = "define it in one source file, and in a header only declare it (a variable with extern)"
    return [
        f"{name} is defined in more than one source file, or in a header that several include; {fix}"
        for name in list(names)[:3]
    ]


def compiler_message(outcome: RunOutcome, limits: Limits, renames: Renames) -> str:
    if outcome.exceeded is Exceeded.WALL:
        return f"it stalled for {show_seconds(limits.wall)}"
    if outcome.exceeded is not None:
        needed = {
            Exceeded.MEMORY: f"{show_size(limits.memory)} of memory",
            Exceeded.OUTPUT: f"{show_size(limits.output)} of output",
        }.get(outcome.exceeded, show_seconds(limits.time))
        return f"compiling needs more than {needed}; look for a huge initialised array, macro or template"
    said = re.sub(_WORK_FOLDER, b"", outcome.stdout[:200_000] + outcome.stderr)
    text = rename(said, renames).decode(errors="backslashreplace")
    lines = re.sub(_OBJECT_FILE, "(object file)", re.sub(_NOISE, "", text)).strip("\n").split("\n")
    # Warnings must not crowd out the error.
    first_error = next((number for number, line in enumerate(lines) if re.search(_ERROR, line)), 0)
    start = first_error - 2 if first_error > MAX_LINES // 2 else 0
    shown = [visible(line[:MAX_COLUMNS], keep="\t") + "…" * bool(line[MAX_COLUMNS:]) for line in lines[start:]]
    if len(shown) > MAX_LINES:
        shown[MAX_LINES:] = [f"[{len(shown) - MAX_LINES:,} more lines]"]
    return "\n".join(shown).rstrip() or f"the compiler ended with status {outcome.status}"
