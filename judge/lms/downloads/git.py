"""Reads a folder of git clones, as GitHub Classroom and its successors make: SLUG-submissions/SLUG-USERNAME/.

The time of each clone's last commit is read from Git's files, since running git would obey the student's configuration.
"""

import re
import struct
import zlib
from datetime import datetime, timedelta, timezone

from judge.files.tree import Refused, TreeEntry, archive_stem
from judge.lms.downloads.download import Download, FolderChild, StudentAttempt, common_prefix_length
from judge.model.intake import Student
from judge.model.units import MIB

_RESULTS = ("result.json", "results.json")  # Classroom 50 puts these in each clone, and scores.csv beside them
_MAX_FILE = 64 * MIB
_MAX_OBJECT = MIB
_MAX_DELTAS = 60
_MAX_PACKS = 60
_OFFSET_DELTA, _NAME_DELTA = 6, 7
_COMMITTER = re.compile(rb"\ncommitter [^\n]* (\d+) ([-+])(\d\d)(\d\d)\n")


def read(level: list[FolderChild], parent: str) -> Download:
    """Takes every folder or archive for a student's. `parent` is the name of the folder that holds them."""
    clone_names = [child.name for child in level if git_folder(child)]
    slug = _slug(parent, clone_names)
    common_start = _common_start(clone_names)
    attempts = []
    unassigned = []
    for child in level:
        name = archive_stem(child.name) if child.is_file else child.name
        if not name:
            if child.name != "scores.csv":
                unassigned.append(child)
            continue
        username = name.removeprefix(slug or common_start) or name
        if username == name:
            student = Student(id=name)
        elif slug and username not in clone_names:
            student = Student(id=username, aliases=(name,))
        else:  # the username is only a guess, for the roster to confirm
            student = Student(id=name, aliases=(username,))
        items = [item for item in child.contents() if "/".join(item.parts) not in _RESULTS]
        repository = git_folder(child)
        time = _last_commit_time(repository) if repository else None
        attempts.append(StudentAttempt(student=student, path=child.path, items=items, time=time))
    return Download("git", attempts, unassigned)


def git_folder(child: FolderChild) -> TreeEntry | None:
    return next((item.entry for item in child.items if item.parts == (".git",)), None)


def _slug(parent: str, clone_names: list[str]) -> str:
    """The assignment's slug and its hyphen, if most clones start so. Otherwise empty.

    Slugs and usernames both hold hyphens, so only the parent's name can say where the username starts.
    """
    match = re.match(r"(.+)[-_]submissions", parent)
    if not match:
        return ""
    slug = f"{match[1]}-"
    with_slug = [name for name in clone_names if name[:-1].startswith(slug)]
    return slug if 2 * len(with_slug) > len(clone_names) else ""


def _common_start(names: list[str]) -> str:
    """The longest start that all the names share, that ends in a hyphen and that leaves something of each."""
    shared_length = common_prefix_length([name[:-1] for name in names])
    last_hyphen = names[0].rfind("-", 0, shared_length)
    return names[0][: last_hyphen + 1]


def _last_commit_time(repository: TreeEntry) -> datetime | None:
    """None if there is no commit, or if the .git folder is not as Git leaves it."""
    try:
        files = {entry.path: entry for entry in repository.closed()} if repository.closed else {}
        if found := _COMMITTER.search(_object(files, _head(files))):
            offset = timedelta(hours=int(found[3]), minutes=int(found[4]))
            return datetime.fromtimestamp(int(found[1]), timezone(-offset if found[2] == b"-" else offset))
    except (Refused, LookupError, ValueError, OverflowError, OSError, zlib.error, struct.error):
        pass
    return None


def _head(files: dict[str, TreeEntry]) -> str:
    """The hash of the commit that is checked out."""
    head = files["HEAD"].read(MIB).decode().strip()
    if not head.startswith("ref: "):
        return head
    branch = head.removeprefix("ref: ")
    if branch in files:
        return files[branch].read(MIB).decode().strip()
    lines = (line.partition(" ") for line in files["packed-refs"].read(MIB).decode().splitlines())
    return {name: target for target, _, name in lines}[branch]


def _object(files: dict[str, TreeEntry], name: str) -> bytes:
    """The object with this hash, from a file of its own or from a pack. Empty if there is none."""
    if loose := files.get(f"objects/{name[:2]}/{name[2:]}"):
        return _inflate(loose.read(_MAX_OBJECT))
    for path in [path for path in files if path.endswith(".idx")][:_MAX_PACKS]:
        index = files[path].read(_MAX_FILE)
        if offset := _offset(index, bytes.fromhex(name)):
            pack = files[path.removesuffix("idx") + "pack"].read(_MAX_FILE)
            return _packed(pack, index, offset)
    return b""


def _offset(index: bytes, name: bytes) -> int:
    """Where an object lies in a pack, or 0. The index holds counts, then names, checksums and offsets."""
    names_start = 8 + 256 * 4
    count: int = struct.unpack_from(">I", index, names_start - 4)[0]
    names_end = names_start + count * len(name)
    found = index.find(name, names_start, names_end)
    if found < 0:
        return 0
    number = (found - names_start) // len(name)
    offsets_start = names_end + count * 4
    place = offsets_start + number * 4
    return int.from_bytes(index[place : place + 4])


def _packed(pack: bytes, index: bytes, start: int) -> bytes:
    """The object at `start` in a pack, where it may be stored as a chain of deltas to other objects."""
    deltas: list[bytes] = []
    for _ in range(_MAX_DELTAS):
        kind = (pack[start] >> 4) & 7
        at = _after_number(pack, start)
        if kind == _OFFSET_DELTA:
            end = _after_number(pack, at)
            distance = -1
            for byte in pack[at:end]:
                distance = ((distance + 1) << 7) | (byte & 127)
            start -= distance
            at = end
        elif kind == _NAME_DELTA:
            start = _offset(index, pack[at : at + 20])
            at += 20
        data = _inflate(pack[at : at + _MAX_OBJECT])
        if kind not in (_OFFSET_DELTA, _NAME_DELTA):
            for delta in reversed(deltas):
                data = _patch(data, delta)
            return data
        deltas.append(data)
    return b""


def _after_number(data: bytes, at: int) -> int:
    """Where the variable-length number that starts at `at` ends."""
    for end in range(at, at + 10):
        if data[end] < 128:
            return end + 1
    raise ValueError("a number does not end")


def _patch(base: bytes, delta: bytes) -> bytes:
    """Each step inserts bytes of the delta or copies bytes of the base. Only a commit's first lines are wanted."""
    out = bytearray()
    at = _after_number(delta, _after_number(delta, 0))
    while at < min(len(delta), 1 << 16) and len(out) < _MAX_OBJECT:
        step = delta[at]
        at += 1
        if step < 128:
            out += delta[at : at + step]
            at += step
            continue
        fields = bytearray(7)
        for bit in range(7):
            if step >> bit & 1:
                fields[bit] = delta[at]
                at += 1
        offset = int.from_bytes(fields[:4], "little")
        size = int.from_bytes(fields[4:], "little")
        out += base[offset : offset + (size or 1 << 16)]
    return bytes(out)


def _inflate(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, _MAX_OBJECT)
