"""The build cache: a folder for each build, which is whole or absent. A damaged one counts as absent."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct

from judge.files.quota import Quota, measure, remove
from judge.files.writing import locked
from judge.languages.building.store import BuildFiles, CachedBuild
from judge.model.errors import JudgeError
from judge.model.units import KIB

FORMAT = 1  # names the folder of all builds, so that versions of the judge which share a cache never meet
_MANIFEST = ".manifest"


class _BuildManifest(Struct, frozen=True):
    checksums: dict[str, int]
    links: dict[str, str]


class BuildCache:
    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir.resolve()
        self._quota = Quota(self._cache_dir)
        self._lock = threading.Lock()
        self._held: WeakValueDictionary[str, CachedBuild] = WeakValueDictionary()

    def get(self, key: str, make: Callable[[], BuildFiles], *, verify: bool = True) -> CachedBuild:
        """Returns the build for this key. One thread makes it if need be, while the others wait.

        Without `verify`, a folder that exists is taken to be whole.
        """
        build = self._hold(key)
        with build.lock:
            is_usable = _is_whole(build.folder) if verify else build.folder.is_dir()
            if not is_usable:
                contents = make()
                with self._writing():
                    self._install(build.folder, contents)
        with suppress(OSError):
            os.utime(build.folder)
        return build

    def _hold(self, key: str) -> CachedBuild:
        with self._lock:
            build = self._held.get(key)
            if build is None:
                name = f"builds-{FORMAT}/{key[:2]}/{key[2:34]}"
                build = CachedBuild(self._cache_dir / name)
                with self._writing():
                    self._quota.hold(build, [name, f"{name}.{self._quota.id}"])
                self._held[key] = build
            return build

    def _install(self, folder: Path, contents: BuildFiles) -> None:
        partial = folder.with_name(f"{folder.name}.{self._quota.id}")  # held along with the folder
        with locked(folder.parent):
            if _is_whole(folder):  # another judge was quicker, and may be running it
                return
            try:
                _write(partial, contents)
                remove(folder)
                partial.rename(folder)
            except OSError:
                if not _is_whole(folder):
                    raise
            finally:
                remove(partial)
        self._quota.add(measure(folder))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            fix = "make room there, or set JUDGE_CACHE_DIR to another folder"
            raise JudgeError(f"cannot store a build in {self._cache_dir} ({error.strerror}); {fix}") from None


def _path_in(folder: Path, name: str) -> Path:
    """Returns the path of a build's file. Programs run in a UTF-8 locale, whichever one the judge is in."""
    return folder / os.fsdecode(name.encode())


def _write(folder: Path, contents: BuildFiles) -> None:
    checksums = {name: zlib.crc32(data) for name, data in contents.files.items()}
    manifest = msgspec.json.encode(_BuildManifest(checksums, dict(contents.links)))
    parents: set[Path] = set()
    for name in (_MANIFEST, *contents.files, *contents.links):
        parents.update(Path(name).parents)
    # The modes ignore the umask, because the sandbox may run a program under another user id.
    for parent in sorted(parents):
        _path_in(folder, str(parent)).mkdir()
        _path_in(folder, str(parent)).chmod(0o755)
    for name, data in (*contents.files.items(), (_MANIFEST, manifest)):
        _path_in(folder, name).write_bytes(data)
        _path_in(folder, name).chmod(0o755)
    for name, target in contents.links.items():
        _path_in(folder, name).symlink_to(target)


def _is_whole(folder: Path) -> bool:
    try:
        manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_BuildManifest)
        for name, target in manifest.links.items():
            if str(_path_in(folder, name).readlink()) != target:
                return False
        return all(_checksum(_path_in(folder, name)) == value for name, value in manifest.checksums.items())
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> int | None:
    """Returns None for a file that is no longer executable."""
    value = 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(64 * KIB):
            value = zlib.crc32(block, value)
        return value if os.fstat(file.fileno()).st_mode & 0o100 else None
