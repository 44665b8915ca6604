"""Gives a Python program its input line by line, and tells when it asks for one. It needs no terminal."""

import builtins
import io
import os
import sys
from collections.abc import Callable
from typing import Any

_MAX_NOTED = 2000  # waits, as on the judge; the last takes all the rest of the input with it


class TypedInput(io.RawIOBase):
    def __init__(self, data: bytes, note: Callable[[bool], None]) -> None:
        self._data = io.BytesIO(data)
        self._note = note
        self._line = io.BytesIO()  # what has been typed, and not yet read
        self._waits = 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        return self._line.readinto(buffer) or self._wait(buffer)

    def _wait(self, buffer: Any) -> int:
        self._waits += 1
        line = self._data.readline() if self._waits < _MAX_NOTED else self._data.read()
        if self._waits <= _MAX_NOTED + 1:
            if sys.__stdout__ and not sys.__stdout__.closed:
                sys.__stdout__.flush()
            self._note(bool(line))
        self._line = io.BytesIO(line)
        return self._line.readinto(buffer)


def type_input(data: bytes, note: Callable[[bool], None]) -> None:
    """Replaces `sys.stdin`, `open(0)` and `os.read(0)`. `note` is told at each wait whether there was a line left."""
    typed = io.BufferedReader(TypedInput(data, note))
    text = io.TextIOWrapper(typed, encoding="utf-8", errors="surrogateescape", newline="\n")
    plain_open, plain_read = builtins.open, os.read

    def open_typed(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        if file in (0, "/dev/stdin"):
            return typed if "b" in mode else text
        return plain_open(file, mode, *args, **options)

    def read_typed(descriptor: int, size: int) -> bytes:
        return typed.read1(size) if descriptor == 0 else plain_read(descriptor, size)

    vars(os)["read"] = read_typed
    vars(sys).update(stdin=text, __stdin__=text)
    vars(builtins)["open"] = open_typed
