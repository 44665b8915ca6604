"""Runs every check on one problem, and holds the checks of its inputs and generators.

A check that cannot be run is reported, and does not stop the others.
"""

import time
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from judge.authoring.lint import duplicates, lint_files, lint_spec, lint_tests
from judge.authoring.verify.results import CheckLevel, CheckResult, SolutionRow, Verification, as_warnings, or_passed
from judge.authoring.verify.solutions import check_verdicts, load_solutions, run_solutions
from judge.authoring.verify.timing import check_timing
from judge.course.spec import matching_files
from judge.engine.parallel import Progress, as_finished, cores
from judge.files.cache import content_hash
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import SAMPLE, Problem, TestSource
from judge.model.program import digest
from judge.model.suite import Suite
from judge.model.text import clean, counted
from judge.testgen.programs import ProblemPrograms, ProgramFailure, Rejection
from judge.testgen.seeds import seed_for
from judge.testgen.suite import prepare

_REPEATED = 3  # tests of each command that are made again
_OTHER_SEEDS = 20  # enough that a generator with two possible outputs shows both
_CLOCK_TICK = 1.05  # seconds; a generator that is seeded by time(NULL) repeats within one


def verify(programs: ProblemPrograms, secret: Callable[[], bytes], progress: Progress) -> Verification:
    spec_warnings = as_warnings(lint_spec(programs.problem.folder))
    try:
        prepared = prepare(programs, secret, progress)
    except (InputError, JudgeError) as error:
        invalid = isinstance(error.__cause__, Rejection)
        if isinstance(error, InputError) and not invalid:
            raise
        failure = CheckResult.error(str(error)) if invalid else CheckResult.judge_error(str(error))
        return Verification(programs.problem, (failure, *spec_warnings))
    suite = prepared.suite
    made_at = time.monotonic()
    solutions, unchecked = load_solutions(programs, suite)
    reports = run_solutions(programs, solutions, progress)
    verdicts = check_verdicts(solutions, reports)
    results = [
        *spec_warnings,
        *as_warnings(lint_files(programs.problem_set, programs.problem, suite)),
        *_guarded(lambda: _check_validity(programs, suite)),
        *_guarded(lambda: _check_invalid_inputs(programs)),
        *_check_duplicates(programs, suite),
    ]
    timing = _guarded(lambda: check_timing(programs, solutions, reports))
    if _generator_commands(programs.problem):
        time.sleep(max(0, made_at + _CLOCK_TICK - time.monotonic()))
    results += _guarded(lambda: _check_generators(programs, suite, secret))
    rows = [
        SolutionRow(solution.name, report, solution.expected.met_by(report))
        for solution, report in zip(solutions, reports, strict=True)
    ]
    return Verification(programs.problem, (*results, *verdicts, *unchecked, *timing), tuple(rows))


def _guarded(check: Callable[[], list[CheckResult]]) -> list[CheckResult]:
    try:
        return check()
    except JudgeError as error:
        return [CheckResult.judge_error(str(error))]


def _check_validity(programs: ProblemPrograms, suite: Suite) -> list[CheckResult]:
    """Validates the samples. The hidden tests passed the validator when they were made."""
    samples = [test for test in suite.tests if test.group == SAMPLE]
    tests = f"{counted(len(samples), 'sample')} and {counted(len(suite.hidden_tests), 'hidden test')}"
    if not programs.problem.validator and not any(group.validator for group in programs.problem.groups):
        return [CheckResult.note(f"there is no validator, so the inputs of {tests} are not checked")]
    results = []
    for test in samples:
        if complaint := programs.objection(programs.bench.cache.blob(test.input)):
            results.append(CheckResult.error(f"{test.origin} is not valid: {complaint}"))
    return or_passed(results, f"{tests} are valid")


def _check_invalid_inputs(programs: ProblemPrograms) -> list[CheckResult]:
    """Checks that the validator rejects each input in invalid/."""
    stored = {
        str(path.relative_to(programs.problem.folder)): path.read_bytes()
        for path in matching_files(programs.problem.folder, "invalid/**/*.in")
    }
    if not stored:
        return []
    if not programs.validated:
        return [CheckResult.error("invalid/ holds inputs, but there is no validator to reject them", "add one")]

    def check(name: str) -> CheckResult | None:
        data = stored[name]
        if not programs.objection(data):
            return CheckResult.error(f"the validator accepts {name}, which is stored as an invalid input")
        if clean(data) != data and not programs.objection(clean(data)):
            return CheckResult.warning(f"the validator rejects {name} for its line ends or its encoding alone")
        return None

    checked = dict(as_finished(check, stored, cores()))
    results = [result for name in stored if (result := checked[name])]
    return or_passed(results, f"the validator rejects {counted(len(stored), 'stored invalid input')}")


def _check_duplicates(programs: ProblemPrograms, suite: Suite) -> list[CheckResult]:
    """Groups may share a test, and random tests may meet by chance. An entry repeated within a group is an error."""
    shared = [tests for tests in duplicates(suite) if len({test.group for test in tests}) == len(tests)]
    copies = {test for tests in shared for test in tests[1:]}
    rest = replace(suite, tests=tuple(test for test in suite.tests if test not in copies))
    results = as_warnings(lint_tests(rest, programs.bench.cache))
    if shared:  # subtasks may share dozens of tests
        names = ", ".join(test.name for test in shared[0])
        more = f" (and {counted(len(shared) - 1, 'more input')} that groups share)" if len(shared) > 1 else ""
        results.append(CheckResult.warning(f"{names} are duplicates in different groups{more}"))
    for group in programs.problem.groups:
        entries = Counter((_entry_text(source), _setup(source)) for source in group.tests)
        results += [
            CheckResult.error(f"group {group.name} lists {entry[:80]} {times} times, which makes duplicates")
            for (entry, _), times in entries.items()
            if times > 1
        ]
    return or_passed(results, "no two hidden tests have the same input")


def _entry_text(source: TestSource) -> str:
    return source.command or source.files or source.unit or repr(source.call or source.input)


def _setup(source: TestSource) -> str:
    return digest(source.args, source.given, source.writes, source.exit, source.matches)


def _generator_commands(problem: Problem) -> dict[str, int]:
    """Each `generate` command, with the most tests that it is asked for."""
    sources = [source for group in problem.groups for source in group.tests]
    sources.sort(key=lambda source: source.count)
    return {source.command: source.count for source in sources if source.command}


def _check_generators(programs: ProblemPrograms, suite: Suite, secret: Callable[[], bytes]) -> list[CheckResult]:
    """Checks that each generator gives the same test again, and that its seed matters."""
    counts = _generator_commands(programs.problem)
    if not counts:
        return []
    made = {text: {test.input for test in suite.tests if test.origin == text} for text in counts}

    def output(text: str, key: bytes, repeat: int) -> str:
        seed = seed_for(key, programs.problem.name, text, repeat)
        return content_hash(programs.generate(programs.generator(text, seed)))

    def repeats(text: str) -> bool:
        key = secret() if "{seed}" in text else b""
        return all(output(text, key, repeat) in made[text] for repeat in range(min(counts[text], _REPEATED)))

    def varies(text: str) -> bool:
        try:
            return len(made[text]) > 1 or any(output(text, b"", n) not in made[text] for n in range(_OTHER_SEEDS))
        except ProgramFailure as error:
            raise ProgramFailure(f"under another secret, {error}") from None

    steady = dict(as_finished(repeats, counts, cores()))
    varied = dict(as_finished(varies, [text for text in counts if steady[text] and "{seed}" in text], cores()))
    responsive = {programs.command("generator", text).label for text in varied if varied[text]}
    results = []
    for text, count in counts.items():
        if not steady[text]:
            fix = "draw every choice from {seed}, never from the clock or an unseeded random source"
            results.append(CheckResult.error(f"{text} does not repeat: a second run gave another input", fix))
        elif "{seed}" not in text and count > 1:
            results.append(CheckResult.error(f"{text} is given no seed, so its tests are duplicates", "add {seed}"))
        elif not varied.get(text, True):
            # Some arguments leave a sound generator no choice.
            sound = count == 1 and programs.command("generator", text).label in responsive
            level = CheckLevel.WARNING if sound else CheckLevel.ERROR
            message = f"{text} ignores its seed: {_OTHER_SEEDS} other seeds gave the same input"
            results.append(CheckResult(level, Diagnostic(message, fix="use the seed, or drop it")))
    return or_passed(results, f"generators repeat and depend on their seeds ({counted(len(counts), 'command')})")
