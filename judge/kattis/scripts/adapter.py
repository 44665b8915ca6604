"""Lets a Kattis judge call a program that was written for course-judge. main.py says which, and how.

An input validator's exit status 0 becomes 42. A testlib checker or interactor gets its own order of arguments.
Where the package has scores, every accepted test gets a score.txt, and no other does.
Each test group's flags are `group=NAME` and, with scores, `worth=POINTS`.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).absolute().parent
ACCEPTED, REJECTED = 42, 43


class AdaptedProgram:
    def __init__(self, settings: dict[str, Any], flags: dict[str, str]) -> None:
        self.settings = settings
        self.args: list[str] | None = self.settings["args_by_group"].get(flags.get("group"), self.settings["args"])

    def run(self, paths: list[str], capture: bool = False) -> subprocess.CompletedProcess[bytes]:
        start = str(HERE / self.settings["start"])
        command = [sys.executable, "-B", start] if start.endswith(".py") else [start]
        return subprocess.run(
            [*command, *paths, *(self.args or [])],
            cwd=HERE / "source",
            env={**os.environ, "PYTHONPATH": str(HERE), "PYTHONUTF8": "1"},
            stderr=subprocess.PIPE if capture else None,
            restore_signals=False,  # an interactor must outlive a submission that has closed its input
            check=False,
        )


def validate(program: AdaptedProgram) -> int:
    """A validator without arguments for a group is not meant for that group."""
    return ACCEPTED if program.args is None or program.run([]).returncode in (0, ACCEPTED) else REJECTED


def as_testlib(program: AdaptedProgram, test: str, answer: str, feedback: Path) -> int:
    with tempfile.NamedTemporaryFile(dir=feedback) as output:
        if program.settings["role"] == "checker":
            output.write(sys.stdin.buffer.read())
            output.flush()
        done = program.run([test, output.name, answer], capture=True)
    (feedback / "judgemessage.txt").write_bytes(done.stderr)
    points = re.search(rb"(?m)^points\s+(\S+)", done.stderr)
    if done.returncode == 7 and points:
        (feedback / "score.txt").write_bytes(points[1])
        return ACCEPTED
    if re.search(rb'(?m)^Traceback \(most recent call last\):\n  File "', done.stderr):
        return 1
    return {0: ACCEPTED, 1: REJECTED, 2: REJECTED, 4: REJECTED, 8: REJECTED}.get(done.returncode, 1)


def judge(program: AdaptedProgram, worth: float | None) -> int:
    test, answer, feedback = (Path(path).absolute() for path in sys.argv[1:4])
    if program.settings["protocol"] == "testlib":
        status = as_testlib(program, str(test), str(answer), feedback)
    else:
        status = program.run([str(test), str(answer), f"{feedback}/"]).returncode
    given = {}
    for name in ("score", "score_multiplier"):
        path = feedback / f"{name}.txt"
        if path.exists():
            given[name] = path.read_bytes()
            path.unlink()
    if status == ACCEPTED and worth is not None:
        score = min(worth, float(given.get("score", worth * float(given.get("score_multiplier", 1)))))
        (feedback / "score.txt").write_text(f"{score}\n")
    return status


def main(settings: dict[str, Any]) -> int:
    flags = {name: value for name, _, value in (word.partition("=") for word in sys.argv[1:])}
    program = AdaptedProgram(settings, flags)
    if program.settings["role"] == "validator":
        return validate(program)
    return judge(program, float(flags["worth"]) if "worth" in flags else None)
