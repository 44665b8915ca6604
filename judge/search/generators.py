"""Runs a problem's generators with other seeds, lower arguments and chosen draws.

A Python generator runs under the driver, many invocations at a time. Any other gets only its arguments and seed.
"""

import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from judge.engine.workbench import build_trusted
from judge.model.program import Program, SourceFile
from judge.model.run import Limits
from judge.model.suite import Command
from judge.testgen.programs import TRUSTED_LIMITS, ProblemPrograms

# 100, -100, 1e9, -n100 and --most=100, but not a word such as case2.
_NUMBER = re.compile(r"(?P<option>-[A-Za-z]|[-\w]+=|)(?P<sign>-?)(?P<digits>[0-9]{1,30})(?:e(?P<exponent>[0-9]{1,2}))?")
_LOWER_BOUND = re.compile(r"(?i)min|low|least|from|\blo\b")
_UPPER_BOUND = re.compile(r"(?i)max|most|high|limit|value|\bhi\b")
_IMPORT_LINE = re.compile(rb"(?m)(?:^|;)[ \t]*(?:import|from)[ \t]+(.*)")
# These are slow to import, so it is done once and not for each job. The driver hooks `random` only if it is there.
_IMPORTED_AHEAD = {
    "argparse": "argparse, locale, shutil",
    **{name: name for name in ("collections", "dataclasses", "fractions", "pathlib", "random", "string", "typing")},
}


class Invocation(Struct, frozen=True, kw_only=True):
    """How to run a generator for one input. Lower arguments and lower draws make the input smaller."""

    source: str  # the `generate` command of problem.yaml
    args: tuple[str, ...]  # with {seed} still in place
    seed: int
    size: int = 0  # how far most drawn amounts may lie from their simplest value; 0 for no cap
    draws: tuple[int, ...] = ()  # the first draws, each as its distance from the simplest value
    ordered: tuple[tuple[int, int], ...] = ()  # arguments that keep their order: each position and magnitude as written


class Candidate(Struct, frozen=True):
    """What a generator printed, and the invocation that gives it again. It has not met the validator yet."""

    data: bytes
    invocation: Invocation


def numeric_arguments(args: tuple[str, ...], *, validated: bool) -> dict[int, int]:
    """The magnitudes of the arguments that may be lowered, by position.

    Lowering a lower bound widens what the generator makes, so that is left to problems with a validator.
    """
    found = {}
    for index, word in enumerate(args):
        match = _NUMBER.fullmatch(word)
        if match and (validated or not _LOWER_BOUND.search(_name(args, index))):
            found[index] = int(match["digits"]) * 10 ** int(match["exponent"] or 0)
    return found


def _related(args: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    """The arguments that may depend on each other, as a graph's edges do on its nodes. A mere upper bound does not."""
    lowerable = numeric_arguments(args, validated=False).items()
    return tuple((index, value) for index, value in lowerable if not _UPPER_BOUND.search(_name(args, index)))


def with_number(invocation: Invocation, index: int, magnitude: int) -> Invocation:
    """Sets one argument. An ordered one stays at or below those that were larger, and takes down the others."""
    changes = {index: magnitude}
    written = dict(invocation.ordered)
    if index in written:
        current = numeric_arguments(invocation.args, validated=False)
        ceilings = [current[other] for other in written if written[other] >= written[index]]
        magnitude = min(magnitude, *ceilings)
        followers = [other for other in written if written[other] <= written[index]]
        changes = {other: magnitude for other in followers if current[other] > magnitude}
    args = list(invocation.args)
    for position, value in changes.items():
        args[position] = _with_magnitude(args[position], value)
    return replace(invocation, args=tuple(args))


def with_seed_argument(invocation: Invocation, seed: int) -> Invocation:
    """Tells the generator another seed. The driver keeps its own, so that it caps the draws in the same way."""
    return replace(invocation, args=_seeded(replace(invocation, seed=seed)), draws=())


def _with_magnitude(word: str, magnitude: int) -> str:
    sign = r"\g<sign>" if magnitude > 0 else ""
    return _NUMBER.sub(rf"\g<option>{sign}{magnitude}", word, count=1)


def _name(args: tuple[str, ...], index: int) -> str:
    """The option that a numeric argument belongs to: the start of its own word, or else the word before it."""
    option = _NUMBER.sub(r"\g<option>", args[index], count=1)
    if option or index == 0:
        return option
    return args[index - 1]


class Generators:
    def __init__(self, programs: ProblemPrograms) -> None:
        self._programs = programs

    def invocation(self, source: str, seed: int) -> Invocation:
        """The invocation of a `generate` command with its arguments as written."""
        args = self._programs.command("generator", source).args
        ordered = () if self._programs.validated else _related(args)
        return Invocation(source=source, args=args, seed=seed, ordered=ordered)

    def is_driven(self, source: str) -> bool:
        """Whether its draws can be capped and replayed."""
        language = self._programs.command("generator", source).program.language
        return self._programs.bench.catalog.get(language).family == "python"

    def as_written(self, invocation: Invocation) -> Candidate:
        """Runs the generator just as it runs for a hidden test. Raises ProgramFailure."""
        command = self._programs.command("generator", invocation.source)
        return Candidate(self._programs.generate(replace(command, args=_seeded(invocation))), invocation)

    def candidates(self, invocations: Sequence[Invocation], max_bytes: int) -> list[Candidate]:
        """Runs them, and returns the shortest first. It leaves out runs that fail, take long or exceed `max_bytes`."""
        seconds = min(TRUSTED_LIMITS.time, 1 + max_bytes / 100_000)
        batches = defaultdict(list)
        for invocation in invocations:
            batches[self._programs.command("generator", invocation.source).program].append(invocation)
        found = []
        for batch in batches.values():
            run = self._driven if self.is_driven(batch[0].source) else self._plain
            found += run(self._programs.command("generator", batch[0].source), batch, max_bytes, seconds)
        return sorted(found, key=lambda candidate: (len(candidate.data), candidate.data))

    def _plain(
        self, command: Command, invocations: list[Invocation], max_bytes: int, seconds: float
    ) -> list[Candidate]:
        bench = self._programs.bench
        executable = build_trusted(bench, command)
        limits = Limits(seconds, TRUSTED_LIMITS.memory, max(max_bytes, 1))
        found = []
        for invocation in invocations:
            outcome = bench.runner.run(executable.request(limits, args=_seeded(invocation)))
            if outcome.ok:
                found.append(Candidate(outcome.stdout, invocation))
        return found

    def _driven(
        self, command: Command, invocations: list[Invocation], max_bytes: int, seconds: float
    ) -> list[Candidate]:
        bench = self._programs.bench
        driven = replace(command, program=_under_driver(command.program))
        bounds = {"max_bytes": max_bytes, "seconds": seconds}
        jobs = [_job(invocation) | bounds for invocation in invocations]
        limits = replace(TRUSTED_LIMITS, time=TRUSTED_LIMITS.time + seconds * len(jobs))
        outcome = bench.runner.run(build_trusted(bench, driven).request(limits, stdin=json.dumps(jobs).encode()))
        if not outcome.ok:
            return []
        replies = io.BytesIO(outcome.stdout)
        found = []
        for invocation in invocations:
            if reply := json.loads(replies.readline()):
                length, draws = reply
                found.append(Candidate(replies.read(length), replace(invocation, draws=tuple(draws))))
        return found


def _job(invocation: Invocation) -> dict[str, object]:
    return {"args": _seeded(invocation), "seed": invocation.seed, "size": invocation.size, "draws": invocation.draws}


def _seeded(invocation: Invocation) -> tuple[str, ...]:
    return tuple(word.replace("{seed}", str(invocation.seed)) for word in invocation.args)


@cache
def _under_driver(program: Program) -> Program:
    """The generator as a program that starts the driver."""
    script, *others = program.files
    path = PurePosixPath(script.name)
    if path.stem in (*sys.stdlib_module_names, "judge"):  # random.py would import itself
        script = SourceFile(str(path.with_stem(f"{path.stem}_generator")), script.data)
    import_lines = b" ".join(line for file in program.files for line in _IMPORT_LINE.findall(file.data))
    mentioned = set(re.findall(r"\w+", import_lines.decode(errors="replace")))
    mentioned -= {PurePosixPath(file.name).stem for file in others}
    ahead = [modules for name, modules in _IMPORTED_AHEAD.items() if name in mentioned]
    imports = ", ".join(["json", *ahead, "judge_driver"])
    start = SourceFile("judge_start.py", f"import {imports}\njudge_driver.main({script.name!r})\n".encode())
    driver = SourceFile("judge_driver.py", Path(__file__).with_name("driver.py").read_bytes())
    return Program(program.language, (start, driver, script, *others))
