"""Reads the text of a Python value, in time that is linear in its length. Nothing in it is run, or even hashed.

Besides literals, it knows inf, nan, set(), complex(a, b), and descriptions such as <Stack object>.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

SHOWN = 70  # characters of a value in a message
_MAX_DEPTH = 110
_TEXT = r"""b?'[^'\\]*(?:\\.[^'\\]*)*'|b?"[^"\\]*(?:\\.[^"\\]*)*\""""
_DESCRIPTION = r"<[\w ]{1,100}>"
_TOKEN = re.compile(rf"\s*({_TEXT}|{_DESCRIPTION}|set\(\)|complex\(|[-+\w.]+|\S|\Z)")
_CLOSERS = {"[": "]", "(": ")", "{": "}", "complex(": ")"}
_KINDS = {"[": "list", "(": "tuple", "{": "set", "complex(": "complex"}
_WORDS: dict[str, tuple[str, object]] = {
    "None": ("None", None),
    "True": ("bool", True),
    "False": ("bool", False),
    "set()": ("set", []),
}


class ParsedValue(NamedTuple):
    kind: str  # the name of its type, or "other" for a description
    data: Any  # a container has a list of values, and a dict has its keys and values in turn
    text: str  # cut to a length that can be shown


def parse(text: str) -> ParsedValue:
    """Raises ValueError if the text is not one value."""
    reader = _LiteralReader(text)
    value = reader.value(0)
    if reader.token:
        raise ValueError(f"{shortened(reader.token)} follows the value")
    return value


def plain_data(text: str) -> object:
    """The value of a text that holds only lists, tuples and single values."""

    def plain(value: ParsedValue) -> object:
        return [plain(item) for item in value.data] if isinstance(value.data, list) else value.data

    return plain(parse(text))


def first_description(text: str) -> str:
    """The first part of a value's text that stands for something other than plain data, if there is one."""
    tokens = re.findall(f"{_TEXT}|{_DESCRIPTION}", text) if "<" in text else []
    return next((token for token in tokens if token.startswith("<")), "")


def shortened(text: str) -> str:
    return text if len(text) <= SHOWN else text[:SHOWN] + "…"


class _LiteralReader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = _TOKEN.finditer(text)
        self._start = self._end = 0
        self.token = ""
        self._advance()

    def value(self, depth: int) -> ParsedValue:
        if self.token in _CLOSERS:
            return self._container(depth)
        kind, data = _single_value(self.token)
        value = ParsedValue(kind, data, shortened(self.token))
        self._advance()
        return value

    def _container(self, depth: int) -> ParsedValue:
        if depth > _MAX_DEPTH:
            raise ValueError("it is nested too deeply")
        start, kind, closer = self._start, _KINDS[self.token], _CLOSERS[self.token]
        items = []
        self._advance()
        while self.token != closer:
            items.append(self.value(depth + 1))
            if kind == "set" and len(items) == 1 and self.token == ":":
                kind = "dict"
            if kind == "dict":
                self._skip(":")
                items.append(self.value(depth + 1))
            if self.token != closer:
                self._skip(",")
        text = shortened(self._text[start : min(self._end, start + SHOWN + 1)])
        self._advance()
        return ParsedValue("dict" if kind == "set" and not items else kind, items, text)

    def _skip(self, token: str) -> None:
        if self.token != token:
            raise ValueError(f"{token} is missing")
        self._advance()

    def _advance(self) -> None:
        match = next(self._matches, None)
        self.token = match[1] if match else ""
        if match:
            self._start, self._end = match.span(1)


def _single_value(token: str) -> tuple[str, object]:
    if token in _WORDS:
        return _WORDS[token]
    if len(token) > 1 and token[-1] in "'\"":
        text = _unquoted(token)
        return type(text).__name__, text
    if len(token) > 1 and token[0] == "<":
        return "other", token
    digits = token.lstrip("-")
    if digits.startswith("0x"):
        return "int", int(token, 16)
    if len(token) > 4000:
        raise ValueError("a number is too long")
    if digits.isdigit():
        return "int", int(token)
    try:
        return "float", float(token)
    except ValueError:
        raise ValueError(f"{shortened(token) or 'nothing'} is no value") from None


def _unquoted(token: str) -> str | bytes:
    if token[0] != "b" and "\\" not in token:
        return token[1:-1]
    import ast

    try:
        text: str | bytes = ast.literal_eval(token)
    except SyntaxError as error:
        raise ValueError(error.msg) from None
    return text
