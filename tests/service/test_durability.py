"""After any mishap the same command goes on, and ends with the grades of an undisturbed run."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.classroom import RIGHT, is_gone, stored_results, wait_until


def programs_run(summary):
    return int(re.search(r"(\d+) run,", summary)[1])


def leftovers(*folders):
    found = [path for folder in folders for path in folder.rglob(".judge-partial-*")]
    return found + [path for folder in folders for path in folder.glob("scratch/*")]


@pytest.mark.parametrize("level", [None, "limits"])
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_judge_goes_on_where_it_stopped(room, cache, tmp_path, blow, level):
    expected = room.fill(12)
    temp = tmp_path / "temp"
    temp.mkdir()
    env = {"TMPDIR": temp, "JUDGE_ISOLATION": level}
    with room.start("--allow-unisolated", "--jobs", "2", env=env, start_new_session=True) as process:
        wait_until(lambda: stored_results(cache) >= 3)
        started = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group, which here is one that we made.
        (os.killpg if blow == signal.SIGINT else os.kill)(process.pid, blow)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == (130 if blow == signal.SIGINT else -9) and "Traceback" not in errors
    assert started and wait_until(lambda: all(map(is_gone, started)), 20)
    assert not room.out.exists() and not list(temp.iterdir())

    assert 0 < programs_run(room.grade("--allow-unisolated", env=env).stdout) <= 9
    assert room.totals() == expected and not leftovers(cache, room.out)


def test_killed_sandbox_workers_cost_nobody_a_point(room, cache):
    expected = room.fill(12)
    with room.start("--jobs", "2") as process:
        wait_until(lambda: stored_results(cache) >= 2)
        workers = psutil.Process(process.pid).children()
        for worker in workers:
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()
        process.communicate(timeout=120)
    assert workers and process.returncode == 0
    assert room.totals() == expected and not leftovers(cache)


@pytest.mark.needs("unshare", "mount")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
@pytest.mark.parametrize("full", ["cache", "out"])
def test_a_full_disk_loses_nothing(room, cache, tmp_path, full):
    expected = room.fill(8, pause=0)
    disk, real_out = tmp_path / "disk", room.out
    disk.mkdir()
    room.out = disk / "out"
    env = room.judge.env | ({"JUDGE_CACHE_DIR": str(disk / "cache")} if full == "cache" else {})
    grade = shlex.join([sys.executable, "-m", "judge", *map(str, room.arguments())])
    script = f"""
        mount -t tmpfs -o size={"200k" if full == "cache" else "40k"} small disk
        {grade} 2> first.txt; echo "status $?" >> first.txt
        cp -r disk first
        mount -o remount,size=50m disk
        {grade} > second.txt && cp -r disk/out {real_out}
    """
    private = ["unshare", "--mount", "--propagation", "private"]
    subprocess.run([*private, "sh", "-c", script], cwd=tmp_path, env=env, check=True, timeout=120)
    first = (tmp_path / "first.txt").read_text()
    assert "No space left" in first and first.endswith("status 3\n") and "Traceback" not in first
    pages = [page.read_text() for page in (tmp_path / "first").rglob("*.html")]
    assert bool(pages) == (full == "out")  # a full cache stops the grading before any page is written
    assert all("</html>" in page for page in pages)
    assert not leftovers(tmp_path / "first")
    room.out = real_out
    assert room.totals() == expected and programs_run((tmp_path / "second.txt").read_text()) < 8


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: bytes(b ^ 1 for b in data)])
def test_a_damaged_cache_is_rebuilt(room, cache, damage):
    expected = room.fill(3, pause=0)
    room.grade()
    for path in cache.rglob("*"):
        if path.is_file() and not path.is_symlink():
            data = damage(path.read_bytes())
            path.unlink()
            path.write_bytes(data)
    assert "damaged" in room.grade().stderr
    assert room.totals() == expected
    assert room.grade().stderr == ""


@pytest.mark.parametrize("name", ["out/results.json", "out/overrides.yaml", "cache/cache.json"])
def test_a_newer_format_is_refused_and_left_alone(room, tmp_path, name):
    room.hand_in(s001=RIGHT)
    newer = room.course.write(tmp_path / name, '{"format": 2, "novelty": true}')
    assert "newer course-judge" in room.grade(status=2).stderr
    assert newer.read_text() == '{"format": 2, "novelty": true}'
