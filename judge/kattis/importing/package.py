"""The files of a package, by path, whether it is a folder or a zip.

Links are resolved against the list of files and never on disk, so nothing outside the package can be read.
"""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from judge.files.junk import is_junk
from judge.files.tree import DEEPEST_PATH, ESCAPES, LINK, Refused, TreeEntry, open_tree
from judge.model.errors import Diagnostic, InputError
from judge.model.text import decode
from judge.model.units import GIB, MIB, show_size

MAX_FILES = 100_000
MAX_FILE_BYTES = 512 * MIB
MAX_BYTES = 4 * GIB
_MAX_HOPS = 40
_TIME_LIMIT_FILE = ".timelimit"  # the only hidden file that means anything

Parts = tuple[str, ...]


class Package:
    """Reads a package's files, records which were used, and collects the notes for the teacher."""

    def __init__(self, source: Path, name: str, files: dict[str, TreeEntry]) -> None:
        self.source = source
        self.name = name
        self.notes: list[str] = []
        self._files = files
        self._paths = sorted(files)
        self._used: set[str] = set()

    def __contains__(self, path: str) -> bool:
        return path in self._files

    def under(self, folder: str) -> list[str]:
        """The files in and below a folder, in lexicographic order. "" is the root."""
        if not folder:
            return list(self._paths)
        start = bisect_left(self._paths, f"{folder}/")
        end = bisect_left(self._paths, f"{folder}0")  # "0" is the character after "/"
        return self._paths[start:end]

    def children(self, folder: str) -> list[str]:
        """The paths of the files and folders directly in a folder."""
        prefix = f"{folder}/" if folder else ""
        names = (path.removeprefix(prefix).partition("/")[0] for path in self.under(folder))
        return [prefix + name for name in dict.fromkeys(names)]

    def part(self, name: str, paths: Sequence[str], top: str) -> "Package":
        """These files as a package of their own, whose root is the folder `top`."""
        self._used.update(paths)
        files = {path.removeprefix(f"{top}/"): self._files[path] for path in paths}
        return Package(self.source / top, name, files)

    def read(self, path: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        self._used.add(path)
        return self.peek(path, max_bytes)

    def peek(self, path: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        """Reads a file without counting it as carried over."""
        try:
            return self._files[path].read(max_bytes)
        except Refused as error:
            raise self.error(path, str(error), "mend the package, or get it again") from None

    def text(self, path: str) -> str:
        return decode(self.read(path, 4 * MIB))

    def error(self, path: str, message: str, fix: str = "") -> InputError:
        return InputError(Diagnostic(message, str(self.source / path), fix=fix))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_out(self, path: str, reason: str) -> None:
        """Notes that a file or folder is not imported, and why."""
        self.mark_used(path)
        self.note(f"left out {path}: {reason}")

    def mark_used(self, path: str) -> None:
        """Keeps a file or folder off the list of those that were left out."""
        self._used.update((path, *self.under(path)))

    def unused(self) -> list[str]:
        """What nothing has read or named yet. A folder stands for all its files."""
        touched = {parent for path in self._used for parent in _parents(path)}
        unused = []
        for path in self._paths:
            if path not in self._used:
                untouched = [f"{parent}/" for parent in _parents(path) if parent not in touched]
                unused.append(untouched[0] if untouched else path)
        return list(dict.fromkeys(unused))


def _parents(path: str) -> list[str]:
    """The folders that a path lies in, the outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


@contextmanager
def open_package(source: Path) -> Iterator[Package]:
    with open_tree(source, max_entries=MAX_FILES, keep_closed=_is_ignored) as listed:
        for entry in listed:
            if entry.fault == ESCAPES:
                raise InputError(Diagnostic(f"{entry.path} {ESCAPES}", str(source), fix="pack it again"))
        entries = [entry for entry in listed if not entry.folder and not any(map(_is_ignored, entry.parts))]
        top = _wrapper(entries)
        files = _LinkResolver(source, top, entries).resolved()
        if sum(entry.size for entry in files.values()) > MAX_BYTES:
            raise InputError(Diagnostic(f"holds more than {show_size(MAX_BYTES)}", str(source), fix="use fewer tests"))
        own = Path(os.path.abspath(source))  # noqa: PTH100 (a link's own name is the one that was meant)
        name = own.name if source.is_dir() else own.stem
        if top and "problem.yaml" in files:
            name = top[-1]
        yield Package(source.joinpath(*top), name, files)


def _is_ignored(name: str) -> bool:
    return is_junk(name) and name != _TIME_LIMIT_FILE


def shared_folders(paths: Sequence[Sequence[str]]) -> Parts:
    """The folders that all these files lie in."""
    levels = zip(*(parts[:-1] for parts in paths), strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def _wrapper(entries: list[TreeEntry]) -> Parts:
    """The folders around everything, as zipping a folder makes them. A package's own data/ is not among them."""
    common = shared_folders([entry.parts for entry in entries])
    return common[: common.index("data")] if "data" in common else common


class _LinkResolver:
    """Follows symbolic links within the list of a package's files."""

    def __init__(self, source: Path, top: Parts, entries: list[TreeEntry]) -> None:
        self._source = source.joinpath(*top)
        self._entries = {entry.parts[len(top) :]: entry for entry in entries}
        self._children: dict[Parts, dict[str, None]] = {(): {}}
        for parts in self._entries:
            for depth, name in enumerate(parts):
                self._children.setdefault(parts[:depth], {})[name] = None
        if len(self._entries) < len(entries) or self._entries.keys() & self._children.keys():
            raise InputError(Diagnostic("holds two files of the same name", str(source), fix="pack it again"))

    def resolved(self) -> dict[str, TreeEntry]:
        """A link to a file becomes a copy of it, and a link to a folder a copy of all its files."""
        files = {}
        waiting: list[tuple[Parts, Parts]] = [((), ())]  # where a folder is seen, and where it really is
        for seen, folder in waiting:
            for name in self._children[folder]:
                path, real = (*seen, name), self._follow((*folder, name))
                if real not in self._children:
                    files["/".join(path)] = self._entries.get(real) or TreeEntry(
                        path, fault="is a link to a missing file"
                    )
                elif real == folder[: len(real)] or len(path) > DEEPEST_PATH:
                    raise self._error(path, "is a link to a folder that holds it")
                else:
                    waiting.append((path, real))
                if len(files) + len(waiting) > MAX_FILES:
                    raise self._error((), f"holds more than {MAX_FILES:,} files once its links are followed")
        return files

    def _follow(self, path: Parts) -> Parts:
        """Where a path leads. Its folders must be real ones."""
        done = list(path[:-1])
        rest = [path[-1]]
        hops = 0
        while rest:
            name = rest.pop(0)
            if name == "/" or (name == ".." and not done):
                raise self._error(path, "is a link that leads outside the package")
            if name == "..":
                done.pop()
            elif (entry := self._entries.get((*done, name))) and entry.fault == LINK:
                hops += 1
                if hops > _MAX_HOPS:
                    raise self._error(path, "is part of a ring of links")
                target = self._target((*done, name), entry)
                rest[:0] = ["/"] if posixpath.isabs(target) else target.split("/")
            elif name not in ("", "."):
                done.append(name)
        return tuple(done)

    def _target(self, parts: Parts, entry: TreeEntry) -> str:
        if entry.loader is None:
            link = self._source.joinpath(*parts)
            target = link.readlink()
            if target.is_absolute() and target.is_relative_to(self._source.resolve()):
                return os.path.relpath(target, link.parent.resolve())
            return str(target)
        try:
            return decode(replace(entry, fault="").read(4096))  # a zip stores the target as the content
        except Refused:
            raise self._error(parts, "is a damaged link") from None

    def _error(self, parts: Parts, message: str) -> InputError:
        return InputError(Diagnostic(message, str(self._source.joinpath(*parts)), fix="put a copy in the link's place"))
