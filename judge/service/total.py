"""Adds up a term, from its grade folders to total.csv and the staff's page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.course.coursefile import Course, load_course
from judge.files.cache import content_hash
from judge.files.formats import read_json
from judge.files.ownership import OwnedFiles
from judge.files.writing import locked, sweep, write_file
from judge.grading.totals import add_up
from judge.lms.sheets.table import Sheet
from judge.lms.sheets.termjoin import join_students
from judge.lms.sheets.termsheets import fill_term, total_csv
from judge.model.errors import Diagnostic, InputError, Warn
from judge.model.grades import SlipDays
from judge.model.intake import Review
from judge.model.term import GradedAssignment, TermGrades, TermRow, TermStudent
from judge.model.text import counted, listed
from judge.pages.reports import OVERVIEW
from judge.pages.totals import total_page
from judge.service.judge import Judge
from judge.service.results import to_json
from judge.service.sitefolder import refuse_publishable
from judge.service.termfolder import TermFolder
from judge.service.termresults import read_term

TOTALS_FILE = "total.csv"
_UPLOAD = "upload.csv"
_MANIFEST = ".judge-total.json"
_FORMAT = 1  # of the manifest


class TotalRequest(Struct, frozen=True, kw_only=True):
    """`judge total --help` explains each field."""

    roster: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    encoding: str | None = None


class _TotalManifest(Struct, kw_only=True):
    format: int = _FORMAT
    files: dict[str, list[str]] = {}  # the hashes that each of our files may have


def total_term(judge: Judge, request: TotalRequest) -> tuple[TermGrades, list[Path]]:
    """Returns the totals, and the files that were written."""
    course = load_course(judge.problem_set)
    root = judge.problem_set.root
    folder = TermFolder(root, course)
    refuse_publishable(folder.path, judge.problem_set, "totals name every student, so publish to another folder")
    assignments, review = read_term(folder, course)
    if not assignments:
        fix = "; ".join(f"{item.path} {item.reason}" for item in review if "not graded yet" not in item.reason)
        fix = fix or "grade one with 'judge grade PATH --assignment NAME'"
        raise InputError(Diagnostic("holds no graded assignment", str(folder.path), fix=fix))

    students, doubts = join_students(assignments, Sheet(request.roster, request.encoding) if request.roster else None)
    term = total_of(course, assignments, students)
    review = [*term.review, *_stale_slip_days(folder, course, term), *review, *doubts]

    files = {TOTALS_FILE: total_csv(term)}
    if request.gradebook:
        files[_UPLOAD], about_gradebook = fill_term(term, Sheet(request.gradebook, request.encoding), request.column)
        review += about_gradebook
    elif (folder.path / _UPLOAD).exists():
        message = f"{folder.path / _UPLOAD} is from an earlier run"
        judge.warn(Diagnostic(message, fix="give --gradebook to fill it again"))
    term = replace(term, review=tuple(sorted(review, key=lambda item: bool(item.student))))
    files[OVERVIEW] = total_page(term, root).encode(errors="backslashreplace")
    _write(folder.path, files, [sheet for sheet in (request.roster, request.gradebook) if sheet], judge.warn)
    return term, [folder.path / name for name in files]


def total_of(course: Course, assignments: Sequence[GradedAssignment], students: Sequence[TermStudent]) -> TermGrades:
    """The totals, with what keeps them from being final."""
    term = add_up(course.title, assignments, students, course.drop_lowest)
    review = _pending(assignments)
    if term.drops < course.drop_lowest:
        reason = f"drops {term.drops} for now, not {course.drop_lowest}, so that one assignment is left to count"
        review.append(Review("drop_lowest", reason))
    return replace(term, review=tuple(review))


def _pending(assignments: Sequence[GradedAssignment]) -> list[Review]:
    review = []
    for assignment in assignments:
        if waiting := [score.student.id for score in assignment.scores if score.points is None]:
            reason = f"is pending for {counted(len(waiting), 'student')} ({listed(waiting)}), and so are their totals"
            review.append(Review(assignment.name, f"{reason}; its own page says why"))
    return review


def _stale_slip_days(folder: TermFolder, course: Course, term: TermGrades) -> list[Review]:
    # Working them all out afresh takes as long as the rest of the command, so that waits for a sign of trouble.
    if not course.assignments or all(_slip_days_add_up(row, course.slip_days) for row in term.rows):
        return []
    reason = "was graded with other slip days than the earlier assignments now leave; grade it again"
    return [Review(name, reason) for name in folder.out_of_date(course.assignments[0])]


def _slip_days_add_up(row: TermRow, left: int) -> bool:
    """Whether each assignment started from the slip days that the one before had left."""
    for score in filter(None, row.scores):
        days = score.slip_days or SlipDays(used=0, left=0)
        if days.used is None or days.left != left - days.used:
            return False
        left -= days.used
    return True


def _write(folder: Path, files: Mapping[str, bytes], sheets: Sequence[Path], warn: Warn) -> None:
    """Refuses to replace a file that was never ours, and moves aside one that has been edited."""
    with locked(folder):
        sweep(folder)
        manifest = read_json(folder / _MANIFEST, _TotalManifest, _FORMAT) or _TotalManifest()
        owned = OwnedFiles(folder, manifest.files)
        hashes = {name: content_hash(data) for name, data in files.items()}
        for name in files:
            path = folder / name
            is_read = any(sheet.resolve() == path.resolve() for sheet in sheets)
            is_foreign = path.exists() and name not in manifest.files and owned.found_hash(name) != hashes[name]
            if is_read or is_foreign:
                raise InputError(Diagnostic("is yours, and would be overwritten", str(path), fix="rename or move it"))
        recorded = dict(manifest.files)
        for name, wanted in hashes.items():
            if kept := owned.make_room(name, wanted):
                warn(Diagnostic(f"{folder / name} has been edited, and is kept as {kept.name}"))
            recorded[name] = [wanted, owned.found_hash(name)] if owned.is_ours(name) else [wanted]
        # First, and with the old hashes too, so that a run that is cut short leaves every file ours.
        write_file(folder / _MANIFEST, to_json(_TotalManifest(files=recorded)))
        for name, data in files.items():
            write_file(folder / name, data)
