"""Searches an output for a teacher's regular expression.

Some patterns take exponential time on some texts, and Python cannot interrupt a match. So it runs in the sandbox.
"""

from judge.engine.bench import Bench, build_trusted
from judge.engine.outcomes import failure
from judge.model.errors import JudgeError
from judge.model.program import Program, SourceFile
from judge.model.run import Limits
from judge.model.suite import Command
from judge.model.units import GIB

SEARCH_LIMITS = Limits(time=2, memory=2 * GIB)
_SEARCH = b"""\
import re, sys
pattern = open("pattern", encoding="utf-8", newline="").read()
print("yes" if re.search(pattern, sys.stdin.buffer.read().decode("utf-8", "replace")) else "no")
"""
_COMMAND = Command("search for a pattern", Program("python", (SourceFile("search.py", _SEARCH),)))


def matches(bench: Bench, pattern: str, output: bytes) -> bool:
    executable = build_trusted(bench, _COMMAND)
    outcome = bench.runner.run(executable.request(SEARCH_LIMITS, stdin=output, files=[("pattern", pattern.encode())]))
    if fault := failure(executable, outcome, SEARCH_LIMITS):
        fix = "write a simpler one under matches, without a repetition inside a repetition"
        raise JudgeError(f"the search for the pattern {pattern} in the output {fault.message}; {fix}")
    return outcome.stdout.startswith(b"yes")
