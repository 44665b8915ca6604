"""What the reader of each kind of download takes and gives: a listing in, students' attempts out."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from judge.files.junk import is_project_file, is_system_file, is_tool_folder
from judge.files.tree import Entry
from judge.model.intake import Review, Student


class Item(Struct, frozen=True):
    """An entry of the download, as seen from some folder above it."""

    parts: tuple[str, ...]  # from that folder, under the names that the student gave
    entry: Entry
    archive: str = ""  # the path of the archive that it came out of, with a final "/"
    upload: int = 0  # higher for a later upload, where the LMS tells

    @property
    def path(self) -> str:
        """Where the teacher finds it."""
        return self.archive + self.entry.path

    @property
    def name(self) -> str:
        return self.parts[-1]


class Child(Struct, frozen=True):
    """A file or folder at the level where a download keeps its students."""

    name: str
    path: str
    items: list[Item]  # what it holds; a file holds itself, with no parts

    @property
    def is_file(self) -> bool:
        return all(not item.parts and not item.entry.folder for item in self.items)

    @property
    def is_clutter(self) -> bool:
        if self.is_file:
            return is_system_file(self.name) or is_project_file(self.name)
        return is_tool_folder(self.name)

    def contents(self, name: str = "", upload: int = 0) -> list[Item]:
        """What a folder holds, or a file itself, under `name` if one is given."""
        inside = [item for item in self.items if item.parts or not item.entry.folder]
        return [replace(item, parts=item.parts or (name or self.name,), upload=upload) for item in inside]


class Attempt(Struct, frozen=True, kw_only=True):
    """Files that were handed in together. One student's attempts without a time count in the order given."""

    student: Student
    path: str
    items: list[Item]
    time: datetime | None = None
    late: bool = False
    unnamed: bool = False  # a lone file named after the student, so that its name tells nothing of the problem


class Download(Struct, frozen=True):
    source: str
    attempts: list[Attempt]
    strays: list[Child]  # what belongs to no student
    review: list[Review] = []


def shared_length(sequences: Sequence[Sequence[str]]) -> int:
    """How many characters or parts all of them start with."""
    columns = enumerate(zip(*sequences, strict=False))
    return next((n for n, column in columns if len(set(column)) > 1), min(map(len, sequences), default=0))


def children(items: Iterable[Item]) -> list[Child]:
    """The items grouped by their first part, in the order of first appearance."""
    found: dict[str, Child] = {}
    for item in items:
        if item.parts:
            name, below = item.parts[0], item.parts[1:]
            if name not in found:
                path = item.archive + "/".join(item.entry.parts[: len(item.entry.parts) - len(below)])
                found[name] = Child(name, path.rstrip("/"), [])
            found[name].items.append(replace(item, parts=below))
    return list(found.values())
