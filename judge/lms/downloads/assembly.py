"""Gathering the program that one file belongs to, out of all that a student handed in.

The languages decide which files use which. This decides which files they get to see, so that another problem's
answer, an old copy or a test script neither replaces the program nor breaks its build.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate

from judge.languages.catalog import Catalog
from judge.languages.reading.dependencies import has_entry_point, references, words
from judge.languages.reading.source import separate_programs
from judge.lms.downloads.names import copy_number
from judge.lms.downloads.work import File
from judge.model.problem import Problem
from judge.model.program import SourceFile

MAX_FILES = 200
_MAX_HELPER_BYTES = 2 << 20
_MAX_ROUNDS = 5
_TEST = re.compile(r"^[Tt]ests?(?![a-z])|[_-]tests?$|Tests?$")
# A function or the class of a method, or else a variable at the margin.
_DEFINITION = re.compile(
    r"\b(\w++)(?:::[^\s(]{1,80})?\s?\((?:[^(){};]|\([^(){};]*+\))*+\)[\w\s]{0,80}\{"
    r"|^(?!extern|using)\w[\w *]{0,80}\b(\w+)(?:\[\w*\])* ?[=;]",
    re.MULTILINE,
)
_KEYWORDS = frozenset(("if", "for", "while", "switch", "catch", "std"))


def is_test(file: File) -> bool:
    return _TEST.search(file.plain_stem) is not None


def is_main(file: File) -> bool:
    return file.plain_stem.lower().strip("_") == "main"


def can_start(file: File) -> bool:
    return has_entry_point(file.text, file.languages[0].family)


def assemble(
    file: File,
    others: Mapping[File, str | None],
    problem: Problem,
    catalog: Catalog,
    *,
    named: bool,
    encoding: str | None,
) -> dict[File, SourceFile]:
    """The program that a readable source file is part of, the file to start from first.

    `others` are the attempt's files, each with the problem that it is for. `named` means that the file bears this
    problem's name, so that only a main file, or one that supplies what it lacks, can start the program in its place.
    """
    pool = _pool(file, others, problem.name)
    sources = _sources(pool)
    for _ in range(_MAX_ROUNDS if len(pool) > 1 else 0):
        owners = {source: owner for owner, source in reversed(sources.items())}
        found = separate_programs(list(sources.values()), catalog, problem=problem, encoding=encoding)
        programs = [[owners[source] for source in program] for program in found]
        holding = sorted((program for program in programs if file in program), key=lambda p: p[0] is not file)
        if not holding:
            break
        start = holding[0][0]
        ours = others[start] in (None, problem.name)
        if start is file or (ours and (not named or is_main(start) or not can_start(file))):
            return {member: sources[member] for member in holding[0]}
        del sources[start]
    return _sources([file])


def _pool(file: File, others: Mapping[File, str | None], problem: str) -> list[File]:
    kin = [other for other in others if other.is_header or other.languages[:1] == file.languages[:1]]
    # A folder with a file of the same name holds another version of the program.
    versions = {
        o.folders for o in kin if o.plain_name == file.plain_name and file.folders[: len(o.folders)] != o.folders
    }
    kin = [
        other
        for other in kin
        if other is not file
        and other.home in (None, file.home)
        and other.plain_name != file.plain_name
        and not any(other.folders[:n] in versions for n in range(len(other.folders) + 1))
    ]
    kin = [other for other in kin if other.item.entry.size <= _MAX_HELPER_BYTES]
    kin.sort(key=lambda other: (other.folders != file.folders, -other.item.upload, -copy_number(other.stem)))
    sizes = accumulate(other.item.entry.size for other in kin)
    kin = [other for other, size in zip(kin[:MAX_FILES], sizes, strict=False) if size <= _MAX_HELPER_BYTES]
    kin = [other for other in kin if isinstance(other.content, bytes)]
    pool = [file, *(other for other in kin if others[other] in (None, problem) and not is_test(other))]
    spelled = "\n".join(member.text for member in pool)
    # Another problem's answer or a test comes along only as a module that the program imports.
    family = file.languages[0].family
    is_c = family == "c"
    foreign = [o for o in kin if o not in pool and o.plain_stem in spelled and (o.is_header or not is_c)]
    if foreign:
        imported = set().union(*(references(member.text, family) for member in pool))
        pool += [other for other in foreign if words(other.plain_stem) <= imported]
    latest: dict[tuple[str, ...], File] = {}
    for member in pool:
        is_meant = member.stem != member.plain_stem and member.stem in spelled  # part-1.js and part-2.js
        latest.setdefault((*member.folders, member.item.name if is_meant else member.plain_name), member)
    pool = list(latest.values())
    return _linked(pool) if is_c and len(pool) > 1 and not file.home else pool


def _linked(pool: list[File]) -> list[File]:
    """Without the C files that supply nothing. The linker would take them all, and fail on a stray draft."""
    defined = {file: {a or b for a, b in _DEFINITION.findall(file.text)} - _KEYWORDS for file in pool}
    wanted = {word for file in pool for word in re.findall(r"\w+", file.text) if word not in defined[file]}
    headers = {file.plain_stem for file in pool if file.is_header}
    return [
        file
        for file in pool
        if file is pool[0] or file.plain_stem in headers or can_start(file) or defined[file] & wanted
    ]


def _sources(pool: Sequence[File]) -> dict[File, SourceFile]:
    """Under the names that the files use for each other, which lack the marks that an LMS adds to a repeated name."""
    sources = {}
    for file in pool:
        texts = [other.text for other in pool if other is not file] if file.stem != file.plain_stem else []
        renamed = any(file.plain_stem in text for text in texts) and not any(file.stem in text for text in texts)
        name = file.item.name.replace(file.stem, file.plain_stem, 1) if renamed else file.item.name
        if isinstance(file.content, bytes):
            sources[file] = SourceFile("/".join((*file.folders, name)), file.content)
    return sources
