"""The time of the work in a clone."""

import os
import subprocess
import zlib
from datetime import UTC, datetime

import pytest

from judge.grading.lateness import late_penalty
from judge.model.policy import Late, Period, Policy
from tests.support.downloads import RIGHT, WRONG, read, save, zipped

pytestmark = pytest.mark.needs("git")
POLICY = Policy(due=datetime(2026, 3, 5, 23, tzinfo=UTC), late=Late(10, Period(days=1), 100))


class Clone:
    def __init__(self, path, *options):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "-b", "main", *options)

    def git(self, *args, day=1):
        date = f"2026-03-{day:02}T12:00:00+0000"
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date}
        command = ["git", "-c", "user.name=s1", "-c", "user.email=s1@example.edu", *map(str, args)]
        return subprocess.run(command, cwd=self.path, env=env, check=True, capture_output=True, text=True).stdout

    def commit(self, day, files, *options):
        save(self.path, files)
        self.git("add", "-A")
        self.git("commit", "-m", "Work", *options, day=day)


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "class/s1")


def dated(clone):
    """The day of the only submission, and what the teacher is told about it."""
    (work,) = read(clone.path.parent).submissions
    return work.time.day, " ".join(guess.what for guess in late_penalty(POLICY, work, []).guesses)


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
@pytest.mark.parametrize("packing", [None, "true", "false"], ids=["loose", "offset deltas", "name deltas"])
def test_each_problem_is_dated_by_its_own_files(tmp_path, hashes, packing):
    clone = Clone(tmp_path / "class/s1", f"--object-format={hashes}")
    notes = {f"notes{number}.md": str(number) for number in range(30)}
    clone.commit(1, {"src/sum.py": "import helper\n" + RIGHT, "src/helper.py": "A = 1\n", "maze.py": WRONG} | notes)
    clone.commit(2, {"src/helper.py": "A = 2\n"})
    clone.commit(7, {"maze.py": RIGHT})
    clone.commit(9, {"README.md": "Done."})
    if packing:
        clone.git("-c", f"repack.useDeltaBaseOffset={packing}", "gc", "--prune=now")
        assert "chain length" in clone.git("verify-pack", "-s", *clone.path.glob(".git/objects/pack/*.idx"))
    submissions = read(tmp_path / "class", "sum maze").submissions
    assert {work.problem: (work.time.day, work.guesses) for work in submissions} == {"sum": (2, ()), "maze": (7, ())}


def test_a_merge_changes_nothing_by_itself(clone):
    clone.commit(1, {"sum.py": WRONG})
    clone.git("switch", "-c", "work")
    clone.commit(3, {"sum.py": RIGHT})
    clone.git("switch", "main")
    clone.commit(8, {"README.md": "Done."})
    clone.git("merge", "work", "-m", "Merge", day=9)
    assert dated(clone) == (3, "")


@pytest.mark.parametrize(("day", "told"), [(4, False), (9, True)])
def test_a_rename_is_followed_and_told_if_late(clone, day, told):
    clone.commit(2, {"draft.py": RIGHT})
    clone.git("mv", "draft.py", "sum.py")
    clone.commit(day, {})
    found, doubt = dated(clone)
    assert (found, "renamed" in doubt) == (2, told)


@pytest.mark.parametrize(("day", "told"), [(4, False), (9, True)])
def test_a_shallow_clone_is_told_if_late(tmp_path, clone, day, told):
    clone.commit(2, {"sum.py": RIGHT})
    clone.commit(day, {"README.md": "Done."})
    clone.git("clone", "--depth=1", clone.path.as_uri(), tmp_path / "shallow/s1")
    clone.path = tmp_path / "shallow/s1"
    found, doubt = dated(clone)
    assert (found, "shallow" in doubt) == (day, told)


def test_an_amended_commit_is_told(clone):
    clone.commit(2, {"sum.py": RIGHT})
    clone.commit(9, {"README.md": "Done."}, "--amend")
    found, doubt = dated(clone)
    assert found == 9 and "amended" in doubt


def test_uncommitted_changes_are_told_but_line_ends_are_none(clone):
    clone.commit(2, {"sum.py": "print(1)\n"})
    (clone.path / "sum.py").write_bytes(b"print(1)\r\n")
    assert dated(clone) == (2, "")
    (clone.path / "sum.py").write_text(RIGHT)
    assert "in no commit" in dated(clone)[1]


def test_a_committed_archive_dates_what_it_holds(clone):
    clone.commit(2, {"work.zip": zipped({"sum.py": RIGHT})})
    clone.commit(9, {"README.md": "Done."})
    assert dated(clone) == (2, "")


def test_a_history_without_an_end_is_given_up(clone):
    clone.commit(9, {"sum.py": RIGHT})
    head = clone.git("rev-parse", "HEAD").strip()
    ring = clone.git("cat-file", "commit", head).replace("\nauthor", f"\nparent {head}\nauthor")
    stored = clone.path / ".git/objects" / head[:2] / head[2:]
    stored.unlink()
    stored.write_bytes(zlib.compress(f"commit {len(ring)}\0{ring}".encode()))
    assert "damaged" in dated(clone)[1]


def test_a_late_readme_costs_nothing(room):
    for student, day in (("s001", 2), ("s002", 6)):
        clone = Clone(room.work / student)
        clone.commit(day, {"sum.py": "print(sum(map(int, input().split())))\n"})
        clone.commit(12, {"README.md": "Done."})
    (clone.path / "sum.py").write_text("print(sum(map(int, input().split())) + 0)\n")
    room.grade()
    assert room.results()["review"] == []
    room.course.write("policy.yaml", "due: 2026-03-05\nzone: UTC\nlate: {penalty: 10%}\n")
    room.grade()
    assert room.totals() == {"s001": "100", "s002": "90"}
    assert [item["student"] for item in room.results()["review"]] == ["s002"]
