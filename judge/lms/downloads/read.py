"""Reading a class's download. The originals are only read, and no one student's files can stop the rest."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from judge.files.junk import is_tool_folder
from judge.files.tree import ESCAPES, open_tree
from judge.languages.catalog import Catalog
from judge.lms.downloads.download import Attempt, Item
from judge.lms.downloads.names import Names
from judge.lms.downloads.recognise import recognise
from judge.lms.downloads.submissions import Collector
from judge.model.errors import Diagnostic, InputError
from judge.model.intake import Intake, Review
from judge.model.problem import Problem

MAX_ENTRIES = 500_000


def read_class(
    path: Path,
    problems: Sequence[Problem],
    catalog: Catalog,
    *,
    encoding: str | None = None,
    others: Sequence[str] = (),
    skip: Sequence[Path] = (),
) -> Intake:
    """`others` name the set's problems that are not being graded. `skip` are our own paths inside the download."""
    names = Names((problem.name for problem in problems), others, catalog)
    tree = open_tree(path, max_entries=MAX_ENTRIES, keep_closed=is_tool_folder, skip=tuple(skip), encoding=encoding)
    with tree as entries:
        review = [Review(entry.path, ESCAPES) for entry in entries if entry.fault == ESCAPES]
        items = [Item(entry.parts, entry) for entry in entries if entry.fault != ESCAPES]
        zipped = not path.is_dir()
        download = recognise(
            items, path.stem if zipped else path.resolve().name, names, zipped=zipped, encoding=encoding
        )
        if not download.attempts:
            raise InputError(_no_students(path, names, [child.name for child in download.strays]))
        by_student: dict[str, list[Attempt]] = {}
        for attempt in download.attempts:
            by_student.setdefault(attempt.student.id, []).append(attempt)
        collector = Collector(problems, names, encoding)
        students = []
        for _, attempts in sorted(by_student.items()):
            attempts.sort(key=_moment)
            collector.add(attempts[::-1])
            students.append(attempts[-1].student)
    place = (
        "in no student's folder"
        if download.source in ("folder", "git")
        else f"not named as {download.source.title()} names submissions"
    )
    review += [
        Review(child.path, f"was not graded: it is {place}, so whose it is cannot be told") for child in download.strays
    ]
    return Intake(
        source=download.source,
        students=tuple(students),
        submissions=tuple(collector.submissions),
        review=(*review, *download.review, *collector.review),
    )


def _moment(attempt: Attempt) -> datetime:
    time = attempt.time or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _no_students(path: Path, names: Names, found: list[str]) -> Diagnostic:
    message = "holds no student's work" + (
        f", only {', '.join(found[:3])}{', …' if found[3:] else ''}" if found else ""
    )
    layouts = f"a folder for each student (s001/{names.graded[0] if names.graded else 'PROBLEM'}.py)"
    loose = "a file for each (s001.py)" + ("" if names.only else " with one --problem")
    return Diagnostic(message, str(path), fix=f"give an LMS's download, {layouts}, or {loose}")
