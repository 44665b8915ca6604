"""The names that a source file defines, and which files supply the names that others use. Nothing is parsed."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from judge.languages.language import Family
from judge.languages.reading import lexical
from judge.languages.reading.javasource import declarations

# Every group holds a defined name.
_DEFINITIONS: dict[Family, str] = {
    # A function, or a method and its class; or else a variable at the margin.
    "c": r"\b(\w++)(?:::([^\s(]{1,80}+))?\s*+\((?:[^(){};]|\([^(){};]*+\))*+\)[\w\s]{0,80}+\{"
    r"|^(?!extern|using|typedef)\w[\w *]{0,80}\b(\w++)(?:\[\w*+\])*+ ?[=;]",
    "python": r"^(?:async )?(?:def|class)[ \t]++(\w+)|^(\w++)[ \t]*+=",
    "javascript": r"\b(?:function|class)\s++(\w+)|(?:^(?:export )?(?:const|let|var) |\bexports\.)(\w+)",
    "pascal": r"(?i:\b(?:function|procedure)\s++(\w+))",
    "rust": r"\b(?:fn|struct|enum|trait|const|static)\s++(\w+)",
}
_NOT_NAMES = frozenset(("", "if", "for", "while", "switch", "catch", "std", "main"))


def defined_names(text: str, family: Family) -> set[str]:
    if family == "java":
        return set(declarations(text).types)
    if family not in _DEFINITIONS:
        return set()
    names: set[str] = set()
    for match in re.finditer(_DEFINITIONS[family], _code(text, family), re.MULTILINE):
        names.update(match.groups(""))
    return names - _NOT_NAMES


def used_names(text: str, family: Family) -> set[str]:
    return set(re.findall(r"[\w$]+", _code(text, family)))


def suppliers(users: Mapping[str, str], offered: Mapping[str, str], family: Family) -> tuple[list[str], list[str]]:
    """The offered files that supply what the `users` lack, directly or not; of several, the first.

    The second list has the other files that define one of those names, or one of the users' own, a second time.
    A file that is named like a header, as list.c is like list.h, is never among them: it may hold overloads.
    """
    used: set[str] = set()
    supplied: set[str] = set()
    for text in users.values():
        used |= used_names(text, family)
        supplied |= defined_names(text, family)
    waiting = {name: defined_names(text, family) for name, text in offered.items()}
    lacking = used - supplied
    taken = []
    while name := next((name for name in waiting if not lacking.isdisjoint(waiting[name])), None):
        taken.append(name)
        defined = waiting.pop(name)
        supplied |= defined
        lacking -= defined
        lacking |= used_names(offered[name], family) - supplied
    header_stems = {PurePosixPath(name).stem for name in users if PurePosixPath(name).suffix.startswith(".h")}
    repeating = [name for name in waiting if not supplied.isdisjoint(waiting[name])]
    return taken, [name for name in repeating if PurePosixPath(name).stem not in header_stems]


def _code(text: str, family: Family) -> str:
    code = lexical.code_of(text, family)
    return code.lower() if family == "pascal" else code
