"""Makes one call, which it reads from standard input, and reports its result.

Standard output has three parts, each after a MARK: what loading printed, what the call printed, and the result.
"""

from __future__ import annotations

import _ast
import builtins
import marshal
import os
import sys

from .literals import literal
from .loading import LibraryLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

MARK = b"\0\x1ejudge\0"
CALL = "<call>"  # the file name of the call's code


class CallScope(dict):  # type: ignore[type-arg]
    """The call's own variables, and behind them the library's names as they are at that moment."""

    def __init__(self, library: ModuleType, modules: list[str]) -> None:
        super().__init__({"__name__": "__main__"})
        self._library = library
        self._modules = modules

    def __missing__(self, name: str) -> object:
        names = vars(self._library)
        # Test code such as `sum = 0` must not take a built-in function away from the call.
        if name in names and (callable(names[name]) or name not in vars(builtins)):
            return names[name]
        if name in self._modules:
            return self._library if name == self._library.__name__ else __import__(name)
        raise KeyError(name)


def main() -> None:
    settings, call, modules = marshal.loads(sys.stdin.buffer.read())
    del sys.path[0]
    if call is None:
        from .trial import LoggingLoader

        LoggingLoader(**settings).load()
        os._exit(0)
    statements, expression = _compiled(call)
    output = os.dup(1)
    _report(output, "")
    loader = LibraryLoader(**settings)
    library = loader.load()
    _report(output, "")
    scope = CallScope(library, modules)
    try:
        exec(statements, scope)
        value = eval(expression, scope)
    except BaseException as error:
        from .failures import facts_of

        result = "raises " + literal(facts_of(error, loader.files, scope, library))[0]
    else:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000))
        result = "returns " + literal(value)[0]
    _report(output, result)
    os._exit(0)  # neither a thread nor an exit handler may add to the result


def _compiled(call: bytes) -> tuple[CodeType | str, CodeType | str]:
    """The code of the call's statements, and that of its last expression."""
    try:
        return "", compile(call, CALL, "eval", dont_inherit=True)
    except SyntaxError:
        pass
    tree: Any = compile(call, CALL, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    expression: CodeType | str = "None"
    if tree.body and isinstance(tree.body[-1], _ast.Expr):
        expression = compile(_ast.Expression(tree.body.pop().value), CALL, "eval", dont_inherit=True)
    return compile(tree, CALL, "exec", dont_inherit=True), expression


def _report(output: int, text: str) -> None:
    """Starts the next part of standard output."""
    streams: list[Any] = [sys.stdout, sys.__stdout__, sys.stderr]
    for stream in streams:
        try:
            stream.flush()
        except Exception:  # the student has closed or replaced it
            continue
    data = MARK + text.encode(errors="backslashreplace")
    while data:
        data = data[os.write(output, data) :]
