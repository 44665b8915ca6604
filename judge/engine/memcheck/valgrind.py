"""Valgrind: how to run a program under it, and what its report means."""

import html
import re

from msgspec.structs import replace

from judge.engine.memcheck.tool import FAULT_STATUS, REPORT, UNNAMED_FAULT, MemoryFault, MemoryTool, Stack
from judge.languages.building.toolchain import Toolchains
from judge.languages.language import Language
from judge.model.errors import JudgeError
from judge.model.run import RunOutcome, RunRequest
from judge.model.text import excerpt
from judge.model.units import GIB

_SETTINGS = ".suppressions"
# Writing a struct to a file also writes its padding, which nobody sets.
_SUPPRESSIONS = b"{\npadding\nMemcheck:Param\nwrite(buf)\nobj:*\n}\n"
# Each thread's stack is as large as this limit, and valgrind takes minutes to mark a huge one.
_WITH_SMALL_THREADS = ("/bin/sh", "-c", 'ulimit -S -s 16384; exec "$@"', "sh")
_OPTIONS = (
    "--tool=memcheck",
    "--command-line-only=yes",  # a .valgrindrc among the program's files has no say
    "--vgdb=no",  # its pipes are a kind of file that the sandbox does not let a program make
    "--quiet",
    "--xml=yes",
    f"--xml-file={REPORT}",
    f"--suppressions={_SETTINGS}",
    f"--error-exitcode={FAULT_STATUS}",
    "--exit-on-first-error=yes",
    "--leak-check=full",
    "--show-leak-kinds=definite",
    "--errors-for-leak-kinds=definite",
    "--track-origins=yes",  # a call may print what the student left unset, and then only this leads to their line
    "--num-callers=40",
    "--read-inline-info=no",  # nothing is inlined in this build, and it starts faster
)
_UNSET = "used a value that was never set (an uninitialised variable or block of memory)"
_FAULTS = {
    "UninitCondition": _UNSET,
    "UninitValue": _UNSET,
    "SyscallParam": "gave the system a value that was never set, or memory that is not its own",
    "InvalidRead": "read memory that is not its own",
    "InvalidWrite": "wrote memory that is not its own",
    "InvalidFree": "freed memory that it had not allocated, or had freed before",
}
_LEAK = "Leak_DefinitelyLost"


class Valgrind(MemoryTool):
    name = "valgrind"
    install = "Debian and Ubuntu: apt install valgrind; Fedora: dnf install valgrind"
    flags = ("-gdwarf-4",)  # which every version of it reads

    def __init__(self, toolchains: Toolchains) -> None:
        wanted = Language(name=self.name, title="A group with memcheck", tool=(self.name,), install=self.install)
        self._toolchain = toolchains.find(wanted)

    def request(self, plain: RunRequest) -> RunRequest:
        stack = min(plain.limits.memory // 2, GIB)
        sizes = (f"--main-stacksize={stack}", f"--max-stackframe={stack}")
        return replace(
            plain,
            argv=(*_WITH_SMALL_THREADS, self._toolchain.tool, *_OPTIONS, *sizes, *plain.argv),
            readable=plain.readable + self._toolchain.readable,
            files=(*plain.files, (_SETTINGS, _SUPPRESSIONS)),
        )

    def fault(self, report: str, outcome: RunOutcome) -> MemoryFault | None:
        error = _element(report, "error")
        kind = _element(error, "kind")
        if kind == _LEAK:
            return MemoryFault("allocated memory that it never freed (a leak)", _stack(error), is_leak=True)
        if error:
            origin = error.partition("<auxwhat>Uninitialised value was created")[2]
            return MemoryFault(_FAULTS.get(kind, UNNAMED_FAULT.what), _stack(error), made=_stack(origin))
        if "<state>FINISHED</state>" in report or outcome.exceeded or outcome.status == FAULT_STATUS:
            return None
        said = excerpt(outcome.stderr, 600, tail=True).strip() or f"it ended with status {outcome.status}"
        raise JudgeError(f"valgrind left no whole report: {said}; see judge doctor ({self.install})")


def _element(text: str, tag: str) -> str:
    """The contents of the first such element. The program can write to the report, so no XML parser gets it."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _stack(error: str) -> Stack:
    frames = []
    for frame in _element(error, "stack").split("<frame>"):
        line = _element(frame, "line")
        if re.fullmatch(r"[0-9]{1,9}", line):
            frames.append((html.unescape(f"{_element(frame, 'dir')}/{_element(frame, 'file')}"), int(line)))
    return tuple(frames)
