"""Reads the download of a class, after finding out what kind it is and at which level it keeps its students.

The originals are only read, and no one student's files can stop the rest.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from judge.files.junk import is_tool_folder
from judge.files.tree import ESCAPES, Refused, archive_stem, open_tree
from judge.languages.catalog import Catalog
from judge.lms.downloads import canvas, folders, git, gradescope, moodle, platforms, server
from judge.lms.downloads.download import Download, DownloadItem, FolderChild, StudentAttempt, children
from judge.lms.downloads.git_attempts import earlier_commits
from judge.lms.downloads.names import ProblemNames
from judge.lms.downloads.student_files import MAX_NESTING, Unpacker
from judge.lms.downloads.submissions import StudentWork
from judge.model.errors import Diagnostic, InputError
from judge.model.intake import Intake, Review, Submission
from judge.model.problem import Problem

MAX_ENTRIES = 500_000
# Canvas comes last: its names are the least distinctive, and a student's own file name could complete the pattern.
_LMS_READERS = (
    gradescope.read,
    moodle.read,
    platforms.read_blackboard,
    platforms.read_brightspace,
    canvas.read,
)


def read_class(
    path: Path,
    problems: Sequence[Problem],
    catalog: Catalog,
    *,
    encoding: str | None = None,
    others: Sequence[str] = (),
    skip: Sequence[Path] = (),
    may_be_refused: Callable[[datetime], bool] = lambda _: False,
) -> Intake:
    """The students, submissions and review items in a folder or zip.

    `others` name the set's problems that are not being graded. `skip` are our own paths inside the download.
    Work whose time `may_be_refused` comes with the student's earlier attempts at its problem.
    """
    names = ProblemNames((problem.name for problem in problems), others, catalog)
    tree = open_tree(path, max_entries=MAX_ENTRIES, keep_closed=is_tool_folder, skip=tuple(skip), encoding=encoding)
    with tree as entries:
        review = [Review(entry.path, ESCAPES) for entry in entries if entry.fault == ESCAPES]
        items = [DownloadItem(entry.parts, entry) for entry in entries if entry.fault != ESCAPES]
        zipped = not path.is_dir()
        name = path.stem if zipped else path.resolve().name
        download = _recognise(items, name, names, zipped=zipped, encoding=encoding)
        if not download.attempts:
            raise InputError(_no_students(path, names, download.unassigned))
        review += _review_unassigned(download) + download.review
        students = []
        submissions = []
        for attempts in _by_student(download.attempts):
            work = StudentWork(attempts, problems, names, encoding)
            students.append(attempts[0].student)
            earlier: list[Submission] = []
            history = [*attempts, *earlier_commits(attempts[-1], may_be_refused)]
            for index, attempt in enumerate(history[:-1]):
                if not (attempt.time and may_be_refused(attempt.time)):
                    break
                earlier += StudentWork(history[index + 1 :], problems, names, encoding).submissions
            submissions += [_with_earlier(submission, earlier) for submission in work.submissions]
            review += work.review
    return Intake(
        source=download.source, students=tuple(students), submissions=tuple(submissions), review=tuple(review)
    )


def _with_earlier(latest: Submission, earlier: Sequence[Submission]) -> Submission:
    own = tuple(work for work in earlier if work.problem == latest.problem and work.time != latest.time)
    return replace(latest, earlier=own) if own else latest


def _recognise(
    items: list[DownloadItem], name: str, names: ProblemNames, *, zipped: bool, encoding: str | None, depth: int = 0
) -> Download:
    """Finds the students in a listing, or else inside its only folder or archive.

    `name` is that of the listed folder, or of the zip without ".zip". `depth` counts the archives opened to get here.
    """
    level = [child for child in children(items) if not child.is_clutter]
    if download := _read_lms(level, names) or _read_clones(level, name, names):
        return download
    outer = folders.read(level, names)
    if len(outer.attempts) != 1 or len(level) != len(outer.unassigned) + 1:
        return outer
    only = next(child for child in level if child.path == outer.attempts[0].path)
    if only.is_file:
        unpacked = _as_folder(only, encoding) if depth < MAX_NESTING else None
        if unpacked is None:
            return outer
        only = unpacked
        zipped = False
        depth += 1
    if any(item.parts == (server.MANIFEST,) for item in only.contents()):
        fix = "give its own zip or folder, and not one around it"
        raise InputError(Diagnostic("is an export of judge serve", only.path, fix=fix))
    inner = _recognise(only.contents(), only.name, names, zipped=False, encoding=encoding, depth=depth)
    if not inner.attempts:
        return outer
    # A wrapper around a wrapper shows only in what the inner one holds.
    wraps_a_wrapper = len(inner.attempts) > 1 and len(children(only.contents())) == 1
    is_wrapper = inner.source != "folder" or wraps_a_wrapper or folders.is_wrapper(only, names, name)
    inner = replace(inner, unassigned=outer.unassigned + inner.unassigned)
    if is_wrapper is None:
        return _guess_level(outer, inner, only.path, zipped=zipped)
    return inner if is_wrapper else outer


def _guess_level(outer: Download, inner: Download, path: str, *, zipped: bool) -> Download:
    """Takes the only folder for one student (`outer`) or for the class (`inner`), and says which."""
    # Zipping a folder puts that folder in the zip, but two files are as likely to be one student's.
    has_lone_files = any(attempt.named_for_student for attempt in inner.attempts)
    smallest_class = 3 if has_lone_files else 2
    if zipped and len(inner.attempts) >= smallest_class:
        chosen, taken_for = inner, "the class"
    else:
        chosen, taken_for = outer, "one student's work; if it holds the class, grade that folder"
    doubt = Review(path, f"is the only folder, and was taken for {taken_for}")
    return replace(chosen, review=[*chosen.review, doubt])


def _read_lms(level: list[FolderChild], names: ProblemNames) -> Download | None:
    """The result of the first reader that explains at least as much as it leaves of what could be students' work."""
    for read in _LMS_READERS:
        download = read(level)
        if not download.attempts:
            continue
        explained = len(level) - len(download.unassigned)
        unexplained = [child for child in download.unassigned if not child.is_file or names.source_name(child.name)]
        if download.source == "gradescope" or explained >= len(unexplained):  # its metadata file leaves no doubt
            return download
    return None


def _read_clones(level: list[FolderChild], name: str, names: ProblemNames) -> Download | None:
    """The level as a folder of git clones, if most of the work in it is in clones."""
    clones = [child for child in level if git.git_folder(child)]
    work = [child for child in level if not child.is_file or names.source_name(child.name) or archive_stem(child.name)]
    if len(clones) == 1 and len(work) == 1 and folders.is_wrapper(work[0], names, ""):
        return None  # the teacher keeps the class under version control
    if 2 * len(clones) > len(work):
        return git.read(level, name)
    return None


def _as_folder(file: FolderChild, encoding: str | None) -> FolderChild | None:
    """An archive as a folder of the same name. None if the file is no archive that can be opened."""
    stem = archive_stem(file.name)
    if stem is None:
        return None
    try:
        return FolderChild(stem, file.path, Unpacker(encoding).open(file.items[0]))
    except Refused:
        return None


def _by_student(attempts: list[StudentAttempt]) -> list[list[StudentAttempt]]:
    """Each student's attempts, the latest first. The students are in the order of their ids."""
    by_id: dict[str, list[StudentAttempt]] = {}
    for attempt in reversed(sorted(attempts, key=_sortable_time)):  # noqa: C413 (of equal times, the last given wins)
        by_id.setdefault(attempt.student.id, []).append(attempt)
    return [by_id[student] for student in sorted(by_id)]


def _sortable_time(attempt: StudentAttempt) -> datetime:
    time = attempt.time or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _review_unassigned(download: Download) -> list[Review]:
    if download.source in ("folder", "git"):
        place = "in no student's folder"
    else:
        place = f"not named as {download.source.title()} names submissions"
    reason = f"was not graded: it is {place}, so whose it is cannot be told"
    return [Review(child.path, reason) for child in download.unassigned]


def _no_students(path: Path, names: ProblemNames, found: list[FolderChild]) -> Diagnostic:
    message = "holds no student's work"
    if found:
        message += ", only " + ", ".join(child.name for child in found[:3])
    if len(found) > 3:
        message += ", …"
    example = names.graded[0] if names.graded else "PROBLEM"
    fix = f"give an LMS's download, a folder for each student (s001/{example}.py), or a file for each (s001.py)"
    if not names.only_problem:
        fix += " with one --problem"
    return Diagnostic(message, str(path), fix=fix)
