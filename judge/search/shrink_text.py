"""Shrinks the text of an input. It knows no format, so only a validator can tell which results are inputs at all.

White space is never rearranged, and where items are dropped, a number that may count them is lowered too.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from judge.search.steps import descend, stretches

_INTEGER = re.compile(rb"(?<![^\s-])[0-9]{1,30}(?!\S)")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_WORD = re.compile(rb"[^ \t\n]+")
_COUNTS_TRIED = 2
_HEADING = 5  # so many numbers of the first line may count the other lines
_PATIENCE = 24  # offers in a row that come to nothing, after which a step ends
_SHORT = 40  # lines; up to here, every way to keep the first or the last lines is tried


def polish(data: bytes, fails: Callable[[bytes], bool]) -> bytes:
    """`fails` is offered only shorter texts, and earlier ones of the same length. It may raise to end the work."""
    text = _Text(data, fails)
    before = None
    while before != len(text.data):
        before = len(text.data)
        for step in (text.keep_one_end, text.drop_lines, text.drop_words, text.lower_numbers, text.simplify_words):
            text.patience = _PATIENCE
            with suppress(_Stuck):
                step()
    return text.data


class _Stuck(Exception):
    """The step does not suit the format."""


class _Text:
    def __init__(self, data: bytes, fails: Callable[[bytes], bool]) -> None:
        self.data = data
        self.patience = _PATIENCE
        self._fails = fails

    def _try(self, data: bytes) -> bool:
        if not data.strip() or (len(data), data) >= (len(self.data), self.data):
            return False
        if self.patience <= 0:
            raise _Stuck
        if failed := self._fails(data):
            self.data = data
        self.patience = _PATIENCE if failed else self.patience - 1
        return failed

    def _cut(self, start: int, end: int, count: int, counters: list[re.Match[bytes]]) -> bool:
        """Leaves out a span that holds `count` items, and lowers one of the numbers before it, or none."""
        data = self.data
        for counter in counters[:_COUNTS_TRIED]:
            left = int(counter[0]) - count
            parts = data[: counter.start()], left, data[counter.end() : start], data[end:]
            if counter.end() <= start and left >= 0 and self._try(b"%b%d%b%b" % parts):
                return True
        return self._try(data[:start] + data[end:])

    def _equal_to(self, value: int, before: int) -> list[re.Match[bytes]]:
        """The numbers with this value ahead of a place, the nearest first."""
        return [*re.compile(rb"(?<!\S)%d(?!\S)" % value).finditer(self.data, 0, before)][::-1]

    def _lines(self) -> list[re.Match[bytes]]:
        return [*_LINE.finditer(self.data)]

    def drop_lines(self) -> None:
        def drop(start: int, count: int) -> bool:
            lines = self._lines()
            if start + count > len(lines):
                return False
            heading = [*islice(_INTEGER.finditer(self.data, 0, lines[0].end()), _HEADING)]
            other_lines = {0, 1, 2, *(int(number[0]) for number in heading)}
            counters = [number for number in heading if len(lines) - 1 - int(number[0]) in other_lines]
            counters.sort(key=lambda number: -int(number[0]))
            return self._cut(lines[start].start(), lines[start + count - 1].end(), count, counters)

        stretches(lambda: len(self._lines()), drop)

    def keep_one_end(self) -> None:
        """For cases that follow each other, whatever their lengths."""
        if len(lines := self._lines()) <= _SHORT:
            data, self.patience = self.data, 2 * _SHORT
            parts = [part for line in lines[1:] for part in (data[: line.start()], data[line.start() :])]
            any(map(self._try, sorted(parts, key=len)))

    def drop_words(self) -> None:
        counts = [len(line[0].split()) for line in self._lines()]
        for index in sorted((i for i, count in enumerate(counts) if count > 1), key=lambda i: -counts[i]):
            stretches(partial(self._word_count, index), partial(self._drop_words, index))

    def _words(self, line: int) -> list[re.Match[bytes]]:
        return [word for found in self._lines()[line : line + 1] for word in _WORD.finditer(self.data, *found.span())]

    def _word_count(self, line: int) -> int:
        return len(self._words(line))

    def _drop_words(self, line: int, start: int, count: int) -> bool:
        words = self._words(line)
        if count >= len(words):
            return False
        counters = self._equal_to(len(words), words[0].start()) + self._equal_to(len(words) - 1, words[0].end())[:1]
        if start:
            return self._cut(words[start - 1].end(), words[start + count - 1].end(), count, counters)
        return self._cut(words[0].start(), words[count].start(), count, counters)

    def lower_numbers(self) -> None:
        place = 0
        while number := _INTEGER.search(self.data, place):
            descend(int(number[0]), partial(self._try_number, self.data[: number.start()], self.data[number.end() :]))
            place = self._word_end(number.start())

    def _try_number(self, before: bytes, after: bytes, value: int) -> bool:
        return self._try(b"%b%d%b" % (before if value else before.removesuffix(b"-"), value, after))

    def _word_end(self, place: int) -> int:
        word = _WORD.match(self.data, place)
        return word.end() if word else place + 1

    def simplify_words(self) -> None:
        """Drops characters from the words that are not numbers, and turns the rest into the word's least one."""
        index = 0
        while index < len(words := [*_WORD.finditer(self.data)]):
            index = next((i for i in range(index, len(words)) if not _INTEGER.fullmatch(words[i][0])), len(words))
            if index < len(words):
                self._simplify_word(index)
            index += 1

    def _simplify_word(self, index: int) -> None:
        def word() -> re.Match[bytes]:
            return [*_WORD.finditer(self.data)][index]

        def drop(start: int, count: int) -> bool:
            found = word()
            first, length = found.start() + start, len(found[0])
            return count < length and self._cut(first, first + count, count, self._equal_to(length, found.start()))

        def flatten(start: int, count: int) -> bool:
            first, least = word().start() + start, bytes([min(word()[0])])
            return self._try(self.data[:first] + least * count + self.data[first + count :])

        if word()[0].isascii():  # cutting other text by bytes would break its encoding
            # A word that can lose neither of its ends is taken to have a fixed length.
            if drop(0, 1) or drop(len(word()[0]) - 1, 1) or drop(len(word()[0]) // 2, 1):
                stretches(lambda: len(word()[0]), drop)
            stretches(lambda: len(word()[0]), flatten)
