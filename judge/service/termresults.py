"""Reads the grade folders of a term, for adding them up."""

from pathlib import Path

from msgspec import Struct

from judge.course.coursefile import Course
from judge.course.layout import COURSE_FILE
from judge.course.spec import natural_order
from judge.files.formats import read_json
from judge.grading.handmarks import MARKS_FILE
from judge.model.errors import Diagnostic, InputError
from judge.model.grades import RubricMark, SlipDays
from judge.model.intake import Review, Student
from judge.model.policy import Assignment
from judge.model.term import AssignmentScore, GradedAssignment
from judge.service.gradefolder import GradeFolder
from judge.service.results import FORMAT, deadlines_digest
from judge.service.termfolder import TermFolder

_COLUMNS = ("id", "name", "total")  # those that total.csv has besides the assignments


class _StoredMark(Struct, gc=False):
    status: str
    max_score: float


class _StoredStudent(Struct):
    id: str
    total: float | None
    marks: dict[str, _StoredMark]
    name: str = ""
    aliases: tuple[str, ...] = ()
    max_total: float | None = None  # earlier releases did not write it
    rubric: tuple[RubricMark, ...] = ()
    slip_days: SlipDays | None = None


class _StoredClass(Struct):
    """What a total needs of a results.json. The tests, which are most of the file, are skipped."""

    students: list[_StoredStudent]
    assignment: str | None = None
    whole: bool = True
    deadlines: str = ""
    source: str = ""


def read_term(term: TermFolder, course: Course) -> tuple[list[GradedAssignment], list[Review]]:
    """The graded assignments in the course's order, and what was left out or is out of date.

    A file that cannot be read is an error, since a total without it would look right.
    """
    folders = [path for path in term.path.glob("*/") if not path.name.startswith(".")]
    folders.sort(key=natural_order)
    assignments = course.assignments or _stand_ins(folders)
    graded = []
    review = []
    mistakes: list[Diagnostic] = []
    for assignment in assignments:
        own = GradeFolder(term.own_folder(assignment))
        try:
            stored = _read(own.results, assignment, course)
        except InputError as error:
            mistakes += error.diagnostics
            continue
        if stored and stored.whole and stored.students:
            graded.append(_graded(assignment, stored))
            review += [Review(assignment.name, change) for change in _changes(assignment, stored)]
            review += [Review(assignment.name, edit) for edit in _edits(own)]
        else:
            review.append(Review(assignment.name, _why_left_out(term, assignment, stored)))
    if mistakes:
        raise InputError(*mistakes)

    names = {assignment.name for assignment in assignments}
    for folder in folders:
        if folder.name not in names:
            reason = f"belongs to no assignment, so it is left out; if it counts, add it to {COURSE_FILE} or rename it"
            review.append(Review(f"{term.path.name}/{folder.name}", reason))
    return graded, review


def _stand_ins(folders: list[Path]) -> tuple[Assignment, ...]:
    """In a course without assignments, each grade folder stands for one."""
    names = [folder.name for folder in folders if GradeFolder(folder).results.exists() and folder.name not in _COLUMNS]
    return tuple(Assignment(name=name, title=name, problems=()) for name in names)


def _read(path: Path, assignment: Assignment, course: Course) -> _StoredClass | None:
    if not path.exists():
        return None
    stored = read_json(path, _StoredClass, FORMAT)
    fix = f"grade {assignment.name} again"
    if stored is None or len({student.id for student in stored.students}) < len(stored.students):
        raise InputError(Diagnostic("is damaged", str(path), fix=fix))
    others = [other.name for other in course.assignments if other != assignment]
    if stored.assignment in others:
        raise InputError(Diagnostic(f"holds the grades of {stored.assignment}", str(path), fix=f"move it, and {fix}"))
    return stored


def _graded(assignment: Assignment, stored: _StoredClass) -> GradedAssignment:
    scores = []
    for each in stored.students:
        student = Student(id=each.id, name=each.name, aliases=each.aliases)
        handed_in = any(mark.status != "missing" for mark in each.marks.values())
        scores.append(
            AssignmentScore(student=student, points=each.total, handed_in=handed_in, slip_days=each.slip_days)
        )
    first = stored.students[0]
    return GradedAssignment(
        name=assignment.name,
        title=assignment.title,
        maximum=first.max_total or sum(mark.max_score for mark in first.marks.values()),
        weight=assignment.weight,
        source=stored.source,
        scores=tuple(scores),
    )


def _changes(assignment: Assignment, stored: _StoredClass) -> list[str]:
    """How course.yaml differs from what the assignment was graded by."""
    if not assignment.problems:
        return []
    changes = []
    if stored.students[0].marks.keys() != set(assignment.problems):
        changes.append("has other problems than when it was graded")
    if {mark.item: mark.maximum for mark in stored.students[0].rubric} != assignment.rubric:
        changes.append("has another rubric than when it was graded")
    if stored.assignment is None:
        changes.append("was graded without its deadlines and rubric")
    elif stored.deadlines != deadlines_digest(assignment.policy):
        changes.append("has other deadlines or extensions than when it was graded")
    return [f"{change}; grade it again with --assignment {assignment.name}" for change in changes]


def _edits(folder: GradeFolder) -> list[str]:
    """Marks by hand and overrides count only once the assignment has been graded again."""
    graded_at = folder.results.stat().st_mtime
    edited = [
        path
        for path in (folder.path / MARKS_FILE, folder.overrides)
        if path.exists() and path.stat().st_mtime > graded_at
    ]
    return [f"{path.name} has been saved since it was graded; grade it again to count any change" for path in edited]


def _why_left_out(term: TermFolder, assignment: Assignment, stored: _StoredClass | None) -> str:
    if stored and not stored.whole:
        return "was graded on only some of its problems, so it is left out; grade it without --problem"
    if stored:
        return "has no students, so it is left out"
    if elsewhere := term.find(assignment):
        return f"was graded into {elsewhere[0]}, so it is left out; grade it without --out"
    return "is not graded yet, so it is left out"
