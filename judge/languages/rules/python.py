"""Finds in Python's syntax tree what a program uses, and what its functions call.

The student's own Python runs this file, so it needs Python 3.8 and the standard library alone.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator, Mapping
from contextlib import suppress

from .facts import DefinedFunction, SourceFacts, SourceUse
from .python_scopes import COMPREHENSIONS, FUNCTIONS, Binding, PythonFile, Scope

# The keywords of each kind of node, by its name, since not every Python has every kind.
# fmt: off
_KEYWORDS = {
    "For": "for", "AsyncFor": "for async", "comprehension": "for", "While": "while", "If": "if", "IfExp": "if else",
    "Lambda": "lambda", "FunctionDef": "def", "AsyncFunctionDef": "def async", "ClassDef": "class", "Return": "return",
    "Try": "try", "TryStar": "try", "ExceptHandler": "except", "Raise": "raise", "Assert": "assert", "With": "with",
    "AsyncWith": "with async", "Await": "await", "Yield": "yield", "YieldFrom": "yield", "Global": "global",
    "Nonlocal": "nonlocal", "Delete": "del", "Break": "break", "Continue": "continue", "Pass": "pass",
    "Match": "match case", "In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not", "And": "and", "Or": "or",
    "Not": "not",
}
# fmt: on
_LITERALS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr, ast.Constant, *COMPREHENSIONS)
_BUILT_IN_MAKERS = ("list", "dict", "set", "tuple", "str", "sorted", "input", "split", "deque")
_IMPORTERS = ("__import__", "import_module")


def python_facts(texts: Mapping[str, str]) -> SourceFacts:
    """A file that does not parse is left out, since this Python cannot run it either."""
    files = []
    for name, text in texts.items():
        with suppress(SyntaxError, ValueError):
            files.append(PythonFile(name, text))
    return _PythonProgram(files).facts()


class _PythonProgram:
    def __init__(self, files: list[PythonFile]) -> None:
        self._files = files
        self._modules: dict[str, PythonFile] = {}  # by the name of each file and of each folder
        self._functions: list[DefinedFunction] = []
        self._numbers: dict[ast.AST, int] = {}  # the position of each definition in `_functions`
        self._methods: dict[str, list[ast.AST]] = {}
        self._fields: dict[str, list[ast.AST | None]] = {}  # what is assigned to the attributes of each name
        for file in files:
            *folders, stem = file.name.rpartition(".")[0].split("/")
            self._modules = {**dict.fromkeys(folders, file), **self._modules, stem: file}
            for node, scope in file.scopes.items():
                self._note_definition(file, node, scope)

    def facts(self) -> SourceFacts:
        uses = []
        for file in self._files:
            for node, scope in file.scopes.items():
                for what, certain in self._uses(file, node, scope):
                    uses.append(SourceUse(what, file.name, _line(file, node), certain))
                self._note_calls(file, node, scope)
        return SourceFacts(uses, self._functions)

    def _note_definition(self, file: PythonFile, node: ast.AST, scope: Scope) -> None:
        parent = file.parents.get(node)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            self._fields.setdefault(node.attr, []).append(getattr(parent, "value", None))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and isinstance(scope.node, ast.ClassDef):
            self._fields.setdefault(node.id, []).append(getattr(parent, "value", None))
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            name = node.name
        elif isinstance(node, (ast.Lambda, ast.Name)) and isinstance(parent, ast.Assign) and node is parent.value:
            name = getattr(parent.targets[0], "id", "")  # `f = helper` defines f too
        else:
            return
        if isinstance(scope.node, ast.ClassDef):
            self._methods.setdefault(name, []).append(node)
            name = f"{scope.node.name}.{name}"
        self._numbers[node] = len(self._functions)
        self._functions.append(DefinedFunction(name, file.name, node.lineno, []))

    def _uses(self, file: PythonFile, node: ast.AST, scope: Scope) -> Iterator[tuple[str, bool]]:
        """Yields what one node uses, and whether that is certain."""
        names = _keywords(node)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and not self._bindings(file, node, scope):
            names += [node.id, *(f"{module}.{node.id}" for module in file.starred)]
        for module in _imported(node):
            if not self._own_module(file, module):
                names.append(f"import {module}")
                names += _spellings(module) if isinstance(node, ast.ImportFrom) else []
        member = _member(node)
        if member:
            receiver, name = member
            module = self._module_of(file, receiver, scope)
            if module and not self._own_module(file, module):
                names += [f".{name}", *_spellings(f"{module}.{name}")]
            elif not module and not isinstance(node, ast.Subscript):
                yield from self._method_use(file, node, receiver, name)
        for name in names:
            yield name, True

    def _method_use(self, file: PythonFile, node: ast.AST, receiver: ast.AST, name: str) -> Iterator[tuple[str, bool]]:
        scope = file.scopes[node]
        is_own_field = name in self._fields and not _is_called(file, node)
        if self._is_built_in(file, receiver, scope) or not (name in self._methods or is_own_field):
            yield f".{name}", True
        elif not is_own_field and not self._is_own_object(file, receiver, scope):
            yield f".{name}", False

    def _bindings(self, file: PythonFile, node: ast.Name, scope: Scope) -> list[Binding]:
        """What the student has bound to a name where it is read. There is nothing for a built-in one."""
        owner = scope.owner(node.id)
        if owner is None:
            modules = (self._own_module(file, module) for module in file.starred)
            return [binding for own in modules if own for binding in own.module.bindings.get(node.id, [])]
        bindings = owner.bindings[node.id]
        if not isinstance(owner.node, (ast.Module, ast.ClassDef)) or not hasattr(builtins, node.id):
            return bindings
        # Outside functions, a name means the built-in one until it is bound, as in `sum = sum(numbers)`.
        is_called = _is_called(file, node)
        if owner is scope and (is_called or not _is_in_loop(file, node)):
            return [binding for binding in bindings if binding.since <= (node.lineno, node.col_offset)]
        return [binding for binding in bindings if not is_called or _may_be_function(binding)]

    def _own_module(self, file: PythonFile, dotted: str) -> PythonFile | None:
        """The student's other file that a dotted name leads into."""
        found = None
        for part in dotted.split("."):
            if part not in self._modules:
                break
            found = self._modules[part]
        return None if found is file else found

    def _module_of(self, file: PythonFile, node: ast.AST, scope: Scope) -> str:
        """The dotted name of an expression that starts from an import, or else nothing."""
        path: list[str] = []
        while isinstance(node, ast.Attribute):
            path.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name) and node.id == "__builtins__":
            return "builtins"
        starts = _imported(node)
        if isinstance(node, ast.Name):
            starts = [binding.imported for binding in self._bindings(file, node, scope) if binding.imported]
        return ".".join([starts[-1], *(part for part in path if part != "__dict__")]) if starts else ""

    def _values(self, file: PythonFile, node: ast.AST, scope: Scope) -> list[ast.AST | None]:
        """The expressions that a variable or an attribute is given. Any other expression stands for itself."""
        if isinstance(node, ast.Name):
            return [binding.value for binding in self._bindings(file, node, scope)]
        return self._fields.get(node.attr, [None]) if isinstance(node, ast.Attribute) else [node]

    def _is_built_in(self, file: PythonFile, node: ast.AST, scope: Scope) -> bool:
        """Whether an expression is plainly a list, a string or the like, or the type of one."""
        return all(map(_makes_built_in, self._values(file, node, scope)))

    def _is_own_object(self, file: PythonFile, node: ast.AST, scope: Scope) -> bool:
        if isinstance(node, ast.Name) and node.id in ("self", "cls"):
            return True
        for value in self._values(file, node, scope):
            maker = value.func if isinstance(value, ast.Call) else None
            definitions = self._values(file, maker, scope) if isinstance(maker, ast.Name) else [value]
            if any(isinstance(definition, ast.ClassDef) for definition in definitions):
                return True
        return False

    def _note_calls(self, file: PythonFile, node: ast.AST, scope: Scope) -> None:
        """A function that is handed to another, as to map, counts as called."""
        is_alias = isinstance(node, ast.Name) and node in self._numbers
        if not is_alias and not isinstance(file.parents.get(node), (ast.Call, ast.keyword)):
            return
        around = scope
        while around.node not in self._numbers and around.parent:
            around = around.parent
        caller = self._numbers.get(node if is_alias else around.node)
        if caller is not None:
            callees = self._callees(file, node, scope)
            self._functions[caller].calls.extend(self._numbers[each] for each in callees if each in self._numbers)

    def _callees(self, file: PythonFile, node: ast.AST, scope: Scope) -> list[ast.AST | None]:
        imported = self._module_of(file, node, scope)
        if imported:
            module = self._own_module(file, imported)
            name = imported.rpartition(".")[2]
            if module is None:
                return []
            bindings = module.module.bindings.get(name, [])
            return [bindings[-1].value] if bindings else [*self._methods.get(name, [])]
        if isinstance(node, ast.Name):
            values = self._values(file, node, scope)
            if values:
                return values[-1:]  # a later definition replaces an earlier one
            special = f"__{node.id}__"  # as len(rest) calls __len__
            return [*self._methods.get(special, [])] if getattr(scope.node, "name", "") == special else []
        if not isinstance(node, ast.Attribute) or self._is_built_in(file, node.value, scope):
            return []
        if node.attr in self._fields and not _is_called(file, node):
            return []
        methods = self._methods.get(node.attr, [])
        is_inherited = isinstance(node.value, ast.Call) and _last_name(node.value.func) == "super"
        return [method for method in methods if not (is_inherited and method is scope.node)]


def _keywords(node: ast.AST) -> list[str]:
    keywords = _KEYWORDS.get(type(node).__name__, "").split()
    if isinstance(node, ast.comprehension) and node.ifs:
        keywords.append("if")
    if isinstance(node, ast.Try) and node.finalbody:
        keywords.append("finally")
    if isinstance(node, (ast.If, ast.For, ast.While, ast.Try)) and node.orelse:
        is_elif = isinstance(node.orelse[0], ast.If) and node.orelse[0].col_offset == node.col_offset
        keywords.append("elif" if is_elif else "else")
    return keywords


def _imported(node: ast.AST) -> list[str]:
    """The dotted names that a statement or a call imports."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and not node.level:
        return [f"{node.module}.{alias.name}" for alias in node.names]
    if isinstance(node, ast.Call) and _last_name(node.func) in _IMPORTERS:
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        return list(filter(None, map(_string, arguments[:1])))
    if isinstance(node, ast.Subscript) and _last_name(node.value) == "modules":
        return list(filter(None, [_string(node.slice)]))
    return []


def _member(node: ast.AST) -> tuple[ast.AST, str] | None:
    """The object and the name in `x.name`, `getattr(x, "name")` and `x["name"]`."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        return node.value, node.attr
    if isinstance(node, ast.Call) and _last_name(node.func) == "getattr" and len(node.args) > 1:
        return node.args[0], _string(node.args[1])
    if isinstance(node, ast.Subscript) and _string(node.slice):
        return node.value, _string(node.slice)
    return None


def _spellings(dotted: str) -> list[str]:
    return [dotted, dotted.rpartition(".")[2]]


def _string(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _makes_built_in(value: ast.AST | None) -> bool:
    if isinstance(value, ast.Call):
        return _last_name(value.func) in _BUILT_IN_MAKERS
    if isinstance(value, ast.Constant):
        return value.value is not None  # None holds the place of an object
    return isinstance(value, _LITERALS)


def _may_be_function(binding: Binding) -> bool:
    return bool(binding.imported) or isinstance(binding.value, (*FUNCTIONS, ast.ClassDef, ast.Name, ast.Attribute))


def _is_called(file: PythonFile, node: ast.AST) -> bool:
    parent = file.parents[node]
    return isinstance(parent, ast.Call) and parent.func is node


def _is_in_loop(file: PythonFile, node: ast.AST) -> bool:
    while node in file.parents and not isinstance(node, (ast.For, ast.While)):
        node = file.parents[node]
    return node in file.parents


def _line(file: PythonFile, node: ast.AST) -> int:
    if isinstance(node, ast.Attribute):  # in a chain of calls over several lines, the name is at the end
        return node.end_lineno or node.lineno
    if isinstance(node, ast.comprehension):
        return node.target.lineno
    return getattr(node, "lineno", 0) or getattr(file.parents[node], "lineno", 0)
