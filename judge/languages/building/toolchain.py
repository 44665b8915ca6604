"""What is known of a language's compiler or interpreter, and the interface of what finds it."""

from pathlib import Path
from typing import Protocol

from msgspec import Struct

from judge.languages.language import Language

SCRIPTS = Path(__file__).resolve().with_name("scripts")


class PythonInstallation(Struct, frozen=True):
    """What scripts/describe_python.py prints."""

    executable: str
    version: str
    prefix: str
    site_packages: str  # relative to a virtual environment
    libraries: tuple[str, ...]
    packages: dict[str, str]  # the version of each
    package_paths: tuple[str, ...]
    missing: tuple[str, ...]


class Toolchain(Struct, frozen=True, kw_only=True):
    found: tuple[str, str]  # the tool and the linker on the search path, where they may be links or shims
    tool: str
    linker: str = ""
    version: str
    readable: tuple[str, ...]
    python: PythonInstallation | None = None
    stamps: dict[str, tuple[int, ...]]  # the state of the files that the rest was learnt from


class Toolchains(Protocol):
    def find(self, language: Language, *, afresh: bool = False) -> Toolchain:
        """Raises JudgeError, with the fix, if the toolchain is missing or broken."""

    def is_current(self, language: Language, toolchain: Toolchain) -> bool:
        """Whether `find` would give the same again."""
