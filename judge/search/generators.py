"""Runs recipes. A Python generator runs under the driver, many at a time; any other gets its arguments and seed."""

import io
import json
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from judge.engine.workbench import build_trusted
from judge.model.program import Program, SourceFile
from judge.model.run import Limits
from judge.model.suite import Command
from judge.search.invocations import Draft, Recipe, related
from judge.testgen.programs import TRUSTED_LIMITS, ProblemPrograms

_IMPORT_LINE = re.compile(rb"(?m)(?:^|;)[ \t]*(?:import|from)[ \t]+(.*)")
# These are slow to import, so it is done once and not for each job. The driver hooks `random` only if it is there.
_IMPORTED_AHEAD = {
    "argparse": "argparse, locale, shutil",
    **{name: name for name in ("collections", "dataclasses", "fractions", "pathlib", "random", "string", "typing")},
}


class Generators:
    def __init__(self, programs: ProblemPrograms) -> None:
        self._programs = programs

    def recipe(self, source: str, seed: int) -> Recipe:
        args = self._programs.command("generator", source).args
        return Recipe(source=source, args=args, seed=seed, ordered=() if self._programs.validated else related(args))

    def is_driven(self, source: str) -> bool:
        """Whether its draws can be capped and replayed."""
        language = self._programs.command("generator", source).program.language
        return self._programs.bench.catalog.get(language).family == "python"

    def as_written(self, recipe: Recipe) -> Draft:
        """Runs the generator just as it runs for a hidden test. Raises StaffFailure."""
        command = self._programs.command("generator", recipe.source)
        return Draft(self._programs.generate(replace(command, args=_seeded(recipe))), recipe)

    def drafts(self, recipes: Sequence[Recipe], max_bytes: int) -> list[Draft]:
        """The shortest first, and none where the generator fails, takes long or prints more than `most_bytes`."""
        seconds = min(TRUSTED_LIMITS.time, 1 + max_bytes / 100_000)
        batches = defaultdict(list)
        for recipe in recipes:
            batches[self._programs.command("generator", recipe.source).program].append(recipe)
        found = []
        for batch in batches.values():
            run = self._driven if self.is_driven(batch[0].source) else self._plain
            found += run(self._programs.command("generator", batch[0].source), batch, max_bytes, seconds)
        return sorted(found, key=lambda draft: (len(draft.data), draft.data))

    def _plain(self, command: Command, recipes: list[Recipe], max_bytes: int, seconds: float) -> list[Draft]:
        bench = self._programs.bench
        executable = build_trusted(bench, command)
        limits = Limits(seconds, TRUSTED_LIMITS.memory, max(max_bytes, 1))
        outcomes = (bench.runner.run(executable.request(limits, args=_seeded(recipe))) for recipe in recipes)
        return [Draft(outcome.stdout, recipe) for recipe, outcome in zip(recipes, outcomes, strict=True) if outcome.ok]

    def _driven(self, command: Command, recipes: list[Recipe], max_bytes: int, seconds: float) -> list[Draft]:
        bench, driven = self._programs.bench, replace(command, program=_under_driver(command.program))
        bounds = {"most_bytes": max_bytes, "seconds": seconds}
        jobs = [{"args": _seeded(r), "seed": r.seed, "size": r.size, "tape": r.tape, **bounds} for r in recipes]
        limits = replace(TRUSTED_LIMITS, time=TRUSTED_LIMITS.time + seconds * len(jobs))
        outcome = bench.runner.run(build_trusted(bench, driven).request(limits, stdin=json.dumps(jobs).encode()))
        if not outcome.ok:
            return []
        replies, found = io.BytesIO(outcome.stdout), []
        for recipe in recipes:
            if reply := json.loads(replies.readline()):
                found.append(Draft(replies.read(reply[0]), replace(recipe, tape=tuple(reply[1]))))
        return found


def _seeded(recipe: Recipe) -> tuple[str, ...]:
    return tuple(word.replace("{seed}", str(recipe.seed)) for word in recipe.args)


@cache
def _under_driver(program: Program) -> Program:
    script, *others = program.files
    path = PurePosixPath(script.name)
    if path.stem in (*sys.stdlib_module_names, "judge"):  # random.py would import itself
        script = SourceFile(str(path.with_stem(f"{path.stem}_generator")), script.data)
    lines = b" ".join(line for file in program.files for line in _IMPORT_LINE.findall(file.data))
    names = set(re.findall(r"\w+", lines.decode(errors="replace"))) - {PurePosixPath(f.name).stem for f in others}
    imports = ", ".join(["json", *(ahead for name, ahead in _IMPORTED_AHEAD.items() if name in names), "judge_driver"])
    start = SourceFile("judge_start.py", f"import {imports}\njudge_driver.main({script.name!r})\n".encode())
    driver = SourceFile("judge_driver.py", Path(__file__).with_name("driver.py").read_bytes())
    return Program(program.language, (start, driver, script, *others))
