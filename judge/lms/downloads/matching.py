"""Which of an attempt's files is the answer to which problem. The choice depends on names and contents alone."""

from collections.abc import Mapping
from enum import IntEnum

from msgspec import Struct

from judge.files.junk import is_project_file
from judge.files.tree import ESCAPES, archive_stem
from judge.lms.downloads.assembly import MAX_FILES, assemble, can_start, is_main, is_test
from judge.lms.downloads.names import Names, copy_number
from judge.lms.downloads.work import File
from judge.model.problem import Problem
from judge.model.program import SourceFile

RULE = "the name closest to the problem's wins, then the latest upload or copy, then the shortest path"
_MAX_TRIED = 50


class Fit(IntEnum):
    """Why a file is taken for a problem, the best reason first."""

    NAMED = 0
    IN_FOLDER = 1
    MENTIONED = 2
    ONLY_PROBLEM = 3


class Choice(Struct, frozen=True):
    main: File
    fit: Fit
    program: dict[File, SourceFile]  # empty if the main file cannot be read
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


def choose(
    problem: Problem, fits: dict[File, Fit], owners: Mapping[File, str | None], names: Names, encoding: str | None
) -> Choice:
    """The best of the files that fit a problem, which is source if any is. `owners` gives every file's problem."""
    sources = sorted((file for file in fits if file.is_source), key=lambda file: _order(file, fits[file]))[:MAX_FILES]
    if not sources:
        best = min(fits, key=lambda file: (not file.item.entry.fault, _order(file, fits[file])))
        lone = {best: SourceFile(best.item.name, best.content)} if isinstance(best.content, bytes) else {}
        return Choice(best, fits[best], lone, [])
    allowed = problem.allowed_languages
    permitted = [file for file in sources if not allowed or any(each.name in allowed for each in file.languages)]
    tried = (permitted or sources)[:_MAX_TRIED]
    best = next((file for file in tried if len(tried) == 1 or fits[file] == Fit.NAMED or can_start(file)), tried[0])
    program = {}
    if isinstance(best.content, bytes):
        program = assemble(best, owners, problem, names.catalog, named=fits[best] == Fit.NAMED, encoding=encoding)
    rivals = [file for file in sources if file is not best and file not in program and not file.is_copy_of(best)]
    if fits[best] == Fit.NAMED:
        rivals = [file for file in rivals if fits[file] == Fit.NAMED or not is_test(file)]
    return Choice(next(iter(program), best), fits[best], program, rivals)


def _order(file: File, fit: Fit) -> tuple[object, ...]:
    return (
        fit,
        not is_main(file),
        is_test(file) and fit != Fit.NAMED,
        -file.item.upload,
        -copy_number(file.stem),
        len(file.item.parts),
        len(file.item.name),
        file.item.parts,
    )
