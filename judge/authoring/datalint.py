"""Warns of test data that is not read as its author meant: stray files, unread answers and unended inputs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from judge.course.layout import ANSWER_SUFFIXES, ProblemSet, answer_file
from judge.course.spec import SPEC_FILE, matching_files
from judge.files.junk import is_system_file
from judge.model.errors import Diagnostic
from judge.model.problem import MANIFEST, Kind, Problem
from judge.model.suite import Suite
from judge.model.text import clean, listed
from judge.testgen.hidden import OWN_TESTS

_PICTURES_AND_NOTES = (".gif", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp", "README.md")
_ANSWER_WORDS = {
    "a",
    "ans",
    "answer",
    "answers",
    "exp",
    "expected",
    "o",
    "ok",
    "out",
    "output",
    "outputs",
    "res",
    "sol",
}
_ANSWER_WORDS |= {"correct", "result", "results", "solution", "stdout"}
_OTHER_WORDS = {"dat", "i", "in", "input", "inputs", "stdin", "txt"}  # nor do these tell one test from another


def stored_inputs(problem: Problem) -> list[Path]:
    """The input files of the hidden tests."""
    patterns = [source.files for group in problem.groups for source in group.tests if source.files]
    paths = [path for pattern in patterns for path in matching_files(problem.folder, pattern)]
    return [path for path in dict.fromkeys(paths) if path.suffix not in ANSWER_SUFFIXES]


def is_unended(data: bytes) -> bool:
    """Whether a text's last line has no line break, as many editors save it. Binary data has no lines."""
    return data[-1:] not in (b"", b"\n") and b"\0" not in data


def unended_warning(names: list[str]) -> list[Diagnostic]:
    message = (
        f"the input of {listed(names)} has no line break at its end, so a program that reads up to one never stops"
    )
    return [Diagnostic(message, fix='add the line break; in a spec, write "1 2\\n"')] if names else []


def unended_inputs(problem_set: ProblemSet, problem: Problem) -> list[Diagnostic]:
    """The warning about unended inputs, for a caller without a suite. It covers the stored ones."""
    if problem.kind is not Kind.STREAMS:
        return []
    paths = [*matching_files(problem_set.sample_folder(problem.name), "*.in"), *stored_inputs(problem)]
    return unended_warning([_short(path) for path in paths if is_unended(clean(path.read_bytes()))])


def unread_answers(problem_set: ProblemSet, problem: Problem) -> list[Diagnostic]:
    """Files that look like an input's answer, where the reference or another file answers it instead."""
    inputs = stored_inputs(problem)
    unread = _misnamed_answers([path for path in inputs if not answer_file(path)])
    for path in [*matching_files(problem_set.sample_folder(problem.name), "*.in"), *inputs]:
        unread += _second_answers(path)
    if not unread or not problem.kind.has_answers:
        return []
    message = (
        f"{listed([_short(path) for path in unread])} may be meant as the answer to a test, and is not read as one"
    )
    fix = "give NAME.in one answer, as NAME.ans or NAME.out in the same folder"
    return [Diagnostic(message, str(problem.folder), fix=fix)]


def _misnamed_answers(inputs: list[Path]) -> list[Path]:
    """For in/3.in, such files as 3.expected, 3.ans.txt and output3.txt, there or in a folder such as out/."""
    by_folder = defaultdict(set)
    for path in inputs:
        by_folder[path.parent].add(path)
    found = []
    for folder, unanswered in by_folder.items():
        tests = {_test_name(path) for path in unanswered}
        stems = {path.stem.casefold() for path in unanswered}
        for path in matching_files(folder, "*"):
            if _is_input(path) or _is_read_answer(path) or not _may_be_test(path.name) or path.suffix == ".md":
                continue
            is_named_as_answer = _test_name(path) in tests and _says_answer(path.name)
            if is_named_as_answer or (path.stem.casefold() in stems and path not in unanswered):
                found.append(path)
        for other in sorted([*folder.glob("*/"), *folder.parent.glob("*/")]):
            if other != folder and _says_answer(other.name):
                found += [path for path in matching_files(other, "*") if _test_name(path) in tests]
    return list(dict.fromkeys(found))


def _second_answers(path: Path) -> list[Path]:
    """The answers beside an input that differ from the one that counts."""
    answers = [answer for suffix in ANSWER_SUFFIXES if (answer := path.with_suffix(suffix)).is_file()]
    return [answer for answer in answers[1:] if clean(answer.read_bytes()) != clean(answers[0].read_bytes())]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())


def _says_answer(name: str) -> bool:
    return not _ANSWER_WORDS.isdisjoint(_words(name))


def _is_input(path: Path) -> bool:
    return path.suffix.lower() == ".in"


def _is_read_answer(path: Path) -> bool:
    return path.suffix in ANSWER_SUFFIXES and path.with_suffix(".in").is_file()


def _test_name(path: Path) -> tuple[str, ...]:
    """What an input's name and its answer's have in common."""
    return tuple(word.lstrip("0") for word in _words(path.name) if word not in _ANSWER_WORDS | _OTHER_WORDS)


def _short(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def unread_files(problem_set: ProblemSet, problem: Problem, suite: Suite) -> list[Diagnostic]:
    """Files in a problem's test data that look as if they counted, and that nothing reads."""
    samples = problem_set.sample_folder(problem.name)
    fixes = [
        (samples, "name a sample's files as 1.in, 1.ans and 1.md, directly in this folder"),
        (problem_set.hidden_folder(problem.name), OWN_TESTS),
        (samples.parent, f"samples go in {samples.name}/, and hidden tests are listed in {SPEC_FILE}"),
    ]
    accounted_for = {path.resolve() for path in _files_read(problem_set, problem, suite)}
    warnings = []
    for folder, fix in fixes:
        paths = [path for path in matching_files(folder, "**/*") if _may_be_test(path.name)]
        unused = [path.relative_to(folder) for path in paths if path.resolve() not in accounted_for]
        accounted_for |= {path.resolve() for path in paths}  # the last folder holds the others
        if unused:
            warnings.append(Diagnostic(f"nothing reads {listed(unused)}", str(folder), fix=fix))
    return warnings


def _files_read(problem_set: ProblemSet, problem: Problem, suite: Suite) -> Iterator[Path]:
    """The paths that the judge reads where they exist."""
    samples = problem_set.sample_folder(problem.name)
    inputs = matching_files(samples, "*.in") + matching_files(samples, f"*{problem.kind.sample_suffix}")
    for path in inputs + stored_inputs(problem):
        yield path
        yield from (path.with_suffix(suffix) for suffix in (*ANSWER_SUFFIXES, ".md"))
    for pattern in problem.attachments:
        yield from matching_files(problem.folder, pattern)
    hidden = problem_set.hidden_folder(problem.name)
    yield hidden / MANIFEST
    for test in suite.tests:
        yield hidden / f"{test.name}.in"
        yield hidden / f"{test.name}.ans"


def _may_be_test(name: str) -> bool:
    return not is_system_file(name) and not name.endswith(_PICTURES_AND_NOTES)
