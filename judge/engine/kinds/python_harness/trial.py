"""Loads a library with no test in sight, and logs each top-level statement, so that one which never ends is known."""

from __future__ import annotations

import os

from .calling import MARK
from .failures import text_of
from .literals import literal
from .loading import InputAsked, LibraryLoader, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from types import CodeType, ModuleType
    from typing import Any


class LoggingLoader(LibraryLoader):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._log_file = os.dup(1)
        # What loading prints must not crowd out the log.
        os.dup2(2, 1)

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        self.run_statements(module, compile(read(path), path, "exec", dont_inherit=True), after=0)

    def run_statement(self, module: ModuleType, statement: ast.stmt, code: CodeType) -> BaseException | None:
        start = min([statement.lineno, *(each.lineno for each in getattr(statement, "decorator_list", ()))])
        place = [start, statement.col_offset, statement.end_lineno, statement.end_col_offset]
        self._log("begin", self.files.index(code.co_filename), *place)
        names = vars(module)
        functions = [] if _has_definitions(code) else [name for name, value in names.items() if callable(value)]
        error = super().run_statement(module, statement, code)
        replaced = [name for name in functions if not callable(names.get(name))]
        self._log("end", _reason(error), *replaced)
        return error

    def _log(self, *words: object) -> None:
        os.write(self._log_file, MARK + literal(words)[0].encode())


def _has_definitions(code: CodeType) -> bool:
    """Whether a statement holds a def or a class. The code of a lambda or a comprehension is named in <brackets>."""
    return any(isinstance(part, type(code)) and part.co_name.isidentifier() for part in code.co_consts)


def _reason(error: BaseException | None) -> str:
    if error is None:
        return ""
    if isinstance(error, InputAsked):
        return "asks for input"
    if isinstance(error, SystemExit):
        return "ends the program"
    return f"raises {type(error).__name__}: {text_of(error)}".rstrip(": ")
