"""How runs share the machine: on a core of their own, and alone when a result is near the time limit."""

import os
import threading
import time

import pytest

from judge.engine.contestant import Contestant
from judge.engine.pinning import own_core
from judge.engine.workbench import Machine, Workbench
from judge.languages.catalog import Catalog
from judge.model.problem import Problem
from judge.model.program import Program, SourceFile
from judge.model.run import Limits
from judge.model.suite import Suite


@pytest.fixture
def bench(shared_cache):
    bench = Workbench(Machine(cache_dir=shared_cache, search_path=os.environ["PATH"]), Catalog.load(None), print)
    yield bench
    bench.close()


def contestant(bench, source, tmp_path):
    problem = Problem(name="p", folder=tmp_path, groups=(), limits=Limits(time=0.6))
    return Contestant(bench, Suite(problem, ()), Program("python", (SourceFile("p.py", source.encode()),)))


@pytest.mark.parametrize(("seconds", "verdict", "reruns"), [(0.1, "AC", 0), (0.65, "TLE", 1), (9, "TLE", 0)])
def test_only_a_near_miss_is_run_again(bench, tmp_path, monkeypatch, seconds, verdict, reruns):
    calls = []
    alone = bench.runner.alone
    monkeypatch.setattr(bench.runner, "alone", lambda: calls.append(1) or alone())
    program = contestant(bench, f"import time\nwhile time.process_time() < {seconds}: pass", tmp_path)
    assert (program.attempt(b"", b"").ruling.verdict, len(calls)) == (verdict, reruns)


def test_alone_means_that_no_other_run_overlaps(bench, tmp_path):
    program = contestant(bench, "import time; print(time.time()); time.sleep(0.05); print(time.time())", tmp_path)
    others, stop = [], threading.Event()

    def span():
        return tuple(map(float, program.attempt(b"", b"").output.split()))

    def keep_running():
        while not stop.is_set():
            others.append(span())

    threads = [threading.Thread(target=keep_running) for _ in range(2)]
    for thread in threads:
        thread.start()
    while len(others) < 2:
        time.sleep(0.01)
    with bench.runner.alone():
        start, _ = span()
        _, end = span()
    stop.set()
    for thread in threads:
        thread.join()
    assert all(theirs[1] < start or end < theirs[0] for theirs in others)


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux can choose a core")
def test_programs_follow_their_thread_from_core_to_core(bench, tmp_path):
    program = contestant(bench, "import os; print(*os.sched_getaffinity(0))", tmp_path)
    allowed = os.sched_getaffinity(0)

    def cores_of_three_runs():  # the first is cold, and the later ones are warm
        return [set(map(int, program.attempt(b"", b"").output.split())) for _ in range(3)]

    with own_core():  # it gets none if other judges hold them all
        assert cores_of_three_runs() == [os.sched_getaffinity(0)] * 3
    assert os.sched_getaffinity(0) == allowed
    try:
        for cores in ({min(allowed)}, {max(allowed)}, allowed):
            os.sched_setaffinity(0, cores)
            assert cores_of_three_runs() == [cores] * 3
    finally:
        os.sched_setaffinity(0, allowed)
