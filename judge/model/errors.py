"""What logic tells a front end: the two ways in which a command fails, and warnings. Only a front end prints them."""

from collections.abc import Callable, Iterable

from msgspec import Struct


class Diagnostic(Struct, frozen=True):
    """What is wrong, where, and how to mend it."""

    message: str
    file: str = ""
    line: int = 0
    key: str = ""
    fix: str = ""

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        text = ": ".join(part for part in (place, self.key, self.message) if part)
        return f"{text}; {self.fix}" if self.fix else text


# The one channel for warnings. Work goes on after one, and it may come from any thread.
Warn = Callable[[Diagnostic], None]


class InputError(Exception):
    """The user gave us something that we cannot use (exit status 2)."""

    def __init__(self, *causes: Diagnostic | str) -> None:
        super().__init__(*causes)
        self.diagnostics = tuple(Diagnostic(c) if isinstance(c, str) else c for c in causes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class JudgeError(Exception):
    """We or one of a problem's programs failed (verdict JE, exit status 3). Never the student's fault."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for a name that is not among the known ones."""
    import difflib

    names = list(known)
    if close := difflib.get_close_matches(word.lower(), names, n=1):
        return f"did you mean {close[0]}?"
    return f"choose from {', '.join(names)}" if names else "there are none to choose from"
