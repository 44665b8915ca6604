"""A result near the time limit is run again, alone."""

import os
import threading
import time

import pytest

from judge.engine.contestant import Contestant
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
