"""What a build found out about a program, which is stored with it: repairs, the compiler's warnings, and its size."""

import re
import struct
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from judge.model.guess import Guess, Stake

FILE = ".findings"  # in a build's folder
MAX_SHOWN = 10
# `lea rsp, [rsp + n]`, with which Free Pascal makes room for local variables on x86-64, without probing the stack.
_PASCAL_FRAME = rb"(?s)\x48\x8d\xa4\x24(.{4})"


class CompilerWarning(Struct, frozen=True):
    file: str  # as the program names it
    line: int
    text: str
    is_undefined: bool  # it warns of undefined behaviour


class BuildFindings(Struct, frozen=True, omit_defaults=True):
    notes: tuple[str, ...] = ()  # on repairs, in words for the student
    warnings: tuple[CompilerWarning, ...] = ()
    static_bytes: int = 0  # the largest block of variables that it declares
    too_large: str = ""  # the compiler's words, if it made no program because the variables fit in no memory

    @classmethod
    def load(cls, folder: Path) -> "BuildFindings":
        path = folder / FILE
        return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else cls()

    def as_files(self) -> dict[str, bytes]:
        return {} if self == BuildFindings() else {FILE: msgspec.json.encode(self)}

    def warnings_in(self, files: Collection[str]) -> list[CompilerWarning]:
        return [warning for warning in self.warnings if warning.file in files]


def warning_notes(warnings: Sequence[CompilerWarning]) -> tuple[str, ...]:
    notes = [f"{warning.file}, line {warning.line}: {warning.text}" for warning in warnings[:MAX_SHOWN]]
    if len(warnings) > MAX_SHOWN:
        notes.append("the compiler has more warnings; build with -Wall to see them all")
    return tuple(notes)


def warning_guesses(warnings: Sequence[CompilerWarning]) -> tuple[Guess, ...]:
    """One guess for a program with undefined behaviour, however many places have it."""
    for warning in warnings:
        if warning.is_undefined:
            place = f"{warning.file}, line {warning.line}"
            what = f"may pass by luck, since the compiler warns of undefined behaviour ({place}: {warning.text})"
            return (Guess(what, "read that line, and override the score if the program is wrong", Stake.GAIN),)
    return ()


def static_bytes(data: bytes) -> int:
    """The largest segment or unprobed stack frame of a 64-bit ELF program, which hold its variables. Otherwise 0."""
    if not data.startswith(b"\x7fELF\x02\x01"):
        return 0
    try:
        start, entry_size, count = struct.unpack_from("<32xQ14xHH", data)
        sizes: list[int] = [struct.unpack_from("<40xQ", data, start + n * entry_size)[0] for n in range(count)]
    except struct.error:
        return 0
    frames = [-int.from_bytes(offset, "little", signed=True) for offset in re.findall(_PASCAL_FRAME, data)]
    return max([0, *sizes, *frames])
