"""Two similar submissions, ready to stand side by side."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from judge.feedback.listing import Listing, listings
from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.regions import matching_regions
from judge.grading.similarity.starter import Starter
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades, Mark, Similar
from judge.model.problem import Problem


class Side(Struct, frozen=True, kw_only=True):
    student: str
    mark: Mark
    sources: tuple[Listing, ...]
    regions: dict[int, int]  # by line: the number of the region that it lies in
    starts: dict[int, list[int]]  # by line: the regions that begin there


class Pair(Struct, frozen=True):
    problem: Problem
    score: float
    sides: tuple[Side, ...]


def pairs(grades: ClassGrades, catalog: Catalog) -> Iterator[Pair]:
    """One for each of `grades.similar`, made as it is needed."""
    marks = {(grade.student.id, mark.problem): mark for grade in grades.students for mark in grade.marks}
    problems = {problem.name: problem for problem in grades.problems}
    starters = {name: Starter(problems[name], catalog) for name in {pair.problem for pair in grades.similar}}
    for similar in grades.similar:
        both = [marks[student, similar.problem] for student in similar.students]
        yield Pair(problems[similar.problem], similar.score, _sides(similar, both, starters[similar.problem], catalog))


def _sides(similar: Similar, marks: Sequence[Mark], starter: Starter, catalog: Catalog) -> tuple[Side, ...]:
    programs = [mark.submission.program for mark in marks if mark.submission and mark.submission.program]
    lexers = [catalog.get(program.language).lexer for program in programs]
    left, right = (fingerprint(program.files, lexer) for program, lexer in zip(programs, lexers, strict=True))
    regions = matching_regions(left, right, starter.grams(lexers[0]))
    spans = [region.left for region in regions], [region.right for region in regions]
    return tuple(
        _side(student, mark, listings(program, catalog), lines)
        for student, mark, program, lines in zip(similar.students, marks, programs, spans, strict=True)
    )


def _side(student: str, mark: Mark, sources: tuple[Listing, ...], spans: Sequence[range]) -> Side:
    regions: dict[int, int] = {}
    starts: dict[int, list[int]] = {}
    # Where two regions meet within a line, the line goes to the one that begins there.
    for number, span in sorted(enumerate(spans, 1), key=lambda item: item[1].start):
        regions.update(dict.fromkeys(span, number))
        starts.setdefault(span.start, []).append(number)
    return Side(student=student, mark=mark, sources=sources, regions=regions, starts=starts)
