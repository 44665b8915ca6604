"""Opening one student's archives and files, within an allowance that all of them share. docs/lms.md states it."""

from msgspec.structs import replace

from judge.files.junk import is_system_file, is_tool_folder
from judge.files.tree import ESCAPES, MIB, Entry, Refused, archive_stem, unpack
from judge.languages.reading.source import MAX_FILE_BYTES
from judge.lms.downloads.download import Item

MAX_ENTRIES = 20_000
MAX_BYTES = 256 * MIB
MAX_ARCHIVE_BYTES = 128 * MIB
DEEPEST_NESTING = 4


class Unpacker:
    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._entries = MAX_ENTRIES
        self._bytes = MAX_BYTES

    def read(self, item: Item, most: int = MAX_FILE_BYTES) -> bytes:
        if item.entry.size <= most:
            self._spend(item.entry.size)
        return item.entry.read(most)

    def open(self, item: Item) -> list[Item]:
        """What an archive holds, with paths from its root."""
        data = self.read(item, MAX_ARCHIVE_BYTES)
        is_tar = not data.startswith(b"PK")
        try:
            entries = unpack(
                data,
                max_entries=MAX_ENTRIES,
                max_bytes=MAX_ARCHIVE_BYTES,
                keep_closed=is_tool_folder,
                encoding=self._encoding,
            )
        except Refused:
            self._bytes -= MAX_ARCHIVE_BYTES if data.startswith((b"\x1f\x8b", b"BZ", b"\xfd7")) else 0
            raise
        self._spend(sum(entry.size for entry in entries) if is_tar else 0)
        self._entries -= len(entries)
        if self._entries < 0:
            raise Refused(f"is past the limit of {MAX_ENTRIES:,} files in one student's archives")
        return [Item(entry.parts, entry, f"{item.path}/", item.upload) for entry in entries]

    def files(self, items: list[Item], depth: int = 0) -> list[Item]:
        """The files but for clutter. An archive becomes a folder, or keeps its place with a fault."""
        environments = {item.parts[:-1] for item in items if item.name == "pyvenv.cfg" and len(item.parts) > 1}
        found = []
        for item in items:
            if item.entry.folder or (is_system_file(item.name) and item.entry.fault != ESCAPES):
                continue
            if environments and any(item.parts[:n] in environments for n in range(len(item.parts))):
                continue
            if archive_stem(item.name) is None:
                found.append(item)
                continue
            try:
                if depth >= DEEPEST_NESTING:
                    raise Refused(f"is an archive inside {DEEPEST_NESTING} others, which is the limit")
                if not (inside := self.files(self.open(item), depth + 1)):
                    raise Refused("is an empty archive")
                found += [replace(member, parts=item.parts + member.parts) for member in inside]
            except Refused as refusal:
                found.append(replace(item, entry=Entry(item.entry.parts, fault=str(refusal))))
        return found

    def _spend(self, size: int) -> None:
        if size > self._bytes:
            raise Refused(f"is past the limit of {MAX_BYTES // MIB} MiB for one student's files")
        self._bytes -= size
