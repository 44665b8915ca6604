"""Files the example solutions as Kattis would judge them.

With scores, Kattis calls a program accepted once it passes any group. So each solution is run, to see where it belongs.
"""

from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from judge.authoring.verify.filing import EXPECTATIONS, ExampleSolution, filed_solutions
from judge.engine.evaluate import evaluate
from judge.engine.parallel import Progress, as_finished, cores
from judge.kattis.exporting.output import Output
from judge.kattis.exporting.validators import SHEBANG
from judge.kattis.format import file_name, unique
from judge.languages.reading.javasource import declarations
from judge.languages.reading.source import Unreadable, load_program
from judge.model.errors import JudgeError
from judge.model.problem import SAMPLE, Files
from judge.model.program import Program
from judge.model.report import Report, Verdict
from judge.model.suite import Suite
from judge.testgen.programs import ProblemPrograms

_FOLDERS = {
    Verdict.WA: "wrong_answer",
    Verdict.PE: "wrong_answer",
    Verdict.TLE: "time_limit_exceeded",
    Verdict.RE: "run_time_error",
    Verdict.MLE: "run_time_error",
}


class _NotExportable(Exception):
    """The text says why a solution is left out."""


class _Placement(Struct, frozen=True):
    folder: str  # under submissions/
    program: Program


def write_submissions(
    out: Output, programs: ProblemPrograms, suite: Suite, progress: Progress, *, scoring: bool
) -> None:
    problem = programs.problem
    as_kattis = replace(suite, rules=replace(suite.rules, files=Files(), allow_prompts=False))
    solutions = [filed for filed in filed_solutions(problem) if filed.expected]
    if reference := programs.problem_set.reference(problem.name):
        solutions.append(ExampleSolution(f"reference/{reference.name}", reference, EXPECTATIONS["accepted"]))

    def place(filed: ExampleSolution) -> _Placement | _NotExportable:
        try:
            return _place(filed, programs, as_kattis, scoring=scoring)
        except _NotExportable as error:
            return error

    places = {}
    for done, (filed, found) in enumerate(as_finished(place, solutions, cores()), 1):
        places[filed.name] = found
        progress(done, len(solutions))
    taken: set[str] = set()
    written = set()
    for filed in solutions:
        found = places[filed.name]
        if isinstance(found, _NotExportable):
            out.note(f"left out the solution {filed.name}: {found}")
        elif found.program.main.data not in written:
            written.add(found.program.main.data)
            _write(out, f"submissions/{found.folder}", filed.path, found.program, taken)
    if not (out.folder / "submissions/accepted").exists():
        out.note("Kattis needs an accepted solution, and the package has none; add one under solutions/AC/")


def _place(filed: ExampleSolution, programs: ProblemPrograms, suite: Suite, *, scoring: bool) -> _Placement:
    """Runs a solution to find its folder, or raises _NotExportable."""
    assert filed.expected is not None
    if filed.expected.verdict in (Verdict.CE, Verdict.OLE):
        raise _NotExportable(f"the format has no folder for {filed.expected.verdict}")
    try:
        program = load_program(filed.path, programs.bench.catalog, problem=programs.problem)
        programs.bench.builder.toolchain(program.language)
    except (Unreadable, JudgeError) as error:
        raise _NotExportable(str(error)) from None
    report = evaluate(programs.bench, suite, program)
    if report.verdict is Verdict.JE:
        raise JudgeError(f"with the solution {filed.name}, {report.message}")
    names = [name for name in (programs.problem.files.input, programs.problem.files.output) if name]
    uses_files = any(name.encode() in file.data for name in names for file in program.files)
    if uses_files and report.verdict is not Verdict.AC:
        raise _NotExportable(f"it uses {' or '.join(names)}")
    if filed.expected.verdict and not filed.expected.met_by(report):
        raise _NotExportable(f"it gets {report.verdict}, not {filed.expected.verdict}")
    return _Placement(_folder(report, suite, scoring=scoring), program)


def _folder(report: Report, suite: Suite, *, scoring: bool) -> str:
    """The folder for the verdict that Kattis would give."""
    score = report.score or 0
    if report.verdict is Verdict.AC and score >= report.max_score:
        return "accepted"
    if scoring and 0 < score < report.max_score:
        return "partially_accepted"
    each = {group.name for group in suite.groups if group.scoring == "each"}
    if scoring and any(g.verdict is Verdict.AC or (g.passed and g.name in each) for g in report.groups):
        raise _NotExportable("it would be accepted, with no points or with all")
    counted = (test.verdict for test in report.tests if not (scoring and test.group == SAMPLE))
    verdict = next((v for v in counted if v not in (Verdict.AC, Verdict.SKIPPED)), report.verdict)
    if verdict not in _FOLDERS:
        raise _NotExportable(f"the format has no folder for {verdict}")
    return _FOLDERS[verdict]


def _write(out: Output, folder: str, path: Path, program: Program, taken: set[str]) -> None:
    """Writes one solution. Kattis starts a folder from its main file, and wants a Java file named after its class."""
    main = program.main
    suffix = PurePosixPath(main.name).suffix
    data = main.data
    if suffix == ".py" and not data.startswith(b"#!"):
        data = SHEBANG.encode() + data
    classes = declarations(main.data.decode()).types if suffix == ".java" else ()
    if len(program.files) == 1 and not classes:
        out.write(unique(f"{folder}/{file_name(path.stem)}{suffix}", taken), data)
        return
    folder = unique(f"{folder}/{file_name(path.stem)}", taken)
    name = f"{classes[0]}.java" if classes else f"main{suffix}"
    if any(file.name == name for file in program.files):
        name = main.name
    out.write(f"{folder}/{name}", data)
    for file in program.files[1:]:
        out.write(f"{folder}/{file.name}", file.data)
