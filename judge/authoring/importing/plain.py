"""Imports what most courses have: a folder of NAME.in, each with NAME.out or NAME.ans."""

import re
from pathlib import Path

from judge.authoring.draft import Draft
from judge.authoring.importing.cases import case_names, copy_tests, read_data
from judge.authoring.importing.package import Package
from judge.authoring.importing.scoring import FULL_MARKS
from judge.authoring.scaffold import title_from
from judge.model.problem import Group, Spec, TestSource
from judge.problemset.spec import natural_order

_SAMPLE = re.compile(r"(?i)(^|/)(sample|example)s?(?![a-z])")
_STATEMENTS = ("statement.md", "problem.md", "statement.pdf", "problem.pdf")


def import_plain(package: Package, draft: Draft) -> Spec:
    tests = _pairs(package)
    samples = [test for test in tests if _SAMPLE.search(test[0])]
    hidden = [test for test in tests if not _SAMPLE.search(test[0])] or samples
    for name, (given, answer) in zip(case_names([given[:-3] for given, _ in samples]), samples, strict=True):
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


def _pairs(package: Package) -> list[tuple[str, str]]:
    """Inputs and answers may also lie in two folders side by side, if their names are distinct."""
    paths = sorted(package.under(""), key=lambda path: natural_order(Path(path)))
    inputs = [path for path in paths if path.lower().endswith(".in")]
    if not inputs:
        fix = "name each test NAME.in, and its answer NAME.out or NAME.ans"
        raise package.refusal("", "holds neither a problem.yaml nor any .in file", fix)
    by_stem: dict[str, list[str]] = {}
    by_name: dict[str, list[str]] = {}
    beside = {path[:-3] for path in inputs}
    for path in paths:
        if path.lower().endswith((".ans", ".out")):
            index, key = (by_stem, path[:-4]) if path[:-4] in beside else (by_name, Path(path).stem)
            index.setdefault(key, []).append(path)
    pairs = []
    for path in inputs:
        answers = by_stem.get(path[:-3]) or by_name.pop(Path(path).stem, [])
        if not answers:
            raise package.refusal(path, "has no answer", f"add {Path(path).stem}.out or {Path(path).stem}.ans")
        if len({package.read(answer) for answer in answers}) > 1:
            raise package.refusal(path, f"has answers that differ: {' and '.join(answers)}", "remove all but one")
        pairs.append((path, answers[0]))
    return pairs
