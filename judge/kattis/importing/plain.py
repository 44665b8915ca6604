"""Imports what most courses have: a folder of inputs, each with its answer."""

import re
from pathlib import Path

from judge.authoring.draft import Draft
from judge.authoring.scaffold import title_from
from judge.kattis.importing.cases import case_names, case_stem, copy_tests, read_data
from judge.kattis.importing.layouts import pairs
from judge.kattis.importing.package import Package
from judge.kattis.importing.scoring import FULL_MARKS
from judge.model.problem import Group, Spec, TestSource

_SAMPLE = re.compile(r"(?i)(^|/)(sample|example)s?(?![a-z])|\.dummy\.in\.")
_JUDGING = re.compile(
    r"(?i)(?<![a-z])(check|checker|chk|spj|grader|interactor|output_?validator)s?(?![a-z])"
    r".*\.(c|cc|cpp|cxx|py|java|kt|pas|dpr|rs|go|js|exe|jar)$"
)
_STATEMENTS = ("statement.md", "problem.md", "statement.pdf", "problem.pdf")


def import_plain(package: Package, draft: Draft) -> Spec:
    tests = pairs(package)
    if program := next(filter(_JUDGING.search, package.under("")), None):
        fix = "move it out and import again; then name it in problem.yaml as the checker or interactor, if it is one"
        raise package.refusal(program, "seems to judge the output, and verdicts would change without it", fix)
    samples = [test for test in tests if _SAMPLE.search(test[0])]
    hidden = [test for test in tests if not _SAMPLE.search(test[0])] or samples
    for name, (given, answer) in zip(case_names([case_stem(given) for given, _ in samples]), samples, strict=True):
        draft.write_sample(f"{name}.in", read_data(package, given))
        draft.write_sample(f"{name}.ans", read_data(package, answer))
    if statement := next((path for path in _STATEMENTS if path in package), None):
        draft.write(f"statement{Path(statement).suffix}", package.read(statement))
    package.note("output is compared word by word, so spacing and line breaks do not count (compare: tokens)")
    package.note("every test earns an equal share of the points (scoring: each), and the limits are the defaults")
    if not samples:
        package.note("there are no samples, since no test or folder is named sample or example")
    source = TestSource(files=copy_tests(package, draft, "tests", hidden))
    group = Group(name="tests", points=FULL_MARKS, scoring="each", tests=(source,))
    return Spec(title=title_from(draft.name), compare="tokens", groups=(group,))
