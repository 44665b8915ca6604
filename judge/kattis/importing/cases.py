"""Copies tests into the problem, so that they are judged in the package's order."""

import re
from collections.abc import Sequence
from pathlib import Path

from judge.authoring.draft import Draft
from judge.course.spec import natural_order
from judge.kattis.format import file_name, unique
from judge.kattis.importing.package import Package, shared_folders
from judge.model.text import clean


def case_names(paths: Sequence[str]) -> list[str]:
    """Flat, distinct names for tests at these paths. They get numbers if we would sort them in another order."""
    common = len(shared_folders([path.split("/") for path in paths]))
    taken: set[str] = set()
    names = [unique(_plain("-".join(path.split("/")[common:])), taken) for path in paths]
    if names == sorted(names, key=lambda name: natural_order(Path(f"{name}.in"))):
        return names
    return [f"{number:0{len(str(len(names)))}}-{name}" for number, name in enumerate(names, 1)]


def case_stem(path: str) -> str:
    """An input's path without what says that it is one. That of z.in.1 is z-1."""
    return re.sub(r"(?i)\.in\.(?=\d\w*$)", "-", re.sub(r"(?i)(\.in)?(\.txt|\.dat)?$", "", path))


def _plain(name: str) -> str:
    return name if re.fullmatch(r"\w[\w .-]{0,60}", name) else file_name(name)


def read_data(package: Package, path: str) -> bytes:
    """Tests are text here: their line ends and encoding are evened out whenever they are read."""
    data = package.read(path)
    if b"\0" in data and clean(data) != data and not _is_text(clean(data)):
        raise package.refusal(path, "is binary, and would be changed by being read as text", "encode it as text")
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
