"""Gathers a site's mistakes, so that one run names them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.model.errors import Diagnostic, InputError

MAX_SHOWN = 30


class SourceLocation(Struct, frozen=True):
    file: Path
    line: int = 0
    key: str = ""

    def below(self, lines: int) -> "SourceLocation":
        return replace(self, line=self.line + lines)

    def diagnostic(self, message: str, fix: str) -> Diagnostic:
        return Diagnostic(message, str(self.file), self.line, self.key, fix)


def mistake(message: str, fix: str = "") -> InputError:
    """An error whose place the caller knows, and gives through `ErrorCollector.at`."""
    return InputError(Diagnostic(message, fix=fix))


class ErrorCollector:
    def __init__(self) -> None:
        self._errors: list[Diagnostic] = []

    def add(self, error: Diagnostic) -> None:
        self._errors.append(error)

    @contextmanager
    def at(self, place: SourceLocation) -> Iterator[None]:
        """Collects an InputError, and goes on after the block. An error that names no file is put at `place`."""
        try:
            yield
        except InputError as error:
            for diagnostic in error.diagnostics:
                self.add(diagnostic if diagnostic.file else place.diagnostic(diagnostic.message, diagnostic.fix))

    def raise_any(self) -> None:
        errors = list(dict.fromkeys(self._errors))
        if len(errors) > MAX_SHOWN:
            errors[MAX_SHOWN:] = [Diagnostic(f"and {len(errors) - MAX_SHOWN:,} more")]
        if errors:
            raise InputError(*errors)
