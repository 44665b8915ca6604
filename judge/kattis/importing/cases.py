"""Copies tests and samples into the problem, in the package's order. Students see only what the package shows."""

import re
from collections.abc import Sequence
from pathlib import Path
from posixpath import basename

from judge.authoring.draft import Draft
from judge.course.spec import natural_order
from judge.kattis.format import file_name, unique
from judge.kattis.importing.package import Package, shared_folders
from judge.kattis.importing.testdata import KattisCase, KattisGroup
from judge.model.text import clean, decode

_SHOWN_SUFFIXES = {"Input": (".in.statement", ".in"), "Output": (".ans.statement", ".out", ".ans")}


def case_names(paths: Sequence[str]) -> list[str]:
    """Flat, distinct names for tests at these paths. They get numbers if we would sort them in another order."""
    common = len(shared_folders([path.split("/") for path in paths]))
    taken: set[str] = set()
    names = [unique(_plain("-".join(path.split("/")[common:])), taken) for path in paths]
    if names == sorted(names, key=lambda name: natural_order(Path(f"{name}.in"))):
        return names
    width = len(str(len(names)))
    return [f"{number:0{width}}-{name}" for number, name in enumerate(names, 1)]


def case_stem(path: str) -> str:
    """An input's path without what says that it is one. That of z.in.1 is z-1."""
    stem = re.sub(r"(?i)(\.in)?(\.txt|\.dat)?$", "", path)
    return re.sub(r"(?i)\.in\.(?=\d\w*$)", "-", stem)


def _plain(name: str) -> str:
    return name if re.fullmatch(r"\w[\w .-]{0,60}", name) else file_name(name)


def read_data(package: Package, path: str) -> bytes:
    """Reads a test's file. Binary data is refused, since the judge normalises line ends and encodings."""
    data = package.read(path)
    if b"\0" in data and clean(data) != data and not _is_text(clean(data)):
        raise package.error(path, "is binary, and would be changed by being read as text", "encode it as text")
    return data


def _is_text(data: bytes) -> bool:
    return not re.search(rb"[\0-\x08\x0e-\x19]", data)


def copy_tests(package: Package, draft: Draft, folder: str, tests: Sequence[tuple[str, str | None]]) -> str:
    """Takes the paths of inputs and their answers, and returns the pattern for the copies."""
    names = case_names([case_stem(path) for path, _ in tests])
    for name, (given, answer) in zip(names, tests, strict=True):
        draft.write(f"data/{folder}/{name}.in", read_data(package, given))
        draft.write(f"data/{folder}/{name}.ans", read_data(package, answer) if answer else b"")
    return f"data/{folder}/*.in"


def smallest(package: Package, tests: Sequence[tuple[str, str]], count: int) -> list[tuple[str, str]]:
    """The tests whose input and answer are shortest together, in their own order."""
    sizes = {test: sum(len(package.peek(path)) for path in test if path in package) for test in tests}
    chosen = set(sorted(tests, key=sizes.__getitem__)[:count])
    return [test for test in tests if test in chosen]


def copy_samples(
    package: Package, draft: Draft, group: KattisGroup, *, interactive: bool
) -> tuple[list[KattisCase], str]:
    """Copies the public samples. Returns those that stay hidden, and Markdown of what is shown in their place."""
    cases = list(group.cases())
    hidden = []
    for case in cases:
        has_own_flags = case.inherited.output_flags() != cases[0].inherited.output_flags()
        if has_own_flags or (not interactive and _is_shown_differently(package, case.path)):
            hidden.append(case)
    public = [case.path for case in cases if case not in hidden]
    for name, path in zip(case_names(public), public, strict=True):
        for suffix in (".in", ".ans"):
            data = read_data(package, path + suffix) if path + suffix in package else b""
            draft.write_sample(name + suffix, data)
    files = package.under(group.path)
    if interactive:
        for path in files:
            if path.endswith(".interaction"):
                draft.write_sample(basename(path), package.read(path))
        return hidden, ""
    for_statement = {path.removesuffix(".in.statement") for path in files if path.endswith(".in.statement")}
    shown = {case.path for case in hidden} | for_statement.difference(public)
    return hidden, "\n\n".join(_sample_markdown(package, path) for path in sorted(shown))


def _shown(package: Package, path: str, side: str) -> bytes:
    """What the package's statement shows as a sample's input or output."""
    for suffix in _SHOWN_SUFFIXES[side]:
        if path + suffix in package:
            return package.read(path + suffix)
    return b""


def _is_shown_differently(package: Package, path: str) -> bool:
    """Whether the statement shows other data than is judged. The real answer may hold hints for the validator."""
    if _shown(package, path, "Input") != package.read(f"{path}.in"):
        return True
    return _shown(package, path, "Output") != package.read(f"{path}.ans")


def _sample_markdown(package: Package, path: str) -> str:
    blocks = ["## Example"]
    for side in _SHOWN_SUFFIXES:
        text = decode(_shown(package, path, side)).rstrip()
        blocks.append(f"{side}:\n\n````\n{text}\n````")
    return "\n\n".join(blocks)
