"""Writes a graded class's pages, one at a time. The same grades give the same bytes, and equal files are left alone."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from judge.course.public import Public
from judge.feedback.listing import listings
from judge.feedback.redacted import redact
from judge.feedback.setup import Setups
from judge.files.ownership import remove_sealed, write_sealed
from judge.files.writing import sweep
from judge.grading.similarity.fingerprint import fingerprint
from judge.grading.similarity.regions import matching_regions
from judge.grading.similarity.starter import Starter
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades, Mark
from judge.model.program import Program
from judge.pages.reports import FEEDBACK, OVERVIEW, SIMILAR, PairSide, ReportPages, SimilarPair, pair_side


def write_reports(
    grades: ClassGrades,
    out: Path,
    catalog: Catalog,
    set_root: Path | None,
    public: Public,
    setups: Setups | None = None,
) -> dict[str, Path]:
    """Writes index.html, feedback/ and similar/, and returns each student's page by their id."""
    pages = ReportPages(grades, set_root)
    # This comes first: on a disk that ignores case, a stale name may be another spelling of a new one.
    _remove_stale(out / FEEDBACK, keep=set(pages.feedback_names.values()))
    _remove_stale(out / SIMILAR, keep=set(pages.pair_names))
    with suppress(OSError):
        (out / SIMILAR).rmdir()

    paths = {student: out / FEEDBACK / name for student, name in pages.feedback_names.items()}
    for grade in grades.students:
        feedback = redact(grades, grade, catalog, public, setups)
        write_sealed(paths[grade.student.id], pages.feedback(feedback))
    for name, pair in zip(pages.pair_names, _similar_pairs(grades, catalog), strict=True):
        write_sealed(out / SIMILAR / name, pages.pair(pair))
    write_sealed(out / OVERVIEW, pages.overview())
    return paths


def _remove_stale(folder: Path, keep: Collection[str]) -> None:
    sweep(folder)
    for path in folder.glob("*.html"):
        if path.name not in keep:
            remove_sealed(path)


def _similar_pairs(grades: ClassGrades, catalog: Catalog) -> Iterator[SimilarPair]:
    """Each of `grades.similar` with its matching regions, which are found as they are needed."""
    marks = {(grade.student.id, mark.problem): mark for grade in grades.students for mark in grade.marks}
    problems = {problem.name: problem for problem in grades.problems}
    with_pairs = {similar.problem for similar in grades.similar}
    starters = {name: Starter(problems[name], catalog) for name in with_pairs}
    for similar in grades.similar:
        left, right = ((student, marks[student, similar.problem]) for student in similar.students)
        sides = pair_sides(left, right, starters[similar.problem], catalog)
        yield SimilarPair(problems[similar.problem], similar.score, sides, similar.clues)


def pair_sides(
    first: tuple[str, Mark], second: tuple[str, Mark], starter: Starter, catalog: Catalog
) -> tuple[PairSide, PairSide]:
    """Two students' programs with their matching regions. Each is given as an id and a mark."""
    left, right = _program(first[1]), _program(second[1])
    lexer = catalog.get(left.language).lexer
    regions = matching_regions(
        fingerprint(left.files, lexer),
        fingerprint(right.files, catalog.get(right.language).lexer),
        starter.grams(lexer),
    )
    return (
        pair_side(*first, listings(left, catalog), [region.left for region in regions]),
        pair_side(*second, listings(right, catalog), [region.right for region in regions]),
    )


def _program(mark: Mark) -> Program:
    program = mark.submission.program if mark.submission else None
    assert program is not None  # only programs can be similar
    return program
