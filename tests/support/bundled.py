"""Runs the bundled problems' own Python programs inside the test's process, which allows thousands of runs."""

import io
import runpy
import shlex
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from unittest import mock

from judge.course.layout import ProblemSet
from judge.testgen.seeds import seed_for

ROOT = Path(__file__).resolve().parents[2]
SET = ProblemSet.at(ROOT)
NAMES = ("checkers", "counting", "shogi")


@cache
def compiled(path):
    return compile(path.read_text(), path, "exec")


def execute(problem, command, stdin=""):
    """What a command of problem.yaml prints."""
    script, *args = shlex.split(command)
    path = ROOT / "problems" / problem / script
    with (
        mock.patch.multiple(sys, argv=[script, *args], path=[str(path.parent), *sys.path]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        redirect_stdout(io.StringIO()) as output,
    ):
        exec(compiled(path), {"__name__": "__main__"})
    return output.getvalue()


@cache
def solver(problem):
    """The reference, as a function from the text of an input to the text of its answer."""
    solve = runpy.run_path(str(ROOT / "reference" / f"{problem}.py"))["solve"]
    if problem != "shogi":
        return solve
    return lambda text: "".join(board + "\n" for board in solve(int(text.split()[0]), text.split()[1]))


@cache
def hidden_inputs(problem, group_name, secret):
    (group,) = (group for group in SET.problem(problem).groups if group.name == group_name)
    return [
        source.input or generated(problem, source.generate, seed_for(secret.encode(), problem, source.generate, repeat))
        for source in group.tests
        for repeat in range(source.count)
    ]


def generated(problem, command, seed):
    return execute(problem, command.replace("{seed}", str(seed)))
