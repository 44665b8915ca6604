"""Gathers the facts of an exception that ended a call. `judge.engine.kinds.python_errors` puts them into words."""

from __future__ import annotations

from .calling import CALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_MAX_TEXT = 300
_FRAMES_KEPT = 4  # at each end of a traceback
_MAX_NAMES = 300


def facts_of(error: BaseException, files: list[str], scope: dict[str, object], library: ModuleType) -> list[object]:
    """The fields of `RaisedException`, in their order."""
    frames = []
    call_line = 0
    is_in_call = False
    used: tuple[str, ...] = ()
    entry = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        is_in_call = code.co_filename == CALL
        if is_in_call:
            call_line, used = entry.tb_lineno, code.co_names
        elif code.co_filename in files:
            frames.append([files.index(code.co_filename), entry.tb_lineno or 0, code.co_name[:_MAX_TEXT]])
        entry = entry.tb_next
    left_out = max(len(frames) - 2 * _FRAMES_KEPT, 0)
    del frames[_FRAMES_KEPT : _FRAMES_KEPT + left_out]
    classes = [_class_name(kind) for kind in type(error).__mro__[:-1]]
    names = []
    if is_in_call and isinstance(error, TypeError):
        names = _not_callable(error, used, library)
    elif is_in_call:
        names = _names_on_offer(error, scope, library)
    return [classes, text_of(error), frames, left_out, call_line, is_in_call, names]


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:_MAX_TEXT]
    except BaseException:  # the student's own __str__ is at fault
        return ""


def _class_name(kind: type) -> str:
    return kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"


def _not_callable(error: TypeError, used: tuple[str, ...], library: ModuleType) -> list[str]:
    """The library's names that the call took for functions, and that are none."""
    values = {library.__name__: library, **vars(library)}
    kinds = {name: type(values[name]).__name__ for name in used if name in values}
    return [name for name, kind in kinds.items() if text_of(error).startswith(f"'{kind}' object is not callable")]


def _names_on_offer(error: BaseException, scope: dict[str, object], library: ModuleType) -> list[str]:
    """The names that the student may have written for the one that the call did not find."""
    names = list(vars(library))
    if isinstance(error, AttributeError):
        # Before Python 3.10 the error names the object's class, and does not hold the object.
        text = text_of(error)
        owners = [getattr(error, "obj", None)]
        for value in (*scope.values(), *vars(library).values()):
            kind = value if isinstance(value, type) else type(value)
            if f"'{kind.__name__}'" in text:
                owners.append(value)
        if not text.startswith("module "):
            names = [name for owner in owners if owner is not None for name in _attributes(owner)]
    return [name for name in dict.fromkeys(names) if isinstance(name, str) and len(name) < 80][:_MAX_NAMES]


def _attributes(owner: object) -> list[str]:
    try:
        return dir(owner)
    except BaseException:
        return []
