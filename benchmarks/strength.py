"""Measures the bundled tests' strength, and what stress, mutate and counterexamples cost.

    python benchmarks/strength.py [secrets] [stress] [mutate] [feedback] [--problem NAME]...

With no names, it runs all four, on a copy of the bundled set. It ends with status 1 if a target is missed.
Each time is that of the whole command. CPU time includes the programs that the command ran.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import made_up_classes as made_up

from judge.course.layout import ProblemSet
from judge.engine.parallel import cores

SECRETS = ("one", "two", "three", "four", "five")
ROUNDS = 3
EXAMPLE_CLASS = Path(__file__).resolve().parent.parent / "examples/class"


class Done(NamedTuple):
    status: int
    output: str
    wall: float
    cpu: float


def judge(root: Path, *args: str | Path, secret: str = SECRETS[0], cache: str = "cache") -> Done:
    env = os.environ | {"JUDGE_CACHE_DIR": str(root.parent / cache), "JUDGE_SECRET": secret}
    start, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "judge", "-C", str(root), *map(str, args)]
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(f"judge {args[0]} ended with status {done.returncode}\n{done.stdout}")
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    return Done(done.returncode, done.stdout, time.perf_counter() - start, cpu)


def secrets(root: Path, names: list[str]) -> bool:
    met = True
    for secret in SECRETS:
        done = judge(root, "verify", *names, secret=secret)
        print(f"secret {secret}:", "; ".join(line for line in done.output.split("\n") if line.split(":")[0] in names))
        met &= done.status == 0
    return met


def stress(root: Path, names: list[str]) -> bool:
    """The targets are for all the solutions together, since a format can rule out 40 bytes for most of its faults."""
    runs: dict[str, Done] = {}
    for name in names:
        solutions = sorted((root / "problems" / name).glob("solutions/WA/*"))
        own = {f"{name}/{path.name}": judge(root, "stress", name, path, "--json") for path in solutions}
        _report_stress(name, own)
        runs |= own
    return _report_stress("all", runs)


def _report_stress(title: str, runs: dict[str, Done]) -> bool:
    sizes = [len(json.loads(done.output)["input"].encode()) for done in runs.values() if done.status]
    wall, cpu = median(done.wall for done in runs.values()), median(done.cpu for done in runs.values())
    longest = max(done.wall for done in runs.values())
    missed = ", ".join(file for file, done in runs.items() if not done.status) or "none"
    print(
        f"{title}: found {len(sizes)} of {len(runs)} (missed: {missed}); size median {median(sizes)} B, "
        f"largest {max(sizes)} B; median {wall:.1f} s ({cpu:.1f} s CPU), longest {longest:.1f} s"
    )
    return len(sizes) >= 0.9 * len(runs) and median(sizes) <= 40 and wall < 5


def mutate(root: Path, names: list[str]) -> bool:
    met = True
    for name in names:
        judge(root, "generate", name)
        done = judge(root, "mutate", name, "--json")
        found = json.loads(done.output)
        holes = sum(survivor["input"] is not None for survivor in found["survivors"])
        print(
            f"{name}: {found['mutants']} mutants, {found['killed']} killed ({found['timed_out']} by time), "
            f"{len(found['survivors'])} survivors, {holes} holes; {done.wall:.0f} s ({done.cpu:.0f} s CPU)"
        )
        met &= found["mutants"] >= 30 and not holes and done.wall < 120
    return met


def feedback(root: Path, names: list[str]) -> bool:
    folder = root.parent
    made_up.bundled_class(folder / "twenty", 20)
    made_up.light_set(folder / "light", 30)
    made_up.light_class(folder / "hundred", 100)
    chosen = [word for name in names for word in ("--problem", name)]
    return all(
        [
            _added_time("examples/class", root, EXAMPLE_CLASS, *chosen),
            _added_time("20 students with the example solutions", root, folder / "twenty", *chosen),
            _added_time("100 students on a list's sum", folder / "light", folder / "hundred"),
        ]
    )


def _added_time(title: str, root: Path, students: Path, *args: str) -> bool:
    """Each grading starts from an empty cache, with the tests already generated."""
    out = root.parent / "out"

    def grade(*flags: str) -> Done:
        shutil.rmtree(root.parent / "empty", ignore_errors=True)
        shutil.rmtree(out, ignore_errors=True)
        return judge(root, "grade", students, "--out", out, *args, *flags, cache="empty")

    judge(root, "generate")
    pairs = [(grade("--no-counterexamples"), grade()) for _ in range(ROUNDS)]
    wall, cpu = median(on.wall / off.wall for off, on in pairs), median(on.cpu / off.cpu for off, on in pairs)
    graded = json.loads((out / "results.json").read_bytes())["students"]
    owed = [
        student["marks"][name]
        for student in graded
        for name, report in student["problems"].items()
        if report["verdict"] in ("WA", "PE", "RE")
        and all(test["verdict"] == "AC" for test in report["tests"] if test["group"] == "sample")
    ]
    given = sum(mark["counterexample"] is not None for mark in owed)
    print(
        f"{title}: {median(off.wall for off, _ in pairs):.1f} s without counterexamples; with them {wall:.2f} times "
        f"that ({cpu:.2f} in CPU time); {given} of {len(owed)} programs got one"
    )
    return wall <= 1.5


PARTS: dict[str, Callable[[Path, list[str]], bool]] = {f.__name__: f for f in (secrets, stress, mutate, feedback)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--problem", action="append")
    args = parser.parse_args()
    if unknown := set(args.parts) - PARTS.keys():
        parser.error(f"unknown part {min(unknown)}; choose from {', '.join(PARTS)}")
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "set"
        made_up.bundled_set(root)
        for part in args.parts or PARTS:
            print(f"== {part} ({cores()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
            if not PARTS[part](root, args.problem or ProblemSet.at(root).names()):
                missed.append(part)
    sys.exit(f"missed a target: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
