"""The cache folder: blobs named by their hash, and records named by the hash of all that they depend on.

Each entry is one checked file, so damage costs that entry alone. quota.py bounds the folder's size.
Anything here can be made again, so the folder may be deleted whenever no judge is running.
"""

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from judge.files.formats import read_json
from judge.files.quota import DEFAULT_MAX_BYTES, Quota
from judge.files.writing import sweep, write_file
from judge.model.errors import Diagnostic, JudgeError, Warn

__all__ = ["DEFAULT_MAX_BYTES", "Cache", "content_hash"]

T = TypeVar("T")
FORMAT = 1


class _Stamp(msgspec.Struct):
    format: int


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Cache:
    def __init__(self, folder: Path, warn: Warn, max_bytes: int = DEFAULT_MAX_BYTES) -> None:
        """`max_bytes` is for the whole folder, with the builds that a Builder keeps there."""
        self._folder = folder
        self._warn = warn
        self._partial = folder / "partial"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stamp = folder / "cache.json"
        stamped = stamp.exists()
        valid = read_json(stamp, _Stamp, FORMAT)
        for name in ("blobs", "records", "partial"):  # they hold hidden tests
            (folder / name).mkdir(mode=0o700, exist_ok=True)
        sweep(self._partial)
        if not valid:
            if stamped:
                self._damaged()
            write_file(stamp, msgspec.json.encode(_Stamp(FORMAT)), via=self._partial)
        self._quota = Quota(folder)
        self._quota.set_limit(max_bytes)

    def hold(self, owner: object, hashes: Iterable[str]) -> None:
        """Keeps these blobs for as long as `owner`, which must allow weak references, lives."""
        self._quota.hold(owner, [f"blobs/{name}" for name in hashes])

    def put_blob(self, data: bytes, done: set[str] | None = None) -> str:
        """`done` gathers the hashes of one piece of work, so that a blob which recurs in it is checked only once."""
        name = content_hash(data)
        if done is not None:
            if name in done:
                return name
            done.add(name)
        self._quota.touch(f"blobs/{name}")
        stored = self._read("blobs", name)
        if stored != data:
            if stored is not None:
                self._damaged()
            self._write("blobs", name, data)
        return name

    def has_blob(self, name: str) -> bool:
        self._quota.touch(f"blobs/{name}")
        stored = self._read("blobs", name)
        return stored is not None and content_hash(stored) == name

    def blob(self, name: str) -> bytes:
        data = self._read("blobs", name)
        if data is None or content_hash(data) != name:
            raise JudgeError(f"test data in {self._folder} was deleted or damaged just now; run the command again")
        return data

    def blob_size(self, name: str) -> int:
        return os.path.getsize(f"{self._folder}/blobs/{name}")  # noqa: PTH202 (see _read)

    def put_record(self, key: str, value: object) -> None:
        data = msgspec.msgpack.encode(value)
        self._write("records", key, _checksum(data) + data)

    def record(self, key: str, kind: type[T]) -> T | None:
        stored = self._read("records", key)
        if stored is None:
            return None
        with suppress(OSError):  # needs no lock, since a record that is dropped now is made again
            os.utime(f"{self._folder}/records/{key}")
        if stored[:4] != _checksum(stored[4:]) or not stored[4:]:
            self._damaged()
            return None
        try:
            return msgspec.msgpack.decode(stored[4:], type=kind)
        except msgspec.DecodeError:  # written by a release in which the type had another shape
            return None

    def remember(self, key: str, kind: type[T], make: Callable[[], T]) -> T:
        value = self.record(key, kind)
        if value is None:
            value = make()
            self.put_record(key, value)
        return value

    def _read(self, section: str, name: str) -> bytes | None:
        try:
            # Building a Path costs more than reading a small test.
            with open(f"{self._folder}/{section}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except FileNotFoundError:
            return None

    def _write(self, section: str, name: str, data: bytes) -> None:
        write_file(self._folder / section / name, data, via=self._partial)
        self._quota.add(len(data))

    def _damaged(self) -> None:
        self._warn(Diagnostic(f"the cache in {self._folder} is damaged; the damaged entries are being rebuilt"))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
