"""Neither how the judge was started nor how busy its machine is decides a verdict."""

import os
import signal
import subprocess
import sys
import time
import tracemalloc

import pytest

from judge.model.run import Limits
from judge.model.units import MIB
from judge.sandbox.worker import monitor, usage
from judge.sandbox.worker.jail import LimitsLevel
from judge.sandbox.worker.protocol import SandboxJob
from judge.sandbox.worker.start import Launcher
from tests.support.sandbox import PYTHON, python

JUDGE = """
import sys
from pathlib import Path
from judge.model.errors import JudgeError
from judge.sandbox.runner import Sandbox
from tests.support.sandbox import python

with Sandbox(scratch=Path(sys.argv[1])) as sandbox:
    try:
        outcome = sandbox.run(python(sys.argv[2], stdin=bytes(int(sys.argv[3])), files=(("d/f", b""),)))
        print(outcome.status, outcome.exceeded, outcome.stdout[:80].decode().strip())
    except JudgeError as error:
        print(error)
"""
RESERVES = "import mmap; mmap.mmap(-1, 2**30, flags=mmap.MAP_PRIVATE)"
RECURSES = """
import sys
sys.setrecursionlimit(10**6)
def down(n): return n and sum(map(down, [n - 1]))
down(50_000)
"""
NEEDS = [
    ("-v 400000", RESERVES),
    ("-v 1000000", RESERVES),
    ("-d 1000000", RESERVES),
    ("-f 200", "print(' ' * 2**20)"),
    ("-f 200", "import contextlib\nwith contextlib.suppress(OSError): open('f', 'wb', 0).write(bytes(2**20))"),
    ("-n 64", "files = [open('/dev/null') for _ in range(100)]"),
    ("-t 1", "import time\nwhile time.process_time() < 1.3: pass"),
    pytest.param("-s 8192", RECURSES, marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="needs C stack")),
]


def run_after(command, tmp_path, source, stdin_size=0, **options):
    argv = ["bash", "-c", f'{command}; exec "$@"', "-", sys.executable, "-Bc", JUDGE, tmp_path, source, str(stdin_size)]
    return subprocess.run(argv, capture_output=True, text=True, check=True, **options).stdout.strip()


@pytest.mark.parametrize(("limit", "source"), NEEDS)
def test_a_soft_limit_is_lifted_and_a_hard_one_is_named(tmp_path, limit, source):
    assert run_after(f"ulimit -S {limit}", tmp_path, source) == "0 None"
    assert f"`ulimit {limit[:2]}`" in run_after(f"ulimit {limit}", tmp_path, source)


def test_an_input_beyond_the_file_size_limit_names_it(tmp_path):
    assert "`ulimit -f`" in run_after("ulimit -f 200", tmp_path, "", MIB)


def test_limits_that_do_not_bind_change_nothing(tmp_path):
    limits = "ulimit -v 2000000 -s 8192 -f 200 -n 256 -t 100 -u 1000"
    assert run_after(limits, tmp_path, "print(1)") == "0 None 1"
    assert run_after(limits, tmp_path, "1 / 0") == "1 None"


def test_signals_and_umask_are_not_inherited(tmp_path):
    source = """
        import os, signal
        ignored = [int(n) for n in signal.valid_signals() if signal.getsignal(n) == signal.SIG_IGN]
        print(ignored, signal.pthread_sigmask(0, []), os.umask(0), os.stat("d").st_mode, os.stat("d/f").st_mode)
    """

    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])

    odd = run_after("trap '' INT QUIT ALRM USR1 ABRT; umask 077", tmp_path, source, preexec_fn=block)
    assert odd == run_after("umask 022", tmp_path, source)


@pytest.mark.parametrize(("queueing", "expected"), [("worker", "wall"), ("program", None)])
def test_only_the_programs_own_queueing_is_excused(tmp_path, monkeypatch, queueing, expected):
    """Plays a machine on which one of the two spends all its time waiting for a processor."""
    job = SandboxJob(
        argv=(PYTHON, "-Sc", "import time; time.sleep(1.5)"),
        env={},
        submission=True,
        cpu=5.0,
        wall=0.3,
        memory=2**30,
        output=MIB,
        space=MIB,
        stderr_kept=100,
        warm=None,
    )
    level = LimitsLevel(str(tmp_path))
    jail = level.open(job)
    jail.may_fork = False
    with open(os.devnull, "r+b") as null:  # noqa: PTH123
        run = monitor.MonitoredRun(job, jail, null.fileno(), null.fileno(), null.fileno(), Launcher(level, None).start)
        queued = {"worker": "/proc/self", "program": f"/proc/{run.process.pid}/"}[queueing]
        monkeypatch.setattr(usage, "queue_seconds", lambda task: run.elapsed if task.startswith(queued) else 0.0)
        while run.ending is None:
            time.sleep(0.01)
            run.poll()
            if run.ending is None:
                run.reap()
    jail.close()
    assert run.exceeded == expected


@pytest.mark.parametrize("level", ["limits"])
def test_the_judge_copies_neither_input_nor_output(sandbox):
    source = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
    request = python(source, stdin=bytes(20 * MIB), limits=Limits(time=10, output=32 * MIB))
    tracemalloc.start()
    try:
        outcome = sandbox.run(request)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(outcome.stdout) == 20 * MIB
    assert peak < 22 * MIB
