"""Which problem a file or folder is named for. A name that fits two problems equally well fits neither."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from judge.languages.catalog import Catalog
from judge.languages.reading.source import source_name

# What Canvas, browsers and file managers add to a repeated name.
_COPY = re.compile(
    r"(?:-(?P<dash>\d{1,9})|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"| ?\((?P<bracket>\d{1,9})\)|(?: -)? copy(?: \d+)?)$",
    re.IGNORECASE,
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
DOCUMENTS = re.compile(r"\.(docx?|pdf|rtf|odt|pages|rar|7z)$", re.IGNORECASE)  # what students hand in by mistake


def without_copy_mark(stem: str) -> str:
    while (mark := _COPY.search(stem)) and mark.start():
        stem = stem[: mark.start()]
    return stem


def copy_number(stem: str) -> int:
    mark = _COPY.search(stem)
    return int(mark["dash"] or mark["bracket"] or 1) if mark else 0


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD_BREAK.split(unicodedata.normalize("NFKC", text)) if word]


class Names:
    """The names of a set's problems, and of the languages' files."""

    def __init__(self, graded: Iterable[str], others: Iterable[str], catalog: Catalog) -> None:
        self.graded = tuple(graded)
        self.only = self.graded[0] if len(self.graded) == 1 else None
        self.catalog = catalog
        self._exact: dict[str, set[str]] = {}
        self._squeezed: dict[str, set[str]] = {}
        for name in (*self.graded, *others):
            self._exact.setdefault(_fold(name), set()).add(name)
            self._squeezed.setdefault("".join(_words(name)), set()).add(name)
        self._starts = {name[:n] for name in self._squeezed for n in range(1, len(name) + 1)}
        # A class repeats the same few names.
        self.source = lru_cache(4096)(self._source)
        self.named = lru_cache(4096)(self._named)
        self.mentioned = lru_cache(4096)(self._mentioned)

    def _source(self, filename: str) -> str | None:
        """The name after repairs, or None if the file is not source."""
        return source_name(filename, self.catalog)

    def stem(self, filename: str) -> str:
        name = self.source(filename) or filename
        stem = name.rpartition(".")[0] or name
        is_double = name == filename and DOCUMENTS.search(name) and self.source(stem)  # sum.py.docx
        return stem.rpartition(".")[0] if is_double else stem

    def _named(self, stem: str) -> str | None:
        """The problem of this name, whatever its letter case, separators and copy mark."""
        plain = without_copy_mark(stem)
        shorter = _COPY.sub("", stem)  # "hw-1-2" is a second copy of hw-1
        forms = (stem, shorter, plain)
        found = [self._exact.get(_fold(form)) for form in forms]
        found += [self._squeezed.get("".join(_words(form))) for form in forms]
        best = next(filter(None, found), set())
        return stem if stem in best else next(iter(best)) if len(best) == 1 else None

    def _mentioned(self, stem: str) -> str | None:
        """The one problem whose name stands among other words, as in "s001_sum_final"."""
        words = _words(stem)[:24]
        spans = []
        for start, run in enumerate(words):
            end = start + 1
            while run in self._starts:
                if run in self._squeezed:
                    spans.append((start, end, self._squeezed[run]))
                run, end = run + (words[end] if end < len(words) else " "), end + 1
        widest = [n for a, b, n in spans if not any(c <= a and b <= d and d - c > b - a for c, d, _ in spans)]
        found = set().union(*widest)
        return found.pop() if len(found) == 1 else None
