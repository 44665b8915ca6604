"""What a file's name says about its part in a student's work."""

import re
from pathlib import PurePosixPath

from judge.languages.reading.copies import without_copy_mark

_TEST = re.compile(r"^[Tt]ests?(?![a-z])|[_-]tests?$|Tests?$")


def is_test(stem: str) -> bool:
    return _TEST.search(stem) is not None


def is_main(stem: str) -> bool:
    return stem.lower().strip("_") == "main"


def is_named_for(stem: str, problem: str) -> bool:
    """Whatever the letter case, separators and copy mark."""
    return _letters(problem) in (_letters(stem), _letters(without_copy_mark(stem)))


def rank(name: str, problem: str) -> tuple[object, ...]:
    """A sort key that puts the likeliest answer to a problem first, in the order in which a class is read."""
    path = PurePosixPath(name)
    if not problem:
        return not is_main(path.stem), len(path.parts)
    is_in_folder = any(is_named_for(folder, problem) for folder in path.parent.parts)
    is_mentioned = _letters(problem) in _letters(path.stem)
    claims = (is_named_for(path.stem, problem), is_in_folder, is_mentioned, is_main(path.stem), not is_test(path.stem))
    return *(not claim for claim in claims), len(path.parts), len(path.name)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
