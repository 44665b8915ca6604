"""Reads commits and trees from the files of a .git folder, since running git would obey the student's configuration.

A student made these files, so all reading draws on one allowance. The formats are those of gitformat-pack(5).
"""

import re
import struct
import zlib
from bisect import bisect_left
from datetime import datetime, timedelta, timezone

from msgspec import Struct

from judge.files.tree import Refused, TreeEntry
from judge.model.units import KIB, MIB

# All that reading a missing, damaged or oversized repository raises.
UNREADABLE = (Refused, LookupError, ValueError, OverflowError, OSError, zlib.error, struct.error)

_MAX_FILE = 64 * MIB
_MAX_OBJECT = MIB
_MAX_PACKS = 60
_ALLOWANCE = 256 * MIB  # in bytes read; slower work counts as so many bytes:
_STEP_COST = 4 * KIB
_INFLATED_BYTE_COST = 4
_DELTA_BYTE_COST = 64
_TREE_ENTRY_COST = 64
_OFFSET_DELTA, _NAME_DELTA = 6, 7
_NAMES_START = 8 + 256 * 4  # in a pack's index


class Commit(Struct, frozen=True):
    tree: bytes
    parents: list[bytes]
    written: datetime  # the author's time, which amending and rebasing keep
    time: datetime  # the committer's


class GitEntry(Struct, frozen=True):
    """A file, folder or submodule in a commit."""

    hash: bytes
    is_folder: bool


class Repository:
    """Its methods raise one of UNREADABLE where they cannot answer."""

    def __init__(self, folder: TreeEntry) -> None:
        self._files = {entry.path: entry for entry in folder.closed()} if folder.closed else {}
        self._indexes = [path for path in self._files if path.endswith(".idx")][:_MAX_PACKS]
        self._allowance = _ALLOWANCE
        self._contents: dict[str, bytes] = {}
        self._unpacked: dict[tuple[str, int], bytes] = {}  # by index and offset
        self._commits: dict[bytes, Commit] = {}
        self._trees: dict[bytes, dict[str, GitEntry]] = {}

    def head(self) -> Commit:
        """The commit that is checked out."""
        head = self._read("HEAD").decode().strip()
        branch = head.removeprefix("ref: ")
        if branch == head:
            name = head
        elif branch in self._files:
            name = self._read(branch).decode()
        else:
            lines = (line.partition(" ") for line in self._files["packed-refs"].read(MIB).decode().splitlines())
            name = {ref: target for target, _, ref in lines}[branch]
        return self.commit(bytes.fromhex(name))

    def commit(self, name: bytes) -> Commit:
        self._spend(_STEP_COST // 8)  # also when it is known, since forged commits can form a ring
        if name not in self._commits:
            self._commits[name] = _parse_commit(self._object(name))
        return self._commits[name]

    def tree(self, name: bytes) -> dict[str, GitEntry]:
        self._spend(_STEP_COST // 8)
        if name not in self._trees:
            self._trees[name] = _parse_tree(self._object(name), len(name))
        self._spend(len(self._trees[name]) * _TREE_ENTRY_COST)
        return self._trees[name]

    def content(self, name: bytes) -> bytes:
        """That of a committed file."""
        return self._object(name)

    def _spend(self, cost: int) -> None:
        self._allowance -= cost
        if self._allowance < 0:
            raise Refused("has too large a history")

    def _read(self, path: str) -> bytes:
        if path not in self._contents:
            self._spend(self._files[path].size)
            self._contents[path] = self._files[path].read(_MAX_FILE)
        return self._contents[path]

    def _object(self, name: bytes) -> bytes:
        loose = f"objects/{name[:1].hex()}/{name[1:].hex()}"
        if loose in self._files:
            return self._inflate(self._read(loose), 0).partition(b"\0")[2]
        for index in self._indexes:
            self._spend(_STEP_COST // 8)
            if offset := _offset(self._read(index), name):
                return self._packed(index, offset, len(name))
        raise LookupError(name)

    def _packed(self, index: str, start: int, hash_size: int) -> bytes:
        """The object at `start` in a pack, where it may be stored as a chain of deltas to other objects."""
        pack = self._read(index.removesuffix("idx") + "pack")
        deltas = []
        while (index, start) not in self._unpacked:
            kind = (pack[start] >> 4) & 7
            at = _after_number(pack, start)
            if kind == _OFFSET_DELTA:
                end = _after_number(pack, at)
                base = start - _distance(pack[at:end])
            elif kind == _NAME_DELTA:
                end = at + hash_size
                base = _offset(self._read(index), pack[at:end])
            else:
                self._unpacked[index, start] = self._inflate(pack, at)
                break
            deltas.append((start, self._inflate(pack, end)))
            start = base
        data = self._unpacked[index, start]
        for offset, delta in reversed(deltas):
            self._spend(len(delta) * _DELTA_BYTE_COST)
            data = _patch(data, delta)
            self._spend(len(data) * _INFLATED_BYTE_COST)
            self._unpacked[index, offset] = data
        return data

    def _inflate(self, data: bytes, at: int) -> bytes:
        inflater = zlib.decompressobj()
        out = bytearray()
        while not inflater.eof:
            self._spend(_STEP_COST)
            chunk = data[at : at + _STEP_COST]
            at += _STEP_COST
            out += inflater.decompress(chunk, _MAX_OBJECT + 1)
            if not chunk or len(out) > _MAX_OBJECT:
                raise ValueError("an object is cut short, or too large")
        self._spend(len(out) * _INFLATED_BYTE_COST)
        return bytes(out)


def _parse_commit(data: bytes) -> Commit:
    fields: dict[bytes, list[bytes]] = {}
    for line in data[: 64 * KIB].partition(b"\n\n")[0].split(b"\n", 100):
        key, _, value = line.partition(b" ")
        fields.setdefault(key, []).append(value)
    return Commit(
        tree=bytes.fromhex(fields[b"tree"][0].decode()),
        parents=[bytes.fromhex(parent.decode()) for parent in fields.get(b"parent", [])],
        written=_signature_time(fields[b"author"][0]),
        time=_signature_time(fields[b"committer"][0]),
    )


def _signature_time(signature: bytes) -> datetime:
    """The time in "NAME <ADDRESS> 1772485500 -0330"."""
    _, seconds, zone = signature.rsplit(b" ", 2)
    offset = timedelta(hours=int(zone[1:3]), minutes=int(zone[3:]))
    return datetime.fromtimestamp(int(seconds), timezone(-offset if zone.startswith(b"-") else offset))


def _parse_tree(data: bytes, hash_size: int) -> dict[str, GitEntry]:
    pattern = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % hash_size, re.DOTALL)
    entries = {}
    at = 0
    while at < len(data):
        found = pattern.match(data, at)
        if not found:
            raise ValueError("a tree is damaged")
        entries[found[2].decode(errors="backslashreplace")] = GitEntry(found[3], found[1].lstrip(b"0") == b"40000")
        at = found.end()
    return entries


def _offset(index: bytes, name: bytes) -> int:
    """Where an object lies in a pack, or 0. The index holds counts, then sorted names, checksums and offsets."""
    count: int = struct.unpack_from(">I", index, _NAMES_START - 4)[0]

    def name_at(number: int) -> bytes:
        start = _NAMES_START + number * len(name)
        return index[start : start + len(name)]

    number = bisect_left(range(count), name, key=name_at)
    if number == count or name_at(number) != name:
        return 0
    place = _NAMES_START + count * (len(name) + 4) + number * 4
    return int.from_bytes(index[place : place + 4])


def _after_number(data: bytes, at: int) -> int:
    """Where the variable-length number that starts at `at` ends."""
    for end in range(at, at + 10):
        if data[end] < 128:
            return end + 1
    raise ValueError("a number does not end")


def _distance(number: bytes) -> int:
    """How far before a delta its base lies."""
    distance = -1
    for byte in number:
        distance = ((distance + 1) << 7) | (byte & 127)
    return distance


def _patch(base: bytes, delta: bytes) -> bytes:
    """Each step inserts bytes of the delta or copies bytes of the base."""
    out = bytearray()
    at = _after_number(delta, _after_number(delta, 0))
    while at < len(delta):
        if len(out) > _MAX_OBJECT:
            raise ValueError("an object is too large")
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
