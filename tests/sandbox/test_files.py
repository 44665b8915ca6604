"""Files in, files out, and which paths are visible."""

import os
import tempfile
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from judge.model.errors import JudgeError
from judge.model.run import Isolation, Profile
from judge.sandbox.runner import Sandbox
from judge.sandbox.visible_paths import VisiblePaths
from tests.support.sandbox import ISOLATING, PYTHON, python

READ_EACH = """
    import sys
    for path in sys.argv[1:]:
        try:
            print(open(path).read() or 'no')
        except OSError:
            print('no')
"""


def write(path, text="yes"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_files_go_in_and_come_back(sandbox):
    source = """
        import os, shutil
        os.makedirs('feedback/deep')
        for name in 'top.txt', 'feedback/deep/a.txt', 'other.bin':
            shutil.copyfile('data/in [1]', name)
    """
    files = (("data/in [1]", b"\xff\0"), ("feedback/", b""))
    outcome = sandbox.run(python(source, files=files, collect=("**/*.txt", "data/in [1]", "absent")))
    assert outcome.files == dict.fromkeys(["data/in [1]", "feedback/deep/a.txt", "top.txt"], b"\xff\0")


def test_a_star_does_not_cross_folders(sandbox):
    files = (("a.o", b"1"), ("in/b.o", b"2"), ("in/deep/c.o", b"3"))
    assert sorted(sandbox.run(python("", files=files, collect=("*.o", "in/*"))).files) == ["a.o", "in/b.o"]


def test_collecting_follows_no_link_and_opens_no_fifo(sandbox, tmp_path):
    secret = write(tmp_path / "private/out")
    source = """
        import contextlib, os, sys
        os.symlink(sys.argv[1], 'out')
        os.symlink(os.path.dirname(sys.argv[1]), 'folder')
        with contextlib.suppress(OSError):
            os.mkfifo('fifo')
    """
    outcome = sandbox.run(python(source, secret, collect=("out", "folder/out", "**")))
    assert (outcome.ok, outcome.files) == (True, {})
    assert secret.exists()


@pytest.mark.parametrize("name", ["../out", "/out", "a/../../out"])
def test_a_file_name_cannot_leave_the_folder(sandbox, name):
    with pytest.raises(JudgeError, match="leads out"):
        sandbox.run(python("", files=((name, b""),)))


def test_a_deep_and_locked_folder_is_removed(own_sandbox, tmp_path):
    source = """
        import os
        os.mkdir('locked', 0o300)
        open('locked/file', 'w').close()
        for _ in range(1100):
            os.mkdir('deep')
            os.chdir('deep')
    """
    own_sandbox.run(python(source, collect=("**",)))
    own_sandbox.close()
    assert list((tmp_path / "scratch").iterdir()) == []


def test_the_problems_programs_can_copy_files_and_start_processes(sandbox):
    source = "import shutil, subprocess; shutil.copy2('a', 'b'); subprocess.run(['cat', 'b'], check=True)"
    assert sandbox.run(python(source, files=(("a", b"5"),), profile=Profile.TRUSTED)).stdout == b"5"


@pytest.mark.parametrize("level", ISOLATING)
@pytest.mark.parametrize("profile", Profile)
def test_the_deepest_named_path_decides(level, sandbox, profile, tmp_path):
    prefix = tmp_path / "prefix with space"
    expected = {
        "lib/python3.11/os.py": "yes",
        "lib/python3.11/site-packages/judge/_bundled/reference/sum.py": "no",
        "lib/python3.11/site-packages/numpy/__init__.py": "yes",
        "lib/python3/dist-packages/other.py": "no",
        "share/set/testdata/secret.key": "no",
        "share/set/cache/mine/program": "yes",
        "share/set/cache/theirs/program": "no",
        "share/roster.csv": "no",
        "share/manual": "yes",
        "../beside": "no",
    }
    paths = [write(prefix / name) for name in expected]
    readable = [prefix, prefix / "lib/python3.11/site-packages/numpy", prefix / "share/set/cache/mine"]
    hidden = [prefix / "share/set", prefix / "share/roster.csv", prefix / "share/out"]
    with Sandbox(scratch=tmp_path / "scratch", isolation=Isolation(level), hidden=hidden) as own:
        outcome = own.run(python(READ_EACH, *paths, readable=readable, profile=profile))
        assert dict(zip(expected, outcome.stdout.decode().split(), strict=True)) == expected
        made_later = write(prefix / "share/out/grades.csv")
        assert own.run(python(READ_EACH, made_later, readable=readable, profile=profile)).stdout == b"no\n"


@pytest.mark.parametrize("level", ISOLATING)
@pytest.mark.parametrize("warm", [False, True])
def test_a_running_sandbox_hides_further_paths(own_sandbox, warm, tmp_path):
    shared = tmp_path / "shared"
    paths = [write(shared / name) for name in ("class/s001.py", "roster.csv", "manual")]
    script = write(shared / "main.py", textwrap.dedent(READ_EACH))
    (tmp_path / "link").symlink_to(shared / "class")
    request = replace(
        python("", readable=[shared]), argv=(PYTHON, *map(str, [script, *paths])), warm=warm, repeated=True
    )
    before = own_sandbox.run(request)
    own_sandbox.hide([tmp_path / "link"])
    own_sandbox.hide([shared / "roster.csv"])
    after = own_sandbox.run(request)
    assert (before.warm, before.stdout) == (warm, b"yes\nyes\nyes\n")
    assert (after.warm, after.stdout) == (warm, b"no\nno\nyes\n")


@pytest.mark.parametrize("level", ISOLATING)
@pytest.mark.parametrize("profile", [Profile.BUILD, Profile.TRUSTED])
def test_builds_and_the_problems_programs_are_isolated_too(sandbox, profile, tmp_path):
    seen = write(tmp_path / "seen")
    for deed in ("open(sys.argv[1], 'a')", "open(sys.argv[1] + '2', 'w')", "socket.socket()", "os.kill(PID, 0)"):
        source = "import os, socket, sys; " + deed.replace("PID", str(os.getpid()))
        assert b"Error: [Errno" in sandbox.run(python(source, seen, readable=[tmp_path], profile=profile)).stderr


def test_links_on_the_way_to_a_readable_path_work(sandbox, tmp_path):
    write(tmp_path / "versions/3/bin/tool")
    (tmp_path / "versions/latest").symlink_to("../versions/3")
    (tmp_path / "current").symlink_to(tmp_path / "versions/latest")
    path = tmp_path / "current/bin/tool"
    assert sandbox.run(python(READ_EACH, path, readable=[path.parent])).stdout == b"yes\n"


def test_a_readable_folder_that_was_replaced_is_seen_anew(sandbox, tmp_path):
    for text in ("first", "second"):
        write(tmp_path / "new/file", text).parent.rename(tmp_path / "build")
        outcome = sandbox.run(python(READ_EACH, tmp_path / "build/file", readable=[tmp_path / "build"]))
        assert outcome.stdout.decode().strip() == text
        (tmp_path / "build/file").unlink()
        (tmp_path / "build").rmdir()


def test_more_programs_than_are_kept_take_turns(sandbox, tmp_path):
    files = [write(tmp_path / str(number) / "file", str(number)) for number in range(10)]
    for path in files + files[:2]:
        request = replace(python("", readable=[path.parent]), argv=("cat", str(path)))
        assert sandbox.run(request).stdout.decode() == path.parent.name


FOLDERS = ["a", "a/b", "a/b/c", "a/b-c", "a b", "ab"]


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from(FOLDERS), st.booleans()))
def test_the_plan_keeps_the_meaning_of_what_was_named(named):
    def shown(path, rules):
        above = [other for other in rules if path.is_relative_to(other)]
        return bool(above) and rules[max(above, key=lambda other: len(other.parts))]

    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        for folder in FOLDERS:
            (root / folder).mkdir()
        wanted = {root / folder: seen for folder, seen in named.items()}
        visible_paths = VisiblePaths(path for path in wanted if not wanted[path])
        paths, _ = visible_paths.of(tuple(str(path) for path in wanted if wanted[path]))
        planned = {Path(path): seen for path, seen, _ in paths}
        assert [shown(root / folder, planned) for folder in FOLDERS] == [shown(root / f, wanted) for f in FOLDERS]
