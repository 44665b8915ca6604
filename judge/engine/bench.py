"""What the engine needs in order to judge: languages, a builder, a runner and the tests' data.

The judge's bench is `workbench.Workbench`, with a sandbox and a cache. The students' kit has one with neither.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol, TypeVar

from judge.engine.scheduler import Scheduler
from judge.languages.building.builder import Builder, CompileError, Executable
from judge.languages.catalog import Catalog
from judge.model.errors import JudgeError
from judge.model.run import Profile
from judge.model.suite import Command

T = TypeVar("T")
SomeBench = TypeVar("SomeBench", bound="Bench")


class Store(Protocol):
    def blob(self, name: str, /) -> bytes:
        """The data with this hash."""

    def remember(self, key: str, kind: type[T], make: Callable[[], T]) -> T:
        """What `make` gives, or gave before under this key."""


class Bench(ABC):
    catalog: Catalog
    cache: Store
    runner: Scheduler
    builder: Builder

    def with_catalog(self: SomeBench, catalog: Catalog) -> SomeBench:
        """The same runner and data with another table of languages. Closing either bench closes both."""
        other = copy.copy(self)
        other.catalog = catalog
        other.builder = self._builder(catalog)
        return other

    @abstractmethod
    def _builder(self, catalog: Catalog) -> Builder: ...


def build_trusted(bench: Bench, command: Command) -> Executable:
    """Builds one of a problem's own programs. That it does not compile is never a student's fault."""
    try:
        return bench.builder.build(command.program, Profile.TRUSTED)
    except CompileError as error:
        raise JudgeError(f"the {command.label} does not compile:\n{error}") from None
