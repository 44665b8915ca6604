"""Shrinks the text of an input. It knows no format, so only a validator can tell which results are inputs at all.

White space is never rearranged, and where items are dropped, a number that may count them is lowered too.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from judge.search.steps import lower_number, try_chunks

_INTEGER = re.compile(rb"(?<![^\s-])[0-9]{1,30}(?!\S)")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_WORD = re.compile(rb"[^ \t\n]+")
_COUNTS_TRIED = 2
_HEADING = 5  # so many numbers of the first line may count the other lines
_PATIENCE = 24  # offers in a row that come to nothing, after which a step ends
_SHORT = 40  # lines; up to here, every way to keep the first or the last lines is tried


def shrink_text(data: bytes, fails: Callable[[bytes], bool]) -> bytes:
    """Returns the simplest text found that fails.

    `fails` is offered only shorter texts, and earlier ones of the same length. It may raise to end the work.
    """
    return _TextShrinker(data, fails).run()


class _Stuck(Exception):
    """The step does not suit the format."""


class _TextShrinker:
    def __init__(self, data: bytes, fails: Callable[[bytes], bool]) -> None:
        self._data = data
        self._patience = _PATIENCE
        self._fails = fails

    def run(self) -> bytes:
        """Repeats all steps until the text gets no shorter."""
        steps = (self._keep_one_end, self._drop_lines, self._drop_words, self._lower_numbers, self._simplify_words)
        before = None
        while before != len(self._data):
            before = len(self._data)
            for step in steps:
                self._patience = _PATIENCE
                with suppress(_Stuck):
                    step()
        return self._data

    def _try(self, data: bytes) -> bool:
        is_simpler = (len(data), data) < (len(self._data), self._data)
        if not is_simpler or not data.strip():
            return False
        if self._patience <= 0:
            raise _Stuck
        if not self._fails(data):
            self._patience -= 1
            return False
        self._data = data
        self._patience = _PATIENCE
        return True

    def _cut(self, start: int, end: int, count: int, counters: list[re.Match[bytes]]) -> bool:
        """Leaves out a span that holds `count` items, and lowers one of the numbers before it, or none."""
        data = self._data
        for counter in counters[:_COUNTS_TRIED]:
            left = int(counter[0]) - count
            if counter.end() > start or left < 0:
                continue
            head = data[: counter.start()] + b"%d" % left + data[counter.end() : start]
            if self._try(head + data[end:]):
                return True
        return self._try(data[:start] + data[end:])

    def _equal_to(self, value: int, before: int) -> list[re.Match[bytes]]:
        """The numbers with this value ahead of a place, the nearest first."""
        pattern = re.compile(rb"(?<!\S)%d(?!\S)" % value)
        return list(pattern.finditer(self._data, 0, before))[::-1]

    def _lines(self) -> list[re.Match[bytes]]:
        return [*_LINE.finditer(self._data)]

    def _drop_lines(self) -> None:
        try_chunks(lambda: len(self._lines()), self._try_without_lines)

    def _try_without_lines(self, start: int, count: int) -> bool:
        lines = self._lines()
        if start + count > len(lines):
            return False
        return self._cut(lines[start].start(), lines[start + count - 1].end(), count, self._line_counters(lines))

    def _line_counters(self, lines: list[re.Match[bytes]]) -> list[re.Match[bytes]]:
        """The numbers of the first line that may count the later lines, the largest first."""
        heading = list(islice(_INTEGER.finditer(self._data, 0, lines[0].end()), _HEADING))
        # The lines that a number does not count are few, or another number counts them.
        uncounted = {0, 1, 2} | {int(number[0]) for number in heading}
        counters = [number for number in heading if len(lines) - 1 - int(number[0]) in uncounted]
        return sorted(counters, key=lambda number: -int(number[0]))

    def _keep_one_end(self) -> None:
        """Keeps only the first or the last lines, which suits cases that follow each other, whatever their lengths."""
        lines = self._lines()
        if len(lines) > _SHORT:
            return
        self._patience = 2 * _SHORT
        parts = []
        for line in lines[1:]:
            parts += [self._data[: line.start()], self._data[line.start() :]]
        for part in sorted(parts, key=len):
            if self._try(part):
                return

    def _drop_words(self) -> None:
        """Drops words from each line that has several, the longest line first."""
        counts = [len(line[0].split()) for line in self._lines()]
        for index in sorted(range(len(counts)), key=lambda index: -counts[index]):
            if counts[index] > 1:
                try_chunks(partial(self._word_count, index), partial(self._try_without_words, index))

    def _words(self, line: int) -> list[re.Match[bytes]]:
        lines = self._lines()
        if line >= len(lines):
            return []
        return list(_WORD.finditer(self._data, *lines[line].span()))

    def _word_count(self, line: int) -> int:
        return len(self._words(line))

    def _try_without_words(self, line: int, start: int, count: int) -> bool:
        words = self._words(line)
        if count >= len(words):
            return False
        counters = self._equal_to(len(words), words[0].start())
        counters += self._equal_to(len(words) - 1, words[0].end())[:1]  # the line may begin with its own count
        if start:
            return self._cut(words[start - 1].end(), words[start + count - 1].end(), count, counters)
        return self._cut(words[0].start(), words[count].start(), count, counters)

    def _lower_numbers(self) -> None:
        place = 0
        while number := _INTEGER.search(self._data, place):
            before, after = self._data[: number.start()], self._data[number.end() :]
            lower_number(int(number[0]), partial(self._try_number, before, after))
            place = self._word_end(number.start())

    def _try_number(self, before: bytes, after: bytes, value: int) -> bool:
        if value == 0:
            before = before.removesuffix(b"-")
        return self._try(b"%b%d%b" % (before, value, after))

    def _word_end(self, place: int) -> int:
        word = _WORD.match(self._data, place)
        return word.end() if word else place + 1

    def _simplify_words(self) -> None:
        """Drops characters from the words that are not numbers, and turns the rest into the word's least one."""
        index = self._next_non_number(0)
        while index is not None:
            self._simplify_word(index)
            index = self._next_non_number(index + 1)

    def _next_non_number(self, start: int) -> int | None:
        words = _WORD.findall(self._data)
        for index in range(start, len(words)):
            if not _INTEGER.fullmatch(words[index]):
                return index
        return None

    def _simplify_word(self, index: int) -> None:
        def word() -> re.Match[bytes]:
            return list(_WORD.finditer(self._data))[index]

        def length() -> int:
            return len(word()[0])

        def drop(start: int, count: int) -> bool:
            found = word()
            if count >= len(found[0]):
                return False
            first = found.start() + start
            return self._cut(first, first + count, count, self._equal_to(len(found[0]), found.start()))

        def flatten(start: int, count: int) -> bool:
            found = word()
            first = found.start() + start
            least = bytes([min(found[0])])
            return self._try(self._data[:first] + least * count + self._data[first + count :])

        if not word()[0].isascii():  # cutting other text by bytes would break its encoding
            return
        # A word that can lose neither an end nor its middle is taken to have a fixed length.
        if drop(0, 1) or drop(length() - 1, 1) or drop(length() // 2, 1):
            try_chunks(length, drop)
        try_chunks(length, flatten)
