"""Which of an attempt's files is the answer to which problem. The choice depends on names and contents alone."""

import re
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from judge.grading.intake.clutter import is_project_file
from judge.grading.intake.names import Names, copy_number
from judge.grading.intake.work import File, helpers
from judge.model.problem import Problem
from judge.store.tree import ESCAPES, archive_stem

RULE = "the name closest to the problem's wins, then the latest upload or copy, then the shortest path"
_TEST = re.compile(r"(?i:^test)|[_-]tests?$|Tests?$")
_MOST_COMPARED = 200


class Fit(IntEnum):
    """Why a file is taken for a problem, the best reason first."""

    NAMED = 0
    IN_FOLDER = 1
    MENTIONED = 2
    ONLY_PROBLEM = 3


class Choice(Struct, frozen=True):
    main: File
    fit: Fit
    helpers: list[File]
    rivals: list[File]  # other source files, with other contents, that could be the answer


def claim(file: File, names: Names, *, unnamed: bool) -> tuple[str, Fit] | None:
    """The problem that a file is for, which need not be one that is graded."""
    if file.item.entry.fault == ESCAPES or (is_project_file(file.item.name) and not names.named(file.stem)):
        return None
    if not (unnamed and not file.folders):
        if own := names.named(file.stem):
            misplaced = file.home not in (None, own) and not any(map(archive_stem, file.folders))
            return own, Fit.MENTIONED if misplaced else Fit.NAMED
        if file.home:
            return file.home, Fit.IN_FOLDER
        for name in (file.stem, *reversed(file.folders[unnamed:])):
            if mentioned := names.mentioned(name):
                return mentioned, Fit.MENTIONED
    return (names.only, Fit.ONLY_PROBLEM) if names.only else None


def choose(problem: Problem, fits: dict[File, Fit], files: Sequence[File]) -> Choice:
    """The best of the files that fit a problem. It is source if any of them is."""
    sources = sorted((file for file in fits if file.is_source), key=lambda file: _order(file, fits[file]))
    if not sources:
        best = min(fits, key=lambda file: (not file.item.entry.fault, _order(file, fits[file])))
        return Choice(best, fits[best], [], [])
    if len(files) == 1:
        return Choice(sources[0], fits[sources[0]], [], [])
    compared = sources[:_MOST_COMPARED]

    def unfit(file: File) -> tuple[bool, bool]:
        forbidden = bool(problem.allowed_languages) and file.language not in problem.allowed_languages
        return forbidden, _is_part_of_another(file, fits[file], compared)

    main = min(compared, key=unfit) if len(compared) > 1 else compared[0]
    needed = helpers(main, [*compared, *[file for file in files if file not in compared][:_MOST_COMPARED]])
    rivals = [file for file in compared if file is not main and file not in needed and file.content != main.content]
    return Choice(main, fits[main], needed, rivals)


def _order(file: File, fit: Fit) -> tuple[object, ...]:
    return (
        fit,
        file.plain_stem.lower() not in ("main", "__main__"),
        bool(_TEST.search(file.plain_stem)) and fit != Fit.NAMED,
        -file.item.upload,
        -copy_number(file.stem),
        len(file.item.parts),
        len(file.item.name),
        file.item.parts,
    )


def _is_part_of_another(file: File, fit: Fit, others: list[File]) -> bool:
    for other in others:
        if other is file or other.language != file.language or _TEST.search(other.plain_stem):
            continue
        if other.has_entry and not file.has_entry and other.needs(file, other):
            return True
        # Anything may import the file that bears the problem's name, but only a main file outranks it.
        if other.imports(file) and not file.has_entry and (fit != Fit.NAMED or other.plain_stem.lower() == "main"):
            return True
    return False
