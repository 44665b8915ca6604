"""Times `judge grade` on whole classes, beside a plain serial subprocess loop that does the same runs.

    python benchmarks/classes.py [light] [bundled] [scale] [dask] [busy]

With no names, it runs all five. Tests are generated before the clock starts, the cache of results starts empty,
and counterexamples are off. The loop starts the same interpreter in an empty virtual environment, runs just the
tests that the judge ran, and compares with `==`. On a virtual machine the host may take the processors away, so each
timing is printed with the share of such stolen time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Any

import made_up_classes as made_up

from judge.course.layout import ProblemSet
from judge.engine.contestant import OVERTIME
from judge.engine.parallel import cores

JOBS = "2"


@contextmanager
def reported(what: str) -> Iterator[None]:
    def ticks() -> list[int]:
        return [int(word) for word in Path("/proc/stat").read_text().split()[1:9]]

    before, start = ticks(), time.perf_counter()
    yield
    spent = [now - then for now, then in zip(ticks(), before, strict=True)]
    print(f"    {what}: {time.perf_counter() - start:.1f} s, {spent[7] / sum(spent):.0%} stolen")


class Trial:
    """A set and a class in a folder of their own."""

    def __init__(self, folder: Path, make_set: Callable[[Path], None], make_class: Callable[[Path], None]) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        make_set(self.folder / "set")
        make_class(self.folder / "class")
        self.peak_bytes = 0
        self._judge("setup", "generate")

    def _judge(self, cache: str, *args: str) -> float:
        env = os.environ | {"JUDGE_CACHE_DIR": str(self.folder / cache), "JUDGE_SECRET": "benchmark"}
        command = [sys.executable, "-m", "judge", "-C", "set", *args]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=self.folder, env=env, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"judge {args[0]} failed")
        self.peak_bytes = usage.ru_maxrss * 1024
        return time.perf_counter() - start

    def grade(self, cache: str, *args: str) -> float:
        with reported(cache):
            return self._judge(cache, "grade", "class", "--out", "out", "--no-counterexamples", "--jobs", JOBS, *args)

    def runs(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The student, the problem and the result of each test that the last grading ran."""
        for student in json.loads((self.folder / "out/results.json").read_bytes())["students"]:
            for problem, report in student["problems"].items():
                yield from ((student["id"], problem, test) for test in report["tests"] if test["verdict"] != "SKIPPED")

    def loop(self) -> tuple[float, float]:
        """Its seconds, and how many of them were spent past a time limit, where the judge lets a program run on."""
        venv.create(self.folder / "bare", symlinks=True)
        problem_set = ProblemSet.at(self.folder / "set")
        limits = {problem.name: problem.limits.time for problem in problem_set.problems()}
        runs, passed, overtime = list(self.runs()), 0, 0.0
        start = time.perf_counter()
        for student, problem, test in runs:
            data = problem_set.sample_folder(problem).parent
            stem = (data if test["group"] == "sample" else problem_set.hidden_folder(problem)) / test["name"]
            command = [self.folder / "bare/bin/python", self.folder / f"class/{student}/{problem}.py"]
            began = time.perf_counter()
            with Path(f"{stem}.in").open("rb") as stdin, suppress(subprocess.TimeoutExpired):
                # A timeout makes subprocess poll for the end, with sleeps, so only slow programs are given one.
                timeout = limits[problem] * OVERTIME if test["verdict"] == "TLE" else None
                done = subprocess.run(command, stdin=stdin, capture_output=True, timeout=timeout, check=False)
                passed += done.stdout == Path(f"{stem}.ans").read_bytes()
            overtime += max(0, time.perf_counter() - began - limits[problem])
        print(f"  the loop did {len(runs):,} runs, of which {passed:,} gave the answer's very bytes")
        return time.perf_counter() - start, overtime


def light_trial(folder: Path, students: int, tests: int, limit: str = "1s") -> Trial:
    return Trial(
        folder, lambda root: made_up.light_set(root, tests, limit), lambda work: made_up.light_class(work, students)
    )


def race(trial: Trial) -> float:
    judge = trial.grade("cache")
    with reported("loop"):
        loop, overtime = trial.loop()
    print(f"  judge {judge:.1f} s, loop {loop:.1f} s: {loop / judge:.2f} times as fast")
    print(f"  had the loop stopped slow programs at the limit itself: {(loop - overtime) / judge:.2f} times")
    return judge


def light(folder: Path) -> None:
    print("300 students, a light problem of 30 tests")
    trial = light_trial(folder, 300, 30)
    first = race(trial)
    again = trial.grade("cache")
    print(f"  regrade {again:.2f} s: {again / first:.3f} of the first run")


def bundled(folder: Path) -> None:
    print("30 students, the three bundled problems")
    race(Trial(folder, made_up.bundled_set, lambda work: made_up.bundled_class(work, 30)))


def scale(folder: Path, tests: int) -> None:
    print(f"1,000 and 10,000 students, a light problem of {tests} tests")
    seconds = []
    for students in (1_000, 10_000):
        trial = light_trial(folder, students, tests, "200ms")  # or slow programs would be most of the time
        seconds.append(trial.grade("cache"))
        page = (trial.folder / "out/index.html").stat().st_size
        print(f"  {students:,}: {seconds[-1]:.1f} s, {trial.peak_bytes / 1e6:.0f} MB, overview {page / 1e6:.1f} MB")
    print(f"  {seconds[1] / seconds[0]:.2f} times as long")


@contextmanager
def background(*command: str | Path, **env: str) -> Iterator[None]:
    with subprocess.Popen(command, env=os.environ | env, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def dask(folder: Path) -> None:
    from distributed import Client

    print("100 students, a light problem of 30 tests, on two local Dask workers")
    trial = light_trial(folder, 100, 30)
    command, loopback = (sys.executable, "-m", "dask"), ("--host", "127.0.0.1", "--no-dashboard")
    ratios = []
    for number in range(3):
        local = trial.grade(f"local{number}")
        file = trial.folder / f"scheduler{number}.json"
        options = ("--scheduler-file", file, "--dashboard-address", "127.0.0.1:0", *loopback)
        with ExitStack() as stack:
            stack.enter_context(background(*command, "scheduler", "--port", "0", *options))
            for name in ("one", "two"):
                worker = (*command, "worker", "--nthreads", "1", "--no-nanny", *options)
                stack.enter_context(background(*worker, JUDGE_CACHE_DIR=str(trial.folder / f"{name}{number}")))
            with Client(scheduler_file=str(file)) as client:
                client.wait_for_workers(2, timeout=60)
                address = client.scheduler.address
            ratios.append(trial.grade(f"dask{number}", "--scheduler", address) / local)
    print(f"  Dask takes {median(ratios):.2f} times as long as --jobs 2, the median of three pairs")


def busy(folder: Path) -> None:
    print("20 students, the light problem, graded ten times beside a busy process on each core")
    trial = light_trial(folder, 20, 6)
    for share in (50, 80):  # of the time limit, spent on the first group's tests
        burn = f"import time\nwhile sum(values) < 501 and time.process_time() < {share / 100}: pass\n"
        source = f"input()\nvalues = list(map(int, input().split()))\n{burn}print(sum(values))\n"
        (trial.folder / f"class/near{share}").mkdir()
        (trial.folder / f"class/near{share}/total.py").write_text(source)

    def verdicts(cache: str) -> set[tuple[str, str, str]]:
        trial.grade(cache)
        return {(student, test["name"], test["verdict"]) for student, _, test in trial.runs()}

    quiet = verdicts("quiet")
    with ExitStack() as stack:
        for _ in range(cores()):
            spin = "import time\nend = time.monotonic() + 1800\nwhile time.monotonic() < end: pass"
            stack.enter_context(background(sys.executable, "-c", spin))
        changed = sum(len(quiet - verdicts(f"busy{number}")) for number in range(10))
    print(f"  {changed} of {10 * len(quiet):,} verdicts differ from those of a quiet machine")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--scale-tests", type=int, default=3, metavar="N", help="tests for each student in `scale`")
    options = parser.parse_args()
    parts: dict[str, Callable[[Path], None]] = {
        "light": light,
        "bundled": bundled,
        "scale": lambda folder: scale(folder, options.scale_tests),
        "dask": dask,
        "busy": busy,
    }
    if unknown := set(options.names) - parts.keys():
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for name in options.names or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
