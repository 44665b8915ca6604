"""The part of msgspec that the judge's modules use, on the standard library alone. A kit holds it under that name."""

from . import json, msgpack, structs
from .conversion import ValidationError, convert
from .structs import Struct


class Meta:
    """Its constraints are for specs, which a kit never reads."""

    def __init__(self, **constraints: object) -> None:
        self.constraints = constraints


__all__ = ["Meta", "Struct", "ValidationError", "convert", "json", "msgpack", "structs"]
