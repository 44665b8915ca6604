"""The real command, and a small problem set to run it on."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

SUM = "a, b = map(int, input().split())\nprint(a + b)\n"
SUM_SPEC = """\
title: Sum of two
limits: {time: 1s, memory: 128MiB}
groups:
  - name: small
    points: 40
    hint: Check the smallest numbers.
    tests:
      - input: "1 1\\n"
      - input: "40 7\\n"
  - name: large
    points: 60
    tests:
      - generate: generators/pairs.py --most 1000000 --seed {seed}
        count: 2
"""
PAIRS = """\
import random, sys
most, seed = int(sys.argv[2]), int(sys.argv[4])
draw = random.Random(seed)
print(draw.randint(most // 2, most), draw.randint(0, most))
"""


class Course:
    """A problem set with the problem `sum`. Its sample is `2 3`."""

    right = SUM

    def __init__(self, root):
        self.root = root
        self.write("problems/sum/problem.yaml", SUM_SPEC)
        self.write("problems/sum/statement.md", "Print the sum of two numbers.\n")
        self.write("problems/sum/generators/pairs.py", PAIRS)
        self.write("reference/sum.py", SUM)
        self.write("testdata/sum/sample/1.in", "2 3\n")
        self.write("testdata/sum/sample/1.ans", "5\n")

    def write(self, name, content):
        """Writes a file of the set, or any absolute path. Text is dedented."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def spec(self, text):
        self.write("problems/sum/problem.yaml", text)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))


class Command:
    """Runs the real command, with a fixed secret and a cache that the tests of one process share."""

    def __init__(self, folder, cache):
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("JUDGE_")} | {
            "JUDGE_CACHE_DIR": str(cache),
            "JUDGE_SECRET": "test",
            "XDG_DATA_HOME": str(folder / "user-data"),
            "PYTHONPATH": str(ROOT),
        }

    def start(self, *args, env=None, cwd=None, under=(), **options):
        """In `env`, None removes a variable. `under` is a command that runs ours."""
        merged = {k: str(v) for k, v in (self.env | (env or {})).items() if v is not None}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*map(str, under), sys.executable, "-m", "judge", *map(str, args)]
        return subprocess.Popen(command, env=merged, cwd=cwd or self.folder, text=True, **(streams | options))

    def __call__(self, *args, status=None, timeout=600, **options):
        """Checks the exit status if one is given, and always that the judge itself did not crash."""
        with self.start(*args, **options) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "This is a fault in course-judge" not in err, err
        assert "judge/cli/" not in err, err
        assert status is None or process.returncode == status, f"exit status {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def run(self, course, source, name="sum.py", *args, problem="sum", **options):
        """The JSON of `judge run` on a program with this source."""
        path = course.write(self.folder / "submitted" / name, source)
        done = self("-C", course.root, "run", problem, path, "--json", *args, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)
