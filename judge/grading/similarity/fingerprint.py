"""What is left of a program once everything that a copier can change without thought is taken out.

Comments, layout, imports, quotation marks and most punctuation go. All names that the author may have chosen become
one word. Keywords, operators, literals and calls to the library stay. Short runs of these words ("grams") do not
depend on the order of functions.
"""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache

from msgspec import Struct
from pygments.token import Comment, Keyword, Name, String, _TokenType, is_token_subtype

from judge.languages.lexing import MAX_BYTES, tokens
from judge.model.program import SourceFile

GRAM = 4  # words in a gram

# Braces and modifiers can be added or dropped freely, and the rest says nothing that its neighbours do not.
_NOISE = frozenset((*"{});:,.]\\", "public", "private", "protected", "static", "final", "const", "inline", "std"))


class _Role(Enum):
    SKIP = auto()
    NAME = auto()
    BUILTIN = auto()
    STRING = auto()
    OTHER = auto()


@cache
def _role(kind: _TokenType) -> _Role:
    if any(is_token_subtype(kind, family) for family in (Comment, String.Doc, Keyword.Namespace, Name.Namespace)):
        return _Role.SKIP
    if is_token_subtype(kind, Name):
        return _Role.BUILTIN if is_token_subtype(kind, Name.Builtin) else _Role.NAME
    return _Role.STRING if is_token_subtype(kind, String) else _Role.OTHER


class Fingerprint(Struct, frozen=True):
    words: list[int]
    lines: list[int]  # each word's line, counted from 0 through all the files in turn

    def grams(self) -> "array[int]":
        """The gram that starts at each word. Python hashes a tuple of integers the same way in every run."""
        return array("q", map(hash, zip(*(self.words[i:] for i in range(GRAM)), strict=False)))


def fingerprint(files: Sequence[SourceFile], lexer: str) -> Fingerprint:
    found = list(_significant(files, lexer))
    texts = ["", *(text for _, text, _ in found), ""]
    # A name is the library's if it is only ever called, and is either built in or reached through a dot.
    chosen = {
        text
        for i, (role, text, _) in enumerate(found)
        if role in (_Role.NAME, _Role.BUILTIN)
        and not (texts[i + 2].startswith("(") and (role is _Role.BUILTIN or texts[i] == "."))
    }
    kept = [(text, line) for _, text, line in found if text not in _NOISE]
    return Fingerprint([0 if text in chosen else _code(text) for text, _ in kept], [line for _, line in kept])


def _significant(files: Sequence[SourceFile], lexer: str) -> Iterator[tuple[_Role, str, int]]:
    """Role, text and line of each token that is no comment or space, with each string literal in one piece."""
    line, budget = 0, MAX_BYTES
    for file in files:
        data = file.data[:budget]
        budget -= len(data)
        literal, literal_line = "", 0
        for kind, text in tokens(data, lexer):
            role = _role(kind)
            if role is _Role.STRING:
                if not literal:
                    literal_line = line
                literal += text
            else:
                if literal:
                    yield _Role.STRING, _quoted(literal), literal_line
                    literal = ""
                if role is not _Role.SKIP and (word := text.strip()):
                    yield role, word, line
            line += text.count("\n")
        if literal:
            yield _Role.STRING, _quoted(literal), literal_line
        line += 1


def _quoted(literal: str) -> str:
    return '"' + literal.replace('"', "").replace("'", "")


@lru_cache(maxsize=4096)
def _code(text: str) -> int:
    return zlib.crc32(text.encode())
