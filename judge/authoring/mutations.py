"""The small faults that are put into Python source. Each is one edit of the text, so that its diff is short.

Imports, annotations, assertions, docstrings and the test of `__name__` are left alone: no test is meant to guard them.
"""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

from msgspec import Struct

_OPERATORS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Lt: ("<=", ">"),
    ast.LtE: ("<", "=="),
    ast.Gt: (">=", "<"),
    ast.GtE: (">", "=="),
    ast.Eq: ("!=", "<=", ">="),
    ast.NotEq: ("==", "<", ">"),
    ast.In: ("not in",),
    ast.NotIn: ("in",),
    ast.Is: ("is not",),
    ast.IsNot: ("is",),
    ast.And: ("or",),
    ast.Or: ("and",),
    ast.Add: ("-",),
    ast.Sub: ("+",),
    ast.Mult: ("+",),
    ast.Div: ("//",),
    ast.FloorDiv: ("%",),
    ast.Mod: ("//",),
    ast.Pow: ("*",),
    ast.LShift: (">>",),
    ast.RShift: ("<<",),
    ast.BitAnd: ("|",),
    ast.BitOr: ("&",),
    ast.BitXor: ("|",),
}
_CALLS = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "reversed": "list", "abs": ""}
_METHODS = {"popleft": "pop", "appendleft": "append", "ceil": "floor", "floor": "ceil"}
_DROPPED = (ast.Expr, ast.AugAssign, ast.Delete, ast.Break, ast.Continue, ast.Return, ast.Assign)
_SKIPPED = (ast.Import, ast.ImportFrom, ast.Assert, ast.Raise, ast.JoinedStr)
_SKIPPED_FIELDS = ("annotation", "returns", "decorator_list", "type_params", "pattern")
_OPERATOR = re.compile(rb"#[^\n]*|(not\s+in|is\s+not|[^\s()\\#]+)")


class Edit(Struct, frozen=True):
    start: int  # offsets in bytes
    end: int
    text: bytes

    def apply(self, source: bytes) -> bytes:
        return source[: self.start] + self.text + source[self.end :]


def mutations(source: bytes, *, definitions_only: bool = False) -> list[Edit]:
    """The possible edits, in the order of the text. Each gives a program that parses and is like no other.

    `definitions_only` leaves a library's own main and top-level test code alone, since no call runs them.
    """
    tree = _parse(source)
    if tree is None:
        return []
    editor = _Editor(source, tree)
    seen = {ast.dump(tree)}
    edits = []
    statements = [statement for statement in tree.body if not definitions_only or _is_definition(statement)]
    for node in _walk(ast.Module(statements, []) if definitions_only else tree):
        for edit in editor.edits(node):
            changed = _parse(edit.apply(source))
            if changed is None:
                continue
            shape = ast.dump(changed)
            if shape not in seen:
                seen.add(shape)
                edits.append(edit)
    return sorted(edits, key=lambda edit: edit.start)


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        return statement.name != "main"
    return isinstance(statement, ast.ClassDef | ast.Assign | ast.AnnAssign)


def _parse(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.decode())
    except (SyntaxError, ValueError, RecursionError):
        return None


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, _SKIPPED) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    guard = isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
    if not guard:
        yield node
    for field, value in ast.iter_fields(node):
        if field not in _SKIPPED_FIELDS and not (guard and field == "test"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _walk(child)


class _Editor:
    def __init__(self, source: bytes, tree: ast.Module) -> None:
        self._source = source
        self._bindings = Counter(_bound(tree))
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        for kind in (self._operators, self._conditions, self._constants, self._calls, self._statements):
            yield from kind(node)

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        start = self._line_starts[node.lineno - 1] + node.col_offset
        return start, self._line_starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)

    def _text(self, node: ast.expr, *, enclosed: bool = False) -> str:
        text = self._source[slice(*self._span(node))].decode()
        loose = isinstance(node, ast.BoolOp | ast.IfExp | ast.NamedExpr | ast.Lambda) or "\n" in text
        return f"({text})" if enclosed and loose else text

    def _put(self, node: ast.expr | ast.stmt, text: str) -> Edit:
        return Edit(*self._span(node), text.encode())

    def _between(self, left: ast.expr, right: ast.expr, *texts: str) -> Iterator[Edit]:
        """Replaces the operator, which may stand among brackets and comments."""
        words = _OPERATOR.finditer(self._source, self._span(left)[1], self._span(right)[0])
        if operator := next((word for word in words if word[1]), None):
            yield from (Edit(*operator.span(), text.encode()) for text in texts)

    def _operators(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Compare(left, operators, rest):
                for operator, pair in zip(operators, pairwise([left, *rest]), strict=True):
                    yield from self._between(*pair, *_OPERATORS[type(operator)])
            case ast.BoolOp(logical, values):
                for pair in pairwise(values):
                    yield from self._between(*pair, *_OPERATORS[type(logical)])
            case ast.BinOp(left, arithmetic, right):
                yield from self._between(left, right, *_OPERATORS.get(type(arithmetic), ()))
            case ast.AugAssign(target, arithmetic, value):
                others = (f"{text}=" for text in _OPERATORS.get(type(arithmetic), ()))
                yield from self._between(target, value, "=", *others)
            case ast.UnaryOp(ast.Not() | ast.USub() | ast.Invert(), operand):
                yield self._put(node, self._text(operand, enclosed=True))

    def _conditions(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.If(test) | ast.IfExp(test):
                yield from (self._put(test, text) for text in ("True", "False"))
            case ast.comprehension(ifs=tests):
                yield from (self._put(test, "True") for test in tests)
            case ast.BoolOp(operator, values):
                joint = " and " if isinstance(operator, ast.And) else " or "
                for dropped in values:
                    yield self._put(node, joint.join(self._text(v, enclosed=True) for v in values if v is not dropped))

    def _constants(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(bool(value)):
                yield self._put(node, str(not value))
            case ast.Constant(int(number) | float(number)):
                yield from (self._put(node, repr(number + step)) for step in (1, -1))
            case ast.Constant(str(text)) if text:
                yield self._put(node, repr(text[:-1]))

    def _calls(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Call(ast.Name("range"), [*bounds]):
                for bound in bounds[:2]:
                    if not isinstance(bound, ast.Constant | ast.Starred):
                        yield from (self._put(bound, f"{self._text(bound, enclosed=True)} {s} 1") for s in "+-")
            case ast.Call(ast.Name(name) as function, arguments) if name in _CALLS:
                if node.keywords and name == "sorted" and arguments:  # list() takes no key
                    yield self._put(node, f"list({self._text(arguments[0])})")
                else:
                    yield self._put(function, _CALLS[name])
            case ast.Call(ast.Attribute(attr=name) as function) if name in _METHODS:
                end = self._span(function)[1]
                yield Edit(end - len(name), end, _METHODS[name].encode())

    def _statements(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.Break):
            yield self._put(node, "continue")
        if isinstance(node, ast.Continue):
            yield self._put(node, "break")
        if isinstance(node, _DROPPED) and not self._is_only_definition(node):
            yield self._put(node, "pass")

    def _is_only_definition(self, node: ast.stmt) -> bool:
        """Dropping it would raise NameError on any test at all, which says nothing about the tests."""
        return isinstance(node, ast.Assign) and any(self._bindings[name] == 1 for name in _bound(node.targets[0]))


def _bound(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name
