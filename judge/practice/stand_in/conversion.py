"""Turns plain data into typed values, and checks it on the way."""

import ast
import base64
import enum
import sys
import typing
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from .structs import Struct, own_annotations


class ValidationError(ValueError):
    pass


def convert(value: Any, type: Any) -> Any:
    origin, arguments = get_origin(type), get_args(type)
    if type is Any:
        return value
    if origin is Annotated:
        return convert(value, arguments[0])
    if origin is Literal:
        _require(value in arguments, type)
        return value
    if origin in (list, tuple):
        return origin(_items(value, type))
    if origin is dict:
        _require(isinstance(value, dict), type)
        return {key: convert(item, arguments[1]) for key, item in value.items()}
    if arguments:
        return _alternative(value, type)
    return _struct(value, type) if issubclass(type, Struct) else _single(value, type)


def _require(condition: bool, kind: object) -> None:
    if not condition:
        raise ValidationError(f"expected {kind}")


def _items(value: Any, kind: Any) -> list[Any]:
    _require(isinstance(value, (list, tuple)), kind)
    kinds = get_args(kind)
    if get_origin(kind) is list or kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(value)
    _require(len(kinds) == len(value), kind)
    return list(map(convert, value, kinds))


def _alternative(value: Any, union: Any) -> Any:
    for kind in get_args(union):
        try:
            return convert(value, kind)
        except ValidationError:
            continue
    raise ValidationError(f"expected {union}")


def _single(value: Any, kind: Any) -> Any:
    if issubclass(kind, tuple):  # a named tuple
        _require(isinstance(value, (list, tuple)), kind)
        return kind(*map(convert, value, _field_types(kind).values()))
    if issubclass(kind, enum.Enum):
        _require(value in [member.value for member in kind], kind)
        return kind(value)
    if kind is bytes and isinstance(value, str):
        return base64.b64decode(value)
    if kind is float and type(value) is int:
        return float(value)
    _require(type(value) is kind, kind)
    return value


def _struct(value: Any, kind: Any) -> Any:
    if kind.__array_like__:
        _require(isinstance(value, (list, tuple)), kind)
        value = dict(zip(kind.__struct_fields__, value))  # noqa: B905 (the last fields may be absent)
    _require(isinstance(value, dict), kind)
    types = _field_types(kind)
    fields = {name: convert(value[name], types[name]) for name in kind.__struct_fields__ if name in value}
    try:
        return kind(**fields)
    except TypeError as error:
        raise ValidationError(str(error)) from None


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    types = {}
    for base in reversed(kind.__mro__):
        for name, annotation in own_annotations(base).items():
            types[name] = _evaluated(annotation, vars(sys.modules[base.__module__]))
    return types


def _evaluated(annotation: Any, names: dict[str, Any]) -> Any:
    text = annotation.__forward_arg__ if isinstance(annotation, typing.ForwardRef) else annotation
    tree = _UnionSpeller().visit(ast.parse(text, mode="eval"))
    return eval(ast.unparse(tree), {**names, "Union": Union})


class _UnionSpeller(ast.NodeTransformer):
    """Python 3.9 cannot evaluate `int | None`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        sides = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
        return ast.Subscript(ast.Name("Union", ast.Load()), sides, ast.Load())
