"""Gives the tests the student's library, in which a missing name fails only the cases that use it."""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, ModuleType
from typing import Any

from .case import Case

Loader = Callable[[ModuleType], None]


class Missing:
    """Stands for a missing name. While cases are collected it puts up with any use; in a case, any use is a failure."""

    def __init__(self, message: str, case: Case) -> None:
        self._message = message
        self._case = case

    def _use(self, *_: object, **__: object) -> Any:
        if self._case.collecting:
            return self
        self._case.missed = self._message
        raise NameError(self._message)

    __call__ = __getitem__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _use
    __eq__ = __ne__ = __lt__ = __gt__ = __le__ = __ge__ = __neg__ = _use
    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "pytest")):  # the frameworks look for their own marks
            raise AttributeError(name)
        return self._use()

    def __bool__(self) -> bool:
        return self._use() is self

    def __iter__(self) -> Iterator[Any]:
        return iter([self._use()])

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return (type("Missing", (), {"__new__": self._use}),)


class LibraryFinder:
    """An import hook. The library is loaded when the tests ask for it, after whatever they set up first."""

    def __init__(self, library: str, load: Loader | None, case: Case) -> None:
        self._library = library
        self._load = load
        self._case = case

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == self._library else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._load:
            with self._case.timed():
                self._load(module)
        vars(module).setdefault("__getattr__", lambda name: self._missing(module, name, sys._getframe(1)))

    def _missing(self, module: ModuleType, name: str, asker: FrameType) -> Missing:
        """Only the teacher's `import` or dot gets a stand-in, so `hasattr` still tells the truth."""
        error = AttributeError(f"module {self._library!r} has no attribute {name!r}")
        if name.startswith("__") or not asker.f_code.co_filename.startswith(self._case.work_folder):
            raise error
        instruction = dis.opname[asker.f_code.co_code[asker.f_lasti]]
        if self._load and instruction not in ("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD"):
            raise error
        missing = Missing(_not_defined(module, name), self._case)
        if not self._case.collecting and instruction != "IMPORT_FROM":
            missing()
        return missing


def check_names(function: object, parameters: Iterable[object], case: Case) -> None:
    """Fails a case that names something missing, since a stand-in cannot notice a use such as `is not None`."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    values = list(parameters)
    if code := getattr(function, "__code__", None):
        values += map(getattr(function, "__globals__", {}).get, _global_names(code))
    for value in values:
        if type(value) is Missing:
            case.missed = value._message


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _not_defined(module: ModuleType, name: str) -> str:
    import difflib

    close = difflib.get_close_matches(name, [known for known in vars(module) if not known.startswith("__")], 1, 0.75)
    return f"your code does not define {name}" + (f"; did you mean to give {close[0]} that name?" if close else "")
