"""Decides which of an attempt's files is the answer to which problem, from their names and contents alone."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

from msgspec import Struct

from judge.files.junk import is_project_file
from judge.files.tree import ESCAPES, archive_stem
from judge.languages.reading.copies import copy_number
from judge.languages.reading.driver import Driver, is_named_like
from judge.lms.downloads.assembly import MAX_FILES, assemble
from judge.lms.downloads.download import StudentAttempt
from judge.lms.downloads.names import ProblemNames
from judge.lms.downloads.student_files import StudentFile, Unpacker
from judge.model.problem import Problem
from judge.model.program import SourceFile

RULE = "the name closest to the problem's wins, then the latest upload or copy, then the shortest path"
_MAX_TRIED = 50


class MatchKind(IntEnum):
    """Why a file is taken for a problem, the best reason first."""

    NAMED = 0  # sum.py
    IN_FOLDER = 1  # sum/main.py
    MENTIONED = 2  # my_sum_final.py
    ONLY_PROBLEM = 3  # any name, when one problem is graded


class ChosenAnswer(Struct, frozen=True):
    """The files that are graded as one student's answer to one problem."""

    main: StudentFile
    matched: StudentFile  # the file that was taken for the problem, which need not start the program
    kind: MatchKind
    program: dict[StudentFile, SourceFile]  # empty if the main file cannot be read
    alternatives: list[StudentFile]  # other source files, with other contents, that could be the answer


class MatchedAttempt:
    """An attempt's files, unpacked and matched with problems, which need not be problems that are graded."""

    def __init__(
        self, attempt: StudentAttempt, names: ProblemNames, unpacker: Unpacker, drivers: Mapping[str, Sequence[Driver]]
    ) -> None:
        self.attempt = attempt
        self.files = [StudentFile(item, names, unpacker) for item in unpacker.files(attempt.items)]
        self.problem_of: dict[StudentFile, str | None] = dict.fromkeys(self.files)
        self.matches: dict[str, dict[StudentFile, MatchKind]] = {}  # by problem
        for file in self.files:
            if match := _match(file, names, named_for_student=attempt.named_for_student):
                problem, kind = match
                self.problem_of[file] = problem
                self.matches.setdefault(problem, {})[file] = kind
            elif _is_unreadable_container(file):
                for problem in names.graded:
                    self.matches.setdefault(problem, {})[file] = MatchKind.ONLY_PROBLEM
        self._libraries = {problem: self._called_by(problem, own) for problem, own in drivers.items() if own}
        for problem, library in self._libraries.items():
            if library and not self.has_source(problem):
                wanted = [name for driver in drivers[problem] for name in driver.wanted_files]
                for file in library:
                    is_named = any(is_named_like(file.plain_name, name) for name in wanted)
                    self.matches.setdefault(problem, {})[file] = MatchKind.NAMED if is_named else MatchKind.MENTIONED

    def _called_by(self, problem: str, drivers: Sequence[Driver]) -> list[StudentFile]:
        """The files that a problem's drivers ask for, unless they are another problem's."""
        free = [file for file in self.files if self.problem_of[file] in (None, problem)]
        code = [file for file in free if file.is_source or file.is_header][:MAX_FILES]
        return [file for file in code if any(driver.calls(file.plain_name, file.text) for driver in drivers)]

    def has_source(self, problem: str) -> bool:
        return any(file.is_source for file in self.matches.get(problem, {}))

    def has_program(self, problem: str) -> bool:
        """Whether it holds more for the problem than a document, a test or a module that no driver calls."""
        if self._libraries.get(problem):
            return True
        for file, kind in self.matches.get(problem, {}).items():
            if file.is_source and (kind == MatchKind.NAMED or (not file.is_test and file.has_entry_point)):
                return True
        return False

    def has_any_program(self) -> bool:
        return any(self.has_program(problem) for problem in self.matches)


def _match(file: StudentFile, names: ProblemNames, *, named_for_student: bool) -> tuple[str, MatchKind] | None:
    """The problem that a file is for, and why."""
    if file.item.entry.fault == ESCAPES:
        return None
    if is_project_file(file.item.name) and not names.named(file.stem):
        return None
    path = (*file.folders, file.stem)
    if named_for_student:
        path = path[1:]  # the student's name tells nothing of the problem
    if path:
        if problem := names.named(file.stem):
            in_archive = any(archive_stem(folder) for folder in file.folders)
            in_wrong_folder = file.folder_problem not in (None, problem) and not in_archive
            return problem, MatchKind.MENTIONED if in_wrong_folder else MatchKind.NAMED
        if file.folder_problem:
            return file.folder_problem, MatchKind.IN_FOLDER
        for part in reversed(path):
            if problem := names.mentioned(part):
                return problem, MatchKind.MENTIONED
    if names.only_problem:
        return names.only_problem, MatchKind.ONLY_PROBLEM
    return None


def _is_unreadable_container(file: StudentFile) -> bool:
    """Whether it is an archive or a folder that cannot be opened, and so may hold the answer to any problem."""
    is_container = archive_stem(file.item.name) is not None or "." not in file.item.name
    return is_container and file.item.entry.fault not in ("", ESCAPES)


def choose_answer(
    problem: Problem,
    matches: dict[StudentFile, MatchKind],
    problem_of: Mapping[StudentFile, str | None],
    names: ProblemNames,
    encoding: str | None,
) -> ChosenAnswer:
    """The best of the files that match a problem, with those of `problem_of` that it needs."""
    ranked = sorted(matches, key=lambda file: _rank(file, matches[file]))
    sources = [file for file in ranked if file.is_source][:MAX_FILES]
    if not sources:
        return _answer_without_source(ranked, matches)
    best = _best_source(problem, sources, matches)
    is_named = matches[best] == MatchKind.NAMED
    program = {}
    if isinstance(best.content, bytes):
        program = assemble(best, problem_of, problem, names.catalog, named=is_named, encoding=encoding)
    alternatives = [file for file in sources if file is not best and file not in program and not file.is_copy_of(best)]
    if is_named:  # test_sum.py is no alternative to sum.py
        alternatives = [file for file in alternatives if matches[file] == MatchKind.NAMED or not file.is_test]
    main = next(iter(program), best)
    return ChosenAnswer(main, best, matches[best], program, alternatives)


def _answer_without_source(ranked: list[StudentFile], matches: dict[StudentFile, MatchKind]) -> ChosenAnswer:
    """The file to report as unreadable. One with a fault comes first, since the fault may hide the program."""
    faulty = [file for file in ranked if file.item.entry.fault]
    headers = [file for file in ranked if file.is_header][:MAX_FILES]  # which may be all that a driver needs
    best = (faulty or headers or ranked)[0]
    program = {}
    for file in headers if best in headers else [best]:
        if isinstance(file.content, bytes):
            program[file] = SourceFile(file.item.name, file.content)
    return ChosenAnswer(best, best, matches[best], program, [])


def _best_source(problem: Problem, ranked: list[StudentFile], matches: dict[StudentFile, MatchKind]) -> StudentFile:
    """The first file that is named for the problem or can start a program, in an allowed language if any is."""
    allowed = [file for file in ranked if _is_allowed(file, problem)]
    tried = (allowed or ranked)[:_MAX_TRIED]
    if len(tried) > 1:
        for file in tried:
            if matches[file] == MatchKind.NAMED or file.has_entry_point:
                return file
    return tried[0]


def _is_allowed(file: StudentFile, problem: Problem) -> bool:
    allowed = problem.allowed_languages
    return not allowed or any(language.name in allowed for language in file.languages)


def _rank(file: StudentFile, kind: MatchKind) -> tuple[object, ...]:
    """A sort key that puts the likeliest answer first. RULE says the same to the teacher."""
    return (
        kind,
        not file.is_main,
        file.is_test and kind != MatchKind.NAMED,
        -file.item.upload,
        -copy_number(file.stem),
        len(file.item.parts),
        len(file.item.name),
        file.item.parts,
    )
