"""The cache's size limit, and what it must never drop."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from judge.files import quota
from judge.files.cache import Cache
from judge.model.units import KIB

LIMIT = 200 * KIB
HOLDER = """
import pathlib, sys
from judge.files.cache import Cache
cache = Cache(pathlib.Path(sys.argv[1]), print, int(sys.argv[2]))
cache.hold(cache, [sys.argv[3]])
print(flush=True)
input()
"""


class Owner(list):
    """It cannot be hashed."""


def opened(folder, limit=LIMIT):
    return Cache(folder, pytest.fail, limit)


def size(folder):
    return sum(path.stat().st_size for name in ("blobs", "records") for path in (folder / name).iterdir())


def flood(cache):
    for _ in range(30):
        cache.put_record(os.urandom(8).hex(), bytes(15 * KIB))


def old_blob(cache, folder, data=b"old"):
    name = cache.put_blob(data)
    os.utime(folder / "blobs" / name, (0, 0))
    return name


def test_the_limit_holds_in_one_long_process(tmp_path, monkeypatch):
    monkeypatch.setattr(quota, "BLOB_GRACE_SECONDS", 0)
    cache = opened(tmp_path)
    for number in range(50):
        cache.put_blob(os.urandom(15 * KIB))
        cache.put_record(str(number), bytes(15 * KIB))
        assert size(tmp_path) <= LIMIT
    assert size(tmp_path) > LIMIT // 2


def test_the_limit_holds_across_many_short_judges(tmp_path):
    for _ in range(50):
        name = opened(tmp_path).put_blob(os.urandom(40 * KIB))
    assert LIMIT // 2 < size(tmp_path) < 3 * LIMIT  # blobs from the same tick of the clock may stay
    assert opened(tmp_path).has_blob(name)
    assert len(list((tmp_path / "holds").iterdir())) == 1


def test_what_was_used_longest_ago_goes_first(tmp_path):
    cache = opened(tmp_path)
    for age, key in enumerate(("second", "first", "read again"), 1):
        cache.put_record(key, bytes(50 * KIB))
        os.utime(tmp_path / "records" / key, (100 - age, 100 - age))
    cache.record("read again", bytes)
    cache.put_record("new", bytes(50 * KIB))
    assert sorted(path.name for path in (tmp_path / "records").iterdir()) == ["new", "read again", "second"]


@pytest.mark.parametrize("usage", [None, b"", b"{"])
def test_a_lower_limit_applies_whatever_is_known_of_the_size(tmp_path, usage):
    flood(opened(tmp_path, 100 * LIMIT))
    if usage is not None:
        (tmp_path / "usage.json").write_bytes(usage)
    opened(tmp_path).put_record("one more", 1)
    assert size(tmp_path) <= LIMIT


def test_the_folder_is_seldom_walked(tmp_path, monkeypatch):
    opened(tmp_path).put_record("first", 1)
    walks = []
    entries = quota.Quota._entries
    monkeypatch.setattr(quota.Quota, "_entries", lambda self: walks.append(1) or entries(self))
    cache = opened(tmp_path)
    cache.put_record("second", 2)
    assert not walks
    for number in range(100):  # twice the limit, and none of it can be dropped
        cache.put_blob(bytes([number]))
    assert 0 < len(walks) < 15


def test_a_blob_stays_while_any_owner_lives(tmp_path):
    cache, owners = opened(tmp_path), [Owner(), Owner()]
    name = old_blob(cache, tmp_path)
    cache.hold(owners[0], [name, *map(str, range(100))])
    cache.hold(owners[1], [name])
    del cache
    for stays in (True, True, False):
        os.utime(tmp_path / "blobs" / name, (0, 0))
        flood(opened(tmp_path))
        assert (tmp_path / "blobs" / name).exists() == stays
        del owners[-1:]


def test_a_hold_binds_other_processes_and_dies_with_its_own(tmp_path):
    cache = opened(tmp_path)
    name = old_blob(cache, tmp_path)
    argv = [sys.executable, "-c", HOLDER, tmp_path, str(LIMIT), name]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"\n"
        flood(cache)
        holder.kill()
    os.utime(tmp_path / "blobs" / name, (0, 0))
    flood(cache)
    assert not cache.has_blob(name)


def test_blobs_that_are_not_yet_held_stay(tmp_path):
    cache = opened(tmp_path)
    put_again, asked_for = old_blob(cache, tmp_path, b"a"), old_blob(cache, tmp_path, b"b")
    assert cache.put_blob(b"a") == put_again and cache.has_blob(asked_for)
    names = [cache.put_blob(os.urandom(50 * KIB)) for _ in range(10)]
    flood(opened(tmp_path))
    assert all(map(cache.has_blob, [put_again, asked_for, *names]))


def test_a_blob_that_is_used_during_the_walk_stays(tmp_path, monkeypatch):
    cache = opened(tmp_path)
    name = old_blob(cache, tmp_path)
    entries = quota.Quota._entries

    def walk(self):
        yield from entries(self)
        assert cache.has_blob(name)

    monkeypatch.setattr(quota.Quota, "_entries", walk)
    flood(opened(tmp_path))
    assert cache.blob(name) == b"old"


def test_holds_take_no_open_files_and_leave_nothing_behind(tmp_path):
    cache = opened(tmp_path)
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    owners = [Owner() for _ in range(500)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda owner: cache.hold(owner, ["a"]), owners))
    assert len(os.listdir("/dev/fd")) <= before  # noqa: PTH208
    owners.clear()
    assert len(list((tmp_path / "holds").iterdir())) == 1
