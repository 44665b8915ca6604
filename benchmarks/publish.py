"""Times `judge publish` on a set of many problems, made by copying the bundled ones.

    python benchmarks/publish.py [--problems N] [--rounds N]

Each copy's visualiser differs by a comment, so that no build and no picture is shared. The yardstick is the start of
a bare interpreter, timed in the same run.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from judge.course.layout import ProblemSet, bundled_root


def make_set(root: Path, count: int, *, pictures: bool) -> None:
    bundled = ProblemSet.at(bundled_root())
    problems = bundled.problems()
    for number in range(count):
        problem = problems[number % len(problems)]
        name = f"{problem.name}{number}"
        folder = shutil.copytree(problem.folder, root / "problems" / name)
        shutil.copytree(bundled.sample_folder(problem.name), root / "testdata" / name / "sample")
        spec = folder / "problem.yaml"
        if not pictures:
            spec.write_text(spec.read_text().replace("\nvisualiser:", "\n# visualiser:"))
        elif problem.visualiser:
            with (folder / problem.visualiser).open("a") as file:
                file.write(f"# {name}\n")


def timed(command: list[str], cache: Path) -> tuple[float, float]:
    """Seconds on the clock, and CPU seconds of the command and the processes that it waited for."""
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, env=os.environ | {"JUDGE_CACHE_DIR": str(cache)}, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--problems", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        make_set(top / "plain", options.problems, pictures=False)
        make_set(top / "drawn", options.problems, pictures=True)
        cases = {"no visualisers": "plain", "visualisers, empty cache": "drawn", "visualisers, again": "drawn"}
        for number in range(options.rounds):
            cache = top / f"cache{number}"
            for label, name in cases.items():
                times["python -c pass"] += [timed([sys.executable, "-c", "pass"], cache) for _ in range(5)]
                publish = ["-C", str(top / name), "publish", "--out", str(top / f"site-{name}{number}")]
                times[label].append(timed([sys.executable, "-m", "judge", *publish], cache))
    yardstick = median(wall for wall, _ in times["python -c pass"])
    print(f"{options.problems} problems, median of {options.rounds}, load {os.getloadavg()[0]:.1f}")
    for label, runs in times.items():
        wall, cpu = (median(column) for column in zip(*runs, strict=True))
        print(f"{label:26}{wall:7.2f} s wall{cpu:7.2f} s CPU{wall / yardstick:7.0f} interpreter starts")


if __name__ == "__main__":
    main()
