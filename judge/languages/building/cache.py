"""The folders in the cache that hold builds. Each is whole or absent, and a damaged one counts as absent."""

import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct

from judge.files.writing import locked
from judge.model.errors import JudgeError
from judge.model.units import MIB

FORMAT = 1  # names the shelf's folder, so that versions of the judge which share a cache never meet
UNUSED_SECONDS = 7 * 86400
_MANIFEST = ".manifest"


class Contents(Struct, frozen=True):
    files: Mapping[str, bytes]
    links: Mapping[str, str] = {}


class _Manifest(Struct, frozen=True):
    checksums: dict[str, int]
    links: dict[str, str]


class Shelf:
    def __init__(self, cache_dir: Path) -> None:
        self._root = cache_dir.resolve() / f"builds-{FORMAT}"
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    def get(self, key: str, make: Callable[[], Contents]) -> Path:
        """The folder for this key. One thread makes it if need be, while the others wait."""
        folder = self._root / key[:2] / key[2:34]
        with self._only_thread(key):
            if not _is_whole(folder):
                contents = make()
                try:
                    self._install(folder, contents)
                except OSError as error:
                    fix = "make room there, or set JUDGE_CACHE_DIR to another folder"
                    raise JudgeError(f"cannot store a build in {self._root} ({error.strerror}); {fix}") from None
        with suppress(OSError):
            os.utime(folder)
        return folder

    @contextmanager
    def _only_thread(self, key: str) -> Iterator[None]:
        with self._guard:
            lock = self._locks.setdefault(key, threading.Semaphore())
        with lock:
            yield

    def _install(self, folder: Path, contents: Contents) -> None:
        with locked(folder.parent):
            if _is_whole(folder):  # another judge was quicker, and may be running it
                return
            _prune(folder.parent)
            partial = folder.with_name(f"partial-{os.urandom(8).hex()}")
            try:
                _write(partial, contents)
                _remove(folder)
                partial.rename(folder)
            except OSError:
                if not _is_whole(folder):
                    raise
            finally:
                _remove(partial)


def _place(folder: Path, name: str) -> Path:
    """Programs run in a UTF-8 locale, whichever one the judge is in."""
    return folder / os.fsdecode(name.encode())


def _write(folder: Path, contents: Contents) -> None:
    checksums = {name: zlib.crc32(data) for name, data in contents.files.items()}
    manifest = msgspec.json.encode(_Manifest(checksums, dict(contents.links)))
    # The modes ignore the umask, because the sandbox may run a program under another user id.
    for parent in sorted(
        {parent for name in (_MANIFEST, *checksums, *contents.links) for parent in Path(name).parents}
    ):
        _place(folder, str(parent)).mkdir()
        _place(folder, str(parent)).chmod(0o755)
    for name, data in (*contents.files.items(), (_MANIFEST, manifest)):
        _place(folder, name).write_bytes(data)
        _place(folder, name).chmod(0o755)
    for name, target in contents.links.items():
        _place(folder, name).symlink_to(target)


def _is_whole(folder: Path) -> bool:
    try:
        manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
        links_hold = all(str(_place(folder, name).readlink()) == target for name, target in manifest.links.items())
        return links_hold and all(
            _checksum(_place(folder, name)) == value for name, value in manifest.checksums.items()
        )
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> int | None:
    value = 0
    with path.open("rb") as file:
        while block := file.read(MIB):
            value = zlib.crc32(block, value)
        return value if os.fstat(file.fileno()).st_mode & 0o100 else None


def _prune(folder: Path) -> None:
    """Drop the builds that nobody has asked for in a long time, with whatever a killed judge left."""
    oldest = time.time() - UNUSED_SECONDS
    for entry in folder.iterdir():
        with suppress(OSError):
            if entry.lstat().st_mtime < oldest:
                _remove(entry)


def _remove(path: Path) -> None:
    if path.is_dir():
        import shutil

        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
