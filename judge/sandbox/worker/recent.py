"""Keeps the few things that were used last, and disposes of the rest."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Key = TypeVar("Key")
    Value = TypeVar("Value")

# A thread goes round generators, a validator, a reference, a checker and a submission.
_KEPT = 8


def recall(
    kept: dict[Key, Value], key: Key, make: Callable[[], Value], dispose: Callable[[Value], None], most: int = _KEPT
) -> Value:
    value = kept[key] = kept.pop(key) if key in kept else make()
    if len(kept) > most:
        dispose(kept.pop(next(iter(kept))))
    return value
