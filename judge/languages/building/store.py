"""What a build makes, and the interface of the place that keeps it."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from msgspec import Struct


class BuildFiles(Struct, frozen=True):
    files: Mapping[str, bytes]
    links: Mapping[str, str] = {}


class CachedBuild:
    """A folder of the build cache, which no judge drops for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.Lock()  # for the thread that checks or makes it


class BuildStore(Protocol):
    def get(self, key: str, make: Callable[[], BuildFiles], *, verify: bool = True) -> CachedBuild:
        """Returns the build for this key, and makes it if need be."""
