"""One student's files: unpacked from their archives and read, within limits that docs/reference/lms.md states."""

from functools import cached_property

from msgspec.structs import replace

from judge.files.junk import is_system_file, is_tool_folder, kit_files
from judge.files.tree import ESCAPES, MAX_LISTED, Refused, TreeEntry, archive_stem, is_compressed, is_zip, unpack
from judge.languages.language import Family
from judge.languages.reading import dependencies, naming
from judge.languages.reading.copies import without_copy_mark
from judge.languages.reading.source import MAX_FILE_BYTES
from judge.lms.downloads.download import DownloadItem
from judge.lms.downloads.names import ProblemNames
from judge.model.text import decode
from judge.model.units import KIB, MIB

MAX_ENTRIES = 20_000
MAX_BYTES = 256 * MIB
MAX_ARCHIVE_BYTES = 128 * MIB
MAX_NESTING = 4
_SCANNED_BYTES = 256 * KIB
_TOO_MANY = f"is past the limit of {MAX_ENTRIES:,} files in one student's archives"


class Unpacker:
    """Reads one student's files and archives, which share one allowance of bytes and entries."""

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._entries_left = MAX_ENTRIES
        self._clutter_left = MAX_LISTED  # it costs nothing but the time to list it
        self._bytes_left = MAX_BYTES

    def read(self, item: DownloadItem, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        if item.entry.size <= max_bytes:
            self._spend(item.entry.size)
        return item.entry.read(max_bytes)

    def open(self, archive: DownloadItem) -> list[DownloadItem]:
        """What an archive holds, with paths from its root."""
        if min(self._entries_left, self._clutter_left) < 0:
            raise Refused(_TOO_MANY)
        data = self.read(archive, MAX_ARCHIVE_BYTES)
        try:
            entries = unpack(
                data,
                max_entries=MAX_ENTRIES,
                max_bytes=MAX_ARCHIVE_BYTES,
                keep_closed=is_tool_folder,
                encoding=self._encoding,
            )
        except Refused:
            if is_compressed(data):  # this much may have been unpacked before it was refused
                self._bytes_left -= MAX_ARCHIVE_BYTES
            raise
        if not is_zip(data):  # a tar is unpacked at once, but a zip's members only when they are read
            self._spend(sum(entry.size for entry in entries))
        self._entries_left -= len(entries)
        self._clutter_left -= sum(len(entry.closed()) for entry in entries if entry.closed)
        if self._entries_left < 0:
            raise Refused(_TOO_MANY)
        return [DownloadItem(entry.parts, entry, f"{archive.path}/", archive.upload) for entry in entries]

    def files(self, items: list[DownloadItem], depth: int = 0) -> list[DownloadItem]:
        """The files among the items, without clutter. An archive becomes a folder, or keeps its place with a fault."""
        virtualenvs = {item.parts[:-1] for item in items if item.name == "pyvenv.cfg" and len(item.parts) > 1}
        of_kit = kit_files([item.parts for item in items])
        found = []
        for item in items:
            if item.entry.folder or (is_system_file(item.name) and item.entry.fault != ESCAPES):
                continue
            if virtualenvs and not virtualenvs.isdisjoint(item.enclosing_folders):
                continue
            if item.parts in of_kit:
                continue
            if archive_stem(item.name) is None:
                found.append(item)
                continue
            try:
                found += self._files_in(item, depth)
            except Refused as refusal:
                found.append(replace(item, entry=TreeEntry(item.entry.parts, fault=str(refusal))))
        return found

    def _files_in(self, archive: DownloadItem, depth: int) -> list[DownloadItem]:
        if depth >= MAX_NESTING:
            raise Refused(f"is an archive inside {MAX_NESTING} others, which is the limit")
        items = self.open(archive)
        members = self.files(items, depth + 1)
        if not members:
            is_empty = all(item.entry.folder for item in items)
            raise Refused("is an empty archive" if is_empty else "holds only files that the student did not write")
        return [replace(member, parts=archive.parts + member.parts) for member in members]

    def _spend(self, size: int) -> None:
        if size > self._bytes_left:
            raise Refused(f"is past the limit of {MAX_BYTES // MIB} MiB for one student's files")
        self._bytes_left -= size


class StudentFile:
    """What one file's name and place say about it, and its content, which is read at most once."""

    def __init__(self, item: DownloadItem, names: ProblemNames, unpacker: Unpacker) -> None:
        self.item = item
        self._unpacker = unpacker
        self.fault = item.entry.fault  # why it cannot be read, as far as that has been tried
        self.size = item.entry.size
        self.folders = item.parts[:-1]
        self.folder_problem = _folder_problem(self.folders, names)
        repaired = names.source_name(item.name)
        self.languages = names.catalog.candidates(repaired) if repaired else []
        self.is_source = bool(self.languages)
        self.is_header = repaired is not None and not self.languages
        # For "sum (1).py.txt", the stem is "sum (1)", the plain stem "sum" and the plain name "sum.py".
        self.stem = archive_stem(item.name) or names.stem(item.name)
        self.plain_stem = without_copy_mark(self.stem)
        self.plain_name = (repaired or item.name).replace(self.stem, self.plain_stem, 1)

    @property
    def has_copy_mark(self) -> bool:
        return self.stem != self.plain_stem

    @property
    def is_test(self) -> bool:
        return naming.is_test(self.plain_stem)

    @property
    def is_main(self) -> bool:
        return naming.is_main(self.plain_stem)

    @property
    def family(self) -> Family:
        """The family of a source file's likeliest language."""
        return self.languages[0].family

    @cached_property
    def has_entry_point(self) -> bool:
        """Whether a program could start from this source file."""
        return dependencies.has_entry_point(self.text, self.family)

    @cached_property
    def content(self) -> bytes | Refused:
        try:
            return self._unpacker.read(self.item)
        except Refused as refusal:
            self.fault = str(refusal)
            return refusal

    @cached_property
    def text(self) -> str:
        """The start of the content, decoded well enough to look for names in it."""
        return decode(self.content[:_SCANNED_BYTES]) if isinstance(self.content, bytes) else ""

    def is_copy_of(self, other: "StudentFile") -> bool:
        return self.is_source and self.size == other.size and self.content == other.content


def _folder_problem(folders: tuple[str, ...], names: ProblemNames) -> str | None:
    """The problem of the innermost folder or archive that is named for one."""
    for folder in reversed(folders):
        if problem := names.named(archive_stem(folder) or folder):
            return problem
    return None
