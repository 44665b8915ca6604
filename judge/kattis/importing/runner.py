"""Runs a package's programs before its problem enters the set: to see which work here, and to find the time limit."""

import math
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.engine.contestant import Contestant
from judge.engine.evaluate import evaluate
from judge.engine.parallel import Progress, SummedProgress, as_finished, cores
from judge.engine.workbench import Workbench
from judge.kattis.importing.metadata import PackageMetadata
from judge.kattis.importing.package import Package
from judge.kattis.importing.submissions import ExampleSubmission, ExpectedScore, matches
from judge.languages.building.builder import CompileError
from judge.languages.reading.source import load_program
from judge.model.errors import InputError, JudgeError
from judge.model.problem import SAMPLE, Kind, Spec
from judge.model.program import Program
from judge.model.report import Report, Verdict
from judge.model.run import Profile
from judge.model.text import points
from judge.model.units import show_seconds
from judge.testgen.programs import ProblemPrograms
from judge.testgen.suite import prepare

MAX_RUN_SECONDS = 20.0  # seconds; an example that needs more has no say in the limit
_ROUNDING = 1e-6  # of a score


class DraftRunner:
    """The draft with one spec, prepared as a suite, on which the example submissions can be run."""

    def __init__(self, package: Package, draft: Draft, bench: Workbench, progress: Progress, spec: Spec) -> None:
        """Writes the spec and prepares it. Raises InputError or JudgeError if a validator rejects a test or fails."""
        self._package = package
        self._draft = draft
        self._bench = bench
        self._progress = progress
        self._seconds: dict[ExampleSubmission, float | None] = {}  # None for one that could not be timed
        self.spec = spec
        self.programs = ProblemPrograms(bench, draft.problem_set, draft.write_spec(spec))
        self.suite = prepare(self.programs, bytes, progress).suite
        for test in self.suite.tests:
            if test.group == SAMPLE and (complaint := self.programs.validate(bench.cache.blob(test.input))):
                raise InputError(f"test {test.name} is not valid: {complaint}")

    def check_builds(self) -> None:
        """Refuses the package if its output validator does not compile."""
        for command in self.suite.rules.commands:
            try:
                self._bench.builder.build(command.program, Profile.TRUSTED)
            except CompileError as error:
                raise self._package.error("", f"its output validator does not compile:\n{error}") from None

    def time_limit(self, examples: Sequence[ExampleSubmission], metadata: PackageMetadata) -> float | None:
        """The limit that the format derives from the slowest example that must not time out, if any could be timed."""
        timed = [each for each in examples if each.sets_limit]
        if self.suite.rules.kind is Kind.INTERACTION:
            # Once an interactor has rejected a program, its time says nothing.
            timed = [each for each in timed if each.accepted]
        self._time(timed, "was not timed")
        times = {example: seconds for example, seconds in self._seconds.items() if seconds is not None}
        if not any(example.accepted for example in times):
            return None
        slowest = max(times, key=times.__getitem__)
        step = metadata.time_resolution
        steps = max(1, math.ceil(times[slowest] * metadata.time_multiplier / step))
        limit = min(3600, steps * step)
        basis = f"{metadata.time_multiplier:g} times the {show_seconds(times[slowest])} of {slowest.path}, rounded up"
        self._package.note(f"the time limit of {show_seconds(limit)} is {basis}")
        return limit

    def languages_that_fit(self, examples: Sequence[ExampleSubmission]) -> tuple[str, ...]:
        """The languages to allow. Contests run Python under PyPy, so it replaces CPython if the limit relies on it."""
        suite = self.suite
        allowed = suite.rules.allowed_languages
        if allowed and not {"python", "pypy"} <= set(allowed):
            return allowed
        for example in self._counted([each for each in examples if each.accepted]):
            try:
                program = self._load(example)
            except InputError:
                continue
            if program.language != "python" or evaluate(self._bench, suite, program).verdict is not Verdict.TLE:
                continue
            if evaluate(self._bench, suite, replace(program, language="pypy")).verdict is Verdict.AC:
                self._package.note(f"{example.path} needs PyPy to keep the time limit, so .py files run under PyPy")
                return tuple(name for name in allowed or self._bench.catalog.names if name != "python")
            self._package.note(f"{example.path} is too slow here; install PyPy and import again, or raise the limit")
        return allowed

    def passes(self, example: ExampleSubmission) -> bool:
        """Whether an accepted example is right on every test, whatever the time limit."""
        if example not in self._seconds:
            self._time([example], "is not the reference")
        return self._seconds[example] is not None

    def check_scores(self, examples: Sequence[ExampleSubmission], folders: Mapping[str, str]) -> None:
        """Warns of examples that miss the score which the package expects. `folders` are the groups', by name."""
        for example in self._counted([each for each in examples if each.scores]):
            try:
                report = evaluate(self._bench, self.suite, self._load(example))
            except InputError as error:
                self._package.note(f"the score of {example.path} was not checked: {first_line(error)}")
                continue
            for expected in example.scores:
                if miss := _missed_score(expected, report, folders):
                    self._package.note(f"warning: {example.path} {miss}; compare its run with the package's rules")
        self._package.note("the scores in submissions.yaml were checked once, now; judge verify goes by the folders")

    def _counted(self, examples: Sequence[ExampleSubmission]) -> Iterator[ExampleSubmission]:
        """The examples, with the progress shown before each."""
        for done, example in enumerate(examples):
            self._progress(done, len(examples))
            yield example

    def _time(self, examples: Sequence[ExampleSubmission], otherwise: str) -> None:
        """Times the examples side by side, and shows the progress test by test from the start."""
        summed = SummedProgress(self._progress)
        steps = len(self.suite.tests)
        for example in examples:
            summed.part(example.path)(0, steps)

        def time(example: ExampleSubmission) -> float | None:
            return self._slowest_time(example, otherwise, summed.part(example.path))

        for example, seconds in as_finished(time, examples, cores()):
            summed.part(example.path)(steps, steps)
            self._seconds[example] = seconds

    def _load(self, example: ExampleSubmission) -> Program:
        return load_program(self._draft.folder / example.path, self._bench.catalog, problem=self.programs.problem)

    def _slowest_time(self, example: ExampleSubmission, otherwise: str, progress: Progress) -> float | None:
        """An example's time on its slowest test. If it fails, None, with a note that starts with `otherwise`."""
        try:
            contestant = Contestant(self._bench, self.suite, self._load(example))
        except (InputError, CompileError, JudgeError) as error:
            self._package.note(f"{example.path} {otherwise}: {first_line(error)}")
            return None
        blob = self._bench.cache.blob
        distinct = {(test.input, test.answer, test.options): test for test in self.suite.tests}
        slowest = 0.0
        for done, test in enumerate(distinct.values()):
            progress(done, len(self.suite.tests))
            try:
                attempt = contestant.attempt_within(blob(test.input), blob(test.answer), MAX_RUN_SECONDS, test.options)
            except JudgeError as error:
                raise self._package.error("", f"on test {test.name} with {example.path}, {error}") from None
            verdict = attempt.ruling.verdict
            if verdict is Verdict.TLE or (example.accepted and verdict is not Verdict.AC):
                self._package.note(f"{example.path} {otherwise}: it gets {verdict} on test {test.name}")
                return None
            slowest = max(slowest, attempt.outcome.cpu_seconds)
        return slowest


def _missed_score(expected: ExpectedScore, report: Report, folders: Mapping[str, str]) -> str:
    """How a report misses the expected score, in words that follow the example's name, or "" if it does not."""
    if report.score is None:
        return f"gets {report.verdict}, and so no score"
    depth = expected.groups.strip("/").count("/") + 2
    scores: dict[str, float] = {}  # by each folder that the pattern names
    for group in report.groups:
        path = folders.get(group.name, "")
        if matches(expected.groups, path):
            folder = "/".join(path.split("/")[1:depth])
            scores[folder] = scores.get(folder, 0) + group.score
    for folder, score in scores.items():
        if not expected.least - _ROUNDING <= score <= expected.most + _ROUNDING:
            wanted = " to ".join(dict.fromkeys((f"{expected.least:g}", f"{expected.most:g}")))
            return f"scores {points(score)} on {folder}, where submissions.yaml expects {wanted}"
    return ""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(":")[:300]
