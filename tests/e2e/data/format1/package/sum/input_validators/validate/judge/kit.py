"""Helpers for problem authors: a strict reader for validators, and a random source for generators.

This module is public, and every run of a staff program imports it: it uses the standard library alone and loads little.
The values that a seed gives must never change, or a secret would stop giving the same hidden tests.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # importing typing would take longer than most generators run
if TYPE_CHECKING:
    from collections.abc import MutableSequence, Sequence
    from typing import TypeVar

    T = TypeVar("T")

__all__ = ["Invalid", "Random", "Reader"]

_WORD = 2**64


class Invalid(SystemExit):
    """A fault in the input. Left uncaught, it ends the program with its message and exit status 1."""


class Reader:
    """Reads an input line by line, and raises Invalid at the first thing that is not exactly as asked."""

    def __init__(self, data: bytes | None = None) -> None:
        """Reads `data`, or else the standard input."""
        self._lines: list[bytes] = (sys.stdin.buffer.read() if data is None else data).split(b"\n")
        self._unended = self._lines.pop()  # what follows the last line end
        self._number = 0  # of the line last read

    def at_end(self) -> bool:
        return self._number >= len(self._lines) and not self._unended

    def end(self) -> None:
        """Requires that nothing is left."""
        if not self.at_end():
            raise Invalid(f"line {self._number + 1}: expected the end of the input")

    def require(self, condition: object, message: str) -> None:
        """Rejects the input unless the condition holds. The message is given for the line last read."""
        if not condition:
            raise Invalid(f"line {self._number}: {message}")

    def line(self, pattern: str | None = None) -> str:
        """The next line without its line end. All of it must match the regular expression, if one is given."""
        self._number += 1
        if self._number > len(self._lines):
            self.require(False, "the last line has no line end" if self._unended else "the input ends too early")
        raw = self._lines[self._number - 1]
        text = raw.decode(errors="replace")
        self.require(text.encode() == raw, "the text is not UTF-8")
        self.require("\r" not in text, "found a carriage return")
        if pattern is not None:
            import re

            self.require(re.fullmatch(pattern, text), f"expected text that matches {pattern}, found {_quote(text)}")
        return text

    def integer(self, low: int, high: int) -> int:
        """A line that holds one integer from low to high."""
        return self.integers((low, high))[0]

    def integers(self, *bounds: tuple[int, int]) -> list[int]:
        """A line that holds one integer for each pair (low, high), with single spaces between them."""
        text = self.line()
        words = text.split(" ") if text else []
        self.require("" not in words, f"found a stray space in {_quote(text)}")
        if len(words) != len(bounds):
            self.require(False, f"expected {len(bounds)} integer{'s' * (len(bounds) != 1)}, found {_quote(text)}")
        return [self._integer(word, low, high) for word, (low, high) in zip(words, bounds, strict=True)]

    def _integer(self, word: str, low: int, high: int) -> int:
        try:
            value = int(word)
        except ValueError:
            value = 0
        # Writing the value back refuses what int() forgives: +1, 01, -0, 1_000, tabs and other scripts' digits.
        if str(value) != word or not low <= value <= high:
            self.require(False, f"expected an integer from {low} to {high}, found {_quote(word)}")
        return value


def _quote(text: str) -> str:
    return ascii(text[:40]) + "..." * (len(text) > 40)


class Random:
    """Random choices that depend on the seed alone, whatever the platform and the version of Python.

    Every choice comes from `_below`, where 0 stands for the simplest outcome. Smaller draws thus mean a simpler input.
    """

    def __init__(self, seed: int) -> None:
        """Seeds that differ by a multiple of 2**64 give the same choices."""
        self._state = seed % _WORD

    def randint(self, low: int, high: int) -> int:
        """An integer from low to high, both included. The simplest is low."""
        if low > high:
            raise ValueError(f"there is no integer from {low} to {high}")
        return low + self._below(high - low + 1)

    def chance(self, probability: float) -> bool:
        """True with this probability, to the nearest millionth. The simplest is False."""
        if not 0 <= probability <= 1:
            raise ValueError(f"a probability is from 0 to 1, not {probability}")
        return self._below(10**6) >= 10**6 - round(probability * 10**6)

    def choice(self, items: Sequence[T]) -> T:
        """One of the items. The simplest is the first."""
        if not items:
            raise ValueError("there is nothing to choose from")
        return items[self._below(len(items))]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """Items from `count` different places, in random order. The simplest are the first ones, in their order."""
        if not 0 <= count <= len(items):
            raise ValueError(f"cannot take {count} of {len(items)} items")
        # A Fisher-Yates shuffle that notes only its swaps, so that a huge range costs no memory.
        moved: dict[int, int] = {}
        taken = []
        for place in range(count):
            other = place + self._below(len(items) - place)
            taken.append(items[moved.get(other, other)])
            moved[other] = moved.get(place, place)
        return taken

    def shuffle(self, items: MutableSequence[T]) -> None:
        """Puts the items in random order. The simplest leaves them as they are."""
        items[:] = self.sample(items, len(items))

    def _below(self, bound: int) -> int:
        """An integer from 0 to bound - 1. At least 32 spare bits keep the remainder free of visible bias."""
        value = 0
        for _ in range((bound.bit_length() + 32 + 63) // 64):
            value = value * _WORD + self._word()
        return value % bound

    def _word(self) -> int:
        """The next 64 bits of SplitMix64 (Steele, Lea and Flood, 2014)."""
        self._state = bits = (self._state + 0x9E3779B97F4A7C15) % _WORD
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % _WORD
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % _WORD
        return bits ^ bits >> 31
