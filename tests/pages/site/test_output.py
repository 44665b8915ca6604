"""The output folder: what is replaced, what is removed, and what is never touched."""

import errno
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from judge.model.errors import InputError
from judge.service.sitefolder import MANIFEST, write_site

FIRST = {"index.html": b"one", "old.html": b"old", "files/old/a.svg": b"a"}
SECOND = {"index.html": b"two", "new.html": b"new", "files/new/a.svg": b"a"}


def write(files, out):
    """Returns the warnings."""
    warnings = []
    write_site(files, out, warnings.append)
    return warnings


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pages(folder):
    return {name: data for name, data in tree(folder).items() if name != MANIFEST}


@pytest.fixture
def out(tmp_path):
    write(FIRST, tmp_path / "site")
    return tmp_path / "site"


def test_a_renamed_problem_loses_its_page_and_other_files_stay(judge, course, tmp_path):
    out = tmp_path / "site"
    course.write(out / "CNAME", "mine")
    assert judge("-C", course.root, "publish", "--out", out, status=0).stdout.startswith("Published 1 problem")
    course.write(out / "downloads/notes.txt", "mine")
    for folder in ("problems", "testdata"):
        (course.root / folder / "sum").rename(course.root / folder / "add")
    judge("-C", course.root, "publish", "--out", out, status=0)
    assert not list(out.rglob("*sum*"))
    assert {"CNAME", "downloads/notes.txt", "add.html"} < set(tree(out))


def test_the_same_sources_give_the_same_bytes_and_need_no_secret(judge, full_site, course, tmp_path):
    copy = shutil.copytree(course.root, tmp_path / "elsewhere", copy_function=shutil.copy)
    before = tree(copy)
    judge("-C", course.root, "publish", "--out", "a", env={"PYTHONHASHSEED": 1}, status=0)
    env = {"PYTHONHASHSEED": 2, "TZ": "Asia/Tokyo", "JUDGE_SECRET": None, "JUDGE_CACHE_DIR": tmp_path / "empty"}
    judge("-C", copy, "publish", "--out", "b", env=env, status=0)
    assert tree(tmp_path / "a") == tree(tmp_path / "b")
    assert tree(copy) == before


def test_a_mistake_leaves_the_earlier_site_whole(judge, course, out):
    before = tree(out)
    course.write("problems/sum/statement.md", "Text\n\n$\\oops$\n")
    assert "statement.md:3: bad formula" in judge("-C", course.root, "publish", "--out", out, status=2).stderr
    assert tree(out) == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--out", "."], "is the problem set itself"),
        (["--out", "problems/sum/site"], "lies in the problem set's problems/ folder"),
        (["--out", "reference/sum.py"], "is not a folder"),
        (["--out", "site", "--drafts"], "drafts are never written"),
        ([], "give --out DIR"),
    ],
)
def test_a_bad_destination_is_refused(judge, course, args, message):
    before = tree(course.root)
    assert message in judge("publish", *args, cwd=course.root, status=2).stderr
    assert tree(course.root) == before


def test_stale_files_and_their_folders_go(out):
    assert write(SECOND, out) == []
    assert pages(out) == SECOND
    assert not (out / "files/old").exists()


def test_an_unchanged_file_is_not_written_again(out):
    before = (out / "old.html").stat().st_ino
    write(FIRST | {"index.html": b"two"}, out)
    assert (out / "old.html").stat().st_ino == before


def test_a_file_can_become_a_folder_and_back(out):
    for files in ({"files/old": b"file"}, FIRST):
        write(files, out)
        assert pages(out) == files


def test_a_stale_file_that_somebody_changed_stays(out):
    (out / "old.html").write_text("mine now")
    for _ in range(3):
        (warning,) = write(SECOND, out)
        assert warning.file == str(out / "old.html")
    assert pages(out) == SECOND | {"old.html": b"mine now"}
    (out / "old.html").unlink()
    assert write(SECOND, out) == []


@pytest.mark.parametrize("name", ["new.html", "files/new", "new.html/inside.txt"])
def test_a_file_of_the_user_s_is_never_replaced(out, course, name):
    course.write(out / name, "mine")
    before = tree(out)
    with pytest.raises(InputError, match="is in the way, and the judge did not make it"):
        write(SECOND, out)
    assert tree(out) == before


@pytest.mark.parametrize(("name", "target"), [("new.html", "mine/a.svg"), ("files/new", "mine"), ("new.html", "no")])
def test_nothing_is_written_through_a_link(out, course, tmp_path, name, target):
    course.write(tmp_path / "mine/a.svg", "mine")
    (out / name).symlink_to(tmp_path / target)
    before = tree(tmp_path)
    with pytest.raises(InputError, match="is a link"):
        write(SECOND, out)
    assert tree(tmp_path) == before


def test_nothing_outside_is_removed_whatever_the_manifest_says(out, course, tmp_path):
    mine = course.write(tmp_path / "mine/a.svg", "a")
    (out / "link").symlink_to(mine.parent)
    files = {name: [hashlib.sha256(b"a").hexdigest()] for name in ("../mine/a.svg", str(mine), "link/a.svg")}
    (out / MANIFEST).write_text(json.dumps({"format": 1, "files": files}))
    write(FIRST, out)
    assert mine.exists()


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "a newer course-judge"), ("{", "is damaged")])
def test_a_manifest_that_we_cannot_read_is_refused(out, text, message):
    (out / MANIFEST).write_text(text)
    with pytest.raises(InputError, match=message):
        write(SECOND, out)
    assert pages(out) == FIRST


def failing_second(method):
    calls = []

    def fail(path, argument):
        calls.extend([path] if path.name.isdigit() else [])
        if len(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return method(path, argument)

    return fail


def test_a_full_disk_leaves_the_earlier_site_whole(out, monkeypatch):
    before = tree(out)
    monkeypatch.setattr(Path, "write_bytes", failing_second(Path.write_bytes))
    with pytest.raises(OSError, match="No space"):
        write(SECOND, out)
    assert tree(out) == before


def test_after_a_stop_between_renames_our_files_are_still_known(out, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "replace", failing_second(Path.replace))
        write(SECOND, out)
    write({"other.html": b""}, out)
    assert pages(out) == {"other.html": b""}
