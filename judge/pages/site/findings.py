"""Gathers a site's mistakes, so that one run names them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.model.errors import Diagnostic, InputError

MAX_SHOWN = 30


class Place(Struct, frozen=True):
    file: Path
    line: int = 0
    key: str = ""

    def below(self, lines: int) -> "Place":
        return replace(self, line=self.line + lines)

    def diagnostic(self, message: str, fix: str) -> Diagnostic:
        return Diagnostic(message, str(self.file), self.line, self.key, fix)


def mistake(message: str, fix: str = "") -> InputError:
    """An error whose place the caller knows, and gives through `Findings.at`."""
    return InputError(Diagnostic(message, fix=fix))


class Findings:
    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Note an InputError, and go on after the block."""
        try:
            yield
        except InputError as error:
            self.errors += [d if d.file else place.diagnostic(d.message, d.fix) for d in error.diagnostics]

    def raise_errors(self) -> None:
        errors = list(dict.fromkeys(self.errors))
        if len(errors) > MAX_SHOWN:
            errors[MAX_SHOWN:] = [Diagnostic(f"and {len(errors) - MAX_SHOWN:,} more")]
        if errors:
            raise InputError(*errors)
