"""Finds a teacher's YAML file under the names that people and their editors give it, so that none is passed over."""

import os
import re
from pathlib import Path

from judge.model.errors import Diagnostic, InputError


def spellings(path: Path) -> list[Path]:
    """The files that may be meant: for course.yaml, also such as course.yml, Course.yaml and course.yaml.txt."""
    pattern = re.compile(rf"\s*{re.escape(path.stem)}\s*(\.ya?ml)+(\.txt)*\s*", re.IGNORECASE)
    try:
        names = sorted(filter(pattern.fullmatch, os.listdir(path.parent)))  # noqa: PTH208 (most names need no Path)
    except OSError:
        return [path] if os.path.lexists(path) else []
    by_target: dict[str, Path] = {}  # a link gives one file a second name
    for name in names:
        by_target.setdefault(os.path.realpath(path.parent / name), path.parent / name)
    return list(by_target.values())


def locate(path: Path) -> Path:
    """The one file that is meant by `path`, or `path` itself if there is none. Two candidates are refused."""
    found = spellings(path)
    if len(found) > 1:
        names = " and ".join(candidate.name for candidate in found)
        fix = f"put what they say into one file, {path.name}, and remove the rest"
        raise InputError(Diagnostic(f"holds {names}, and only one can count", str(path.parent), fix=fix))
    return found[0] if found else path
