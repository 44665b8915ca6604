"""Loads a student's library under its name, whatever else the files do at their top level.

A top-level statement that fails, exits or asks for input is given up, and the next one runs.
"""

from __future__ import annotations

import _ast
import builtins
import os
import sys
from _frozen_importlib_external import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

ENDLESS_INPUT = 87  # the exit status when a loop asks for input again and again
_MAX_INPUTS = 200
_FUTURE_ANNOTATIONS = 0x1000000  # the compiler's flag


class InputAsked(BaseException):
    """It is no Exception, so that most loops which ask again let it through."""


class LibraryLoader:
    """Its arguments are those of `PythonLibrary.settings`.

    `files` are the student's paths, the library's first. `aliases` are its other names, and `elsewhere` gives the file
    for each name that the library may lack. `folders` go on the search path.
    """

    def __init__(
        self, name: str, files: list[str], aliases: list[str], elsewhere: dict[str, str], folders: list[str]
    ) -> None:
        self.name = name
        self.files = files
        self._aliases = aliases
        self._elsewhere = elsewhere
        self._folders = folders
        self._inputs = 0
        self._input = builtins.input
        self._is_loading = False

    def load(self) -> ModuleType:
        """Returns the library, which `import` finds under its name from now on. What it prints is not held back."""
        sys.path[:0] = self._folders
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        builtins.input = self._ask
        self._is_loading = True
        try:
            library = self._load_file(self.files[0], [self.name, *self._aliases])
            for name, path in self._elsewhere.items():
                names = vars(self._module_of(path))
                if name in names:
                    vars(library).setdefault(name, names[name])
        finally:
            self._is_loading = False
            builtins.input = self._input
        return library

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """With the next two methods, this lets `import` load the student's other modules in the same way."""
        spec = PathFinder.find_spec(name, path, target)
        if spec is not None and spec.origin and spec.origin.replace(os.sep, "/") in self.files:
            spec.origin = spec.origin.replace(os.sep, "/")  # as in `files`, on Windows too
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        code = compile(read(path), path, "exec", dont_inherit=True)
        try:
            exec(code, vars(module))
        except BaseException as error:
            own_frame = error.__traceback__ and error.__traceback__.tb_next
            self.run_statements(module, code, after=own_frame.tb_lineno if own_frame else 0)

    def run_statements(self, module: ModuleType, code: CodeType, after: int) -> None:
        """Runs the top-level statements that start below a line, one by one."""
        path = code.co_filename
        tree: Any = compile(read(path), path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        flags = code.co_flags & _FUTURE_ANNOTATIONS
        for statement in tree.body:
            if statement.lineno > after:
                alone = compile(_ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                self.run_statement(module, statement, alone)

    def run_statement(self, module: ModuleType, statement: _ast.stmt, code: CodeType) -> BaseException | None:
        """Returns what ended the statement early, if anything did."""
        try:
            exec(code, vars(module))
        except BaseException as error:
            return error
        return None

    def _module_of(self, path: str) -> ModuleType:
        for module in list(sys.modules.values()):
            if getattr(module, "__file__", None) == path:
                return module
        return self._load_file(path, [f"{self.name}_{self.files.index(path)}"])

    def _load_file(self, path: str, names: list[str]) -> ModuleType:
        module = type(sys)(names[0])
        module.__file__ = path
        folder, _, filename = path.rpartition("/")
        if filename == "__init__.py":
            module.__path__ = [folder]
        module.__spec__ = type(sys.__spec__)(names[0], self, origin=path)  # type: ignore[arg-type]
        module.__spec__.submodule_search_locations = getattr(module, "__path__", None)
        for name in names:
            sys.modules[name] = module
        self.exec_module(module)
        return module

    def _ask(self, prompt: object = "") -> str:
        if not self._is_loading:  # the student has kept this function under another name
            return self._input(prompt)
        self._inputs += 1
        if self._inputs > _MAX_INPUTS:
            os._exit(ENDLESS_INPUT)
        raise InputAsked


def read(path: str) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        return file.read()
