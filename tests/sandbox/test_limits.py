"""The facts that the sandbox reports, at each level."""

import os
import subprocess
import sys

import pytest
from msgspec.structs import replace

from judge.model.errors import JudgeError
from judge.model.run import STDERR_KEPT, Limits, Profile, RunRequest
from judge.model.units import MIB
from judge.sandbox.runner import Sandbox
from judge.sandbox.worker import usage
from tests.support.sandbox import eventually, named, python

C_PROGRAM = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int down(long n) { volatile char frame[1024]; frame[0] = n ? down(n - 1) : 0; return frame[0]; }
void *fill(void *_) { usleep(20000); char *p = malloc(100 << 20); memset(p, 1, 100 << 20); sleep(20); return p; }
void *rest(void *_) { sleep(20); return 0; }
int main(int argc, char **argv) {
    pthread_t thread;
    int made = 0;
    switch (argv[1][0]) {
    case 'r': return down(atol(argv[2]));
    case 'h': pthread_create(&thread, 0, fill, 0); pthread_exit(0);
    case 't':
        while (made < atoi(argv[2]) && !pthread_create(&thread, 0, rest, 0)) made++;
        if (made > 256) sleep(20);
        return printf("%d", made) < 0;
    case 'p': for (long n = 0; n < 100000000; n++) puts("more");
    }
}
"""


@pytest.fixture(scope="module")
def c_program(tmp_path_factory):
    path = tmp_path_factory.mktemp("c") / "program"
    subprocess.run(["gcc", "-xc", "-", "-pthread", "-o", path], input=C_PROGRAM.encode(), check=True)

    def request(*args, memory=64 * MIB):
        limits = Limits(time=5, memory=memory)
        return RunRequest(argv=(str(path), *args), profile=Profile.SUBMISSION, limits=limits, readable=(str(path),))

    return request


@pytest.mark.needs("gcc")
def test_recursion_may_use_the_memory_limit_and_no_more(sandbox, c_program):
    deep = sandbox.run(c_program("recurse", "40000"))
    assert deep.ok
    assert 39 * MIB < deep.memory_bytes < 50 * MIB
    assert sandbox.run(c_program("recurse", "900000")).exceeded == "memory"


@pytest.mark.needs("gcc")
def test_memory_counts_after_the_first_thread_has_ended(sandbox, c_program):
    assert sandbox.run(c_program("hide")).exceeded == "memory"


@pytest.mark.needs("gcc")
def test_threads_work_but_are_bounded(sandbox, c_program):
    assert sandbox.run(c_program("threads", "100", memory=1024 * MIB)).stdout == b"100"
    flood = sandbox.run(c_program("threads", "600"))
    assert flood.exceeded == "memory" or int(flood.stdout) < 256


@pytest.mark.needs("gcc")
def test_endless_output_is_cut_at_the_limit(sandbox, c_program):
    outcome = sandbox.run(c_program("print"))
    assert (outcome.exceeded, len(outcome.stdout)) == ("output", 8 * MIB)


@pytest.mark.needs("gcc")
def test_neither_the_judges_memory_nor_the_workers_is_charged(own_sandbox, c_program):
    ballast = b"x" * (100 * MIB)
    outcome = own_sandbox.run(replace(c_program("recurse", "1"), stdin=ballast))
    assert outcome.ok
    assert outcome.memory_bytes < 20 * MIB
    assert own_sandbox.run(c_program("recurse", "1", memory=4 * MIB)).ok


@pytest.mark.parametrize(("size", "exceeded"), [(1000, None), (1001, "output")])
@pytest.mark.parametrize("target", ["1", "'out'"])
def test_the_output_limit_is_exact(sandbox, target, size, exceeded):
    source = f"with open({target}, 'w') as out: out.write('x' * {size})"
    assert sandbox.run(python(source, limits=Limits(10, output=1000), collect=("out",))).exceeded == exceeded


def test_scratch_files_may_be_larger_than_the_output(sandbox):
    assert sandbox.run(python("open('scratch', 'w').write('x' * 2**20)", limits=Limits(10, output=10))).ok


def test_much_stderr_is_cut_and_not_punished(sandbox):
    outcome = sandbox.run(python("import os\nfor text in b'start', b'x' * 20_000_000, b'end': os.write(2, text)"))
    assert outcome.ok
    assert len(outcome.stderr) == STDERR_KEPT
    assert outcome.stderr.startswith(b"startx")
    assert outcome.stderr.endswith(b"xend")


def test_a_limit_that_is_passed_between_two_polls_is_reported(sandbox):
    request = RunRequest(argv=("true",), profile=Profile.SUBMISSION, limits=Limits(time=1e-6))
    assert sandbox.run(request).exceeded == "cpu"


def test_a_program_that_stops_itself_meets_the_wall_limit(sandbox):
    assert sandbox.run(python("import os; os.kill(os.getpid(), 19)", limits=Limits(0.2))).exceeded == "wall"


def test_waiting_for_a_processor_is_not_wall_time(tmp_path):
    """The program gets about a tenth of a core, so it is on the clock for longer than its wall limit."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spin = "import time\nwhile time.process_time() < {}: pass"
    rivals = []
    try:
        with Sandbox(scratch=tmp_path) as pinned:
            assert pinned.isolation
            command = [sys.executable, "-S", "-c", spin.format(0.3)]
            rivals += [subprocess.Popen(command, start_new_session=True) for _ in range(9)]
            outcome = pinned.run(python(spin.format(0.15) + "\ntime.sleep(0.8)", limits=Limits(0.2)))
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert outcome.ok
    assert outcome.wall_seconds > Limits(0.2).wall


CHILDREN = """
    import os, sys, time
    for _ in range(3):
        if not os.fork():
            if not os.fork():
                {}
                time.sleep(20)
            os._exit(0)
    time.sleep({})
"""


@pytest.mark.parametrize(
    ("work", "limit"), [("while time.process_time() < 0.2: pass", "cpu"), ("x = b'x' * (30 << 20)", "memory")]
)
def test_a_trusted_programs_orphans_count(sandbox, work, limit):
    limits = Limits(time=0.4 if limit == "cpu" else 10, memory=80 * MIB)
    assert sandbox.run(python(CHILDREN.format(work, 20), profile=Profile.TRUSTED, limits=limits)).exceeded == limit


def test_no_process_outlives_its_run(sandbox, tmp_path):
    detach = "import ctypes; ctypes.CDLL(None).setsid(); os.write(1, b'x')"
    wait = "0)\n    while os.fstat(1).st_size < 3: time.sleep(0.01"
    outcome = sandbox.run(python(CHILDREN.format(detach, wait), tmp_path, profile=Profile.TRUSTED))
    assert (outcome.ok, outcome.stdout) == (True, b"xxx")
    assert named(tmp_path) == []


def test_a_flood_of_processes_is_bounded(sandbox, tmp_path):
    source = "for n in $(seq 300); do sleep 20 & done; wait"
    limits = Limits(time=20, memory=2048 * MIB)
    outcome = sandbox.run(RunRequest(argv=("sh", "-c", source, str(tmp_path)), profile=Profile.BUILD, limits=limits))
    assert outcome.exceeded == "memory" or b"fork" in outcome.stderr
    assert named(tmp_path) == []


def test_a_program_that_cannot_start_is_our_failure(sandbox):
    with pytest.raises(JudgeError, match=r"cannot start /no/such/tool.*No such file"):
        sandbox.run(RunRequest(argv=("/no/such/tool",), profile=Profile.BUILD, limits=Limits()))
    assert sandbox.run(python("raise SystemExit(127)")).status == 127


@pytest.mark.needs("ps")
def test_ps_serves_where_there_is_no_proc():
    source = "import time; x = b'x' * (30 << 20); print(flush=True); time.sleep(60)"
    with subprocess.Popen(
        [sys.executable, "-S", "-c", source], stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        try:
            child.stdout.readline()
            eventually(lambda: not usage.measure_group(child.pid).runnable)
            by_ps, by_proc = usage.measure_group(child.pid), usage.measure([child.pid])
        finally:
            child.kill()
    assert by_ps.tasks == 1
    assert by_ps.resident == pytest.approx(by_proc.resident, rel=0.1)
