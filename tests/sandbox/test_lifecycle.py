"""Whatever ends a worker or the judge, no student is blamed and nothing is left."""

import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from judge.model.errors import JudgeError
from judge.sandbox.runner import Sandbox
from tests.support.sandbox import eventually, named, python

# It ends when its test makes the file, and at the latest after a minute.
WAITER = """
    import os, sys, time
    for _ in range(3000):
        if os.path.exists(sys.argv[1]):
            sys.exit(print('done'))
        time.sleep(0.02)
"""


def waiter(tmp_path):
    (tmp_path / "signals").mkdir()
    return python(WAITER, tmp_path / "signals/go", readable=[tmp_path / "signals"])


def running(tmp_path, but=()):
    return eventually(lambda: [process for process in named(tmp_path / "signals") if process not in but])[0]


def test_threads_share_a_sandbox(own_sandbox):
    with ThreadPoolExecutor(3) as threads:
        outcomes = list(threads.map(lambda n: own_sandbox.run(python("print(input())", stdin=b"%d" % n)), range(9)))
    assert [int(outcome.stdout) for outcome in outcomes] == list(range(9))


def test_runs_leak_no_descriptors(own_sandbox, tmp_path):
    def work():
        own_sandbox.run(python("", files=(("a", b""),), collect=("a",)))
        own_sandbox.interact(python(""), python(""))

    def count():
        return psutil.Process().num_fds(), sum(process.num_fds() for process in named(tmp_path / "scratch"))

    work()
    own_sandbox.run(python(""))
    judges, workers = count()  # the worker may still be closing the few of the last run
    for _ in range(8):
        work()
    assert count()[0] <= judges
    eventually(lambda: count()[1] <= workers, seconds=10)


def test_the_run_of_a_killed_worker_is_tried_again(own_sandbox, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(own_sandbox.run, waiter(tmp_path))
        first = running(tmp_path)
        first.parent().kill()
        running(tmp_path, but=[first])
        assert not first.is_running()
        (tmp_path / "signals/go").touch()
        assert (result.result().ok, result.result().stdout) == (True, b"done\n")
    assert len(list((tmp_path / "scratch").iterdir())) == 1


def test_a_program_that_is_told_to_stop_from_outside_is_not_blamed(own_sandbox, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(own_sandbox.run, waiter(tmp_path))
        first = running(tmp_path)
        first.terminate()
        running(tmp_path, but=[first])
        (tmp_path / "signals/go").touch()
        assert (result.result().ok, result.result().stdout) == (True, b"done\n")
    assert own_sandbox.run(python("raise SystemExit(143)")).status == 143


def test_workers_that_keep_dying_are_our_failure(own_sandbox, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(own_sandbox.run, waiter(tmp_path))
        killed = []
        for _ in range(3):
            killed.append(running(tmp_path, but=killed))
            killed[-1].parent().kill()
        with pytest.raises(JudgeError, match="worker process was killed"):
            result.result()
    assert own_sandbox.run(python("")).ok


def test_closing_ends_the_runs_under_way(own_sandbox, tmp_path):
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(own_sandbox.run, waiter(tmp_path))
        running(tmp_path)
        own_sandbox.close()
        with pytest.raises(JudgeError, match="stopped"):
            result.result()
    assert named(tmp_path) == []
    assert list((tmp_path / "scratch").iterdir()) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_judge(level, sandbox, ending, judge, course, tmp_path):
    """The signal goes to the judge's process group, as a terminal sends it, while a warm run is under way."""
    course.spec('limits: {time: 40s}\ngroups: [{name: a, points: 1, tests: [{input: "9 9\\n"}]}]')
    source = "import time\nif input() != '2 3':\n    open('litter', 'w')\n    time.sleep(50)\nprint(5)\n"
    path = course.write(tmp_path / "sum.py", source)
    cache = tmp_path / "cache"
    options = {"env": {"JUDGE_CACHE_DIR": cache}, "start_new_session": True}
    with judge.start("--isolation", level, "-C", course.root, "run", "sum", path, **options) as process:
        try:
            eventually(lambda: any(_has_littered(child) for child in named(cache)))
            os.killpg(process.pid, ending)
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, output) == (130 if ending == signal.SIGINT else -9, "")
    eventually(lambda: not named(cache), seconds=0 if ending == signal.SIGINT else 30)
    assert list((cache / "scratch").iterdir()) == []


def _has_littered(process):
    return os.access(f"/proc/{process.pid}/cwd/litter", os.F_OK)


def test_old_folders_are_swept(tmp_path):
    for name in ("worker-old/run", "worker-dead/run", "worker-recent/run", "other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "worker-dead/lock").touch()
    for name in ("worker-old", "worker-dead", "other"):
        os.utime(tmp_path / name, (0, 0))
    with Sandbox(scratch=tmp_path) as sandbox:
        assert sandbox.run(python("")).ok
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "worker-recent"]


def test_the_folder_of_a_live_worker_is_kept_however_old(own_sandbox, tmp_path):
    (folder,) = (tmp_path / "scratch").iterdir()
    os.utime(folder, (0, 0))
    with Sandbox(scratch=tmp_path / "scratch", isolation=own_sandbox.isolation) as newcomer:
        assert newcomer.run(python("")).ok
    assert own_sandbox.run(python("")).ok
    assert list((tmp_path / "scratch").iterdir()) == [folder]


def test_only_so_many_workers_are_kept_idle(tmp_path):
    request = waiter(tmp_path)
    with Sandbox(scratch=tmp_path / "scratch", max_idle=2) as sandbox, ThreadPoolExecutor(4) as threads:
        results = [threads.submit(sandbox.run, request) for _ in range(4)]
        eventually(lambda: len(named(tmp_path / "signals")) == 4)
        (tmp_path / "signals/go").touch()
        assert all(result.result().ok for result in results)
        assert len(list((tmp_path / "scratch").iterdir())) == 2


def test_idle_workers_end_and_busy_ones_do_not(tmp_path):
    with Sandbox(scratch=tmp_path / "scratch", idle_seconds=0.05) as sandbox:
        for _ in range(2):
            assert sandbox.run(python("import time; time.sleep(0.2)")).ok
            eventually(lambda: not named(tmp_path) and not list((tmp_path / "scratch").iterdir()), seconds=20)


def test_the_judges_own_file_size_limit_is_our_failure(judge, course):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    assert judge.run(course, "print('x' * 2**21)", preexec_fn=limit)["verdict"] == "JE"


FULL_DISK = """
import sys
from pathlib import Path
from judge.model.errors import JudgeError
from judge.model.run import Isolation
from judge.sandbox.runner import Sandbox
from tests.support.sandbox import python

with Sandbox(scratch=Path(sys.argv[1]), isolation=Isolation(sys.argv[2])) as sandbox:
    for size in (1, 3 << 20, 1):
        try:
            print(sandbox.run(python(f"with open('out', 'w') as out: out.write('x' * {size})")).status)
        except JudgeError as error:
            print(error)
"""


@pytest.mark.needs("unshare", "mount")
@pytest.mark.parametrize("level", ["landlock", "limits"])
def test_a_full_disk_is_our_failure(level, sandbox, tmp_path, pytestconfig):
    private = ["unshare", "--user", "--map-root-user", "--mount", "--propagation", "private"]
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    script = 'mount -t tmpfs -o size=2m small "$1" && exec "$0" -c "$3" "$1" "$2"'
    command = [*private, "sh", "-c", script, sys.executable, tmp_path, level, FULL_DISK]
    before, full, after = subprocess.check_output(command, text=True, cwd=pytestconfig.rootpath).splitlines()
    assert (before, after) == ("0", "0")
    assert full.endswith("is full; free some space")
