"""A program is source in some language. Submissions, generators, checkers and references are all programs."""

import hashlib

import msgspec
from msgspec import Struct

from judge.model.guess import Guess


def digest(*parts: object) -> str:
    """The SHA-256 of some values: the form of every cache key."""
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="deterministic")).hexdigest()


class SourceFile(Struct, frozen=True):
    name: str  # relative, with "/" between folders
    data: bytes  # source text is already UTF-8 with "\n" line ends


class Program(Struct, frozen=True):
    language: str
    files: tuple[SourceFile, ...]  # the file to start from comes first
    notes: tuple[str, ...] = ()  # repairs made on reading, in words for the student
    guesses: tuple[Guess, ...] = ()  # made on reading

    @property
    def main(self) -> SourceFile:
        return self.files[0]

    @property
    def digest(self) -> str:
        return digest(self.language, self.files)
