"""Keeps a cache folder within its size limit, by dropping the entries that were used longest ago.

An entry is a blob, a record or a build's folder, and its modification time is its last use. Every judge adds what it
writes to a running total in `usage.json`, so the folder is walked only when that total passes the limit.

What is in use is never dropped. Each judge locks one file, `holds/ID`, for as long as it lives, and lists the entries
that it holds in files named `holds/ID.NUMBER`. A list counts only while that lock does, so it dies with its process.
"""

import fcntl
import itertools
import os
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from judge.model.units import GIB

DEFAULT_MAX_BYTES = 4 * GIB
# Nothing can hold the blobs of a suite that is still being generated. So a blob also stays for this long after its
# last use, as long as some judge that was running at that time still is.
BLOB_GRACE_SECONDS = 6 * 3600
_ENTRY_FOLDERS = ("blobs", "records", "builds-*/*")
_BLOCK = 4096
_MAX_LINK_BYTES = 127
_USAGE_BYTES = 128  # the file is padded to this length, so that it can be overwritten in place


class _Usage(Struct):
    max_bytes: int = DEFAULT_MAX_BYTES
    total: int = 0
    trim_above: int = 0  # with this default, a folder of unknown size is measured at the first write


class _CacheEntry(Struct, frozen=True, order=True):
    used: float
    name: str  # relative to the cache folder
    size: int


class Quota:
    """One judge's part in the bookkeeping. Any number may share a folder, in one process or in many."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._holds = folder / "holds"
        self.id = os.urandom(8).hex()
        self._numbers = itertools.count()
        self._thread_lock = threading.Lock()
        self._usage_file: int | None = None

    def set_limit(self, max_bytes: int) -> None:
        """Sets the folder's limit for all who use it. It takes effect at the next write."""
        with self._locked() as file:
            usage = _read_usage(file)
            if usage.max_bytes != max_bytes:
                _write_usage(file, _Usage(max_bytes, usage.total, min(usage.trim_above, max_bytes)))

    def hold(self, owner: object, names: Iterable[str]) -> None:
        """Keeps these entries, which need not exist yet, for as long as `owner` lives."""
        with self._locked():
            path = self._holds / f"{self.id}.{next(self._numbers)}"
            weakref.finalize(owner, self._release, path)
            _write_list(path, names)

    def touch(self, name: str) -> None:
        """Marks an entry as used. A trim that is under way has either dropped it already, or will leave it."""
        with self._locked(), suppress(OSError):
            os.utime(f"{self._folder}/{name}")

    def add(self, size: int) -> None:
        """Counts an entry that was just written, and trims the folder if it is now too large."""
        with self._locked() as file:
            usage = _read_usage(file)
            usage.total += _on_disk(size)
            must_trim = usage.total > usage.trim_above
            if must_trim:  # so that others do not start the same walk
                usage.trim_above = usage.total + usage.max_bytes // 10
            _write_usage(file, usage)
        if must_trim:
            self._trim(usage.total)

    def _trim(self, counted: int) -> None:
        entries = sorted(self._entries())  # the slow part, which holds nobody up
        total = sum(entry.size for entry in entries)
        with self._locked() as file:
            usage = _read_usage(file)
            margin = usage.max_bytes // 10  # how much can be written before the next walk
            if total > usage.max_bytes:
                total -= self._drop(entries, total - usage.max_bytes + margin)
            total += max(usage.total - counted, 0)  # what was written during the walk
            _write_usage(file, _Usage(usage.max_bytes, total, max(usage.max_bytes, total + margin)))

    def _entries(self) -> Iterator[_CacheEntry]:
        for pattern in _ENTRY_FOLDERS:
            for path in self._folder.glob(f"{pattern}/*"):
                with suppress(OSError):  # another judge has just dropped it
                    yield _CacheEntry(path.lstat().st_mtime, str(path.relative_to(self._folder)), measure(path))

    def _drop(self, entries: list[_CacheEntry], wanted: int) -> int:
        """Removes entries that are not in use, in order, until `wanted` bytes are free. Returns how many are."""
        judges = self._living_judges()
        held = self._held()
        grace_start = max(time.time() - BLOB_GRACE_SECONDS, min(judges.values(), default=0))
        freed = 0
        for entry in entries:
            if freed >= wanted:
                break
            path = self._folder / entry.name
            if entry.name in held:
                with suppress(OSError):  # holding is using, so reading a held blob need not mark it
                    os.utime(path)
                continue
            if entry.name.startswith("blobs/") and entry.used >= grace_start:
                continue
            with suppress(FileNotFoundError):
                if path.lstat().st_mtime != entry.used:  # it was used during the walk
                    continue
            with suppress(OSError):
                remove(path)
                freed += entry.size
        return freed

    def _held(self) -> set[str]:
        names: set[str] = set()
        for path in self._holds.glob("*.*"):
            with suppress(FileNotFoundError):  # its owner has just died
                names.update(_read_list(path))
        return names

    def _living_judges(self) -> dict[str, float]:
        """Returns when each living judge started, by its id, and removes the files of the others."""
        started = {}
        paths = list(self._holds.iterdir())
        for path in paths:
            with suppress(FileNotFoundError):
                if not path.suffix and _is_locked(path):
                    started[path.name] = path.stat().st_mtime
        for path in paths:
            if path.stem not in started:
                path.unlink(missing_ok=True)
        return started

    def _release(self, path: Path) -> None:
        """Takes no lock, since the garbage collector may call it anywhere. As a method, it keeps `self` alive."""
        with suppress(OSError):
            path.unlink()

    @contextmanager
    def _locked(self) -> Iterator[int]:
        """Keeps other threads and judges out, and gives the descriptor of usage.json."""
        with self._thread_lock:
            file = self._register() if self._usage_file is None else self._usage_file
            _flock(file, fcntl.LOCK_EX)
            try:
                yield file
            finally:
                _flock(file, fcntl.LOCK_UN)

    def _register(self) -> int:
        """Opens usage.json, and takes the lock that shows this judge to be alive."""
        self._holds.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = self._open(self._folder / "usage.json")
        _flock(file, fcntl.LOCK_EX)
        try:
            _flock(self._open(self._holds / self.id), fcntl.LOCK_EX)
            self._living_judges()
        finally:
            _flock(file, fcntl.LOCK_UN)
        self._usage_file = file
        return file

    def _open(self, path: Path) -> int:
        file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        weakref.finalize(self, os.close, file).atexit = False  # threads may still be at work then
        return file


def measure(path: Path) -> int:
    """Returns the space that a file takes, or a folder with all that is in it."""
    size = _on_disk(path.lstat().st_size)
    if path.is_dir() and not path.is_symlink():
        size += sum(map(measure, path.iterdir()))
    return size


def remove(path: Path) -> None:
    """Removes a file or a folder, if it is there."""
    if path.is_dir():
        import shutil

        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _flock(file: int, operation: int) -> None:
    with suppress(OSError):  # some network file systems have no locks
        fcntl.flock(file, operation)


def _is_locked(path: Path) -> bool:
    """Also true where the file system cannot tell."""
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def _write_list(path: Path, names: Iterable[str]) -> None:
    """Stores a short list, such as a build's, as the target of a link, which is quicker and often needs no block."""
    text = "\n".join(names)
    if 0 < len(text) <= _MAX_LINK_BYTES:
        path.symlink_to(text)
    else:
        path.write_text(text)


def _read_list(path: Path) -> list[str]:
    text = str(path.readlink()) if path.is_symlink() else path.read_text(errors="replace")
    return text.split("\n")


def _read_usage(file: int) -> _Usage:
    try:
        return msgspec.json.decode(os.pread(file, _USAGE_BYTES, 0), type=_Usage)
    except ValueError:
        return _Usage()


def _write_usage(file: int, usage: _Usage) -> None:
    os.pwrite(file, msgspec.json.encode(usage).ljust(_USAGE_BYTES), 0)


def _on_disk(size: int) -> int:
    """Rounds up to whole blocks, since most records are far smaller than the space that they take."""
    return max((size + _BLOCK - 1) // _BLOCK, 1) * _BLOCK
