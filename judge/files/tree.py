"""Reading a folder or an archive that a stranger made.

Nothing is written, no link is followed, no special file is opened, and no more is unpacked than the caller allows,
whatever an archive claims about itself. A member that cannot be used is listed with its fault, so that the others
still can be. Contents are read only when they are asked for.
"""

import bz2
import copy
import errno
import gzip
import io
import lzma
import os
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from msgspec import Struct

from judge.model.errors import Diagnostic, InputError
from judge.model.units import MIB

DEEPEST_PATH = 64
MAX_LISTED = 200_000  # entries of an archive with those in its closed folders, unless the caller allows more
_MAX_NAME_LENGTH = 500
LINK = "is a link, and links are not followed"
SPECIAL = "is not an ordinary file"
ESCAPES = "has a path that leads out of the archive"
_NO_ACCESS = "cannot be read on this machine"

_TOO_LONG = f"lies more than {DEEPEST_PATH} folders deep, or has a name of more than {_MAX_NAME_LENGTH} characters"
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar(-\d+)?\.(gz|bz2|xz))$", re.IGNORECASE)
_DIRECTORY_BYTES_PER_ENTRY = 400
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800  # flags of a member
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZ": bz2.BZ2File,
    b"\xfd7": lzma.LZMAFile,
}
# All that the standard library's readers raise on damaged data. RuntimeError covers their NotImplementedError.
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, IndexError),
)


class Refused(Exception):
    """A file or archive cannot be read. The text is a predicate: it completes a sentence that starts with a name."""


class TreeEntry(Struct, frozen=True):
    """A file, or else a folder."""

    parts: tuple[str, ...]
    size: int = 0
    loader: Callable[[int], bytes] | None = None  # gives at most so many bytes
    fault: str = ""  # why it cannot be read
    folder: bool = False
    executable: bool = False
    # Lists a folder that was not entered, relative to that folder.
    closed: "Callable[[], list[TreeEntry]] | None" = None

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def read(self, max_bytes: int) -> bytes:
        """The content, or Refused if it is damaged or longer than `max_bytes`."""
        if self.fault or self.loader is None:
            raise Refused(self.fault or SPECIAL)
        if self.size > max_bytes:
            raise Refused(f"is larger than {max_bytes / MIB:g} MiB")
        try:
            data = self.loader(self.size + 1)
        except OSError as error:
            # A decompressor's error has no number, and a damaged zip can ask for a place before its start.
            raise Refused("is damaged" if error.errno in (None, errno.EINVAL) else _no_access(error)) from None
        except _DAMAGE:
            raise Refused("is damaged") from None
        if len(data) > self.size:
            raise Refused("is longer than its stated size")
        return data


def is_our_fault(fault: str) -> bool:
    """Whether a fault or a refusal lies with this machine or account, and not with whoever made the file."""
    return fault.startswith(_NO_ACCESS)


def _no_access(error: OSError) -> str:
    return f"{_NO_ACCESS} ({(error.strerror or 'unknown error').lower()})"


def _never(name: str) -> bool:
    return False


@contextmanager
def open_tree(
    path: Path,
    *,
    max_entries: int,
    keep_closed: Callable[[str], bool] = _never,
    skip: tuple[Path, ...] = (),
    encoding: str | None = None,
) -> Iterator[list[TreeEntry]]:
    """The entries of a folder or zip, sorted by path. They can be read until the block ends.

    A folder whose name `keep_closed` accepts is one entry. `skip` are paths on disk to leave out. `encoding` is tried
    on names in a zip that are not UTF-8.
    """
    file = None
    try:
        try:
            if stat.S_ISDIR(mode := path.stat().st_mode):
                left_out = frozenset(os.path.realpath(other) for other in skip)
                entries = _list_folder(os.path.realpath(path), max_entries, keep_closed, left_out)
            elif stat.S_ISREG(mode):
                file = path.open("rb")
                entries = _close_folders(_list_zip(file, max_entries, encoding), keep_closed)
            else:
                raise Refused(SPECIAL)
        except (Refused, OSError) as error:
            message = str(error) if isinstance(error, Refused) else (error.strerror or "cannot be read").lower()
            raise InputError(Diagnostic(message, str(path), fix="give a folder or a whole zip file")) from None
        yield entries
    finally:
        if file:
            file.close()


def archive_stem(name: str) -> str | None:
    """The name without its suffix, if it is that of an archive that `unpack` reads."""
    found = _ARCHIVE.search(name)
    return name[: found.start()] if found else None


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK")


def is_compressed(data: bytes) -> bool:
    """Whether it starts like a gzip, bzip2 or xz file."""
    return data[:2] in _DECOMPRESSORS


def unpack(
    data: bytes,
    *,
    max_entries: int,
    max_bytes: int,
    keep_closed: Callable[[str], bool] = _never,
    encoding: str | None = None,
) -> list[TreeEntry]:
    """The entries of a zip or tar archive in memory, or Refused. A tar is unpacked at once, up to `max_bytes`.

    A closed folder counts as one entry.
    """
    max_listed = max(max_entries, MAX_LISTED)
    listed = (
        _list_zip(io.BytesIO(data), max_listed, encoding) if is_zip(data) else _list_tar(data, max_listed, max_bytes)
    )
    entries = _close_folders(listed, keep_closed)
    if len(entries) > max_entries:
        raise _too_many(max_entries)
    return entries


def _too_many(max_entries: int) -> Refused:
    return Refused(f"holds more than {max_entries:,} files and folders")


def _list_folder(
    root: str, max_entries: int, keep_closed: Callable[[str], bool], skip: frozenset[str]
) -> list[TreeEntry]:
    entries: list[TreeEntry] = []
    waiting: list[tuple[str, tuple[str, ...]]] = [(root, ())]
    while waiting:
        folder, above = waiting.pop()
        try:
            with os.scandir(folder) as items:
                for item in items:
                    if item.path in skip:
                        continue
                    entry = _disk_entry(item, above)
                    if entry.folder and keep_closed(item.name):
                        lister = partial(_list_folder, item.path, max_entries, _never, skip)
                        entry = TreeEntry(entry.parts, folder=True, closed=lister)
                    elif entry.folder:
                        waiting.append((item.path, entry.parts))
                    entries.append(entry)
                    if len(entries) > max_entries:
                        raise _too_many(max_entries)
        except OSError as error:
            fault = _no_access(error)
            if not above:
                raise Refused(fault) from None
            entries.append(TreeEntry(above, fault=fault))
    return sorted(entries, key=lambda entry: entry.parts)


def _disk_entry(item: os.DirEntry[str], above: tuple[str, ...]) -> TreeEntry:
    parts = (*above, os.fsencode(item.name).decode(errors="backslashreplace"))
    status = item.stat(follow_symlinks=False)
    if len(parts) > DEEPEST_PATH:
        return TreeEntry(parts, fault=_TOO_LONG)
    if stat.S_ISDIR(status.st_mode):
        return TreeEntry(parts, folder=True)
    if not stat.S_ISREG(status.st_mode):
        return TreeEntry(parts, fault=LINK if stat.S_ISLNK(status.st_mode) else SPECIAL)
    return TreeEntry(
        parts, status.st_size, partial(_load_disk, item.path), executable=bool(status.st_mode & stat.S_IXUSR)
    )


def _load_disk(path: str, max_bytes: int) -> bytes:
    # The flags hold even if the file has become a link or a pipe since it was listed.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
        return file.read(max_bytes) or b""


def _list_zip(file: IO[bytes], max_entries: int, encoding: str | None) -> list[TreeEntry]:
    try:
        count, directory_bytes = _zip_directory(file)
        if count > max_entries or directory_bytes > max_entries * _DIRECTORY_BYTES_PER_ENTRY:
            raise _too_many(max_entries)
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise Refused("is not a zip file, or is damaged or cut short") from None
    members = archive.infolist()
    if len(members) > max_entries:
        raise _too_many(max_entries)
    rooted = all(member.filename.startswith("/") for member in members)  # some programs write every name so
    entries = []
    for member in members:
        name = _zip_name(member, encoding).replace("\\", "/")
        if rooted:
            name = name[1:]
        mode = member.external_attr >> 16
        fault = ""
        if stat.S_ISLNK(mode):
            fault = LINK
        elif member.flag_bits & _ZIP_ENCRYPTED:
            fault = "is encrypted"
        loader = None if name.endswith("/") else partial(_load_zip, archive, member)
        entries.append(_member(name, member.file_size, mode, loader, fault))
    return entries


def _zip_directory(file: IO[bytes]) -> tuple[int, int]:
    """The stated number of entries and size of the directory, which `zipfile` would read whole, however large."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - (1 << 16) - 100))
    tail = file.read()
    end = tail.rindex(b"PK\5\6", 0, len(tail) - 18)
    if end >= 76 and tail.startswith(b"PK\6\6", end - 76):
        count, size = struct.unpack_from("<QQ", tail, end - 44)
    else:
        count, size = struct.unpack_from("<HI", tail, end + 10)
    return count, size


def _zip_name(member: zipfile.ZipInfo, encoding: str | None) -> str:
    """Without the UTF-8 flag a name is in code page 437, says the format; macOS and East Asian Windows disagree."""
    if not member.flag_bits & _ZIP_UTF8 and not member.filename.isascii():
        for codec in filter(None, ("utf-8", encoding)):
            with suppress(UnicodeError, LookupError):
                name = member.filename.encode("cp437").decode(codec)
                if len(name) < len(member.filename):  # any bytes fit a one-byte code page, so that proves nothing
                    return name
    return member.filename


def _load_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, max_bytes: int) -> bytes:
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(member) as file:
            return file.read(max_bytes)
    if member.compress_type not in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        raise Refused("is compressed by a method that the judge cannot unpack")
    # `zipfile` puts no bound on what these two methods give, so take the packed bytes and unpack them here.
    packed = copy.copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    with archive.open(packed) as file:
        raw = file.read(2 * max_bytes + 4096)
    if member.compress_type == zipfile.ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(raw, max_bytes)
    else:
        header = raw[4:9] + b"\xff" * 8
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE, 256 * MIB).decompress(header + raw[9:], max_bytes)
    if zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile
    return data


def _list_tar(data: bytes, max_entries: int, max_bytes: int) -> list[TreeEntry]:
    entries = []
    try:
        if opener := _DECOMPRESSORS.get(data[:2]):
            with opener(io.BytesIO(data)) as file:
                data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise Refused(f"unpacks to more than {max_bytes / MIB:g} MiB")
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", encoding="utf-8", errors="replace") as archive:
            for member in archive:
                content = memoryview(data)[member.offset_data : member.offset_data + member.size]
                loader = None if member.isdir() else partial(_load_view, content)
                entries.append(_member(member.name, member.size, member.mode, loader, _tar_fault(member)))
                if len(entries) > max_entries:
                    raise _too_many(max_entries)
    except _DAMAGE:
        raise Refused("is not a zip or tar archive, or is damaged") from None
    return entries


def _tar_fault(member: tarfile.TarInfo) -> str:
    if member.isdir() or (member.isfile() and not member.issparse()):
        return ""
    return LINK if member.issym() or member.islnk() else SPECIAL


def _load_view(content: memoryview, max_bytes: int) -> bytes:
    return bytes(content[:max_bytes])


def _member(name: str, size: int, mode: int, loader: Callable[[int], bytes] | None, fault: str) -> TreeEntry:
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or (parts and re.match(r"/|[A-Za-z]:/", name)):
        return TreeEntry((name,), fault=ESCAPES)
    if len(parts) > DEEPEST_PATH or any(len(part) > _MAX_NAME_LENGTH for part in parts):
        return TreeEntry(tuple(part[:_MAX_NAME_LENGTH] for part in parts[:DEEPEST_PATH]), fault=_TOO_LONG)
    if loader is None:
        return TreeEntry(parts, folder=True)
    return TreeEntry(parts, size, loader, fault, executable=bool(mode & stat.S_IXUSR))


def _close_folders(entries: list[TreeEntry], keep_closed: Callable[[str], bool]) -> list[TreeEntry]:
    """Replaces all that lies in a folder which `keep_closed` accepts by one entry for that folder."""
    listed = []
    inside: dict[tuple[str, ...], list[TreeEntry]] = {}
    for entry in entries:
        folders = entry.parts if entry.folder else entry.parts[:-1]
        depth = next((n for n, name in enumerate(folders, 1) if keep_closed(name)), 0)
        if depth:
            below = inside.setdefault(entry.parts[:depth], [])
            if len(entry.parts) > depth:
                below.append(TreeEntry(entry.parts[depth:], entry.size, entry.loader, entry.fault, entry.folder))
        elif entry.parts:
            listed.append(entry)
    listed += [TreeEntry(parts, folder=True, closed=below.copy) for parts, below in inside.items()]
    return sorted(listed, key=lambda entry: entry.parts)
