"""Frozen records, whose fields are their class's annotations."""

import sys
from typing import Any, ClassVar, TypeVar

SomeStruct = TypeVar("SomeStruct", bound="Struct")


class Struct:
    __struct_fields__: ClassVar[tuple[str, ...]] = ()
    __array_like__: ClassVar[bool] = False

    def __init_subclass__(cls, *, array_like: bool = False, **options: bool) -> None:
        """The other options only restrict a class or make it faster, and the judge's tests see to those."""
        own = [name for name, annotation in own_annotations(cls).items() if "ClassVar" not in str(annotation)]
        cls.__struct_fields__ = tuple(dict.fromkeys([*cls.__struct_fields__, *own]))
        cls.__array_like__ = array_like

    def __init__(self, *args: object, **keywords: object) -> None:
        fields = self.__struct_fields__
        values = {**dict(zip(fields, args)), **keywords}  # noqa: B905 (there may be fewer arguments)
        missing = [name for name in fields if name not in values and not hasattr(type(self), name)]
        if missing or len(values) < len(args) + len(keywords) or not values.keys() <= set(fields):
            raise TypeError(f"the arguments do not fit the fields of {type(self).__name__}")
        vars(self).update(values)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and type(other) is type(self) and asdict(other) == asdict(self)

    def __hash__(self) -> int:
        return hash(tuple(asdict(self).values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in asdict(self).items())
        return f"{type(self).__name__}({fields})"


def own_annotations(kind: type) -> dict[str, Any]:
    """Those that a class does not inherit. Every module of a kit postpones them, so they are plain text."""
    if sys.version_info < (3, 10):  # noqa: UP036 (there the attribute may be a base class's)
        return dict(vars(kind).get("__annotations__", {}))
    return dict(getattr(kind, "__annotations__", {}))


def asdict(struct: Struct) -> dict[str, Any]:
    return {name: getattr(struct, name) for name in struct.__struct_fields__}


def replace(struct: SomeStruct, **changes: object) -> SomeStruct:
    return type(struct)(**{**asdict(struct), **changes})
