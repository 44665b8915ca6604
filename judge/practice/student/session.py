"""Checks one program on a kit's tests, one test at a time. The command line and the browser both go through here."""

import re
import sys
from pathlib import Path

from msgspec.structs import replace

from judge.engine.contestant import OVERTIME, Contestant
from judge.engine.kinds.base import Attempt
from judge.languages.building.builder import CompileError
from judge.languages.catalog import Catalog
from judge.model.errors import JudgeError
from judge.model.guess import Stake
from judge.model.problem import Kind
from judge.model.program import Program, SourceFile
from judge.model.report import Verdict
from judge.model.run import Limits
from judge.model.suite import Command, Rules, Suite, Test, TestOptions
from judge.model.text import excerpt, points, visible
from judge.model.units import show_seconds
from judge.practice.student.bench import LocalBench
from judge.practice.student.doubts import doubt
from judge.practice.student.launch import Launcher
from judge.practice.student.problem import KitData, KitProblem
from judge.practice.student.reading import ProgramReader
from judge.practice.student.results import Panel, Result, panels, result
from judge.practice.student.tools import for_this_system

_ACCEPTS_ALL = Command("stand-in for the checker", Program("python", (SourceFile("any.py", b"raise SystemExit(42)"),)))
_NO_CHECKER = "More than one answer may be right, and only the judge has the program that tells. Compare them yourself."
_NO_INTERACTOR = (
    "Only the judge has the program that yours talks to. "
    "Yours was given the judge's lines of the sample dialogue, which fit only if it asks what the sample asks."
)
_NO_INCLUDE = "The judge adds files of its own to your program, and they are not public, so it cannot be checked here."
_NO_FILES = "This test needs files that only the judge has."
_UNFOLLOWED = (
    "Your output is right, but the tools that check the use of memory could not follow the program to its end."
)
_UNSEEN_PROMPTS = (
    "On this system, check.py can tell prompts from answers only in Python programs. With any prompts left in, "
    "your output does not pass ({}). The judge leaves them out, so compare the rest yourself."
)
_NO_DEVICE = "Windows has no /dev/stdin, though the judge has; read the file 0 instead, which works on both."
_NO_HEADER = "Your compiler lacks bits/stdc++.h, which the judge has; include the standard headers by their names."


class Session:
    """Call `start` with a program from `reader`, and if that has passed, `run` with each of `tests`.

    Only a damaged kit raises an error, which is an InputError. `scratch` is an empty folder.
    """

    def __init__(self, folder: Path, scratch: Path, launcher: Launcher) -> None:
        self._data = KitData(folder)
        self.problem = self._data.problem()
        self.tests = self.problem.suite.tests
        self._catalog = Catalog(tuple(map(for_this_system, self.problem.languages)))
        self._suite = _runnable(self.problem)
        self._bench = LocalBench(self._catalog, self._data, launcher, scratch)
        self.reader = ProgramReader(self._suite, self._catalog, scratch)

    def start(self, program: Program) -> Result:
        """Builds the program, and holds it to the problem's rules."""
        language = self._catalog.get(program.language)
        self._language = language.name
        self._timed_out: set[str] = set()  # groups
        self._obstacles = dict.fromkeys(self.problem.lacks_files, _NO_FILES)  # by test
        notes = [*program.notes, *_version_notes(self.problem, language.family)]
        try:
            self._contestant = self._build(program)
        except CompileError as error:
            lacks_header = re.search(r"bits/stdc\+\+\.h'? file not found", str(error))
            started = result(None, None, _NO_HEADER) if lacks_header else result(None, Verdict.CE, str(error))
        except JudgeError as error:
            started = result(None, None, str(error))
        else:
            self._doubt = doubt(program, language, self.problem)
            started = result(None, Verdict.AC)
            notes += self._contestant.notes
            notes += [f"it {guess.what}" for guess in self._contestant.guesses if guess.stake is Stake.EITHER]
        started["notes"] = [visible(note) for note in notes]
        return started

    @property
    def judge_limits(self) -> Limits:
        return self.problem.suite.rules.limits_for(self._language)

    @property
    def patience(self) -> float:
        """The seconds after which a test is stopped here."""
        return self._contestant.limits.time * OVERTIME

    def run(self, test: Test) -> Result:
        if test.name in self._obstacles:
            return result(test, None, self._obstacles[test.name])
        if test.group in self._timed_out:
            return result(test, Verdict.SKIPPED, "an earlier test of this group had to be stopped")
        data, answer = self._data.blob(test.input), self._data.blob(test.answer)
        try:
            attempt = self._contestant.attempt(data, answer, test.options)
            attempt = self._contestant.explained(data, answer, attempt, test.options)
        except JudgeError as error:
            return result(test, None, str(error))
        if attempt.ruling.verdict is Verdict.TLE:
            self._timed_out.add(test.group)
        shown = self._ruled(test, attempt)
        if shown["status"] != "passed":
            shown["panels"] = self._panels(test, attempt, shown["message"])
        return shown

    def try_input(self, text: str) -> Result:
        """Runs the program on an input of the student's own, or a library on a call. It passes if it ends well."""
        data = text.replace("\r\n", "\n").encode()
        try:
            attempt = self._contestant.attempt(data, b"", TestOptions(compares_output=False))
            evidence = self._contestant.evidence(data, b"", attempt)
        except JudgeError as error:
            return result(None, None, str(error))
        # A call is always compared, here with nothing.
        has_ended_well = attempt.ruling.verdict in (Verdict.AC, Verdict.WA, Verdict.PE)
        shown = (
            result(None, Verdict.AC) if has_ended_well else result(None, attempt.ruling.verdict, self._told(attempt))
        )
        label = "Your result" if self._suite.rules.library else "Your output"
        shown["panels"] = [Panel(label=label, text=excerpt(attempt.output, 20_000))]
        if evidence.error and has_ended_well:
            shown["panels"].append(Panel(label="Error output", text=evidence.error))
        return shown

    def _build(self, program: Program) -> Contestant:
        """Unit tests that cannot be set up here, as without pytest, cost no other test its verdict."""
        if program.language in self.problem.lacks_include:
            raise JudgeError(_NO_INCLUDE)
        tests = [test for test in self.tests if test.name not in self._obstacles]
        others = [test for test in tests if test.options.kind is not Kind.UNIT]
        try:
            return Contestant(self._bench, replace(self._suite, tests=tuple(tests)), program)
        except JudgeError as error:
            if len(others) in (0, len(tests)):
                raise
            self._obstacles |= {test.name: str(error) for test in tests if test not in others}
        return Contestant(self._bench, replace(self._suite, tests=tuple(others)), program)

    def _ruled(self, test: Test, attempt: Attempt) -> Result:
        ruling = attempt.ruling
        if reason := self._why_undecided(test, attempt):
            return result(test, None, reason)
        shown = result(test, ruling.verdict, self._told(attempt))
        if ruling.verdict is not Verdict.AC:
            return shown
        if ruling.share < 1:
            shown["notes"].append(f"it earns {points(100 * ruling.share)}% of this test's points")
        if ruling.points is not None:
            shown["notes"].append(f"the checker gives it {points(ruling.points)} points")
        if attempt.outcome.wall_seconds > self.judge_limits.time and test.options.kind is not Kind.UNIT:
            took, allowed = attempt.outcome.wall_seconds, show_seconds(self.judge_limits.time)
            shown["notes"].append(f"it took {took:.1f} s here, and the judge allows {allowed}")
        return shown

    def _why_undecided(self, test: Test, attempt: Attempt) -> str:
        options = test.options
        if self.problem.lacks_interactor:
            return _NO_INTERACTOR
        if attempt.ruling.verdict is not Verdict.AC:
            return self._lack_of_this_system(attempt) or self._missing_package(attempt)
        is_compared = options.kind is not Kind.UNIT and (options.compares_output or options.writes)
        if self.problem.lacks_checker and is_compared:
            return _NO_CHECKER
        if any(guess.stake is Stake.EITHER for guess in attempt.ruling.guesses):
            return _UNFOLLOWED
        return self._doubt and f"It passes here, but may fail on the judge. {self._doubt}"

    def _lack_of_this_system(self, attempt: Attempt) -> str:
        may_be_prompts = self._suite.rules.allow_prompts and self._bench.folder_runner.misses_waits
        if may_be_prompts and attempt.ruling.verdict in (Verdict.WA, Verdict.PE):
            return _UNSEEN_PROMPTS.format(attempt.ruling.message)
        return _NO_DEVICE if sys.platform == "win32" and re.search(rb"dev[/\\]+stdin", attempt.outcome.stderr) else ""

    def _missing_package(self, attempt: Attempt) -> str:
        language = self._catalog.get(self._language)
        python = self._bench.builder.toolchains.find(language).python if language.packages else None
        said = "\n".join([attempt.ruling.message, *self._contestant.notes])
        if python and python.missing and "No module named" in said:
            names = " ".join(python.missing)
            return f"The judge has packages that you lack; install them with: python -m pip install {names}"
        return ""

    def _told(self, attempt: Attempt) -> str:
        if attempt.ruling.verdict is not Verdict.TLE:
            return attempt.ruling.message
        advice = "flush the output after each line" if self._suite.rules.interactor else "look for an endless loop"
        return f"was still running after {show_seconds(self.patience)}, and was stopped; {advice}"

    def _panels(self, test: Test, attempt: Attempt, message: str) -> list[Panel]:
        data, answer = self._data.blob(test.input), self._data.blob(test.answer)
        evidence = self._contestant.evidence(data, answer, attempt, test.options)
        if evidence.error.strip()[-200:] in message:
            evidence = replace(evidence, error="")
        shown = panels(test, self.problem.suite.rules, evidence, self._data.blob)
        for name, _ in test.options.writes:
            if name in attempt.outcome.files:
                shown.append(Panel(label=f"Your file {name}", text=excerpt(attempt.outcome.files[name])))
        return shown


def _runnable(problem: KitProblem) -> Suite:
    """The suite with generous limits. Where its checker is private, any output gets as far as being shown."""
    rules: Rules = problem.suite.rules
    limits = Limits(time=2 * rules.limits.time + 2, memory=2 * rules.limits.memory, output=rules.limits.output)
    rules = replace(rules, limits=limits)
    if problem.lacks_checker or problem.lacks_interactor:
        rules = replace(rules, checker=_ACCEPTS_ALL, protocol=rules.protocol if rules.interactor else "kattis")
    if problem.lacks_checker and rules.interactor:  # which only the protocol testlib allows
        rules = replace(rules, checker=None)
    return replace(problem.suite, rules=rules)


def _version_notes(problem: KitProblem, family: str) -> list[str]:
    if family != "python" or not problem.python or sys.version_info[:2] == problem.python:
        return []
    own, judges = (".".join(map(str, version)) for version in (sys.version_info[:2], problem.python))
    return [f"this is Python {own} and the judge has Python {judges}, so use only what both of them have"]
