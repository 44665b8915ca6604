"""One file of a student's: what its name and place say, and its content, which is read at most once."""

from functools import cached_property

from judge.files.tree import Refused, archive_stem
from judge.lms.downloads.download import Item
from judge.lms.downloads.names import Names, without_copy_mark
from judge.lms.downloads.unpacking import Unpacker
from judge.model.text import decode

_SCANNED_BYTES = 256 << 10


class File:
    def __init__(self, item: Item, names: Names, unpacker: Unpacker) -> None:
        self.item = item
        self._unpacker = unpacker
        repaired = names.source(item.name)
        self.languages = names.catalog.candidates(repaired) if repaired else []
        self.is_source = bool(self.languages)
        self.is_header = repaired is not None and not self.languages
        self.stem = archive_stem(item.name) or names.stem(item.name)
        self.plain_stem = without_copy_mark(self.stem)
        self.plain_name = (repaired or item.name).replace(self.stem, self.plain_stem, 1)
        self.folders = item.parts[:-1]
        # The problem that its innermost folder or archive is named for.
        self.home = next(filter(None, (names.named(archive_stem(f) or f) for f in reversed(self.folders))), None)

    @cached_property
    def content(self) -> bytes | Refused:
        try:
            return self._unpacker.read(self.item)
        except Refused as refusal:
            return refusal

    @cached_property
    def text(self) -> str:
        """The start of the content, decoded well enough to look for names in it."""
        return decode(self.content[:_SCANNED_BYTES]) if isinstance(self.content, bytes) else ""

    def is_copy_of(self, other: "File") -> bool:
        return self.is_source and self.item.entry.size == other.item.entry.size and self.content == other.content
