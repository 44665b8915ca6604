"""Tells the files that the judge wrote from a teacher's. A file is ours while it is as we recorded it.

The record is a hash of the file. It is kept in a manifest (`OwnedFiles`), in one digest of a whole folder
(`folder_hashes`), or in the file's own last line (`write_sealed`). Nothing here removes a file that is not ours.
"""

import os
from collections.abc import Callable, Collection, Mapping
from itertools import count
from pathlib import Path

from judge.files.cache import content_hash
from judge.files.writing import update_file


class OwnedFiles:
    """A folder, compared with the hashes that a manifest recorded for it. Each file is read and hashed once at most.

    Names are relative to the folder, with "/" between their parts. `hasher` may store the data that it hashes.
    """

    def __init__(
        self,
        folder: Path,
        recorded: Mapping[str, Collection[str]],
        *,
        follow_links: bool = False,
        hasher: Callable[[bytes], str] = content_hash,
    ) -> None:
        self._folder = folder
        self._recorded = recorded
        self._follow_links = follow_links
        self._hasher = hasher
        self._found: dict[str, str] = {}

    def found_hash(self, name: str) -> str:
        """The hash that a file had when it was first asked for. Empty if there was no readable file."""
        if name not in self._found:
            self._found[name] = self._hash(name)
        return self._found[name]

    def is_ours(self, name: str) -> bool:
        if name not in self._recorded:
            return False
        found = self.found_hash(name)
        return found != "" and found in self._recorded[name]

    def remove(self, name: str) -> None:
        """Removes a file if it is ours. Whatever a manifest says, nothing outside the folder is removed."""
        if stays_inside(name) and self.is_ours(name):
            (self._folder / name).unlink(missing_ok=True)

    def make_room(self, name: str, wanted: str) -> Path | None:
        """Renames a file that is neither ours nor has the wanted hash, and returns its new path."""
        path = self._folder / name
        if self.is_ours(name) or not path.is_file() or self.found_hash(name) == wanted:
            return None
        candidates = (path.with_suffix(f".kept{number or ''}{path.suffix}") for number in count())
        free = next(candidate for candidate in candidates if not candidate.exists())
        return path.rename(free)

    def _hash(self, name: str) -> str:
        if not self._follow_links and any(step.is_symlink() for step in steps_to(self._folder, name)):
            return ""
        data = _read(f"{self._folder}/{name}")
        return "" if data is None else self._hasher(data)


def stays_inside(name: str) -> bool:
    """Whether a name from a manifest is a plain relative path."""
    return not {"", ".", ".."} & set(name.split("/"))


def steps_to(folder: Path, name: str) -> list[Path]:
    """The folders on the way to a file, and then the file."""
    parts = name.split("/")
    return [folder.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]


def folder_hashes(folder: Path) -> dict[str, str]:
    """The hash of everything below a folder, by name. It is empty for what is no readable file."""
    files = OwnedFiles(folder, {}, follow_links=True)
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()]
    return {name: files.found_hash(name) for name in names}


def write_sealed(path: Path, html: str) -> None:
    """Writes a page that ends with a comment holding the hash of its name and text."""
    body = html.encode(errors="backslashreplace")
    update_file(path, body + _seal(path.name, body))


def remove_sealed(path: Path) -> None:
    """Removes a page if it is ours. One that a teacher edited, renamed or copied no longer matches its seal."""
    data = _read(str(path)) or b""
    body = data[: -len(_seal("", b""))]
    if data == body + _seal(path.name, body):
        path.unlink(missing_ok=True)


def _seal(name: str, body: bytes) -> bytes:
    return f"<!-- course-judge {content_hash(os.fsencode(name) + body)[:16]} -->\n".encode()


def _read(path: str) -> bytes | None:
    # This runs twice for each hidden test, where making a Path costs more than the reading.
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall()
    except OSError:
        return None
