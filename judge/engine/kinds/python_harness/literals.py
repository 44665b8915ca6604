"""Writes a value as a Python literal, by its contents alone: no method of a student's class has a say.

What is no plain data becomes a description in angle brackets. `judge.compare.literals` reads this form.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

MAX_CHARACTERS = 4 * 2**20
MAX_DEPTH = 100
_LONG = 1 << 13000  # beyond this, Python refuses to read decimal digits, since that takes quadratic time


class _TooLarge(Exception):
    pass


def literal(value: object) -> tuple[str, str]:
    """The text, and the description of its first part that is no plain data, if there is one."""
    writer = _LiteralWriter()
    try:
        return writer.write(value), writer.unwritten
    except _TooLarge:
        description = f"<more than {MAX_CHARACTERS >> 20} MiB of data>"
        return description, description


class _LiteralWriter:
    def __init__(self) -> None:
        self.unwritten = ""
        self._room = MAX_CHARACTERS
        self._enclosing: list[int] = []  # the ids of the containers that are being written

    def write(self, value: Any) -> str:
        if issubclass(type(value), (list, tuple, dict, set, frozenset)):
            self._use(2)
            return self._container(value)
        text = self._scalar(value)
        self._use(len(text) + 2)
        return text

    def _use(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise _TooLarge

    def _scalar(self, value: Any) -> str:
        kind = type(value)
        if value is None or kind is bool:
            return repr(value)
        if issubclass(kind, int):
            return int.__repr__(value) if int.__abs__(value) < _LONG else hex(value)
        if issubclass(kind, (str, bytes)) and (str if issubclass(kind, str) else bytes).__len__(value) > self._room:
            raise _TooLarge
        for base in (str, float, bytes):
            if issubclass(kind, base):
                return base.__repr__(value)
        if issubclass(kind, complex):
            return f"complex({complex.__add__(value, 0).real!r}, {complex.__add__(value, 0).imag!r})"
        plain = _plain_equivalent(value)
        if plain is not None:
            return self._scalar(plain)
        name = "".join(letter for letter in kind.__name__[:60] if letter.isalnum() or letter == "_")
        return self._describe(f"<{name} object>")

    def _container(self, value: Any) -> str:
        if id(value) in self._enclosing:
            return self._describe("<a container that holds itself>")
        if len(self._enclosing) >= MAX_DEPTH:
            return self._describe(f"<data nested more than {MAX_DEPTH} deep>")
        self._enclosing.append(id(value))
        text = self._contents(value)
        self._enclosing.pop()
        return text

    def _contents(self, value: Any) -> str:
        kind = type(value)
        if issubclass(kind, dict):
            pairs = [f"{self.write(key)}: {self.write(item)}" for key, item in dict.items(value)]
            return "{" + ", ".join(pairs) + "}"
        if issubclass(kind, list):
            return "[" + ", ".join(self._items(list.__iter__(value))) + "]"
        if issubclass(kind, tuple):
            items = self._items(tuple.__iter__(value))
            return f"({items[0]},)" if len(items) == 1 else "(" + ", ".join(items) + ")"
        items = self._items((set if issubclass(kind, set) else frozenset).__iter__(value))
        items.sort(key=lambda item: (len(item), item))
        return "{" + ", ".join(items) + "}" if items else "set()"

    def _items(self, values: Iterable[Any]) -> list[str]:
        """The time that this takes is the student's, so the commonest items take a short way."""
        items = []
        for value in values:
            if type(value) is int and -_LONG < value < _LONG:
                text = repr(value)
                self._room -= len(text) + 2
                if self._room < 0:
                    raise _TooLarge
            else:
                text = self.write(value)
            items.append(text)
        return items

    def _describe(self, description: str) -> str:
        self.unwritten = self.unwritten or description
        return description


def _plain_equivalent(value: Any) -> object:
    """The built-in value that one of a few well-known types stands for, or None."""
    kind = type(value)
    if kind is bytearray:
        return bytes(value)
    if kind in (_loaded("fractions", "Fraction"), _loaded("decimal", "Decimal")):
        try:
            return int(value) if value % 1 == 0 else float(value)
        except Exception:  # it is infinite, or the module is the student's own
            return None
    numpy_scalar = _loaded("numpy", "generic")
    if numpy_scalar and issubclass(kind, numpy_scalar):
        item = numpy_scalar.item(value)
        return item if type(item) in (bool, int, float, complex) else None
    return None


def _loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)
