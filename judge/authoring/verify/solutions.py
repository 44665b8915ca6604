"""Runs the reference and the example solutions, and holds each to what its folder promises."""

from msgspec import Struct
from msgspec.structs import replace

from judge.authoring.verify.filing import PROMISES, Filed, Promise, filed_solutions
from judge.authoring.verify.findings import Finding, Level, Row, or_passed
from judge.engine.evaluate import evaluate, scored, test_key
from judge.engine.parallel import Progress, as_finished, cores
from judge.languages.reading.source import load_program
from judge.model.errors import InputError, JudgeError, suggest
from judge.model.problem import SAMPLE
from judge.model.program import Program
from judge.model.report import Report, TestResult, Verdict
from judge.model.suite import Suite
from judge.model.text import counted, points
from judge.testgen.programs import ProblemPrograms

_DISAGREEMENTS_SHOWN = 5


class Solution(Struct, frozen=True):
    name: str
    program: Program
    promise: Promise
    suite: Suite  # the rules that it runs under
    is_reference: bool = False


def load_solutions(programs: ProblemPrograms, suite: Suite) -> tuple[list[Solution], list[Finding]]:
    """The programs that can be run, the reference first, and a finding for each of the others."""
    solutions, findings = [], []
    if programs.problem_set.reference(suite.name):
        solutions.append(reference_solution(programs, suite))
    else:
        findings.append(Finding(Level.NOTE, "there is no reference, so the stored answers are taken on trust"))
    for filed in filed_solutions(programs.problem):
        try:
            solutions.append(_load(programs, suite, filed))
        except (InputError, JudgeError) as error:
            findings.append(Finding(Level.WARNING, f"solutions/{filed.name} is not checked: {error}"))
    return solutions, findings


def reference_solution(programs: ProblemPrograms, suite: Suite) -> Solution:
    """The reference is held to the limits, but not to the languages and flags that are set for students."""
    languages = {name: replace(settings, flags=()) for name, settings in suite.rules.languages.items()}
    free = replace(suite, rules=replace(suite.rules, allowed_languages=(), languages=languages))
    program = programs.reference.program
    return Solution(f"reference/{program.main.name}", program, PROMISES["ac"], free, is_reference=True)


def _load(programs: ProblemPrograms, suite: Suite, filed: Filed) -> Solution:
    if filed.promise is None:
        fix = suggest(filed.name, PROMISES) if filed.path.is_dir() else "move it into AC/, WA/, TLE/ or the like"
        raise InputError(f"solutions are filed in folders named after a verdict; {fix}")
    program = load_program(filed.path, programs.bench.catalog, problem=programs.problem)
    programs.bench.builder.toolchain(program.language)
    return Solution(filed.name, program, filed.promise, suite)


def run_solutions(programs: ProblemPrograms, solutions: list[Solution], progress: Progress) -> list[Report]:
    def run(index: int) -> Report:
        solution = solutions[index]
        report = evaluate(programs.bench, solution.suite, solution.program)
        if solution.promise.open_after(report) or (solution.is_reference and report.verdict is Verdict.WA):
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
    known = {test_key(test): result for test, result in results if result.verdict is not Verdict.SKIPPED}
    whole = evaluate(programs.bench, replace(suite, groups=groups), solution.program, known)
    return whole if whole.verdict is Verdict.JE else scored(suite, solution.program, whole.tests)


def check_verdicts(solutions: list[Solution], reports: list[Report]) -> tuple[list[Finding], list[Row]]:
    findings, broken, rows = [], [], []
    for solution, report in zip(solutions, reports, strict=True):
        kept = solution.promise.kept_by(report)
        rows.append(Row(solution.name, report, kept))
        if report.verdict is Verdict.JE:
            broken.append(Finding(Level.JUDGE_ERROR, f"{solution.name} could not be judged: {report.message}"))
        elif solution.is_reference:
            findings += _reference_findings(solution, report)
        elif not kept:
            words = f"solutions/{solution.name} should get {solution.promise.words}, but {_outcome(report)}"
            broken.append(Finding(Level.ERROR, words))
        elif report.score == report.max_score > 0 and report.verdict is not Verdict.AC:
            words = f"solutions/{solution.name} fails no test that earns points, so it gets full marks"
            broken.append(Finding(Level.WARNING, f"{words}; add a hidden test that catches it"))
        if report.verdict is Verdict.AC and solution.promise.accepted and (report.score or 0) < report.max_score:
            broken.append(_short_of_full_marks(solution, report))
    if filed := sum(not solution.is_reference for solution in solutions):
        return findings + or_passed(broken, f"verdicts are as filed ({counted(filed, 'example solution')})"), rows
    return [
        *findings,
        *broken,
        Finding(Level.NOTE, "no example solution was run; file some in solutions/VERDICT/"),
    ], rows


def _short_of_full_marks(solution: Solution, report: Report) -> Finding:
    """No error, since the packages of scoring problems file such programs as accepted."""
    score = f"{points(report.score or 0)} of {points(report.max_score)} points"
    if solution.is_reference:
        return Finding(Level.WARNING, f"the reference gets only {score}; check that full marks are within reach")
    fix = "if that is meant, file it in partially_accepted/"
    return Finding(Level.WARNING, f"solutions/{solution.name} is filed as accepted, but gets only {score}; {fix}")


def _reference_findings(solution: Solution, report: Report) -> list[Finding]:
    if report.verdict is Verdict.CE:
        return [Finding(Level.ERROR, f"the reference does not compile:\n{report.message}")]
    findings = []
    for test, result in zip(solution.suite.tests, report.tests, strict=True):
        if result.verdict in (Verdict.AC, Verdict.SKIPPED):
            continue
        place = test.name if test.group == SAMPLE else f"test {test.name} (from {test.origin})"
        fault = "disagrees with the answer to" if result.verdict in (Verdict.WA, Verdict.PE) else "fails on"
        detail = "; ".join(filter(None, (result.ruling.message, result.ruling.staff_message)))
        findings.append(Finding(Level.ERROR, f"the reference {fault} {place} ({result.verdict}): {detail}"))
    if (more := len(findings) - _DISAGREEMENTS_SHOWN) > 0:
        findings[_DISAGREEMENTS_SHOWN:] = [Finding(Level.ERROR, f"the reference fails {counted(more, 'more test')}")]
    return or_passed(findings, "the reference agrees with every sample and answer, within the limits")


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
