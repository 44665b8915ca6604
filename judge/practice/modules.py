"""Gathers the judge's own source for a kit or an exported package, by following its imports."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]  # the folder that holds the package `judge`
_POSTPONE = "from __future__ import annotations"
_IMPORT = re.compile(r"^[ \t]*from (judge[\w.]*|\.+[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_FOR_TYPE_CHECKERS = re.compile(r"^if TYPE_CHECKING:\n(?:    .*\n|\n)*", re.MULTILINE)


def with_imports(starts: Iterable[str], without: Collection[str] = ()) -> dict[str, bytes]:
    """Some files, such as judge/kit.py, and every module that they need but those `without`, by path."""
    files: dict[str, bytes] = {}
    waiting = list(starts)
    for path in waiting:  # the list grows as we go
        if path not in files and path not in without:
            files[path] = portable_source(path)
            waiting += _needed_by(path, files[path].decode())
    return dict(sorted(files.items()))


@cache
def portable_source(path: str) -> bytes:
    """A module as it is, but with its annotations postponed, since an older Python cannot evaluate all of them."""
    text = (ROOT / path).read_bytes().decode()
    if _POSTPONE in text.split("\n"):
        return text.encode()
    docstring = re.match(r'""".*?"""\n', text, re.DOTALL)
    start = docstring.end() if docstring else 0
    return f"{text[:start]}\n{_POSTPONE}\n{text[start:]}".encode()


def _needed_by(path: str, text: str) -> Iterator[str]:
    folders = Path(path).parts[:-1]
    modules = [folders[:depth] for depth in range(1, len(folders) + 1)]
    for module, names in _IMPORT.findall(_FOR_TYPE_CHECKERS.sub("", text)):
        dots = len(module) - len(module.lstrip("."))
        base = folders[: len(folders) - dots + 1] if dots else ()
        parts = (*base, *filter(None, module.split(".")))
        modules += [parts, *((*parts, name) for name in re.findall(r"\w+", names.partition("#")[0]))]
    for parts in modules:
        for candidate in ("/".join(parts) + ".py", "/".join(parts) + "/__init__.py"):
            if candidate in _source_files():
                yield candidate


@cache
def _source_files() -> frozenset[str]:
    """Looking a name up here, and not on disk, tells the class `Bench` from the module bench.py on any system."""
    return frozenset(path.relative_to(ROOT).as_posix() for path in (ROOT / "judge").rglob("*.py"))
