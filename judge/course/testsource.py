"""Checks the keys of one entry in a group's tests, which depend on each other and on the kind of problem."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from judge.files.yamlfile import Key
from judge.model.problem import Spec, TestSource

# A key of the entry, what is wrong with it, and the fix.
Mistake = tuple[Key, str, str]

_ORIGINS = ("input", "generate", "files", "call", "random", "unit")
_GOES_WITH = {"count": ("generate", "random"), "returns": ("call",), "raises": ("call",)}
_OF_LIBRARIES = ("call", "random", "unit")
_OF_PROGRAMS = ("input", "args", "given", "writes", "exit", "matches")


def source_mistakes(source: TestSource, given: set[str], spec: Spec, folder: Path) -> Iterator[Mistake]:
    """`given` are the keys that the entry has."""
    for key in _OF_PROGRAMS if spec.library else _OF_LIBRARIES:
        if key in given and spec.library:
            yield (key,), "is for whole programs, and this is a library problem", "write the test as a call"
        elif key in given:
            yield (key,), "needs a library to call", "add 'library: NAME', the name that students' code is loaded under"
    origins = given.intersection(_ORIGINS)
    if len(origins) > 1 or not (origins or source.has_setup):
        keys = "call, random, unit, generate and files" if spec.library else "input, generate and files"
        yield (), f"needs exactly one of {keys}", "start each test with '- '"
    for extra, needed in _GOES_WITH.items():
        if extra in given and not origins.intersection(needed):
            usable = [key for key in needed if spec.library or key != "random"]
            yield (extra,), f"goes with {' or '.join(usable)} alone", "remove it"
    if "answer" in given and origins - {"input", "call"}:
        yield ("answer",), f"goes with {'call' if spec.library else 'input'} alone", "remove it"
    if source.has_setup and spec.interactor:
        yield (), "cannot have args, given, writes, exit or matches with an interactor", "remove them"
    yield from _in_setup(source, folder)
    if source.call is not None:
        yield from _in_call(source, is_python=spec.library_language in ("python", "pypy"))
    if source.random is not None:
        yield from _in_template(source.random)
    if source.unit is not None and not (folder / source.unit).is_file():
        yield ("unit",), f"there is no file {folder / source.unit}", "paths are relative to the problem's folder"


def _in_setup(source: TestSource, folder: Path) -> Iterator[Mistake]:
    for key, files in (("given", source.given), ("writes", source.writes)):
        for name, path in files.items():
            parts = PurePosixPath(name).parts
            if not parts or name.startswith("/") or name.endswith("/") or ".." in parts or not name.isprintable():
                yield (key, name), "must be a file in the working folder", "write a name such as in.txt"
            if not (folder / path).is_file():
                yield (key, name), f"there is no file {folder / path}", "paths are relative to the problem's folder"
    if any("\0" in argument for argument in source.args or ()):
        yield ("args",), "cannot hold a zero byte", "remove it"
    if source.matches is not None:
        try:
            re.compile(source.matches)
        except (re.error, RecursionError, OverflowError) as error:
            yield ("matches",), f"is not a regular expression ({error})", "put a backslash before a plain ( [ * + or ?"


def _in_template(template: str) -> Iterator[Mistake]:
    from judge.course import random_calls

    try:
        random_calls.check(template)
    except random_calls.TemplateError as error:
        yield ("random",), error.args[0], error.args[1]


def _in_call(source: TestSource, *, is_python: bool) -> Iterator[Mistake]:
    if not is_python:
        for key, value in (("returns", source.returns), ("raises", source.raises)):
            if value is not None:
                yield (key,), "is for Python alone", "let the call print its result, and give that as the answer"
        return
    if source.returns is not None and source.raises is not None:
        yield ("raises",), "cannot go with returns", "remove one of them"
    if source.raises is not None and not re.fullmatch(r"\w+(\.\w+)*", source.raises.strip()):
        yield ("raises",), "is not the name of an exception", "write a name such as ValueError"
    if source.returns is not None and not _is_literal(source.returns):
        yield ("returns",), "is not a Python literal", _literal_fix(source.returns.strip())


def _literal_fix(text: str) -> str:
    if word := re.search(r"(?i)(?:^|[\[({,:] *)(true|false|null|none)(?:$| *[\])},])", text):
        spelt = "None" if word[1].lower() == "null" else word[1].capitalize()
        if spelt != word[1]:
            return f"write {spelt} for {word[1]}"
    return f"if it is text, put Python's quotes inside YAML's: \"{text[:40]!r}\""


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return False
    return True
