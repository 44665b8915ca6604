"""What a copier forgets to change: comments with their misspellings, names, strings and layout."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import islice, pairwise

from pygments.token import Comment, Name, Number, String, _TokenType, is_token_subtype

from judge.grading.similarity import ordinary
from judge.grading.similarity.fingerprint import Fingerprint, file_tokens
from judge.model.program import SourceFile

_MAX_OF_A_KIND = 400  # in one program
_MIN_LETTERS = 3  # of a word or a name; everybody has an i and an n
_MIN_LINE = 4  # characters
# Chinese and Japanese are written without spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class TraitKind(IntEnum):
    WORD = 0  # in a comment
    PHRASE = 1  # two words in a row, in a comment
    NAME = 2
    STRING = 3
    LINE = 4  # of code, as it was typed
    SPACING = 5  # between two tokens, or at the end of a line


Traits = dict[int, str]  # the text of each, by a hash from which `kind_of` tells the kind


def kind_of(trait: int) -> int:
    """Returns the value of its TraitKind."""
    return trait % len(TraitKind)


def traits(files: Sequence[SourceFile], lexer: str, words: Fingerprint) -> Traits:
    """Returns the traits of a program, whose fingerprint is `words`."""
    comments: list[str] = []
    code: list[tuple[str, str]] = []  # each token's shape and text
    for tokens in file_tokens(files, lexer):
        for kind, text in tokens:
            if _is_comment(kind):
                comments.append(text)
                code.append(("", "\n" * text.count("\n")))
            else:
                code.append((_shape(kind) or text, text))
        code.append(("", "\n"))
    lines = map(str.strip, "".join(text for _, text in code).split("\n"))
    return {
        **_of_comments(comments),
        **_hashed(TraitKind.NAME, filter(_is_own_word, words.names)),
        **_hashed(TraitKind.STRING, words.strings),
        **_hashed(TraitKind.LINE, (line for line in lines if len(line) >= _MIN_LINE)),
        **_hashed(TraitKind.SPACING, _spacings(code)),
    }


def traits_of_prose(text: str) -> set[int]:
    """Returns every trait that a student gets by quoting a text in a comment, or by taking names from it."""
    words = _WORD.findall(text)
    found = {_hash(TraitKind.NAME, spelling) for word in words for spelling in (word, word.casefold())}
    found.update(_hash(TraitKind.WORD, word.casefold()) for word in words)
    found.update(_hash(TraitKind.PHRASE, phrase) for phrase in _phrases(text))
    found.update(_hash(TraitKind.PHRASE, phrase) for line in text.split("\n") for phrase in _phrases(line))
    return found


@cache
def _is_comment(kind: _TokenType) -> bool:
    return _is_among(kind, Comment, String.Doc) and not _is_among(kind, Comment.Preproc, Comment.PreprocFile)


@cache
def _shape(kind: _TokenType) -> str:
    """Returns one spelling for all names and numbers, one for all strings, and nothing for other tokens."""
    if _is_among(kind, Name, Number):
        return "x"
    return '"' if _is_among(kind, String) else ""


def _is_among(kind: _TokenType, *families: _TokenType) -> bool:
    return any(is_token_subtype(kind, family) for family in families)


def _of_comments(comments: Sequence[str]) -> Traits:
    words = (word for comment in comments for word in _WORD.findall(comment.casefold()))
    phrases = (phrase for comment in comments for phrase in _phrases(comment))
    own_phrases = (phrase for phrase in phrases if not all(map(_is_ordinary, phrase.split())))
    return _hashed(TraitKind.WORD, filter(_is_own_word, words)) | _hashed(TraitKind.PHRASE, own_phrases)


def _phrases(comment: str) -> Iterator[str]:
    """Yields the first word, and then each word with the one before it."""
    return map(" ".join, pairwise(["", *_WORD.findall(comment.casefold())]))


def _is_ordinary(word: str) -> bool:
    return word.casefold() in ordinary.WORDS or word.isdigit() or (len(word) < _MIN_LETTERS and word.isascii())


def _is_own_word(word: str) -> bool:
    return len(word) >= _MIN_LETTERS and not _is_ordinary(word)


def _spacings(code: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yields each gap with the shapes on its two sides. Of a line end, it yields the spaces that trail before it."""
    before, gap = "", ""
    for shape, text in code:
        if not text.strip():
            gap += text
            continue
        trailing, line_end, _ = gap.partition("\n")
        if line_end:
            yield f"{trailing}\n"
        else:
            yield f"{before}{gap}{shape}"
        before, gap = shape, ""


def _hashed(kind: TraitKind, texts: Iterable[str]) -> Traits:
    return {_hash(kind, text): text for text in islice(dict.fromkeys(texts), _MAX_OF_A_KIND)}


def _hash(kind: TraitKind, text: str) -> int:
    return zlib.crc32(text.encode()) * len(TraitKind) + kind
