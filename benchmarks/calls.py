"""Times one more Python call beside a bare subprocess loop, on one core, and counts the builds of calls in C and Java.

    python benchmarks/calls.py [--rounds N] [--cpu]

The cost of one more call is measured as runs.py measures that of a test. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from runs import FEW, Bench, cpu_clock, report, seconds

from judge.course.layout import ProblemSet
from judge.engine.evaluate import evaluate
from judge.engine.workbench import Machine, Workbench
from judge.languages.catalog import Catalog
from judge.model.program import Program, SourceFile
from judge.model.report import Verdict
from judge.model.run import Profile
from judge.testgen.programs import ProblemPrograms
from judge.testgen.suite import prepare

MANY = 210
TARGET = 0.5
COMPILED_CALLS = 20
# For each language: the library's file, its source, and a call.
LIBRARIES = {
    "python": ("adding.py", "def add(a, b):\n    return a + b\n", "add({}, 3)"),
    "c": ("adding.c", "int add(int a, int b) { return a + b; }\n", 'printf("%d\\n", add({}, 3));'),
    "java": (
        "Adding.java",
        "public class Adding { static int add(int a, int b) { return a + b; } }\n",
        "System.out.println(Adding.add({}, 3));",
    ),
}


def problem(bench: Bench, language: str, count: int) -> str:
    """Writes a library problem with that many calls, and returns its name."""
    filename, source, call = LIBRARIES[language]
    name = f"{language}{count}"
    key = "returns" if language == "python" else "answer"
    tests = [{"call": call.format(number), key: f"{number + 3}\n"} for number in range(count)]
    spec = {
        "title": "Add",
        "library": Path(filename).stem,
        "allowed_languages": [language],
        "groups": [{"name": "all", "points": 1, "tests": tests}],
    }
    folder = bench.root / "set/problems" / name
    folder.mkdir(parents=True)
    (folder / "problem.yaml").write_text(json.dumps(spec))
    (bench.root / filename).write_text(source)
    return name


def per_call(bench: Bench, clock: Callable[[], float], rounds: int) -> bool:
    names = {count: problem(bench, "python", count) for count in (FEW, MANY)}

    def judge(count: int) -> None:
        bench.call(sys.executable, "-m", "judge", "-C", "set", "run", names[count], "adding.py", "--json")

    def one_more(contender: Callable[[int], None]) -> float:
        few, many = (seconds(clock, partial(contender, count)) for count in names)
        return (many - few) / (MANY - FEW)

    for count in names:
        judge(count)
    bare = partial(bench.loop, [bench.python, str(bench.root / "sum.py")])
    costs = [(one_more(judge), one_more(bare)) for _ in range(rounds)]
    ratio = median(ours / theirs for ours, theirs in costs)
    report("Python, one more test: bare loop", f"{median(theirs for _, theirs in costs) * 1000:.2f} ms")
    figure = f"{median(ours for ours, _ in costs) * 1000:.2f} ms, {ratio:.2f}×"
    return report("Python, one more call: judge run", figure, f"at most {TARGET}", ratio <= TARGET)


def builds(bench: Bench, workbench: Workbench, language: str) -> bool:
    """Counts the programs that are compiled for a second student, since the first also pays for the self-test.

    A build of C runs the compiler twice on one program, the second time for its analyser's warnings.
    """
    name = problem(bench, language, COMPILED_CALLS)
    problem_set = ProblemSet.at(bench.root / "set")
    programs = ProblemPrograms(workbench, problem_set, problem_set.problem(name))
    suite = prepare(programs, lambda: b"benchmark", lambda *_: None).suite
    filename, source, _ = LIBRARIES[language]
    for student in ("s001", "s002"):
        own = f"class {student} {{}}" if language == "java" else f"int {student};"
        program = Program(language, (SourceFile(filename, f"{source}{own}\n".encode()),))
        with patch.object(workbench.runner, "run", wraps=workbench.runner.run) as run:
            result = evaluate(workbench, suite, program)
        if result.verdict is not Verdict.AC:
            sys.exit(f"the library in {language} got {result.verdict}: {result.message}")
    requests = [call.args[0] for call in run.call_args_list]
    count = len({request.files for request in requests if request.profile is Profile.BUILD})
    title = workbench.catalog.get(language).title
    return report(f"{title}, builds for {COMPILED_CALLS} calls", str(count), "1", count == 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, which suits a busy machine")
    options = parser.parse_args()
    clock = cpu_clock if options.cpu else time.perf_counter
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| What | Measured | Target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        met = [per_call(bench, clock, options.rounds)]
        machine = Machine(cache_dir=bench.root / "cache", search_path=os.environ["PATH"])
        workbench = Workbench(machine, Catalog.load(None), lambda *_: None)
        try:
            met += [builds(bench, workbench, language) for language in ("c", "java")]
        finally:
            workbench.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
