"""Pairs the inputs of a plain folder with their answers."""

import re
from pathlib import Path

from judge.course.spec import natural_order
from judge.kattis.importing.package import Package

_ROLE = re.compile(r"(?i)(?<![a-z])(?:(?P<input>inputs?|in)|outputs?|out|answers?|ans|expected)(?![a-z])")
_DATA_SUFFIX = re.compile(r"(?i)|\.(txt|dat|\d\w*)")

Answers = dict[str, list[str]]  # by input


def pairs(package: Package) -> list[tuple[str, str]]:
    paths = sorted(package.under(""), key=lambda path: natural_order(Path(path)))
    found = _by_suffix(paths) or _by_word(paths)
    if not found:
        fix = "name each test NAME.in, and its answer NAME.out or NAME.ans"
        raise package.refusal("", "holds neither a problem.yaml nor any .in file", fix)
    for path, answers in found.items():
        if not answers:
            raise package.refusal(path, "has no answer", f"add {_answer_name(path)}")
        if len({package.read(answer) for answer in answers}) > 1:
            raise package.refusal(path, f"has answers that differ: {' and '.join(answers)}", "remove all but one")
    return [(path, answers[0]) for path, answers in found.items()]


def _by_suffix(paths: list[str]) -> Answers:
    """Inputs and answers may also lie in two folders side by side, if their names are distinct."""
    inputs = [path for path in paths if path.lower().endswith(".in")]
    by_stem: dict[str, list[str]] = {}
    by_name: dict[str, list[str]] = {}
    beside = {path[:-3] for path in inputs}
    for path in paths:
        if path.lower().endswith((".ans", ".out")):
            index, key = (by_stem, path[:-4]) if path[:-4] in beside else (by_name, Path(path).stem)
            index.setdefault(key, []).append(path)
    return {path: by_stem.get(path[:-3]) or by_name.pop(Path(path).stem, []) for path in inputs}


def _by_word(paths: list[str]) -> Answers:
    """Paths that differ only in words for input and output, such as input/input00.txt or z.in.1."""
    inputs: dict[str, str] = {}
    answers: dict[str, list[str]] = {}
    for path in paths:
        if (roles := _ROLE.findall(path)) and _DATA_SUFFIX.fullmatch(Path(path).suffix):
            key = _ROLE.sub("\0", path)
            if roles[-1]:
                inputs[path] = key
            else:
                answers.setdefault(key, []).append(path)
    return {path: answers.get(key, []) for path, key in inputs.items()}


def _answer_name(path: str) -> str:
    if path.lower().endswith(".in"):
        return f"{Path(path).stem}.out or {Path(path).stem}.ans"
    return _ROLE.sub(lambda role: f"out{role[0][2:]}" if role["input"] else role[0], path)
