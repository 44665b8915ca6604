"""Copy marks: what Canvas, browsers and file managers add to a repeated name, as in sum-1.py and sum (2).py."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from judge.model.program import SourceFile

COPY_MARK = re.compile(
    r"(?:-(?P<dash>\d{1,9})|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"| ?\((?P<bracket>\d{1,9})\)|(?: -)? copy(?: \d+)?)$",
    re.IGNORECASE,
)


def without_copy_mark(stem: str) -> str:
    while (mark := COPY_MARK.search(stem)) and mark.start():
        stem = stem[: mark.start()]
    return stem


def copy_number(stem: str) -> int:
    """The number in a copy mark, which is higher for a later copy. 0 for a name without one."""
    mark = COPY_MARK.search(stem)
    return int(mark["dash"] or mark["bracket"] or 1) if mark else 0


def latest_copies(files: Sequence[SourceFile], problem: str) -> list[SourceFile]:
    """The latest copy of each file under its plain name, unless a file or the problem goes by the marked name."""
    code = b"\n".join(file.data for file in files)
    latest: dict[str, bytes] = {}
    for file in sorted(files, key=lambda file: copy_number(PurePosixPath(file.name).stem)):
        path = PurePosixPath(file.name)
        plain = without_copy_mark(path.stem)
        is_marked = plain != path.stem and path.stem.casefold() != problem.casefold()
        if is_marked and path.stem.encode(errors="replace") not in code:
            path = path.with_stem(plain)
        latest[str(path)] = file.data
    return [SourceFile(name, data) for name, data in latest.items()]
