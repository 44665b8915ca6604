"""Students' source as Pygments tokens, for comparing and for highlighting.

Lexing is the dearest step of both, so each source is lexed once and kept at three bytes a token. No character is
ever lost: what is too long or too slow to lex becomes one token of plain text.
"""

import time
from array import array
from collections.abc import Iterator
from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import STANDARD_TYPES, Text, _TokenType
from pygments.util import ClassNotFound

MAX_BYTES = 2**18  # of one submission, so that a folder full of libraries cannot hold up the class
_MAX_CHARACTERS = 2**16 - 1  # of one file; so an offset fits in two bytes
_MAX_SECONDS = 2.0  # some lexers take quadratic time on text that is not a program; a program needs under 0.5 s

_KINDS = tuple(STANDARD_TYPES)


def tokens(data: bytes, lexer: str) -> Iterator[tuple[_TokenType, str]]:
    """Each token's kind and text. The texts add up to the source."""
    text = data.decode(errors="replace")
    start = 0
    for kind, end in zip(*_lex(data, lexer), strict=True):
        yield _KINDS[kind], text[start:end]
        start = end
    if start < len(text):
        yield Text, text[start:]


@lru_cache(maxsize=50_000)
def _lex(data: bytes, lexer: str) -> tuple[bytes, "array[int]"]:
    text = data.decode(errors="replace")[:_MAX_CHARACTERS]
    kinds, ends = bytearray(), array("H")
    deadline = time.thread_time() + _MAX_SECONDS
    done = 0
    # Lexers expect a final line end.
    for _, kind, value in _lexer(lexer).get_tokens_unprocessed(text + "\n"):
        if value and done < len(text):
            done = min(done + len(value), len(text))
            kinds.append(_index(kind))
            ends.append(done)
            if len(ends) % 256 == 0 and time.thread_time() > deadline:
                break
    return bytes(kinds), ends


@cache
def _index(kind: _TokenType) -> int:
    return _KINDS.index(kind) if kind in STANDARD_TYPES else _index(kind.parent)


@cache
def _lexer(name: str) -> Lexer:
    try:
        lexer: Lexer = get_lexer_by_name(name)
    except ClassNotFound:
        lexer = TextLexer()
    return lexer
