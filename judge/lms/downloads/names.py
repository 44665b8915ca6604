"""Which problem a file or folder is named for. A name that fits two problems equally well fits neither."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from judge.languages.catalog import Catalog
from judge.languages.reading.copies import COPY_MARK, without_copy_mark
from judge.languages.reading.source import source_name

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_MAX_WORDS = 24  # of one name that are searched for a problem's
DOCUMENTS = re.compile(r"\.(docx?|pdf|rtf|odt|pages|rar|7z)$", re.IGNORECASE)  # what students hand in by mistake


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD_BREAK.split(unicodedata.normalize("NFKC", text)) if word]


def _joined_words(text: str) -> str:
    return "".join(_words(text))


class _Mention(Struct, frozen=True):
    """A run of words that spells the name of a problem, or of several."""

    start: int
    end: int
    problems: set[str]

    def is_inside(self, other: "_Mention") -> bool:
        return other is not self and other.start <= self.start and self.end <= other.end


class ProblemNames:
    """Recognises the names of a set's problems, and of source files, in the names that students give."""

    def __init__(self, graded: Iterable[str], others: Iterable[str], catalog: Catalog) -> None:
        self.graded = tuple(graded)
        self.only_problem = self.graded[0] if len(self.graded) == 1 else None
        self.catalog = catalog
        self._by_folded: dict[str, set[str]] = {}  # "two-sum" for Two-Sum
        self._by_joined: dict[str, set[str]] = {}  # "twosum"
        self._joined_prefixes: set[str] = set()  # "t", "tw" and so on
        for problem in (*self.graded, *others):
            joined = _joined_words(problem)
            self._by_folded.setdefault(_fold(problem), set()).add(problem)
            self._by_joined.setdefault(joined, set()).add(problem)
            self._joined_prefixes.update(joined[: last + 1] for last in range(len(joined)))
        # A class repeats the same few names.
        self.source_name = lru_cache(4096)(self._source_name)
        self.named = lru_cache(4096)(self._named)
        self.mentioned = lru_cache(4096)(self._mentioned)

    def _source_name(self, filename: str) -> str | None:
        """The name after repairs, or None if the file is neither source nor a header."""
        return source_name(filename, self.catalog)

    def stem(self, filename: str) -> str:
        """The name without its suffixes: "sum" for sum.py, sum.py.txt and sum.py.docx."""
        name = self.source_name(filename) or filename
        stem = name.rpartition(".")[0] or name
        if name == filename and DOCUMENTS.search(name) and self.source_name(stem):
            return stem.rpartition(".")[0]
        return stem

    def _named(self, stem: str) -> str | None:
        """The problem of this name, whatever its letter case, separators and copy mark."""
        without_last_mark = COPY_MARK.sub("", stem)  # "hw-1-2" is a second copy of hw-1
        forms = (stem, without_last_mark, without_copy_mark(stem))
        closest_first = [self._by_folded.get(_fold(form)) for form in forms]
        closest_first += [self._by_joined.get(_joined_words(form)) for form in forms]
        for problems in closest_first:
            if problems:
                return stem if stem in problems else _sole(problems)
        return None

    def _mentioned(self, stem: str) -> str | None:
        """The one problem whose name stands among other words, as in "s001_sum_final"."""
        mentions = self._mentions(_words(stem)[:_MAX_WORDS])
        problems: set[str] = set()
        for mention in mentions:
            if not any(mention.is_inside(other) for other in mentions):  # "two_sum" does not mention sum as well
                problems |= mention.problems
        return _sole(problems)

    def _mentions(self, words: list[str]) -> list[_Mention]:
        mentions = []
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                joined = "".join(words[start:end])
                if joined not in self._joined_prefixes:
                    break
                if joined in self._by_joined:
                    mentions.append(_Mention(start, end, self._by_joined[joined]))
        return mentions


def _sole(problems: set[str]) -> str | None:
    return next(iter(problems)) if len(problems) == 1 else None
