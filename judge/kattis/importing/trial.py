"""Runs a package's programs before its problem enters the set: to see which work here, and to find the time limit."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.engine.contestant import Contestant
from judge.engine.evaluate import evaluate
from judge.engine.parallel import Progress, as_finished, cores
from judge.engine.workbench import Workbench
from judge.kattis.importing.metadata import Metadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.submissions import Example
from judge.languages.building.builder import CompileError
from judge.languages.reading.source import load_program
from judge.model.errors import InputError, JudgeError
from judge.model.problem import SAMPLE, Kind, Spec
from judge.model.report import Verdict
from judge.model.run import Profile
from judge.model.suite import Suite
from judge.model.units import show_seconds
from judge.testgen.programs import ProblemPrograms
from judge.testgen.suite import prepare

LONGEST_RUN = 20.0  # seconds; an example that needs more has no say in the limit


class Trial:
    programs: ProblemPrograms  # those of the last suite

    def __init__(self, package: Package, draft: Draft, bench: Workbench, progress: Progress) -> None:
        self._package = package
        self._draft = draft
        self._bench = bench
        self._progress = progress
        self._seconds: dict[Example, float | None] = {}

    def suite(self, spec: Spec) -> Suite:
        """Raises InputError or JudgeError if a validator rejects a test or fails."""
        programs = self.programs = ProblemPrograms(self._bench, self._draft.problem_set, self._draft.write_spec(spec))
        suite = prepare(programs, bytes, self._progress).suite
        for test in suite.tests:
            if test.group == SAMPLE and (complaint := programs.validate(self._bench.cache.blob(test.input))):
                raise InputError(f"test {test.name} is not valid: {complaint}")
        return suite

    def check_builds(self, suite: Suite) -> None:
        for command in suite.rules.commands:
            try:
                self._bench.builder.build(command.program, Profile.TRUSTED)
            except CompileError as error:
                raise self._package.refusal("", f"its output validator does not compile:\n{error}") from None

    def time_limit(self, suite: Suite, examples: Sequence[Example], metadata: Metadata) -> float | None:
        """As the format prescribes, from the slowest example that must not time out. None if none could be timed."""
        # Once an interactor has rejected a program, its time says nothing.
        timed = [
            each for each in examples if each.sets_limit and (each.accepted or suite.rules.kind is not Kind.INTERACTION)
        ]
        for done, (example, seconds) in enumerate(as_finished(lambda e: self._slowest(suite, e), timed, cores()), 1):
            self._progress(done, len(timed))
            self._seconds[example] = seconds
        times = {example: seconds for example, seconds in self._seconds.items() if seconds is not None}
        if not any(example.accepted for example in times):
            return None
        slowest = max(times, key=times.__getitem__)
        step = metadata.time_resolution
        limit = min(3600, max(1, math.ceil(times[slowest] * metadata.time_multiplier / step)) * step)
        basis = f"{metadata.time_multiplier:g} times the {show_seconds(times[slowest])} of {slowest.path}, rounded up"
        self._package.note(f"the time limit of {show_seconds(limit)} is {basis}")
        return limit

    def languages_that_fit(self, suite: Suite, examples: Sequence[Example]) -> tuple[str, ...]:
        """Contests run Python under PyPy. Where a stated limit relies on that, PyPy takes the place of CPython."""
        allowed, catalog = suite.rules.allowed_languages, self._bench.catalog
        if allowed and not {"python", "pypy"} <= set(allowed):
            return allowed
        for example in (each for each in examples if each.accepted):
            try:
                program = load_program(self._draft.folder / example.path, catalog, problem=self.programs.problem)
            except InputError:
                continue
            if program.language != "python" or evaluate(self._bench, suite, program).verdict is not Verdict.TLE:
                continue
            if evaluate(self._bench, suite, replace(program, language="pypy")).verdict is Verdict.AC:
                self._package.note(f"{example.path} needs PyPy to keep the time limit, so .py files run under PyPy")
                return tuple(name for name in allowed or catalog.names if name != "python")
            self._package.note(f"{example.path} is too slow here; install PyPy and import again, or raise the limit")
        return allowed

    def passes(self, suite: Suite, example: Example) -> bool:
        """Whether an accepted example is right on every test, whatever the time limit."""
        if example not in self._seconds:
            self._seconds[example] = self._slowest(suite, example, "is not the reference")
        return self._seconds[example] is not None

    def _slowest(self, suite: Suite, example: Example, otherwise: str = "was not timed") -> float | None:
        try:
            program = load_program(
                self._draft.folder / example.path, self._bench.catalog, problem=self.programs.problem
            )
            contestant = Contestant(self._bench, suite, program)
        except (InputError, CompileError, JudgeError) as error:
            self._package.note(f"{example.path} {otherwise}: {first_line(error)}")
            return None
        slowest, blob = 0.0, self._bench.cache.blob
        for test in {replace(test, name="", group="", origin=""): test for test in suite.tests}.values():
            try:
                attempt = contestant.attempt_within(blob(test.input), blob(test.answer), LONGEST_RUN, test.checker_args)
            except JudgeError as error:
                raise self._package.refusal("", f"on test {test.name} with {example.path}, {error}") from None
            verdict = attempt.ruling.verdict
            if verdict is Verdict.TLE or (example.accepted and verdict is not Verdict.AC):
                self._package.note(f"{example.path} {otherwise}: it gets {verdict} on test {test.name}")
                return None
            slowest = max(slowest, attempt.outcome.cpu_seconds)
        return slowest


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(":")[:300]
