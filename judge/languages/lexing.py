"""Students' source as Pygments tokens, for comparing and for highlighting.

Lexing is the slowest step of both, so the tokens are cached, at three bytes each and without the source. No character
is ever lost: what is too long or too slow to lex becomes one token of plain text.
"""

import hashlib
import threading
from array import array
from collections import OrderedDict
from collections.abc import Iterator

from msgspec import Struct
from pygments.token import Text, _TokenType

from judge.languages.lexer_process import KINDS, LexerProcess

MAX_BYTES = 2**18  # of one submission, so that a folder full of libraries cannot hold up the class
_MAX_CHARACTERS = 2**16 - 1  # of one file; so an offset fits in two bytes

# A whole class is compared before its first page is written, so it has to fit. This holds 40,000 programs of 2 kB.
MAX_CACHE_BYTES = 128 << 20
_ENTRY_OVERHEAD = 500  # bytes that Python needs for an entry's key, its object headers and its place in the dictionary

_LEXER = LexerProcess()


class _PackedTokens(Struct, frozen=True):
    kinds: bytes  # each token's index in KINDS
    ends: bytes  # the offset at which each token ends, as an unsigned short

    @property
    def size(self) -> int:
        return len(self.kinds) + len(self.ends) + _ENTRY_OVERHEAD


class TokenCache:
    """Lexes sources, and keeps the most recently used results within `max_bytes`. Threads may share it."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._size = 0
        self._entries: OrderedDict[tuple[str, bytes], _PackedTokens] = OrderedDict()  # the least recently used first
        self._lock = threading.Lock()

    def lex(self, text: str, lexer: str) -> _PackedTokens:
        key = (lexer, hashlib.sha256(text.encode()).digest())
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key]
        packed = _PackedTokens(*_LEXER.lex(text, lexer))  # outside the lock, so that cached texts need not wait
        with self._lock:
            if key not in self._entries:
                self._entries[key] = packed
                self._size += packed.size
            while self._size > self._max_bytes:
                _, evicted = self._entries.popitem(last=False)
                self._size -= evicted.size
        return packed


_CACHE = TokenCache(MAX_CACHE_BYTES)


def tokens(data: bytes, lexer: str) -> Iterator[tuple[_TokenType, str]]:
    """Yields each token's kind and text. The texts add up to the source."""
    text = data.decode(errors="replace")
    packed = _CACHE.lex(text[:_MAX_CHARACTERS], lexer)
    start = 0
    for kind, end in zip(packed.kinds, array("H", packed.ends), strict=True):
        yield KINDS[kind], text[start:end]
        start = end
    if start < len(text):
        yield Text, text[start:]
