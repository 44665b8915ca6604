"""Reads a clone's earlier commits as attempts, for a student who went on committing after closing."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from judge.files.junk import is_tool_folder
from judge.files.tree import TreeEntry
from judge.lms.downloads.download import DownloadItem, StudentAttempt
from judge.lms.downloads.git_objects import UNREADABLE, Repository

_MAX_COMMITS = 50
_MAX_ENTRIES = 5000  # of one commit
_MAX_DEPTH = 32
_MAX_NAME = 255


def earlier_commits(clone: StudentAttempt, may_be_refused: Callable[[datetime], bool]) -> list[StudentAttempt]:
    """The first parents of the checked-out commit, the latest first, back to one that surely came before closing."""
    if not (clone.git_folder and clone.time and may_be_refused(clone.time)):
        return []
    attempts: list[StudentAttempt] = []
    with suppress(*UNREADABLE):
        repository = Repository(clone.git_folder)
        files = _CommittedFiles(repository)
        commit = repository.head()
        while commit.parents and may_be_refused(commit.time) and len(attempts) < _MAX_COMMITS:
            name = commit.parents[0]
            commit = repository.commit(name)
            path = f"{clone.path}@{name.hex()[:7]}"
            items = files.items(commit.tree, path)
            attempts.append(replace(clone, path=path, items=items, time=commit.time, commit=name))
    return attempts


class _CommittedFiles:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._contents: dict[bytes, bytes | None] = {}  # by hash; None where it cannot be read

    def items(self, root: bytes, path: str) -> list[DownloadItem]:
        """The files of one commit, as if they lay in the folder `path`."""
        items = []
        folders: list[tuple[tuple[str, ...], bytes]] = [((), root)]
        seen = 0
        while folders:
            above, tree = folders.pop()
            for name, entry in self._repository.tree(tree).items():
                seen += 1
                if seen > _MAX_ENTRIES or len(above) > _MAX_DEPTH or not _is_plain(name):
                    raise ValueError("a commit is too large, or has a name that no checkout could have")
                parts = (*above, name)
                if not entry.is_folder:
                    items.append(DownloadItem(parts, self._file((path, *parts), entry.hash)))
                elif not is_tool_folder(name):
                    folders.append((parts, entry.hash))
        return items

    def _file(self, parts: tuple[str, ...], blob: bytes) -> TreeEntry:
        if blob not in self._contents:
            self._contents[blob] = None
            with suppress(*UNREADABLE):
                self._contents[blob] = self._repository.content(blob)
        content = self._contents[blob]
        if content is None:
            return TreeEntry(parts, fault="cannot be read from the clone's history")
        return TreeEntry(parts, size=len(content), loader=lambda most: content[:most])


def _is_plain(name: str) -> bool:
    return name not in (".", "..") and "/" not in name and "\\" not in name and len(name) <= _MAX_NAME
