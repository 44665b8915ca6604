"""Times `judge run` beside a bare subprocess loop, bubblewrap and `oj test`, on one core.

    python benchmarks/runs.py [--rounds N] [--oj PYTHON] [--cpu]

The cost of one more test is the time of a whole command on many tests, less its time on few, divided by the difference.
Each round runs every contender in turn, and a ratio is the median of the rounds' ratios. `--oj` names an interpreter
that has online-judge-tools installed. A peer that is absent is left out. The exit status is 1 if a target is missed.
"""

import argparse
import os
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import msgspec

from judge.compare.modes import compare
from judge.model.problem import Spec
from judge.model.report import Verdict

FEW = 10
MANY = {"Python": 90, "C": 410}
SOURCES = {
    "Python": ("sum.py", "a, b = map(int, input().split())\nprint(a + b)\n"),
    "C": (
        "sum.c",
        '#include <stdio.h>\nint main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b); }\n',
    ),
}
TARGETS = {"Python": 0.6, "C": 3.0}
OJ = "from onlinejudge_command import main, update_checking; update_checking.run = lambda: True; main.main()"
# The judge's own peak, which leaves out the programs that it runs.
PEAK = (
    "import atexit, sys; from judge.__main__ import main; "
    "atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr)); "
    "main()"
)

Contender = Callable[[int], object]  # judges that many tests


class Bench:
    """A problem set with a problem for each number of tests."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.env = {**os.environ, "JUDGE_CACHE_DIR": str(root / "cache"), "XDG_CACHE_HOME": str(root / "cache")}
        # An installed judge has bytecode, which a checkout gets only by writing it.
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        # No .pth file slows the yardstick's start.
        venv.create(root / "venv", symlinks=True)
        self.python = str(root / "venv/bin/python")
        for name in ("reference", "testdata"):
            (root / "set" / name).mkdir(parents=True)
        for name, source in SOURCES.values():
            (root / name).write_text(source)

    def tests(self, count: int, padding: int = 0) -> Path:
        folder = self.root / f"set/problems/sum{count}/data"
        if not folder.exists():
            folder.mkdir(parents=True)
            spec = "title: Sum\ngroups:\n  - {name: all, points: 1, tests: [{files: data/*.in}]}\n"
            (folder.parent / "problem.yaml").write_text(spec)
            for number in range(count):
                (folder / f"{number}.in").write_text(f"{number} 3\n" + "\n" * padding)
                (folder / f"{number}.out").write_text(f"{number + 3}\n")
        return folder

    def call(self, *command: str | Path) -> bytes:
        done = subprocess.run(command, env=self.env, capture_output=True, cwd=self.root)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stdout.decode()}{done.stderr.decode()}")
        return done.stderr

    def judge(self, source: str, options: Sequence[str], count: int) -> None:
        self.tests(count)
        self.call(sys.executable, "-m", "judge", *options, "-C", "set", "run", f"sum{count}", source, "--json")

    def loop(self, command: Sequence[str], count: int) -> None:
        for number in range(count):
            done = subprocess.run(command, input=b"%d 3\n" % number, capture_output=True)
            if done.stdout != b"%d\n" % (number + 3):
                sys.exit(f"{command} failed:\n{done.stderr.decode()}")

    def oj(self, python: str, command: Sequence[str], count: int) -> None:
        self.call(python, "-c", OJ, "test", "-c", shlex.join(command), "-d", self.tests(count))

    def contenders(self, language: str, oj: str | None) -> Iterator[tuple[str, Contender]]:
        source = SOURCES[language][0]
        command = [self.python, str(self.root / source)]
        if language == "C":
            self.call("gcc", "-O2", "-w", source, "-o", "sum")
            command = [str(self.root / "sum")]
        yield "bare loop", partial(self.loop, command)
        yield "judge run", partial(self.judge, source, ())
        yield "judge run, landlock level", partial(self.judge, source, ["--isolation", "landlock"])
        if language == "Python":
            yield "judge run, cold starts", partial(self.judge, source, ["--no-warm"])
        if shutil.which("bwrap"):
            shown = ["/usr", "/lib", "/lib64", sys.base_prefix, str(self.root)]
            binds = [word for path in shown for word in ("--ro-bind-try", path, path)]
            wrapper = ["bwrap", "--unshare-all", *binds, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/box"]
            yield "bubblewrap", partial(self.loop, [*wrapper, *command])
        if oj:
            yield "oj test", partial(self.oj, oj, command)


def seconds(clock: Callable[[], float], work: Callable[[], object]) -> float:
    began = clock()
    work()
    return clock() - began


def cpu_clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def report(name: str, figure: str, target: str = "", met: bool = True) -> bool:
    print(f"| {name} | {figure} | {target}{'' if met else ' MISSED'} |", flush=True)
    return met


def per_test(bench: Bench, language: str, clock: Callable[[], float], rounds: int, oj: str | None) -> bool:
    contenders = dict(bench.contenders(language, oj))
    if clock is cpu_clock:
        contenders.pop("bubblewrap", None)  # it does not pass on its program's CPU time
    many = MANY[language]
    for contender in contenders.values():
        contender(FEW)
    contenders["judge run"](many)
    costs: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            few_seconds, many_seconds = (seconds(clock, partial(contender, count)) for count in (FEW, many))
            costs[name].append((many_seconds - few_seconds) / (many - FEW))
    ratios = {name: median(a / b for a, b in zip(own, costs["bare loop"], strict=True)) for name, own in costs.items()}
    peers = [ratios[name] for name in ("bubblewrap", "oj test") if name in ratios]
    met = ratios["judge run"] <= TARGETS[language] and all(ratios["judge run"] < peer for peer in peers)
    for name, ratio in ratios.items():
        target = (f"at most {TARGETS[language]}, and below the peers", met) if name == "judge run" else ("", True)
        report(f"{language}, one more test: {name}", f"{median(costs[name]) * 1000:.2f} ms, {ratio:.2f}×", *target)
    return met


def start_up(bench: Bench, clock: Callable[[], float], rounds: int) -> bool:
    judge, bare = partial(bench.judge, "sum.py", (), 1), partial(bench.call, bench.python, "-c", "pass")
    judge()
    pairs = [(seconds(clock, judge), seconds(clock, bare)) for _ in range(rounds * 3)]
    ratio = median(a / b for a, b in pairs)
    figure = f"{median(a for a, _ in pairs) * 1000:.0f} ms, {ratio:.1f}× `python -c pass`"
    return report("`judge run` on one test", figure, "at most 15", ratio <= 15)


def comparisons(clock: Callable[[], float]) -> bool:
    """The slowest of four outputs: other digits, other spacing, wrong at the very end, and in another order."""
    draw = random.Random(1)
    rows = [(draw.randrange(1000), draw.random()) for _ in range(2**23 // 13)]
    lines = [b"%3d %.6f\n" % row for row in rows]
    expected = b"".join(lines)
    outputs = [b"".join(b"%3d %.7f\n" % row for row in rows), expected.replace(b"\n", b" \n"), expected + b"1\n"]
    outputs.append(b"".join(reversed(lines)))
    met = True
    for mode in ("exact", "lines", "unordered", "tokens", "float"):
        fields = {"title": "", "groups": [{"name": "all", "points": 1, "tests": [{"input": "1"}]}], "compare": mode}
        spec = msgspec.convert(fields | ({"tolerance": 1e-6} if mode == "float" else {}), Spec)
        if compare(expected, outputs[2], spec).verdict != Verdict.WA:
            sys.exit(f"{mode} accepts a wrong output")
        worst = max(seconds(clock, partial(compare, expected, output, spec)) for output in outputs)
        met &= report(f"Comparing 8 MiB: {mode}", f"{worst:.2f} s", "under 1 s", worst < 1)
    return met


def memory(bench: Bench) -> bool:
    """A judge that kept its tests' data would grow by their size. It does keep a small result for each."""
    counts, size, peaks = (101, 1001), 2**16, []
    for count in counts:
        bench.tests(count, padding=size)
        bench.judge("sum.c", (), count)
        peaks.append(int(bench.call(sys.executable, "-c", PEAK, "-C", "set", "run", f"sum{count}", "sum.c")) / 1024)
    figure = f"{peaks[0]:.1f} MiB for {counts[0]} tests of 64 KiB, {peaks[1]:.1f} MiB for {counts[1]}"
    return report("The judge's peak memory", figure, "grows by under 10%", peaks[1] < peaks[0] * 1.1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--oj", metavar="PYTHON")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, which suits a busy machine")
    options = parser.parse_args()
    clock = cpu_clock if options.cpu else time.perf_counter
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| What | Measured | Target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        met = [per_test(bench, language, clock, options.rounds, options.oj) for language in SOURCES]
        met += [start_up(bench, clock, options.rounds), comparisons(clock), memory(bench)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
