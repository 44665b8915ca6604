"""One broken or hostile submission is listed for review, and the rest of the class is read."""

import errno
import io
import os
import stat
import struct
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.files.tree import Refused, open_tree, unpack
from judge.lms.downloads import student_files
from judge.model.errors import InputError
from judge.model.units import MIB
from tests.support.downloads import RIGHT, WRONG, graded, read, reviewed, save, zipped

METHODS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
FLAGS, SIZE = 8, 24  # places in an entry of a zip's directory


def patched(data, place, form, value):
    data = bytearray(data)
    struct.pack_into(form, data, data.rindex(b"PK\1\2") + place, value)
    return bytes(data)


def tarred(name, content=b"", **fields):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        for key, value in ({"size": len(content)} | fields).items():
            setattr(member, key, value)
        archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def nested(depth):
    return zipped({"sum.py": RIGHT} if depth == 1 else {"inner.zip": nested(depth - 1)})


BROKEN = {
    "is damaged": lambda: zipped({"sum.py": RIGHT}, zipfile.ZIP_STORED).replace(b"print", b"prinT"),
    "cut short": lambda: zipped({"sum.py": RIGHT})[:60],
    "not a zip": lambda: b"Rar!\x1a\x07" + bytes(range(256)) * 4,
    "encrypted": lambda: patched(zipped({"sum.py": RIGHT}), FLAGS, "<H", 1),
    "larger than 32 MiB": lambda: patched(zipped({"sum.py": RIGHT}), SIZE, "<I", 2**31),
    "is a link": lambda: zipped({link("sum.py"): "../../s2/sum.py"}),
    "links are not followed": lambda: tarred("sum.py", type=tarfile.SYMTYPE, linkname="../s2/sum.py"),
    "inside 4 others": lambda: nested(5),
    "empty archive": lambda: zipped({}),
    "did not write": lambda: zipped({"check.py": RIGHT, "check_files/problem.json": "{}", ".DS_Store": ""}),
    "more than 20,000 files": lambda: zipped(dict.fromkeys(map(str, range(20_001)), ""), zipfile.ZIP_STORED),
}


@pytest.mark.parametrize("reason", BROKEN)
@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_a_broken_archive_is_unreadable_with_a_reason(tmp_path, name, reason):
    intake = read(save(tmp_path / name, {"s1/work.zip": BROKEN[reason](), "s2/sum.py": RIGHT}), "sum maze")
    assert graded(intake)["s2 sum"] == RIGHT
    assert graded(intake)["s1 sum"] is None
    assert reason in intake.submissions[0].reason
    assert {item.student for item in intake.review} == {"s1"}


def test_archives_within_the_limits_are_read(tmp_path):
    files = {f"s{method}/work.zip": zipped({"sum.py": RIGHT}, method) for method in METHODS}
    files |= {"deep/work.zip": nested(4), "tar/work.tar-1.gz": tarred("./hw/sum.py", RIGHT.encode())}
    intake = read(save(tmp_path / "class.zip", files))
    assert (list(graded(intake).values()), intake.review) == ([RIGHT] * 5, ())


@pytest.mark.parametrize("method", METHODS)
def test_a_bomb_that_understates_its_size_is_not_unpacked(method):
    bomb = patched(zipped({"sum.py": bytes(24 * MIB)}, method), SIZE, "<I", 100)
    tracemalloc.start()
    try:
        with pytest.raises(Refused):
            unpack(bomb, max_entries=10, max_bytes=MIB)[0].read(MIB)
        assert tracemalloc.get_traced_memory()[1] < 12 * MIB  # LZMA's dictionary takes 8
    finally:
        tracemalloc.stop()


def test_a_download_of_nothing_but_nested_archives(tmp_path):
    data = zipped({"sum.py": RIGHT})
    for _ in range(1100):
        data = zipped({"s1.zip": data}, zipfile.ZIP_STORED)
    intake = read(save(tmp_path / "class", {"s1.zip": data}))
    assert graded(intake) == {"s1 sum": None}


def test_clutter_does_not_count_towards_the_limit_of_files(tmp_path):
    files = {f".venv/{number}.py": "" for number in range(20_001)} | {"sum.py": RIGHT}
    intake = read(save(tmp_path / "class", {"s1.zip": zipped(files, zipfile.ZIP_STORED), "s2/sum.py": RIGHT}))
    assert (graded(intake), intake.review) == ({"s1 sum": RIGHT, "s2 sum": RIGHT}, ())


@pytest.mark.parametrize("number", [errno.EACCES, errno.EIO])
@pytest.mark.parametrize(
    ("files", "blocked", "withheld"),
    [
        ({"s.1/sum.py": RIGHT, "s.1/maze.py": RIGHT}, "sum.py", "sum"),
        ({"s.1/sum.py": "import h\nh.f()", "s.1/h.py": ""}, "h.py", "sum maze"),
        ({"s.1/sum.py": RIGHT}, "s.1", "sum maze"),
        ({"s.1.zip": zipped({"sum.py": RIGHT})}, "s.1.zip", "sum maze"),
        ({"s.1/sum.py": RIGHT, "s.1/notes.pdf": ""}, "notes.pdf", ""),
    ],
)
def test_what_this_machine_cannot_read_gets_no_score(tmp_path, monkeypatch, files, blocked, withheld, number):
    def failing(call):  # permissions do not bind root, who may be running the tests
        def attempt(path, *args, **options):
            if str(path).endswith(f"/{blocked}"):
                raise OSError(number, os.strerror(number))
            return call(path, *args, **options)

        return attempt

    path = save(tmp_path / "class", files | {"s2/maze.py": RIGHT})
    monkeypatch.setattr(os, "open", failing(os.open))
    monkeypatch.setattr(os, "scandir", failing(os.scandir))
    intake = read(path, "sum maze")
    assert [each.problem for each in intake.submissions if each.judge_error] == withheld.split()
    assert sum("make it readable" in item.reason for item in intake.review) == len(withheld.split())


def test_a_tar_bomb_is_refused():
    with pytest.raises(Refused, match="unpacks to more than 1 MiB"):
        unpack(tarred("sum.py", bytes(2 * MIB)), max_entries=10, max_bytes=MIB)


def test_one_students_archives_share_an_allowance(tmp_path, monkeypatch):
    monkeypatch.setattr(student_files, "MAX_BYTES", MIB)
    big = zipped({"data.bin": bytes(MIB // 3)}, zipfile.ZIP_STORED)
    files = {f"s1/{n}.zip": big for n in range(4)} | {"s1/sum.py": RIGHT, "s2/work.zip": zipped({"sum.py": RIGHT})}
    intake = read(save(tmp_path / "class.zip", files))
    assert "past the limit of 1 MiB" in reviewed(intake)["s1/3.zip"]
    assert graded(intake) == {"s1 sum": RIGHT, "s2 sum": RIGHT}


def test_paths_cannot_escape_or_reach_another_student(tmp_path):
    bad = ["../sum.py", "/sum.py", "s1/../s2/sum.py", "..\\sum.py", "C:\\sum.py"]
    files = dict.fromkeys(bad, WRONG) | {"s1/work.zip": zipped({"../../s2/sum.py": WRONG}), "s2\\sum.py": RIGHT}
    intake = read(save(tmp_path / "in" / "class.zip", files))
    assert graded(intake) == {"s2 sum": RIGHT}
    assert ["leads out" in item.reason for item in intake.review] == [True] * 6
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["class.zip", "in"]


def test_links_pipes_and_huge_files_on_disk(tmp_path):
    path = save(tmp_path / "class", {"s1/sum.py": RIGHT, "s2/": "", "s3/": "", "s4/sum.py": ""})
    (path / "s2" / "sum.py").symlink_to(path / "s1" / "sum.py")
    os.mkfifo(path / "s3" / "sum.py")
    os.truncate(path / "s4" / "sum.py", 1 << 33)
    (path / "s5").symlink_to(path / "s1")
    (path / "s1" / "loop").symlink_to(path)
    intake = read(path)
    assert graded(intake) == {"s1 sum": RIGHT, "s2 sum": None, "s3 sum": None, "s4 sum": None, "s5 sum": None}
    assert set(reviewed(intake)) == {"s1/loop", "s2/sum.py", "s3/sum.py", "s4/sum.py", "s5"}


@pytest.mark.parametrize(
    ("codec", "name", "option"), [("cp437", "Zoë", None), ("utf-8", "Zoe\u0308", None), ("gbk", "学生", "gbk")]
)
def test_names_in_a_zip_without_the_unicode_flag(tmp_path, codec, name, option):
    raw = name.encode(codec)
    path = tmp_path / "class.zip"
    path.write_bytes(zipped({f"{'Q' * len(raw)}/sum.py": RIGHT}, zipfile.ZIP_STORED).replace(b"Q" * len(raw), raw))
    assert graded(read(path, encoding=option)) == {f"{name} sum": RIGHT}


def test_names_on_disk_that_are_not_utf8(tmp_path):
    intake = read(save(tmp_path / "class", {os.fsdecode(b"Zo\xeb/sum\xff.py"): RIGHT, "Zoë/sum.py": WRONG}))
    assert graded(intake) == {"Zo\\xeb sum": RIGHT, "Zoë sum": WRONG}


@pytest.mark.parametrize("data", [b"", b"text", zipped({"s1/sum.py": RIGHT})[:-10]], ids=["empty", "text", "cut short"])
def test_a_download_that_is_no_zip(tmp_path, data):
    (tmp_path / "class.zip").write_bytes(data)
    with pytest.raises(InputError, match=r"class\.zip: is not a zip file"):
        read(tmp_path / "class.zip")


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_too_many_entries_are_refused(tmp_path, name):
    path = save(tmp_path / name, dict.fromkeys("abcd", ""))
    with pytest.raises(InputError, match="more than 3 files"), open_tree(path, max_entries=3):
        pass


SAMPLES = [*(zipped({"é/sum.py": RIGHT}, method) for method in METHODS), tarred("sum.py", RIGHT.encode())]


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 250), st.integers(0, 255)), max_size=3))
def test_damage_is_refused_or_harmless(sample, changes):
    data = bytearray(sample)
    for place, value in changes:
        data[place % len(data)] = value
    with suppress(Refused):
        for entry in unpack(bytes(data), max_entries=10, max_bytes=MIB):
            assert entry.read(MIB) in (RIGHT.encode(), b"")


PARTS = ["sum", "maze", "sum.py", "Sum-1.py", "main.py", "x.py", "a.zip", "u.h", "sum.c", "sum.pdf", "é \n\x1b", "py"]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join), max_size=6, unique=True))
def test_every_file_is_graded_or_listed(tmp_path_factory, paths):
    files = {f"s1/{path}": f"print({n}) # {n}\n" for n, path in enumerate(paths)}
    download = save(tmp_path_factory.getbasetemp() / "every.zip", files | {"s2/sum.py": RIGHT, "s3/sum.py": RIGHT})
    intake = read(download, "sum maze")
    used = {file.data.decode() for s in intake.submissions if s.program for file in s.program.files}
    listed = "|".join(f"{item.path} {item.reason}" for item in intake.review)
    listed += "|".join(f"{s.path} {guess.what}" for s in intake.submissions for guess in s.guesses)
    assert [path for path, text in files.items() if text not in used and path not in listed] == []
