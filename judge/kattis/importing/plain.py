"""Imports what most courses have: a folder of inputs, each with its answer."""

import re
from pathlib import Path

from msgspec.structs import replace

from judge.authoring.draft import Draft
from judge.authoring.scaffold import title_from
from judge.course.spec import natural_order
from judge.kattis.importing.cases import case_names, case_stem, copy_tests, read_data, smallest
from judge.kattis.importing.package import Package
from judge.kattis.importing.scoring import FULL_MARKS
from judge.model.problem import CompareMode, Group, Spec, TestSource

SAMPLE_PATH = re.compile(r"(?i)(^|/)(sample|example)s?(?![a-z])|\.dummy\.in\.")
_CHECKER_NAME = re.compile(
    r"(?i)(?<![a-z])(check|checker|chk|spj|grader|interactor|output_?validator)s?(?![a-z])"
    r".*\.(c|cc|cpp|cxx|py|java|kt|pas|dpr|rs|go|js|exe|jar)$"
)
_STATEMENTS = ("statement.md", "problem.md", "statement.pdf", "problem.pdf")
ROLE = re.compile(r"(?i)(?<![a-z])(?:(?P<input>inputs?|in)|outputs?|out|answers?|ans|expected)(?![a-z])")
_DATA_SUFFIX = re.compile(r"(?i)|\.(txt|dat|\d\w*)")

_AnswersByInput = dict[str, list[str]]


def import_plain(package: Package, draft: Draft, compare: CompareMode | None, show: int = 0) -> None:
    """Fills the draft. Its spec leaves to the course's defaults all that was not asked for."""
    tests = _pair_tests(package)
    refuse_checker(package, package.under(""))
    samples = [test for test in tests if SAMPLE_PATH.search(test[0])]
    hidden = [test for test in tests if not SAMPLE_PATH.search(test[0])] or samples
    names = case_names([case_stem(given) for given, _ in samples])
    for name, (given, answer) in zip(names, samples, strict=True):
        draft.write_sample(f"{name}.in", read_data(package, given))
        draft.write_sample(f"{name}.ans", read_data(package, answer))
    if statement := next((path for path in _STATEMENTS if path in package), None):
        draft.write(f"statement{Path(statement).suffix}", package.read(statement))
    inherited = [key for key in draft.course_defaults if key != "compare" or compare is None]
    if inherited:
        package.note(f"it follows the defaults in course.yaml: {', '.join(inherited)}")
    if compare is None and "compare" not in inherited:
        package.note("output is compared word by word (compare: tokens); --compare chooses another way")
    package.note("every test earns an equal share of the points (scoring: each), and the limits are the defaults")
    if not samples:
        package.note("there are no samples, since no test or folder is named sample or example")
    groups = _copy_groups(package, draft, hidden, show)
    draft.write_spec(Spec(title=title_from(draft.name), compare=compare or "tokens", groups=groups), inherited)


def _copy_groups(package: Package, draft: Draft, tests: list[tuple[str, str]], show: int) -> tuple[Group, ...]:
    """A group of the `show` smallest tests, and one of the rest. Every test is worth the same."""
    shown = smallest(package, tests, show) if show else []
    rest = [test for test in tests if test not in shown]
    groups = []
    for name, own in (("shown", shown), ("tests", rest)):
        if own:
            source = TestSource(files=copy_tests(package, draft, name, own))
            points = round(FULL_MARKS * len(own) / len(tests), 9)
            group = Group(name=name, points=points, scoring="each", tests=(source,))
            groups.append(replace(group, show="always") if own is shown else group)
    return tuple(groups)


def refuse_checker(package: Package, paths: list[str]) -> None:
    """Refuses the package if one of these files is named like a checker."""
    if program := next(filter(_CHECKER_NAME.search, paths), None):
        fix = "move it out and import again; then name it in problem.yaml as the checker or interactor, if it is one"
        raise package.error(program, "seems to judge the output, and verdicts would change without it", fix)


def input_paths(package: Package) -> list[str]:
    return list(_find_tests(package))


def _find_tests(package: Package) -> _AnswersByInput:
    paths = sorted(package.under(""), key=lambda path: natural_order(Path(path)))
    return _by_suffix(paths) or _by_word(paths)


def _pair_tests(package: Package) -> list[tuple[str, str]]:
    """The path of each input, with that of its answer."""
    found = _find_tests(package)
    if not found:
        fix = "name each test NAME.in, and its answer NAME.out or NAME.ans"
        raise package.error("", "holds neither a problem.yaml nor any .in file", fix)
    for path, answers in found.items():
        if not answers:
            raise package.error(path, "has no answer", f"add {_answer_name(path)}")
        if len({package.read(answer) for answer in answers}) > 1:
            raise package.error(path, f"has answers that differ: {' and '.join(answers)}", "remove all but one")
    return [(path, answers[0]) for path, answers in found.items()]


def _by_suffix(paths: list[str]) -> _AnswersByInput:
    """Pairs NAME.in with NAME.ans or NAME.out. They may lie in two folders, if the names are distinct."""
    inputs = [path for path in paths if path.lower().endswith(".in")]
    beside: _AnswersByInput = {path[: -len(".in")]: [] for path in inputs}
    elsewhere: _AnswersByInput = {}
    for path in paths:
        if path.lower().endswith((".ans", ".out")):
            stem = path.rpartition(".")[0]
            if stem in beside:
                beside[stem].append(path)
            else:
                elsewhere.setdefault(Path(path).stem, []).append(path)
    return {path: beside[path[: -len(".in")]] or elsewhere.pop(Path(path).stem, []) for path in inputs}


def _by_word(paths: list[str]) -> _AnswersByInput:
    """Pairs paths that differ only in words for input and output, such as input/input00.txt or z.in.1."""
    inputs: dict[str, str] = {}
    answers: dict[str, list[str]] = {}
    for path in paths:
        roles = ROLE.findall(path)  # a word for input as it stands, and "" for a word for output
        if roles and _DATA_SUFFIX.fullmatch(Path(path).suffix):
            key = ROLE.sub("\0", path)
            if roles[-1]:
                inputs[path] = key
            else:
                answers.setdefault(key, []).append(path)
    return {path: answers.get(key, []) for path, key in inputs.items()}


def _answer_name(path: str) -> str:
    if path.lower().endswith(".in"):
        return f"{Path(path).stem}.out or {Path(path).stem}.ans"
    return ROLE.sub(lambda role: f"out{role[0][2:]}" if role["input"] else role[0], path)
