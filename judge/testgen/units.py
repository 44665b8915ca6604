"""Finds the cases in a teacher's file of unit tests."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from judge.engine.kinds.units import CaseListing, UnitFile, unit_runner
from judge.engine.workbench import ENGINE_VERSION
from judge.languages.building.builder import CompileError
from judge.model.errors import Diagnostic, InputError, JudgeError
from judge.model.problem import Kind
from judge.model.program import Program, digest
from judge.model.suite import TestOptions
from judge.model.text import counted, listed, visible
from judge.testgen.plans import TestPlan
from judge.testgen.programs import ProblemPrograms
from judge.testgen.rules import empty_suite, reference_suite
from judge.testgen.unit_files import read_unit_file, unit_root

_HOW_TO_NAME = {
    "python": "start the name of each test function or method with test",
    "java": "mark each test method with @Test",
}


def unit_plans(
    programs: ProblemPrograms, path: str, options: TestOptions, put: Callable[[bytes], str]
) -> Iterator[TestPlan]:
    """A plan for each case of the file at `path` in the problem's folder. `put` stores a blob and gives its hash."""
    language = programs.bench.catalog.get(programs.problem.library_language)
    unit_runner(language)  # refuses a language without unit tests before its file is read
    unit = read_unit_file(programs, path)
    listing = _listing(programs, path, unit)
    place = str(programs.problem.folder / path)
    cases = [case for case in listing.cases if not case.skipped]
    left_out = [case.title for case in listing.cases if case.skipped]
    if not cases:
        fix = "remove the marks that skip them" if left_out else _HOW_TO_NAME[language.family]
        raise InputError(Diagnostic("has no case to run", place, fix=fix))
    if left_out:
        words = f"left out {counted(len(left_out), 'case')} that it skips or expects to fail: {listed(left_out, 3)}"
        programs.bench.warn(Diagnostic(words, place))
    given = tuple((file.name, put(file.data)) for file in unit.files)
    for case in cases:
        yield TestPlan(
            title=visible(case.title[:200]),
            origin=path,
            options=replace(options, kind=Kind.UNIT, case=f"{unit.framework} {case.id}", given=given),
            input=put((case.source or case.title).encode()),
            answer=put(b""),
        )


def _listing(programs: ProblemPrograms, path: str, unit: UnitFile) -> CaseListing:
    bench, problem = programs.bench, programs.problem
    language = bench.catalog.get(problem.library_language)
    program = Program(language.name, ())
    if programs.problem_set.reference(problem.name):
        if bench.catalog.get(programs.reference.program.language).family != language.family:
            raise InputError(f"the {programs.reference.label} must be in {language.title}, the language of the library")
        program = replace(programs.reference.program, language=language.name)
    suite = reference_suite(empty_suite(programs))

    def find() -> CaseListing:
        try:
            listing = unit_runner(language)(bench, suite, program).listing(unit)
        except CompileError as error:
            raise JudgeError(f"the {programs.reference.label} does not compile:\n{error}") from None
        if listing.error:
            file = unit_root(programs, (problem.folder / path).resolve()) / (listing.file or unit.path)
            fix = f"make it run with the reference, which it knows as {problem.library}"
            if not program.files:
                fix = f"correct it, or add a reference if it needs more of {problem.library} than its names"
            words = f"its cases cannot be collected: {listing.error}"
            raise InputError(Diagnostic(words, str(file), listing.line, fix=fix))
        return listing

    toolchain = bench.builder.toolchain(language.name)
    key = digest("unit cases", ENGINE_VERSION, toolchain, unit, program.digest, suite.rules)
    return bench.cache.remember(key, CaseListing, find)
