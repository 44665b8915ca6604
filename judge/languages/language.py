"""One language of languages.yaml, and how its commands are filled in. A problem set may set any of its keys."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from judge.model.problem import Section

# A family says how comments, strings and imports look, and which recipe builds the program.
Family = Literal["python", "c", "java", "pascal", "javascript", "rust", "other"]
Values = Mapping[str, "str | Sequence[str]"]  # in quotes for Python 3.9, on which a kit may run

PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
_TOOLS = ("tool", "bin", "linker", "flags", "main")
BUILD_PLACEHOLDERS = (*_TOOLS, "sources", "each", "tuning", "scripts")
RUN_PLACEHOLDERS = (*_TOOLS, "dir", "heap_mib", "start_heap_mib", "young_mib", "stack_kib", "stack_bytes")


class LanguageDefinition(Section, frozen=True, kw_only=True):
    """The keys that languages.yaml gives under a language's name."""

    title: str = ""
    suffixes: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()  # suffixes of files that are included, and never start a program
    lexer: str = "text"
    family: Family = "other"
    tool: tuple[str, ...] = ()  # names or paths; the first one that is found is used
    linker: tuple[str, ...] = ()
    locate: str = ""  # arguments that make a version manager's shim print the real program or its home
    version: str = "--version"
    install: str = ""
    readable: tuple[str, ...] = ()  # patterns of further paths that the toolchain needs
    build: str = ""
    tuning: tuple[str, ...] = ()  # flags that only save time; dropped where they do not work
    keep: tuple[str, ...] = ()  # patterns of what the build makes; without them the sources are kept
    run: str = ""
    env: dict[str, str] = {}
    out_of_memory: str = ""  # a regular expression for the error text of a program that ran out
    thread_failure: str = ""  # the same for an uncaught exception that ended one thread, and not the program
    packages: tuple[str, ...] = ()
    self_test: str = ""  # a program that copies one line of input to its output


class Language(LanguageDefinition, frozen=True, kw_only=True):
    name: str

    def is_source(self, filename: str) -> bool:
        return has_suffix(filename, self.suffixes)

    def is_header(self, filename: str) -> bool:
        return has_suffix(filename, self.headers)

    def is_code(self, filename: str) -> bool:
        return has_suffix(filename, self.suffixes + self.headers)


def has_suffix(filename: str, suffixes: Iterable[str]) -> bool:
    """Whatever the letter case, except that a suffix which is listed with a capital (.C) needs that capital."""
    suffixes = tuple(suffixes)
    return filename.endswith(suffixes) or filename.lower().endswith(suffixes)


def fill(text: str, values: Values) -> str:
    """One word with its placeholders replaced. What they are replaced with is not looked at again."""

    def value(match: re.Match[str]) -> str:
        found = values.get(match[1], match[0])
        return found if isinstance(found, str) else " ".join(found)

    return PLACEHOLDER.sub(value, text)


@lru_cache(256)
def _split(template: str) -> tuple[str, ...]:
    """Cached, since it is slow and every test asks for it."""
    return tuple(shlex.split(template))


def command(template: str, values: Values) -> tuple[str, ...]:
    """A command's words. It is split before it is filled in, so that no name or path can add a word."""
    words: list[str] = []
    for word in _split(template):
        value = values.get(word[1:-1], "") if PLACEHOLDER.fullmatch(word) else ""
        if isinstance(value, str):
            words.append(fill(word, values))
        else:  # a list, such as {flags}, gives a word for each item
            words.extend(value)
    return tuple(words)
