"""What staff take from the server's grades, made by the code of `judge grade` and `judge total`."""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct
from msgspec.structs import replace

from judge.course.layout import COURSE_FILE, GRADES
from judge.feedback.setup import read_setups
from judge.files.writing import write_file
from judge.lms.downloads.server import SOURCE
from judge.lms.sheets.gradebook import Gradebook
from judge.lms.sheets.table import Sheet
from judge.lms.sheets.termsheets import fill_term, total_csv
from judge.model.errors import InputError
from judge.model.grades import ClassGrades
from judge.model.intake import Review
from judge.model.policy import Assignment
from judge.model.term import AssignmentScore, GradedAssignment, TermGrades, TermStudent
from judge.pages.reports import OVERVIEW
from judge.pages.totals import total_page
from judge.service.grade import similar_programs
from judge.service.gradefolder import GradeFolder
from judge.service.total import TOTALS_FILE, total_of
from judge.web.grading.grades import Grader, review_outdated, the_class
from judge.web.grading.grants import review_overrides
from judge.web.grading.strays import strays
from judge.web.http.refusal import Refusal
from judge.web.server import Server
from judge.web.term import Term

_SCRATCH = ".export"  # in the data folder, which no program can see
_busy = threading.Lock()


class FilledSheet(Struct, frozen=True):
    data: bytes
    column: str  # the title of the one that was filled; empty if there may be several
    review: list[Review]


@contextmanager
def scratch_folder(server: Server) -> Iterator[Path]:
    """Lets one export be made at a time, so that the other threads are left to the pages."""
    if not _busy.acquire(timeout=2):
        raise Refusal(503, "Another export is being made. Go back, and try again in a minute.", retry_after=30)
    folder = server.folder.path / _SCRATCH
    try:
        shutil.rmtree(folder, ignore_errors=True)  # a killed server may have left it
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _busy.release()


def zipped(scratch: Path, fill: Callable[[ZipFile], None]) -> IO[bytes]:
    """A zip on disk that has no name there, and so is gone once it is closed."""
    file = tempfile.TemporaryFile(dir=scratch.parent, prefix=_SCRATCH)  # noqa: SIM115 (the response closes it)
    try:
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            fill(archive)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


def unsettled(term: Term, assignments: Sequence[Assignment]) -> Iterator[Review]:
    """Edits of the course's files that can make a whole column of grades wrong."""
    yield from review_outdated(term, [name for assignment in assignments for name in assignment.problems])
    yield from (Review(COURSE_FILE, stray.words) for stray in strays(term))


def is_over(term: Term, assignment: Assignment) -> bool:
    """Whether it belongs in the total so far. The problems that are in no assignment never do."""
    if term.course.assignments and not term.is_declared(assignment):
        return False
    return assignment.is_released(term.now) and (assignment.due is None or assignment.due <= term.now)


class ClassExport:
    """Of the class as it is now. Only one assignment's results are in memory at a time."""

    def __init__(self, server: Server, term: Term) -> None:
        self._root = server.judge.problem_set.root
        self._term = term
        self._grader = Grader(term, the_class())
        if not self._grader.records:
            raise Refusal(400, "There are no students yet, and so no grades.")

    def pack_grades(self, archive: ZipFile, assignments: Sequence[Assignment], scratch: Path) -> None:
        """grades/, without overrides.yaml and marks.csv, which would replace the teacher's own on being unpacked."""
        graded = []
        for assignment in assignments:
            grades = self._grader.class_grades(assignment)
            graded.append(_graded(assignment, grades))
            self._write_folder(scratch / GRADES / assignment.name, grades)
            _move_into(archive, scratch)
        total = self._total(graded)
        write_file(scratch / GRADES / TOTALS_FILE, total_csv(total))
        write_file(scratch / GRADES / OVERVIEW, total_page(total, self._root))
        _move_into(archive, scratch)

    def total(self, assignments: Sequence[Assignment]) -> TermGrades:
        return self._total([_graded(assignment, self._grader.class_grades(assignment)) for assignment in assignments])

    def fill_one(self, assignment: Assignment, path: Path, column: str | None, encoding: str | None) -> FilledSheet:
        book = _open_gradebook(assignment, path, column, encoding)
        data, review = book.fill(self._grader.class_grades(assignment))
        return FilledSheet(data, book.title, [*unsettled(self._term, [assignment]), *review])

    def fill_term(
        self, assignments: Sequence[Assignment], path: Path, column: str | None, encoding: str | None
    ) -> FilledSheet:
        sheet = Sheet(path, encoding)
        total = self.total(assignments)
        data, review = fill_term(total, sheet, column)
        return FilledSheet(data, "", [*unsettled(self._term, assignments), *total.review, *review])

    def _write_folder(self, path: Path, grades: ClassGrades) -> None:
        version = self._term.version
        work = [mark.submission for grade in grades.students for mark in grade.marks if mark.submission]
        doubts = review_overrides([problem.name for problem in grades.problems], grades.students)
        similar = similar_programs(version.bench.catalog, grades.problems, work)
        grades = replace(grades, review=(*grades.review, *doubts), similar=similar)
        if grades.assignment:  # `judge total` compares the deadlines in results.json with those in course.yaml
            stated = version.course.assignment(grades.assignment.name).policy
            grades = replace(grades, assignment=replace(grades.assignment, policy=stated))
        suites = filter(None, (self._term.live(problem.name).suite for problem in grades.problems))
        setups = read_setups(suites, version.bench.cache.blob)
        GradeFolder(path).write(
            grades,
            version.bench.catalog,
            self._root,
            self._term.public,
            setups,
            upload=None,
            moodle=False,
            marking=None,
        )

    def _total(self, graded: Sequence[GradedAssignment]) -> TermGrades:
        """An account is one person all term, so nobody has to be matched across assignments."""
        students = []
        for scores in zip(*(assignment.scores for assignment in graded), strict=True):
            student = scores[0].student
            students.append(
                TermStudent(student=replace(student, aliases=(student.id, *student.aliases)), scores=scores)
            )
        return total_of(self._term.course, graded, students)


def _graded(assignment: Assignment, grades: ClassGrades) -> GradedAssignment:
    scores = tuple(
        AssignmentScore(
            student=grade.student,
            points=grade.total,
            handed_in=any(mark.submission for mark in grade.marks),
            slip_days=grade.slip_days,
        )
        for grade in grades.students
    )
    return GradedAssignment(
        name=assignment.name,
        title=assignment.title,
        maximum=grades.students[0].max_total,
        weight=assignment.weight,
        source=SOURCE,
        scores=scores,
    )


def _open_gradebook(assignment: Assignment, path: Path, column: str | None, encoding: str | None) -> Gradebook:
    """Unless a column is named, it is the one with the assignment's title or name, or else the only one."""
    for title in () if column else (assignment.title, assignment.name):
        with suppress(InputError):
            return Gradebook.open(path, title, encoding)
    return Gradebook.open(path, column, encoding)


def _move_into(archive: ZipFile, folder: Path) -> None:
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            archive.write(path, path.relative_to(folder))
            path.unlink()
