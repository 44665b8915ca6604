"""Finds the entries of a spec's `rules` that can mean nothing."""

import re
from collections.abc import Iterator

from judge.files.yamlfile import Key
from judge.model.forbidden import parse_forbidden
from judge.model.problem import Spec

_FORMS = "write a name (sorted), a method (.sort), an import (import heapq) or a statement (for), one to an entry"
_PYTHONS = {"python", "pypy"}
_WITHOUT_C = {*_PYTHONS, "java", "javascript", "pascal", "rust"}
_NOT_IN_PYTHON = {"goto", "switch", "do", "as", "from", "None", "True", "False"}
_LOOPS = {"loop", "loops", "comprehension", "comprehensions"}


def restriction_mistakes(spec: Spec) -> Iterator[tuple[Key, str, str]]:
    """Yields the key, the message and the fix of each mistake."""
    languages = _languages(spec)
    for index, text in enumerate(spec.rules.forbid):
        if mistake := _forbid_mistake(text, languages):
            yield ("rules", "forbid", index), *mistake
    for index, name in enumerate(spec.rules.recursive):
        if not re.fullmatch(r"(?:\w+(?:\.|::))?(?!\d)[\w$]+", name) or name in ("for", "while", "if"):
            yield ("rules", "recursive", index), f"{name!r} is no function's name", "write one such as merge_sort"


def has_no_c(spec: Spec) -> bool:
    """Whether the problem is sure to take neither C nor C++."""
    languages = _languages(spec)
    return bool(languages) and languages <= _WITHOUT_C


def _languages(spec: Spec) -> set[str]:
    return {spec.library_language} if spec.library else set(spec.allowed_languages)


def _forbid_mistake(text: str, languages: set[str]) -> tuple[str, str] | None:
    """`languages` is empty where all are allowed."""
    try:
        rule = parse_forbidden(text)
    except ValueError:
        return f"{text!r} is no rule", _FORMS
    if rule.use in _LOOPS:
        return f"{text} would forbid only that name", "write for and while; for covers comprehensions too"
    if re.fullmatch(r"(list|str|dict|set|tuple)\.\w+", rule.use):
        return "cannot be checked, since source does not say what type a value has", f"write .{text.split('.')[-1]}"
    if not languages:
        return None
    if languages <= _WITHOUT_C and rule.text.startswith("#"):
        return "is for C and C++, and this problem takes neither", "write an import, such as import heapq"
    if languages <= _PYTHONS and rule.use in _NOT_IN_PYTHON:
        return f"{text} is no statement of Python", _FORMS
    return None
