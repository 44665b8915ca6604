"""How runs share the machine: a bounded number at a time, on a core of their own, and alone near the time limit."""

import os
import threading
import time
from contextlib import closing, contextmanager, nullcontext

import pytest

from judge.engine import scheduler
from judge.engine.contestant import Contestant
from judge.engine.parallel import as_finished, own_core
from judge.engine.workbench import Machine, Workbench
from judge.languages.catalog import Catalog
from judge.model.program import Program, SourceFile
from judge.model.run import Limits
from judge.model.suite import Rules, Suite

NAP = "import time; print(time.time()); time.sleep({}); print(time.time())"


@pytest.fixture
def bench(shared_cache):
    machine = Machine(cache_dir=shared_cache, search_path=os.environ["PATH"], jobs=2)
    with closing(Workbench(machine, Catalog.load(None), print)) as bench:
        yield bench


def contestant(bench, source, seconds=0.6):
    suite = Suite("p", Rules(limits=Limits(time=seconds)))
    return Contestant(bench, suite, Program("python", (SourceFile("p.py", source.encode()),)))


def span(program):
    """When a program that naps started and ended."""
    return tuple(map(float, program.attempt(b"", b"").output.split()))


def overlap(first, second):
    return first[0] < second[1] and second[0] < first[1]


@contextmanager
def other_runs(bench, *, background):
    """Two threads run a program over and over. Gives the list of their spans."""
    program = contestant(bench, NAP.format(0.05))
    spans, stop = [], threading.Event()

    def keep_running():
        with bench.runner.background() if background else nullcontext():
            while not stop.is_set():
                spans.append(span(program))

    threads = [threading.Thread(target=keep_running) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        while len(spans) < 2:
            time.sleep(0.01)
        yield spans
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@pytest.mark.parametrize(("seconds", "verdict", "reruns"), [(0.1, "AC", 0), (0.65, "TLE", 1), (9, "TLE", 0)])
def test_only_a_near_miss_is_run_again(bench, monkeypatch, seconds, verdict, reruns):
    calls = []
    alone = bench.runner.alone
    monkeypatch.setattr(bench.runner, "alone", lambda *args, **keys: calls.append(1) or alone(*args, **keys))
    program = contestant(bench, f"import time\nwhile time.process_time() < {seconds}: pass")
    assert (program.attempt(b"", b"").ruling.verdict, len(calls)) == (verdict, reruns)


@pytest.mark.parametrize("background", [True, False])
def test_alone_means_that_no_other_run_overlaps(bench, monkeypatch, background):
    """Runs that somebody waits for are held back too, once patience has run out."""
    if not background:
        monkeypatch.setattr(scheduler, "PATIENCE_SECONDS", 0.5)
    program = contestant(bench, NAP.format(0.05))
    with other_runs(bench, background=background) as others:
        ours = bench.runner.alone(lambda: (span(program)[0], span(program)[1]), doubtful=lambda _: True)
    assert not any(overlap(ours, theirs) for theirs in others)


@pytest.mark.parametrize(("doubtful", "runs"), [(True, 2), (False, 1)])
def test_a_second_run_stops_no_submission_and_is_repeated_if_that_matters(bench, doubtful, runs):
    program = contestant(bench, NAP.format(0))
    ours, theirs = [], []

    def second_run():
        ours.append(span(program))
        if not theirs:  # a submission comes in, and is judged to its end while the second run is under way
            newcomer = threading.Thread(target=lambda: theirs.extend(span(program) for _ in range(3)))
            newcomer.start()
            newcomer.join(60)
            assert len(theirs) == 3

    bench.runner.alone(second_run, doubtful=lambda _: doubtful)
    assert len(ours) == runs


def test_no_more_runs_at_a_time_than_jobs(bench):
    program = contestant(bench, NAP.format(0.5), seconds=5)
    spans = [result for _, result in as_finished(lambda _: span(program), range(6), 6)]
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) == 2


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux can choose a core")
def test_programs_follow_their_thread_from_core_to_core(bench, monkeypatch):
    program = contestant(bench, "import os; print(*os.sched_getaffinity(0))")
    allowed = os.sched_getaffinity(0)

    def cores_of_three_runs():  # the first is cold, and the later ones are warm
        return [set(map(int, program.attempt(b"", b"").output.split())) for _ in range(3)]

    monkeypatch.setattr("judge.engine.parallel._CLAIM", f"\0course-judge-test-{os.getpid()}")  # so that cores are free
    with own_core():
        (core,) = os.sched_getaffinity(0)
        assert cores_of_three_runs() == [{core}] * 3
    assert os.sched_getaffinity(0) == allowed
    try:
        for cores in ({min(allowed)}, {max(allowed)}, allowed):
            os.sched_setaffinity(0, cores)
            assert cores_of_three_runs() == [cores] * 3
    finally:
        os.sched_setaffinity(0, allowed)
