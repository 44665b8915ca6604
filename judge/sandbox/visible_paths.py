"""Decides which of the host's paths a program sees. The deepest path that is named, shown or hidden, decides."""

import os
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judge.sandbox.worker.protocol import Visibility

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
    """Knows the system's paths and the hidden ones, and works out from them what each request may see."""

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

    def of(self, readable: tuple[str, ...]) -> "Visibility":
        """Lists what a program sees. Workers cache by this value, so it changes when a path is made or replaced."""
        planned, links = self._planned(readable)
        paths = []
        for path, shown, may_change in planned:
            inode = _inode(path) if may_change else 1
            if inode:
                paths.append((path, shown, inode))
        return tuple(paths), links

    def _plan(self, readable: tuple[str, ...]) -> tuple[list[tuple[str, bool, bool]], tuple[tuple[str, str], ...]]:
        """Lists the paths that differ from the folder above them, as (path, shown, may change), and the links."""
        system, system_links = _follow_all(self._system)
        own, own_links = _follow_all(readable)
        fixed = {path for path in system if os.path.exists(path)}
        shown = fixed | own
        packages: set[str] = set()
        for path in shown:
            packages.update(_package_folders(path))
        packages -= shown
        is_shown = dict.fromkeys(shown, True) | dict.fromkeys(packages | self._hidden, False)
        paths: list[tuple[str, bool, bool]] = []
        for path in sorted(is_shown):
            above = [seen for other, seen, _ in paths if path.startswith(other.rstrip("/") + "/")]
            inherited = above[-1] if above else False
            if is_shown[path] != inherited:
                may_change = path not in fixed and path not in packages
                paths.append((path, is_shown[path], may_change))
        return paths, tuple(sorted(system_links | own_links))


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


def _follow_all(paths: Iterable[str]) -> tuple[set[str], set[tuple[str, str]]]:
    reals: set[str] = set()
    links: set[tuple[str, str]] = set()
    for path in paths:
        real, on_the_way = _follow(path)
        reals.add(real)
        links.update(on_the_way)
    return reals, links


def _follow(path: str) -> tuple[str, list[tuple[str, str]]]:
    """The real path, and the links on the way to it."""
    real = ""
    links: list[tuple[str, str]] = []
    pending = path.split("/")
    while pending:
        name = pending.pop(0)
        if name in ("", "."):
            continue
        if name == "..":
            real = real.rpartition("/")[0]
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
    pythons = [path]
    if not path.endswith(("/bin", "/include", "/share")):
        for library in (path, f"{path}/lib", f"{path}/lib64"):
            pythons += [f"{library}/{name}" for name in _names(library) if name.startswith(("python", "pypy"))]
    folders = []
    for python in pythons:
        folders += [f"{python}/site-packages", f"{python}/dist-packages"]
    return [os.path.realpath(folder) for folder in folders if _inode(folder)]
