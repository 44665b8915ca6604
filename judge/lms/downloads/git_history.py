"""Dates the work in a clone by the last commit that changed one of its graded files.

Each file is followed back from the checked-out commit for as long as a parent holds the same content, as `git log FILE`
does. So neither a merge that only brings a file in nor a change of its mode is a change.
"""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from judge.files.tree import TreeEntry
from judge.lms.downloads.git_objects import UNREADABLE, Commit, Repository
from judge.lms.downloads.student_files import StudentFile
from judge.model.grades import TimeGuess
from judge.model.intake import Submission

_Path = tuple[str, ...]
_MAX_SEARCHED = 5000  # files and folders of one commit, in the search for a file's old name
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_FAR_AHEAD = datetime(9000, 1, 1, tzinfo=UTC)
_IF_LATER = "if it should count as later, give an override"
_IF_EARLIER = "if the work was in on time, give an extension or an override"


class _LastChange(Struct, frozen=True):
    time: datetime
    guesses: list[TimeGuess]

    @property
    def earliest(self) -> datetime:
        return min([self.time, *(guess.other_time for guess in self.guesses)])


def last_commit_time(git_folder: TreeEntry) -> datetime | None:
    """None if there is no commit, or if the .git folder is not as Git leaves it."""
    try:
        return Repository(git_folder).head().time
    except UNREADABLE:
        return None


def dated_by_commits(
    submission: Submission, git_folder: TreeEntry, graded: Iterable[StudentFile], commit: bytes | None = None
) -> Submission:
    """The submission with the time of its graded files' last change, and with the guesses that this took."""
    try:
        repository = Repository(git_folder)
        head = repository.commit(commit) if commit else repository.head()
    except UNREADABLE:
        return submission
    changes = [_last_change(repository, head, file) for file in graded]
    time = max(change.time for change in changes)
    earliest = max(change.earliest for change in changes)

    # A doubt about one file counts only as far as it can move the time of them all. One of each kind is enough.
    guesses = [guess for change in changes for guess in change.guesses]
    kept = []
    if later := [guess for guess in guesses if guess.other_time > time]:
        kept.append(max(later, key=lambda guess: guess.other_time))
    if earliest < time:
        last = max(changes, key=lambda change: change.time)
        kept.append(replace(min(last.guesses, key=lambda guess: guess.other_time), other_time=earliest))
    return replace(submission, time=time, guesses=(*submission.guesses, *kept))


def _last_change(repository: Repository, head: Commit, file: StudentFile) -> _LastChange:
    path = file.item.parts
    name = "/".join(path)
    commit = head
    guesses = []
    try:
        blob = _hash_at(repository, head, path)
        if blob is None or not _is_committed(file, blob):
            what = f"was graded with changes to {name} that are in no commit, and dated by the commits alone"
            remedy = "clone it afresh to grade what was committed, or give an override if the changes were late"
            guesses.append(TimeGuess(what, remedy, other_time=_FAR_AHEAD))
        while blob and (step := _step_back(repository, commit, path, blob)):
            parent, old_path = step
            if old_path != path:
                what = f"was dated from before {'/'.join(old_path)} was renamed to {'/'.join(path)} on {_when(commit)}"
                guesses.append(TimeGuess(what, _IF_LATER, other_time=commit.time))
            commit, path = parent, old_path
    except UNREADABLE:
        what = (
            f"was dated {_when(commit)}, but may be older: the clone is shallow, damaged or too large to follow {name}"
        )
        guesses.append(TimeGuess(what, f"clone it whole, or {_IF_EARLIER}", other_time=_LONG_AGO))
    if commit.written < commit.time:
        what = f"was dated {_when(commit)}, when a commit of {commit.written:%Y-%m-%d %H:%M %z} was amended or rebased"
        guesses.append(TimeGuess(what, _IF_EARLIER, other_time=commit.written))
    return _LastChange(commit.time, guesses)


def _when(commit: Commit) -> str:
    return f"{commit.time:%Y-%m-%d %H:%M %z}"


def _is_committed(file: StudentFile, blob: bytes) -> bool:
    """Whether the file's content has this hash. Git may have changed its line ends when it checked it out."""
    if file.item.entry.parts[-len(file.item.parts) :] != file.item.parts or not isinstance(file.content, bytes):
        return True  # it came out of a committed archive, or is not graded anyway
    algorithm = "sha1" if len(blob) == 20 else "sha256"
    for content in (file.content, file.content.replace(b"\r\n", b"\n")):
        if hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).digest() == blob:
            return True
    return False


def _hash_at(repository: Repository, commit: Commit, path: _Path) -> bytes | None:
    """The hash of a file, or of the archive or submodule that it lies in. None if the commit lacks it."""
    tree = commit.tree
    for part in path:
        entry = repository.tree(tree).get(part)
        if entry is None:
            return None
        if not entry.is_folder:
            return entry.hash
        tree = entry.hash
    return None


def _step_back(repository: Repository, commit: Commit, path: _Path, blob: bytes) -> tuple[Commit, _Path] | None:
    """A parent that already holds the file, and its path there. None if this commit changed the file."""
    parents = [repository.commit(name) for name in commit.parents]
    for parent in parents:
        if _hash_at(repository, parent, path) == blob:
            return parent, path
    for parent in parents:
        for old_path in _paths_of(repository, parent, blob):
            if _hash_at(repository, commit, old_path) != blob:  # moved, and not copied
                return parent, old_path
    return None


def _paths_of(repository: Repository, commit: Commit, blob: bytes) -> Iterator[_Path]:
    """Where a commit holds some content. The search starts at the top, and leaves out the depths of a large project."""
    folders: list[tuple[_Path, bytes]] = [((), commit.tree)]
    searched = 0
    while folders and searched < _MAX_SEARCHED:
        above, tree = folders.pop(0)
        for name, entry in repository.tree(tree).items():
            searched += 1
            if entry.is_folder:
                folders.append(((*above, name), entry.hash))
            elif entry.hash == blob:
                yield (*above, name)
