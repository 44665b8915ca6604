"""The scopes of a Python file, and the names that are bound in each. It needs Python 3.8 and its library alone."""

from __future__ import annotations

import ast
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.NamedExpr)


class Binding(NamedTuple):
    value: ast.AST | None  # the definition or the assigned expression, where there is one
    since: tuple[int, int]  # the line and column from which it holds
    imported: str = ""  # the dotted name of what was imported


class Scope:
    def __init__(self, node: ast.AST, parent: Scope | None) -> None:
        self.node = node
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.bindings: dict[str, list[Binding]] = {}
        self.outer_names: dict[str, Scope | None] = {}  # the module for a global name, and None for a nonlocal one

    def bind(self, name: str, binding: Binding) -> None:
        if name not in self.outer_names:
            self.bindings.setdefault(name, []).append(binding)
        elif self.outer_names[name]:  # the function may run at any time
            self.module.bindings.setdefault(name, []).append(binding._replace(since=(0, 0)))

    def owner(self, name: str) -> Scope | None:
        """The scope whose variable the name is, as seen from here."""
        scope: Scope | None = self.outer_names.get(name) or self
        while scope:
            is_visible = scope is self or not isinstance(scope.node, ast.ClassDef)
            if is_visible and name in scope.bindings:
                return scope
            scope = scope.parent
        return None


class PythonFile:
    """Raises SyntaxError or ValueError if the text is not Python. No step recurses, however deep the tree is."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        tree = ast.parse(text.encode())
        self.module = Scope(tree, None)
        self.scopes: dict[ast.AST, Scope] = {}  # every node, with the scope in which it is evaluated
        self.parents: dict[ast.AST, ast.AST] = {}
        self.starred: list[str] = []  # the modules of `from MODULE import *`
        self._moved: dict[ast.AST, Scope] = {}  # the parts of a definition that are evaluated outside it
        pending: list[tuple[ast.AST, Scope]] = [(tree, self.module)]
        while pending:
            node, scope = pending.pop()
            scope = self._moved.get(node, scope)
            self.scopes[node] = scope
            self._bind(node, scope)
            inner = self._inner_scope(node, scope)
            for child in reversed(list(ast.iter_child_nodes(node))):
                self.parents[child] = node
                pending.append((child, inner))

    def _inner_scope(self, node: ast.AST, scope: Scope) -> Scope:
        outside: list[ast.AST | None]
        if isinstance(node, FUNCTIONS):
            outside = [*node.args.defaults, *node.args.kw_defaults, *getattr(node, "decorator_list", ())]
        elif isinstance(node, ast.ClassDef):
            outside = [*node.bases, *node.decorator_list]
        elif isinstance(node, COMPREHENSIONS):
            outside = [node.generators[0].iter]
        else:
            return scope
        self._moved.update((part, scope) for part in outside if part)
        return Scope(node, scope)

    def _bind(self, node: ast.AST, scope: Scope) -> None:
        start = (getattr(node, "lineno", 0), getattr(node, "col_offset", 0))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self._bind_target(node, scope)
        elif isinstance(node, ast.arg):
            scope.bind(node.arg, Binding(None, start))
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            scope.bind(node.name, Binding(node, _end(node)))
        elif isinstance(node, (ast.Global, ast.Nonlocal)) and scope.parent:
            scope.outer_names.update(dict.fromkeys(node.names, scope.module if isinstance(node, ast.Global) else None))
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                scope.bind(alias.asname or package, Binding(None, start, alias.name if alias.asname else package))
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*":
                    self.starred.append(node.module or "")
                else:
                    imported = f"{node.module}.{alias.name}" if node.module else alias.name
                    scope.bind(alias.asname or alias.name, Binding(None, start, imported))
        elif type(node).__name__ in ("ExceptHandler", "MatchAs", "MatchStar"):
            scope.bind(getattr(node, "name", None) or "", Binding(None, start))

    def _bind_target(self, target: ast.Name, scope: Scope) -> None:
        statement = self.parents[target]
        while isinstance(statement, (ast.Tuple, ast.List, ast.Starred)):
            statement = self.parents[statement]
        if not isinstance(statement, _ASSIGNMENTS):
            scope.bind(target.id, Binding(None, _end(target)))
            return
        while isinstance(statement, ast.NamedExpr) and isinstance(scope.node, COMPREHENSIONS) and scope.parent:
            scope = scope.parent
        if statement.value:
            value = statement.value if self.parents[target] is statement else None
            scope.bind(target.id, Binding(value, _end(statement)))


def _end(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
