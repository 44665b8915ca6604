"""Finds our YAML files under the names that people give them by mistake, so that none is passed over."""

import re
from pathlib import Path

from judge.model.errors import Diagnostic, InputError


def misspellings(path: Path) -> list[Path]:
    """For course.yaml, such files as course.yml, Course.yaml and course.yaml.txt."""
    pattern = re.compile(rf"{re.escape(path.stem)}(\.ya?ml)+(\.txt)?", re.IGNORECASE)
    try:
        near = sorted(other for other in path.parent.iterdir() if pattern.fullmatch(other.name) and other != path)
        # A link, or a file system that ignores case, may give the right file a second name.
        return [other for other in near if not (path.exists() and other.exists() and other.samefile(path))]
    except OSError:
        return []


def refuse_misspelt(path: Path) -> None:
    for other in misspellings(path):
        fix = f"move what it says into {path.name}, and remove it" if path.exists() else f"rename it to {path.name}"
        raise InputError(Diagnostic("is not read under this name", str(other), fix=fix))
