"""Explains a failed build by the characters that word processors and input methods put in place of ASCII.

Nothing is repaired: the student is told the line, the character and its replacement.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from judge.languages.language import Family
from judge.languages.reading import lexical
from judge.model.program import Program

MAX_HINTS = 6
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


def typographic_hints(program: Program, family: Family) -> list[str]:
    hints = (
        f"{file.name}, line {line}: {advice}"
        for file in program.files
        if not file.data.isascii()
        for line, advice in _suspects(file.data.decode(errors="replace"), family)
    )
    return list(islice(hints, MAX_HINTS))


def _suspects(text: str, family: Family) -> Iterator[tuple[int, str]]:
    code = list(lexical.code_of(text, family))
    for string in lexical.tokens(text, family, "string"):
        if lexical.is_unclosed(string[0]):  # "opened with a plain quote, and closed with a curly one”
            code[string.start() : string.end()] = (
                c if _PLAIN.get(c) in ('"', "'") or c == "\n" else " " for c in string[0]
            )
    for number, line in enumerate("".join(code).split("\n"), 1):
        for char in dict.fromkeys(re.findall(r"[^\0-\x7f]", line)):
            if advice := _advice(char, family):
                yield number, advice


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
    return f"replace {char} ({name}) with {_PASCAL.get(plain, plain) if family == 'pascal' else plain}"
