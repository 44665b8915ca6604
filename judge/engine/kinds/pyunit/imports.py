"""Gives the tests the student's library, in which a missing name fails only the cases that use it."""

from __future__ import annotations

import dis
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, ModuleType
from typing import Any

from ..python_harness.loading import LibraryLoader
from .case import Case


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


class LibraryFinder(LibraryLoader):
    """An import hook. The library is loaded when the tests ask for it, after whatever they set up first.

    Without files, every name of the library is a stand-in.
    """

    def __init__(self, settings: dict[str, Any], case: Case) -> None:
        super().__init__(**settings)
        self._case = case
        self._is_loaded = False
        self._teachers_folders: list[str] = []

    def install(self, teachers_folders: list[str]) -> None:
        self._teachers_folders = teachers_folders
        sys.path[:] = [*teachers_folders, *sys.path[1:], *self._folders]
        sys.modules.pop(self.name, None)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == self.name and not self._is_loaded:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name in sys.builtin_module_names:
            return None
        spec = super().find_spec(name, path, target)
        return spec if spec is not None and spec.origin in self.files else None

    def create_module(self, spec: ModuleSpec) -> Any:
        if spec.origin is not None or not self.files:
            return None
        self._is_loaded = True
        # A student's module may be named like one of the teacher's. Each side gets its own.
        stems = {os.path.splitext(os.path.basename(file))[0] for file in self.files} - {self.name}
        shared = [stem for stem in stems if any(os.path.isfile(f"{at}/{stem}.py") for at in self._teachers_folders)]
        teachers = {name: sys.modules.pop(name) for name in shared if name in sys.modules}
        path = sys.path[:]
        try:
            library = self.load()
        finally:
            sys.path[:] = dict.fromkeys([*path, *sys.path])
            for name in shared:
                sys.modules.pop(name, None)
            sys.modules.update(teachers)
        return library

    def exec_module(self, module: ModuleType) -> None:
        if self.files and module.__spec__ and module.__spec__.origin is not None:  # else `create_module` has run it
            with self._case.timed():
                super().exec_module(module)
        vars(module).setdefault("__getattr__", lambda name: self._missing(module, name, sys._getframe(1)))

    def _missing(self, module: ModuleType, name: str, asker: FrameType) -> Missing:
        """Only the teacher's `import` or dot gets a stand-in, so `hasattr` still tells the truth."""
        error = AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        if name.startswith("__") or not asker.f_code.co_filename.startswith(self._case.work_folder):
            raise error
        instruction = dis.opname[asker.f_code.co_code[asker.f_lasti]]
        if self.files and instruction not in ("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD"):
            raise error
        missing = Missing(_not_defined(module, name, asker.f_code.co_names), self._case)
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


def _not_defined(module: ModuleType, name: str, asked: Sequence[str]) -> str:
    """A name that the tests ask for as well is no misspelling."""
    import difflib

    spare = {known.lower(): known for known in vars(module) if not known.startswith("__") and known not in asked}
    close = difflib.get_close_matches(name.lower(), spare, 1, 0.75)
    advice = f"; did you mean to give {spare[close[0]]} that name?" if close else ""
    return f"your code does not define {name}{advice}"
