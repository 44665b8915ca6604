"""Moves data to and from a program. It goes through open files, so it is never in the memory of a worker."""

import fcntl
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from judge.model.errors import JudgeError
from judge.sandbox.worker.folders import FOLDER

_MAX_DEPTH = 64
# Pythons that are built for old systems, as conda's are, lack these names and os.memfd_create.
_CLOSE_ON_EXEC_AND_SEALABLE, _ADD_SEALS, _NO_SHRINKING_GROWING_OR_WRITING = 0b11, 1033, 0b1110


def nameless_file(content: bytes | None, scratch: str) -> int:
    """An open file to write to, or one that holds `content` and cannot be changed."""
    if sys.platform == "linux":
        fd = _memory_file()
    else:
        import tempfile

        fd, path = tempfile.mkstemp(dir=scratch)
        os.unlink(path)
    if content is None:
        return fd
    try:
        _write(fd, content)
        if sys.platform == "linux":
            fcntl.fcntl(fd, _ADD_SEALS, _NO_SHRINKING_GROWING_OR_WRITING)
    except OSError:
        os.close(fd)
        raise
    return fd


def _memory_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("stream", _CLOSE_ON_EXEC_AND_SEALABLE)
    from judge.sandbox.worker import linux

    return linux.memory_file(b"stream", _CLOSE_ON_EXEC_AND_SEALABLE)


def _write(fd: int, content: bytes) -> None:
    done = 0
    while done < len(content):
        done += os.pwrite(fd, memoryview(content)[done:], done)


def read_start(fd: int, max_bytes: int) -> bytes:
    """Reads an open file from its start, up to `max_bytes`."""
    size = min(os.fstat(fd).st_size, max_bytes)
    data = os.pread(fd, size, 0)
    while len(data) < size:
        more = os.pread(fd, size - len(data), len(data))
        if not more:
            break
        data += more
    return data


def fill(folder: int, files: Iterable[tuple[str, bytes]]) -> None:
    """Writes files into an open folder. A name that ends in "/" makes an empty folder."""
    for name, content in files:
        parts = name.split("/")
        if not parts[0] or ".." in parts:
            raise JudgeError(f"the file name {name!r} leads out of the work folder")
        for depth in range(1, len(parts)):
            parent = "/".join(parts[:depth])
            if not os.access(parent, os.F_OK, dir_fd=folder):
                os.mkdir(parent, 0o755, dir_fd=folder)
                os.chmod(parent, 0o755, dir_fd=folder)  # whatever our umask
        if parts[-1]:
            fd = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644, dir_fd=folder)
            try:
                os.fchmod(fd, 0o644)
                _write(fd, content)
            finally:
                os.close(fd)


def collect(folder: int, patterns: Sequence[str], max_bytes: int) -> tuple[dict[str, bytes], bool]:
    """The regular files that match, cut to `max_bytes` bytes in all, and whether they were cut."""
    files: dict[str, bytes] = {}
    cut = False
    for name, fd in _matches(folder, [pattern.split("/") for pattern in patterns], ()):
        cut = cut or os.fstat(fd).st_size > max_bytes
        files[name] = read_start(fd, max_bytes)
        max_bytes -= len(files[name])
    return files, cut


def _matches(folder: int, patterns: list[list[str]], parents: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    """Yields the name and descriptor of each regular file that fits a pattern. No link is followed."""
    for name in sorted(os.listdir(folder)):
        path = (*parents, name)
        try:
            mode = os.lstat(name, dir_fd=folder).st_mode
            if stat.S_ISDIR(mode) and len(path) < _MAX_DEPTH:
                fd = os.open(name, FOLDER, dir_fd=folder)
            elif stat.S_ISREG(mode) and any(_fits(path, pattern) for pattern in patterns):
                fd = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
            else:
                continue
        except PermissionError:
            continue  # the program locked its own file away
        try:
            if stat.S_ISDIR(mode):
                yield from _matches(fd, patterns, path)
            else:
                yield "/".join(path), fd
        finally:
            os.close(fd)


def _fits(path: Sequence[str], pattern: Sequence[str]) -> bool:
    if not path or not pattern:
        return not path and not pattern
    if pattern[0] == "**":
        return len(pattern) == 1 or _fits(path, pattern[1:]) or _fits(path[1:], pattern)
    first_fits = path[0] == pattern[0] or fnmatchcase(path[0], pattern[0])
    return first_fits and _fits(path[1:], pattern[1:])
