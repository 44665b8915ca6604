"""Reduces a program to the words that renaming and reformatting do not change.

Comments, layout, imports, quotation marks and most punctuation go. All names that the author may have chosen become
one word. Keywords, operators, literals and calls to the library stay. Short runs of these words (n-grams, here
"grams") do not depend on the order of functions.
"""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache

from msgspec import Struct
from pygments.token import Comment, Keyword, Name, String, _TokenType, is_token_subtype

from judge.languages.lexing import MAX_BYTES, tokens
from judge.model.program import SourceFile

GRAM = 4  # words in a gram
_CHOSEN_NAME = 0  # the one word for all names that the author chose

# Braces and modifiers can be added or dropped freely, and the rest says nothing that its neighbours do not.
_NOISE = frozenset((*"{});:,.]\\", "public", "private", "protected", "static", "final", "const", "inline", "std"))


class _TokenRole(Enum):
    SKIP = auto()
    NAME = auto()
    BUILTIN = auto()
    STRING = auto()
    OTHER = auto()


@cache
def _role(kind: _TokenType) -> _TokenRole:
    if any(is_token_subtype(kind, family) for family in (Comment, String.Doc, Keyword.Namespace, Name.Namespace)):
        return _TokenRole.SKIP
    if is_token_subtype(kind, Name):
        return _TokenRole.BUILTIN if is_token_subtype(kind, Name.Builtin) else _TokenRole.NAME
    return _TokenRole.STRING if is_token_subtype(kind, String) else _TokenRole.OTHER


class Fingerprint(Struct, frozen=True):
    words: list[int]  # a hash of each
    lines: list[int]  # each word's line, counted from 0 through all the files in turn
    names: list[str]  # those that the author may have chosen
    strings: list[str]

    def grams(self) -> "array[int]":
        """Returns the hash of the gram that starts at each word."""
        shifted = [self.words[offset:] for offset in range(GRAM)]
        # Python hashes a tuple of integers the same way in every run.
        return array("q", map(hash, zip(*shifted, strict=False)))


_Token = tuple[_TokenRole, str, int]  # role, text and line


def fingerprint(files: Sequence[SourceFile], lexer: str) -> Fingerprint:
    """Returns the words of a program's files, taken in turn."""
    significant = list(_significant_tokens(files, lexer))
    chosen_names = _chosen_names(significant)
    words, lines = [], []
    for _, text, line in significant:
        if text not in _NOISE:
            words.append(_CHOSEN_NAME if text in chosen_names else zlib.crc32(text.encode()))
            lines.append(line)
    strings = [text for role, text, _ in significant if role is _TokenRole.STRING]
    return Fingerprint(words, lines, sorted(chosen_names), strings)


def file_tokens(files: Sequence[SourceFile], lexer: str) -> Iterator[Iterator[tuple[_TokenType, str]]]:
    """Yields the tokens of each file, as far as one submission is read."""
    budget = MAX_BYTES
    for file in files:
        data = file.data[:budget]
        budget -= len(data)
        yield tokens(data, lexer)


def _chosen_names(significant: Sequence[_Token]) -> set[str]:
    """Returns all names but the library's, which are only ever called, and are built in or reached through a dot."""
    texts = [text for _, text, _ in significant]
    preceding, following = ["", *texts], [*texts[1:], ""]
    name_roles = (_TokenRole.NAME, _TokenRole.BUILTIN)
    chosen = set()
    for (role, text, _), before, after in zip(significant, preceding, following, strict=False):
        if role in name_roles:
            is_library_call = after.startswith("(") and (role is _TokenRole.BUILTIN or before == ".")
            if not is_library_call:
                chosen.add(text)
    return chosen


def _significant_tokens(files: Sequence[SourceFile], lexer: str) -> Iterator[_Token]:
    """Yields each token that is no comment, import or space, with each string literal in one piece."""
    line = 0
    for of_one_file in file_tokens(files, lexer):
        literal, literal_line = "", 0
        for kind, text in of_one_file:
            role = _role(kind)
            if role is _TokenRole.STRING:
                if not literal:
                    literal_line = line
                literal += text
            else:
                if literal:
                    yield _TokenRole.STRING, _quoted(literal), literal_line
                    literal = ""
                word = text.strip()
                if word and role is not _TokenRole.SKIP:
                    yield role, word, line
            line += text.count("\n")
        if literal:
            yield _TokenRole.STRING, _quoted(literal), literal_line
        line += 1


def _quoted(literal: str) -> str:
    """Returns a string literal in one spelling, whichever quotation marks it had."""
    return '"' + literal.replace('"', "").replace("'", "")
