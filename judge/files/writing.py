"""Writing so that a reader, a crash or a full disk never meets half a file."""

import fcntl
import hashlib
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

SETTLING_SECONDS = 2.0  # the coarsest time stamps that file systems keep
_PARTIAL = ".judge-partial-"


def write_file(path: Path, data: bytes | str | Iterable[bytes], *, mode: int = 0o666, via: Path | None = None) -> None:
    """Write under a temporary name, beside the file or in the folder `via`, and rename. Missing folders are made."""
    if isinstance(data, str):
        data = data.encode(errors="backslashreplace")
    with replacing(path, mode=mode, via=via) as file:
        file.writelines([data] if isinstance(data, bytes) else data)


@contextmanager
def replacing(path: Path, *, mode: int = 0o666, via: Path | None = None) -> Iterator[BinaryIO]:
    """As `write_file`, for a writer that needs an open file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = (via or path.parent) / f"{_PARTIAL}{os.getpid()}-{threading.get_native_id()}"
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def sync(*paths: Path) -> None:
    """Make these files, and the names in these folders, outlast a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            with suppress(OSError):  # some file systems cannot do it for a folder
                os.fsync(descriptor)
        finally:
            os.close(descriptor)


def update_file(path: Path, data: bytes) -> None:
    """As `write_file`, but a file that already holds these bytes is left alone."""
    with suppress(OSError):
        if path.read_bytes() == data:
            return
    write_file(path, data)


def change_stamp(paths: Iterable[Path]) -> str | None:
    """A value that changes when one of these files does, found without reading them.

    It is None while a file is so new that a further change could still get the same time stamp.
    """
    facts: list[tuple[object, ...]] = []
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            facts.append((path,))
            continue
        if time.time() - status.st_ctime < SETTLING_SECONDS:
            return None
        facts.append((path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def sweep(folder: Path) -> None:
    """Remove the temporary files that a killed judge left directly in this folder."""
    for path in folder.glob(f"{_PARTIAL}*"):
        try:
            os.kill(int(path.name.removeprefix(_PARTIAL).partition("-")[0]), 0)
        except ProcessLookupError:
            path.unlink(missing_ok=True)
        except (PermissionError, ValueError):
            continue


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other judges and threads out of a folder, which is made if need be. The lock dies with its holder."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot lock a folder. Renaming still keeps each file whole there.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
