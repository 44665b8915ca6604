"""Runs the reference and the example solutions, and holds each to the verdict that its folder stands for."""

from msgspec import Struct
from msgspec.structs import replace

from judge.authoring.verify.filing import EXPECTATIONS, ExampleSolution, Expectation, filed_solutions
from judge.authoring.verify.results import CheckResult, or_passed
from judge.compare.prompts import ends_with_sign
from judge.compare.quoting import common_prefix
from judge.engine.evaluate import evaluate, scored, test_key
from judge.engine.parallel import Progress, as_finished, cores
from judge.languages.reading.source import load_program
from judge.model.errors import InputError, JudgeError, suggest
from judge.model.problem import SAMPLE, Kind
from judge.model.program import Program
from judge.model.report import Report, TestResult, Verdict
from judge.model.suite import Suite
from judge.model.text import counted, excerpt, points
from judge.testgen.programs import ProblemPrograms
from judge.testgen.rules import reference_suite

_DISAGREEMENTS_SHOWN = 5
_TESTS_WATCHED = 5  # for prompts of the reference
_MAX_PROMPT = 200  # bytes


class Solution(Struct, frozen=True):
    name: str
    program: Program
    expected: Expectation
    suite: Suite  # the rules that it runs under
    is_reference: bool = False


def load_solutions(programs: ProblemPrograms, suite: Suite) -> tuple[list[Solution], list[CheckResult]]:
    """The programs that can be run, the reference first, and a warning for each of the others."""
    solutions, results = [], []
    if programs.problem_set.reference(suite.name):
        solutions.append(_reference_solution(programs, suite))
        results += result_taken_for_prompt(programs, suite)
    else:
        results.append(CheckResult.note("there is no reference, so the stored answers are taken on trust"))
        results += _prompt_in_answers(programs, suite)
    for example in filed_solutions(programs.problem):
        try:
            solutions.append(_load(programs, suite, example))
        except (InputError, JudgeError) as error:
            results.append(CheckResult.warning(f"solutions/{example.name} is not checked: {error}"))
    return solutions, results


def _prompt_in_answers(programs: ProblemPrograms, suite: Suite) -> list[CheckResult]:
    """Only a reference can show where a prompt in a stored answer ends."""
    if not (suite.rules.allow_prompts and suite.tests):
        return []
    starts = {programs.bench.cache.blob(test.answer)[:_MAX_PROMPT] for test in suite.tests}
    shared = min(starts)[: common_prefix(min(starts), max(starts))]
    for end in range(1, len(shared) + 1):
        prompt = shared[:end]
        if ends_with_sign(prompt) or (prompt.endswith(b"\n") and len(starts) > 1):
            message = f"every answer starts with “{excerpt(prompt).strip()}”, so students must print just that"
            fix = "if it is a prompt, remove it from the answers, or add the program that made them as the reference"
            return [CheckResult.warning(message, fix)]
    return []


def result_taken_for_prompt(programs: ProblemPrograms, suite: Suite) -> list[CheckResult]:
    """The reference agrees with answers that have lost a line in this way, so no other check shows it."""
    if not (suite.rules.allow_prompts and programs.problem.kind is Kind.STREAMS):
        return []
    for test in suite.tests[:_TESTS_WATCHED]:
        try:
            line = programs.doubtful_prompt(programs.bench.cache.blob(test.input), test.options)
        except JudgeError:  # judging the reference reports this
            return []
        if line:
            message = f"the reference's line “{excerpt(line).strip()}” on test {test.name} is taken for a prompt"
            fix = "if it belongs to the answer, remove the reference's prompts; if not, end each of them with a colon"
            return [CheckResult.warning(message, fix)]
    return []


def _reference_solution(programs: ProblemPrograms, suite: Suite) -> Solution:
    program = programs.reference.program
    return Solution(
        f"reference/{program.main.name}", program, EXPECTATIONS["ac"], reference_suite(suite), is_reference=True
    )


def _load(programs: ProblemPrograms, suite: Suite, example: ExampleSolution) -> Solution:
    if example.expected is None:
        fix = (
            suggest(example.name, EXPECTATIONS) if example.path.is_dir() else "move it into AC/, WA/, TLE/ or the like"
        )
        raise InputError(f"solutions are filed in folders named after a verdict; {fix}")
    program = load_program(example.path, programs.bench.catalog, problem=programs.problem)
    programs.bench.builder.toolchain(program.language)
    return Solution(example.name, program, example.expected, suite)


def run_solutions(programs: ProblemPrograms, solutions: list[Solution], progress: Progress) -> list[Report]:
    """A report for each solution. Skipped tests are run too where they could change what verify says."""

    def run(index: int) -> Report:
        solution = solutions[index]
        report = evaluate(programs.bench, solution.suite, solution.program)
        if solution.expected.may_yet_be_met(report) or (solution.is_reference and report.verdict is Verdict.WA):
            return run_skipped(programs, solution, report)
        return report

    reports = {}
    for index, report in as_finished(run, range(len(solutions)), cores()):
        reports[index] = report
        progress(len(reports), len(solutions))
    return [reports[index] for index in range(len(solutions))]


def run_skipped(programs: ProblemPrograms, solution: Solution, report: Report) -> Report:
    """The report with a result for the hidden tests after a group's first failure, too."""
    suite = solution.suite
    groups = tuple(replace(group, scoring="each", requires=()) for group in suite.groups)
    results = zip(suite.tests, report.tests, strict=True)
    known = {test_key(suite, test): result for test, result in results if result.verdict is not Verdict.SKIPPED}
    whole = evaluate(programs.bench, replace(suite, groups=groups), solution.program, known)
    return whole if whole.verdict is Verdict.JE else scored(suite, solution.program, whole.tests)


def check_verdicts(solutions: list[Solution], reports: list[Report]) -> list[CheckResult]:
    """Checks that the reference passes every test, and that each example solution gets the verdict of its folder."""
    of_reference, faults = [], []
    for solution, report in zip(solutions, reports, strict=True):
        if report.verdict is Verdict.JE:
            faults.append(CheckResult.judge_error(f"{solution.name} could not be judged: {report.message}"))
        elif solution.is_reference:
            of_reference += _check_reference(solution, report)
        elif not solution.expected.met_by(report):
            message = f"solutions/{solution.name} should get {solution.expected.words}, but {_outcome(report)}"
            faults.append(CheckResult.error(message))
        elif report.score == report.max_score > 0 and report.verdict is not Verdict.AC:
            message = f"solutions/{solution.name} fails no test that earns points, so it gets full marks"
            faults.append(CheckResult.warning(message, "add a hidden test that catches it"))
        if report.verdict is Verdict.AC and solution.expected.accepted and (report.score or 0) < report.max_score:
            faults.append(_short_of_full_marks(solution, report))
    examples = sum(not solution.is_reference for solution in solutions)
    if not examples:
        note = CheckResult.note("no example solution was run", "file some in solutions/VERDICT/")
        return [*of_reference, *faults, note]
    return of_reference + or_passed(faults, f"verdicts are as filed ({counted(examples, 'example solution')})")


def _short_of_full_marks(solution: Solution, report: Report) -> CheckResult:
    """A warning and no error, since the packages of scoring problems file such programs as accepted."""
    score = f"{points(report.score or 0)} of {points(report.max_score)} points"
    if solution.is_reference:
        return CheckResult.warning(f"the reference gets only {score}", "check that full marks are within reach")
    fix = "if that is meant, file it in partially_accepted/"
    return CheckResult.warning(f"solutions/{solution.name} is filed as accepted, but gets only {score}", fix)


def _check_reference(solution: Solution, report: Report) -> list[CheckResult]:
    if report.verdict is Verdict.CE:
        return [CheckResult.error(f"the reference does not compile:\n{report.message}")]
    results = []
    for test, result in zip(solution.suite.tests, report.tests, strict=True):
        if result.verdict in (Verdict.AC, Verdict.SKIPPED):
            continue
        place = test.name if test.group == SAMPLE else f"test {test.name} (from {test.origin})"
        fault = "disagrees with the answer to" if result.verdict in (Verdict.WA, Verdict.PE) else "fails on"
        detail = "; ".join(filter(None, (result.ruling.message, result.ruling.staff_message)))
        results.append(CheckResult.error(f"the reference {fault} {place} ({result.verdict}): {detail}"))
    more = len(results) - _DISAGREEMENTS_SHOWN
    if more > 0:
        results[_DISAGREEMENTS_SHOWN:] = [CheckResult.error(f"the reference fails {counted(more, 'more test')}")]
    return or_passed(results, "the reference agrees with every sample and answer, within the limits")


def _outcome(report: Report) -> str:
    if report.verdict is Verdict.CE:
        return f"does not compile:\n{report.message}"
    score = f"{points(report.score or 0)} of {points(report.max_score)} points"
    firsts: dict[Verdict, TestResult] = {
        test.verdict: test for test in reversed(report.tests) if test.verdict not in (Verdict.AC, Verdict.SKIPPED)
    }
    if not firsts:
        return f"gets AC ({score}); judge stress may find an input that it fails"
    first = firsts.pop(report.verdict)
    others = "".join(f", {verdict} on {test.name}" for verdict, test in firsts.items())
    return f"gets {first.verdict} on {first.name}{others} ({score}): {first.ruling.message}"
