"""Checks of the inputs: samples are valid, stored invalid inputs are not, and no test stands twice."""

from collections import Counter

from msgspec.structs import replace

from judge.authoring.pitfalls import duplicates, pitfalls
from judge.authoring.verify.findings import Finding, Level, or_passed
from judge.course.spec import matching_files
from judge.engine.parallel import as_finished, cores
from judge.model.problem import SAMPLE
from judge.model.suite import Suite
from judge.model.text import clean, counted
from judge.testgen.programs import ProblemPrograms


def check_validity(programs: ProblemPrograms, suite: Suite) -> list[Finding]:
    """The hidden tests passed the validator when they were made."""
    samples = [test for test in suite.tests if test.group == SAMPLE]
    tests = f"{counted(len(samples), 'sample')} and {counted(len(suite.tests) - len(samples), 'hidden test')}"
    if not programs.problem.validator and not any(group.validator for group in programs.problem.groups):
        return [Finding(Level.NOTE, f"there is no validator, so the inputs of {tests} are not checked")]
    findings = [
        Finding(Level.ERROR, f"{test.origin} is not valid: {complaint}")
        for test in samples
        if (complaint := programs.objection(programs.bench.cache.blob(test.input)))
    ]
    return or_passed(findings, f"{tests} are valid")


def check_invalid_inputs(programs: ProblemPrograms) -> list[Finding]:
    stored = {
        str(path.relative_to(programs.problem.folder)): path.read_bytes()
        for path in matching_files(programs.problem.folder, "invalid/**/*.in")
    }
    if not stored:
        return []
    if not programs.validated:
        return [Finding(Level.ERROR, "invalid/ holds inputs, but there is no validator to reject them; add one")]

    def check(name: str) -> Finding | None:
        data = stored[name]
        if not programs.objection(data):
            return Finding(Level.ERROR, f"the validator accepts {name}, which is stored as an invalid input")
        if clean(data) != data and not programs.objection(clean(data)):
            return Finding(Level.WARNING, f"the validator rejects {name} for its line ends or its encoding alone")
        return None

    results = dict(as_finished(check, stored, cores()))
    findings = [finding for name in stored if (finding := results[name])]
    return or_passed(findings, f"the validator rejects {counted(len(stored), 'stored invalid input')}")


def check_duplicates(programs: ProblemPrograms, suite: Suite) -> list[Finding]:
    """Groups may share a test, and random tests may meet by chance. An entry repeated within a group is a slip."""
    shared = [tests for tests in duplicates(suite) if len({test.group for test in tests}) == len(tests)]
    copies = {test for tests in shared for test in tests[1:]}
    rest = replace(suite, tests=tuple(test for test in suite.tests if test not in copies))
    warnings = [text.removeprefix(f"{suite.name}: ") for text in pitfalls(rest, programs.bench.cache)]
    if shared:  # subtasks may share dozens of tests
        more = f" (and {counted(len(shared) - 1, 'more input')} that groups share)" if len(shared) > 1 else ""
        warnings.append(f"{', '.join(test.name for test in shared[0])} are duplicates in different groups{more}")
    findings = [Finding(Level.WARNING, text) for text in warnings]
    for group in programs.problem.groups:
        entries = Counter(source.generate or source.files or repr(source.input) for source in group.tests)
        findings += [
            Finding(Level.ERROR, f"group {group.name} lists {entry[:80]} {times} times, which makes duplicates")
            for entry, times in entries.items()
            if times > 1
        ]
    return or_passed(findings, "no two hidden tests have the same input")
