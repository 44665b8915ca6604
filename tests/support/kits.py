"""A problem's kit, unpacked and run as a student would run it."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime

from msgspec.structs import replace

from judge.course.coursefile import load_course
from judge.course.layout import ProblemSet
from judge.course.public import what_is_public
from judge.engine.evaluate import evaluate
from judge.languages.reading.source import load_program
from judge.practice.assembly import kit_files
from tests.support.engine import write_files

# Runs check.py on each path, without the modules and functions that Windows lacks. One process saves many starts.
_WITHOUT_POSIX = """
import os, runpy, sys
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"]))
for name in "fork forkpty getuid mkfifo openpty uname wait4".split():
    delattr(os, name)
for path in sys.argv[1:]:
    sys.argv[1:] = [path, "--json"]
    try:
        runpy.run_path("check.py", run_name="__main__")
    except SystemExit:
        print("\\0")
"""


class Kit:
    def __init__(self, rig, folder, name="sum", at=None):
        self._rig, self._name, self.folder = rig, name, folder
        self._public = what_is_public(load_course(ProblemSet.at(rig.root)), at or datetime.now(UTC))
        self.files = kit_files(rig.programs(name), self._public, lambda: rig.suite(name))
        write_files(folder, self.files)
        self._bytecode = rig.bench.machine.cache_dir / "kit-bytecode"
        for path in folder.rglob("*.py"):  # bytecode is valid for any file of the same time and size
            os.utime(path, (0, 0))
        if self._bytecode.exists():
            shutil.copytree(self._bytecode, folder, dirs_exist_ok=True)

    def write(self, files):
        """Puts a student's files beside check.py, and returns their paths."""
        write_files(self.folder, files)
        return [self.folder / name for name in files]

    def __call__(self, *args, status, python=sys.executable, env=()):
        """What check.py prints. With -S it finds no installed package."""
        done = self._run([python, "-S", "check.py", *args], env)
        assert done.returncode == status, done.stdout + done.stderr
        assert "check_files/judge" not in done.stdout + done.stderr
        return done.stdout + done.stderr

    def verdicts(self, paths, python):
        """For each program, its verdicts by test. "?" stands for a test that the kit cannot decide."""
        done = self._run([python, "-S", "-c", _WITHOUT_POSIX, *paths])
        assert done.returncode == 0, done.stderr
        return [_verdicts(json.loads(text)) for text in done.stdout.split("\0")[:-1]]

    def judges_verdicts(self, paths):
        """The same from the judge, which has all of the problem's own code."""
        whole, bench = self._rig.suite(self._name), self._rig.bench
        groups = tuple(replace(group, scoring="each", requires=()) for group in whole.groups)
        tests = tuple(test for test in whole.tests if self._public.shows_tests(whole, test.group))
        suite, problem = replace(whole, groups=groups, tests=tests), self._rig.programs(self._name).problem
        reports = [evaluate(bench, suite, load_program(path, bench.catalog, problem=problem)) for path in paths]
        return [
            {test.name: test.verdict for test in report.tests} if report.verdict != "CE" else "CE" for report in reports
        ]

    def _run(self, command, env=()):
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | dict(env)
        done = subprocess.run(
            command, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
        )
        self._keep_bytecode()
        return done

    def _keep_bytecode(self):
        """Compiling the kit's modules again would be half of most tests' work."""
        for path in self.folder.glob("check_files/**/*.pyc"):
            kept = self._bytecode / path.relative_to(self.folder)
            if not kept.exists():
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, kept)


def _verdicts(checked):
    if checked["program"]["status"] != "passed":
        return checked["program"]["verdict"] or checked["program"]["message"]
    return {test["name"]: test["verdict"] or "?" for test in checked["tests"]}
