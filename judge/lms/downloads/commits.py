"""The time of a clone's last commit, read from Git's files. Running git would obey the student's configuration."""

import re
import struct
import zlib
from datetime import datetime, timedelta, timezone

from judge.files.tree import MIB, Entry, Refused

_MAX_FILE = 64 * MIB
_MAX_OBJECT = MIB
_LONGEST_CHAIN = 60
_MAX_PACKS = 60
_OFFSET_DELTA, _NAME_DELTA = 6, 7
_COMMITTER = re.compile(rb"\ncommitter [^\n]* (\d+) ([-+])(\d\d)(\d\d)\n")


def last_commit_time(git_folder: Entry) -> datetime | None:
    """None if there is no commit, or if the folder is not as Git leaves it."""
    try:
        files = {entry.path: entry for entry in git_folder.closed()} if git_folder.closed else {}
        if found := _COMMITTER.search(_object(files, _head(files))):
            offset = timedelta(hours=int(found[3]), minutes=int(found[4]))
            return datetime.fromtimestamp(int(found[1]), timezone(-offset if found[2] == b"-" else offset))
    except (Refused, LookupError, ValueError, OverflowError, OSError, zlib.error, struct.error):
        pass
    return None


def _head(files: dict[str, Entry]) -> str:
    head = files["HEAD"].read(MIB).decode().strip()
    if not head.startswith("ref: "):
        return head
    branch = head.removeprefix("ref: ")
    if branch in files:
        return files[branch].read(MIB).decode().strip()
    lines = (line.partition(" ") for line in files["packed-refs"].read(MIB).decode().splitlines())
    return {name: target for target, _, name in lines}[branch]


def _object(files: dict[str, Entry], name: str) -> bytes:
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
    names = 8 + 256 * 4
    count: int = struct.unpack_from(">I", index, names - 4)[0]
    at = index.find(name, names, names + count * len(name))
    if at < 0:
        return 0
    place = names + count * (len(name) + 4) + (at - names) // len(name) * 4
    return int.from_bytes(index[place : place + 4])


def _packed(pack: bytes, index: bytes, start: int) -> bytes:
    deltas: list[bytes] = []
    for _ in range(_LONGEST_CHAIN):
        kind, at = pack[start] >> 4 & 7, _after_number(pack, start)
        if kind == _OFFSET_DELTA:
            distance, end = -1, _after_number(pack, at)
            for byte in pack[at:end]:
                distance = (distance + 1) << 7 | byte & 127
            start, at = start - distance, end
        elif kind == _NAME_DELTA:
            start, at = _offset(index, pack[at : at + 20]), at + 20
        data = _inflate(pack[at : at + _MAX_OBJECT])
        if kind not in (_OFFSET_DELTA, _NAME_DELTA):
            for delta in reversed(deltas):
                data = _patch(data, delta)
            return data
        deltas.append(data)
    return b""


def _after_number(data: bytes, at: int) -> int:
    for end in range(at, at + 10):
        if data[end] < 128:
            return end + 1
    raise ValueError("a number does not end")


def _patch(base: bytes, delta: bytes) -> bytes:
    """Each step inserts bytes of the delta or copies bytes of the base. Only a commit's first lines are wanted."""
    out = bytearray()
    at = _after_number(delta, _after_number(delta, 0))
    while at < min(len(delta), 1 << 16) and len(out) < _MAX_OBJECT:
        step, at = delta[at], at + 1
        if step < 128:
            out += delta[at : at + step]
            at += step
            continue
        fields = bytearray(7)
        for bit in range(7):
            if step >> bit & 1:
                fields[bit], at = delta[at], at + 1
        offset, size = int.from_bytes(fields[:4], "little"), int.from_bytes(fields[4:], "little")
        out += base[offset : offset + (size or 1 << 16)]
    return bytes(out)


def _inflate(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, _MAX_OBJECT)
