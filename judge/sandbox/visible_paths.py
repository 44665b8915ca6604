"""Decides which of the host's paths a program sees. The deepest path that is named, shown or hidden, decides."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judge.sandbox.worker.job import Sight

_PACKAGE = Path(__file__).resolve().parent.parent
_LIBRARIES = ("bin", "lib", "lib32", "lib64")
_SYSTEM = (
    *(f"{prefix}/{name}" for prefix in ("", "/usr", "/usr/local") for name in _LIBRARIES),
    *("/usr/libexec", "/usr/include", "/usr/share", "/usr/local/include", "/usr/local/libexec"),
    *("/nix/store", "/gnu/store"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf"),
)
_SETTINGS = ("java", "fpc", "ld-musl")  # the starts of further names in /etc that toolchains need
_MAX_LINKS = 40


class VisiblePaths:
    def __init__(self, hidden: Iterable[Path]) -> None:
        # Beside an editable install's package lie the bundled problems.
        bundled = [_PACKAGE.parent / name for name in ("problems", "reference", "testdata")]
        self._hidden = {os.path.realpath(path) for path in (*hidden, _PACKAGE, *bundled)}
        self._system = (*_SYSTEM, *(f"/etc/{name}" for name in _names("/etc") if name.startswith(_SETTINGS)))
        self._planned = lru_cache(256)(self._plan)
        self._lock = threading.Lock()

    def hide(self, paths: Iterable[Path]) -> None:
        with self._lock:
            self._hidden = self._hidden | {os.path.realpath(path) for path in paths}
            self._planned = lru_cache(256)(self._plan)

    def of(self, readable: tuple[str, ...]) -> "Sight":
        """Workers keep what they build from a sight, so it changes when a path is made or replaced."""
        paths, links = self._planned(readable)
        found = [(path, shown, _inode(path) if changes else 1) for path, shown, changes in paths]
        return tuple(entry for entry in found if entry[2]), links

    def _plan(self, readable: tuple[str, ...]) -> tuple[list[tuple[str, bool, bool]], tuple[tuple[str, str], ...]]:
        system, own = ([_follow(path) for path in paths] for paths in (self._system, readable))
        fixed = {real for real, _ in system if os.path.exists(real)}
        shown = fixed | {real for real, _ in own}
        packages = {folder for path in shown for folder in _package_folders(path)} - shown
        named = dict.fromkeys(shown, True) | dict.fromkeys(packages | self._hidden, False)
        paths: list[tuple[str, bool, bool]] = []
        for path in sorted(named):
            above = [seen for other, seen, _ in paths if path.startswith(other.rstrip("/") + "/")]
            if named[path] != (above[-1] if above else False):
                paths.append((path, named[path], path not in fixed and path not in packages))
        return paths, tuple(sorted({link for _, links in system + own for link in links}))


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino or 1
    except OSError:
        return 0


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _follow(path: str) -> tuple[str, list[tuple[str, str]]]:
    """The real path, and the links on the way to it."""
    real = ""
    links: list[tuple[str, str]] = []
    pending = path.split("/")
    while pending:
        name = pending.pop(0)
        if name in ("", ".", ".."):
            real = real.rpartition("/")[0] if name == ".." else real
        elif len(links) < _MAX_LINKS and os.path.islink(f"{real}/{name}"):
            target = os.readlink(f"{real}/{name}")
            links.append((f"{real}/{name}", target))
            pending[:0] = target.split("/")
            real = "" if target.startswith("/") else real
        else:
            real += f"/{name}"
    return real or "/", links


@lru_cache(256)
def _package_folders(path: str) -> list[str]:
    """Where any Python at this path keeps its installed packages, among which may be a copy of the judge."""
    libraries = [path, f"{path}/lib", f"{path}/lib64"] if not path.endswith(("/bin", "/include", "/share")) else []
    homes = [f"{lib}/{name}" for lib in libraries for name in _names(lib) if name.startswith(("python", "pypy"))]
    folders = [f"{home}/{name}" for home in (path, *homes) for name in ("site-packages", "dist-packages")]
    return [os.path.realpath(folder) for folder in folders if _inode(folder)]
