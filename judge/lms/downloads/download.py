"""What the reader of each kind of download takes and gives: a listing in, students' attempts out."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from judge.files.junk import is_project_file, is_system_file, is_tool_folder
from judge.files.tree import TreeEntry
from judge.model.intake import Review, Student


class DownloadItem(Struct, frozen=True):
    """A file or folder of the download, as seen from some folder above it."""

    parts: tuple[str, ...]  # from that folder, under the names that the student gave
    entry: TreeEntry
    archive: str = ""  # the path of the archive that it came out of, with a final "/"
    upload: int = 0  # higher for a later upload, where the LMS tells

    @property
    def path(self) -> str:
        """Where the teacher finds it."""
        return self.archive + self.entry.path

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def enclosing_folders(self) -> list[tuple[str, ...]]:
        """For a/b/c.py, these are (), ("a",) and ("a", "b")."""
        return [self.parts[:depth] for depth in range(len(self.parts))]


class FolderChild(Struct, frozen=True):
    """A file or folder that lies directly in some folder, with all that it holds."""

    name: str
    path: str
    items: list[DownloadItem]  # a file holds itself, with no parts

    @property
    def is_file(self) -> bool:
        return all(not item.parts and not item.entry.folder for item in self.items)

    @property
    def is_clutter(self) -> bool:
        if self.is_file:
            return is_system_file(self.name) or is_project_file(self.name)
        return is_tool_folder(self.name)

    def contents(self, name: str = "", upload: int = 0) -> list[DownloadItem]:
        """What a folder holds, or a file itself, under `name` if one is given."""
        own_parts = (name or self.name,)
        inside = [item for item in self.items if item.parts or not item.entry.folder]
        return [replace(item, parts=item.parts or own_parts, upload=upload) for item in inside]


class StudentAttempt(Struct, frozen=True, kw_only=True):
    """Files that were handed in together. One student's attempts without a time count in the order given."""

    student: Student
    path: str
    items: list[DownloadItem]
    time: datetime | None = None
    late: bool = False
    git_folder: TreeEntry | None = None  # a clone's, whose commits date each problem's files
    commit: bytes | None = None  # the one that holds the files, where that is not the one checked out
    named_for_student: bool = False  # a lone file or archive such as s001.py, whose name tells nothing of the problem


class Download(Struct, frozen=True):
    """What a reader found. Without attempts, the download is not of that reader's kind."""

    source: str
    attempts: list[StudentAttempt]
    unassigned: list[FolderChild]  # what belongs to no student
    review: list[Review] = []


def children(items: Iterable[DownloadItem]) -> list[FolderChild]:
    """The items grouped by their first part, in the order of first appearance."""
    found: dict[str, FolderChild] = {}
    for item in items:
        if not item.parts:
            continue
        name, below = item.parts[0], item.parts[1:]
        if name not in found:
            depth = len(item.entry.parts) - len(below)
            path = item.archive + "/".join(item.entry.parts[:depth])
            found[name] = FolderChild(name, path.rstrip("/"), [])
        found[name].items.append(replace(item, parts=below))
    return list(found.values())


def common_prefix_length(sequences: Sequence[Sequence[str]]) -> int:
    """How many characters or parts all of them start with."""
    length = 0
    for column in zip(*sequences, strict=False):
        if len(set(column)) > 1:
            break
        length += 1
    return length
