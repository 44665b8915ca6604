"""JSON, in the form that msgspec reads and writes."""

import base64
import json
from typing import Any

from .conversion import convert
from .structs import Struct, asdict


def encode(value: object) -> bytes:
    return json.dumps(value, default=_plain, ensure_ascii=False, separators=(",", ":")).encode()


def decode(data: bytes, *, type: Any = Any) -> Any:
    return convert(json.loads(data), type)


def _plain(value: object) -> object:
    if isinstance(value, Struct):
        return list(asdict(value).values()) if value.__array_like__ else asdict(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    raise TypeError(f"{type(value).__name__} cannot be encoded")
