"""Gathers the program that one file belongs to, out of all that a student handed in.

judge.languages decides which files use which. This module decides which files it gets to see, so that another
problem's answer, an old copy or a test script neither replaces the program nor breaks its build.
"""

import re
from collections.abc import Iterable, Mapping

from judge.languages.catalog import Catalog
from judge.languages.reading.copies import copy_number
from judge.languages.reading.definitions import defined_names
from judge.languages.reading.dependencies import references, words
from judge.languages.reading.driver import driver_of
from judge.languages.reading.source import separate_programs
from judge.lms.downloads.student_files import StudentFile
from judge.model.problem import Problem
from judge.model.program import SourceFile
from judge.model.units import MIB

MAX_FILES = 200
_MAX_HELPER_BYTES = 2 * MIB  # of all the helpers together
_MAX_ROUNDS = 5


def assemble(
    file: StudentFile,
    problem_of: Mapping[StudentFile, str | None],
    problem: Problem,
    catalog: Catalog,
    *,
    named: bool,
    encoding: str | None,
) -> dict[StudentFile, SourceFile]:
    """The files of the program that a readable source file is part of, the entry file first.

    `problem_of` holds the attempt's files, each with the problem that it is for. `named` means that `file` bears this
    problem's name, so that only a main file, or one that supplies the entry point it lacks, can start the program in
    its place. Under a driver, the program has every file that may be part of the library.
    """
    candidates = _candidates(file, problem_of, problem.name)
    if any(driver_of(problem, language) for language in file.languages):
        return _as_sources(candidates)
    # A folder that is named for the problem is taken to hold nothing but its program.
    if file.family == "c" and len(candidates) > 1 and not file.folder_problem:
        candidates = _without_unused_c_files(candidates)
    sources = _as_sources(candidates)
    if len(candidates) == 1:
        return sources
    for _ in range(_MAX_ROUNDS):
        program = _program_with(file, sources, problem, catalog, encoding)
        if not program:
            break
        entry = program[0]
        is_for_this_problem = problem_of[entry] in (None, problem.name)
        if (
            entry is file
            or file not in program
            or (is_for_this_problem and (not named or entry.is_main or not file.has_entry_point))
        ):
            return {member: sources[member] for member in program}
        del sources[entry]  # it only uses the answer, so look again without it
    return _as_sources([file])


def _program_with(
    file: StudentFile, sources: dict[StudentFile, SourceFile], problem: Problem, catalog: Catalog, encoding: str | None
) -> list[StudentFile]:
    """The program that `file` starts, or else the likeliest that uses it, or else one that it only hands over to."""
    file_of: dict[SourceFile, StudentFile] = {}
    for member, source in sources.items():
        file_of.setdefault(source, member)
    programs = []
    imported = []
    imports = references(file.text, file.family)
    for found in separate_programs(list(sources.values()), catalog, problem=problem, encoding=encoding):
        program = [file_of[source] for source in found]
        if program[0] is file:
            return program
        if file in program:
            programs.append(program)
        elif not file.has_entry_point and words(program[0].plain_stem) <= imports:
            imported.append(program)
    return next(iter(programs + imported), [])


def _candidates(file: StudentFile, problem_of: Mapping[StudentFile, str | None], problem: str) -> list[StudentFile]:
    """`file`, and then the files that may be part of its program."""
    helpers = _nearest_readable(file, _possible_helpers(file, problem_of))
    candidates = [file]
    outsiders = []
    for helper in helpers:
        if problem_of[helper] in (None, problem) and not helper.is_test:
            candidates.append(helper)
        else:
            outsiders.append(helper)
    code = "\n".join(candidate.text for candidate in candidates)
    candidates += _imported(outsiders, candidates, code)
    return _without_older_copies(candidates, code)


def _possible_helpers(file: StudentFile, others: Iterable[StudentFile]) -> list[StudentFile]:
    """The headers and the files in the same language, but for those of another problem's folder or another version."""
    same_language = [other for other in others if other.is_header or other.languages[:1] == file.languages[:1]]
    # Another folder with a file of the same name holds another version of the program.
    other_versions = {other.folders for other in same_language if other.plain_name == file.plain_name}
    other_versions.difference_update(file.item.enclosing_folders)
    return [
        other
        for other in same_language
        if other.plain_name != file.plain_name
        and other.folder_problem in (None, file.folder_problem)
        and other_versions.isdisjoint(other.item.enclosing_folders)
    ]


def _nearest_readable(file: StudentFile, helpers: list[StudentFile]) -> list[StudentFile]:
    """As many helpers as the limits allow: first those in the folder of `file`, and the latest before the older."""

    def rank(helper: StudentFile) -> tuple[bool, int, int]:
        return helper.folders != file.folders, -helper.item.upload, -copy_number(helper.stem)

    small = [helper for helper in helpers if helper.size <= _MAX_HELPER_BYTES]
    taken = []
    total_bytes = 0
    for helper in sorted(small, key=rank)[:MAX_FILES]:
        total_bytes += helper.size
        if total_bytes > _MAX_HELPER_BYTES:
            break
        if isinstance(helper.content, bytes):
            taken.append(helper)
    return taken


def _imported(outsiders: list[StudentFile], candidates: list[StudentFile], code: str) -> list[StudentFile]:
    """The tests and other problems' answers that the candidates import as modules. `code` is the candidates' text."""
    family = candidates[0].family
    mentioned = [other for other in outsiders if other.plain_stem in code]
    if family == "c":
        mentioned = [other for other in mentioned if other.is_header]
    if not mentioned:  # as for most students, whose imports then need no scan
        return []
    imports: set[str] = set()
    for candidate in candidates:
        imports |= references(candidate.text, family)
    return [other for other in mentioned if words(other.plain_stem) <= imports]


def _without_older_copies(candidates: list[StudentFile], code: str) -> list[StudentFile]:
    """Keeps the first of the files in a folder whose names differ only in a copy mark."""
    by_path: dict[tuple[str, ...], StudentFile] = {}
    for file in candidates:
        mark_is_meant = file.has_copy_mark and file.stem in code  # as in part-1.js and part-2.js
        name = file.item.name if mark_is_meant else file.plain_name
        by_path.setdefault((*file.folders, name), file)
    return list(by_path.values())


def _without_unused_c_files(candidates: list[StudentFile]) -> list[StudentFile]:
    """Drops the files that define nothing which another uses. The linker would take them all, and fail on a draft."""
    defined = {file: defined_names(file.text, "c") for file in candidates}
    used: set[str] = set()
    for file in candidates:
        used |= set(re.findall(r"\w+", file.text)) - defined[file]
    header_stems = {file.plain_stem for file in candidates if file.is_header}
    kept = candidates[:1]
    for file in candidates[1:]:
        if file.plain_stem in header_stems or file.has_entry_point or defined[file] & used:
            kept.append(file)
    return kept


def _as_sources(files: list[StudentFile]) -> dict[StudentFile, SourceFile]:
    sources = {}
    for file in files:
        if isinstance(file.content, bytes):
            path = "/".join((*file.folders, _name_in_program(file, files)))
            sources[file] = SourceFile(path, file.content)
    return sources


def _name_in_program(file: StudentFile, files: list[StudentFile]) -> str:
    """The name that the other files use for this one, which may lack the copy mark that an LMS added."""
    if not file.has_copy_mark:
        return file.item.name
    texts = [other.text for other in files if other is not file]
    used_plain = any(file.plain_stem in text for text in texts)
    used_marked = any(file.stem in text for text in texts)
    if used_plain and not used_marked:
        return file.item.name.replace(file.stem, file.plain_stem, 1)
    return file.item.name
