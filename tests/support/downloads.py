"""Classes as teachers get them: folders, zips and the downloads of each LMS."""

import io
import zipfile
from pathlib import Path

from judge.languages.catalog import Catalog
from judge.lms.downloads.read import read_class
from judge.model.problem import Group, Problem, TestSource

RIGHT = "a, b = map(int, input().split())\nprint(a + b)\n"
WRONG = "print(0)\n"
CATALOG = Catalog.load(None)


def problem(name, **spec):
    group = Group(name="all", points=100, tests=(TestSource(input="2 3\n"),))
    return Problem(name=name, folder=Path(name), groups=(group,), **spec)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` maps names, or ZipInfo values, to text or bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def save(path, files):
    """As a zip if the path ends so, else as a folder. A name that ends in "/" is an empty folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    path.mkdir(exist_ok=True)
    for name, content in files.items():
        (path / name if name.endswith("/") else (path / name).parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path, problems="sum", **options):
    return read_class(path, [problem(name) for name in problems.split()], CATALOG, **options)


def graded(intake):
    """The main file's text for each "STUDENT PROBLEM", or None where it is unreadable."""
    found = {f"{s.student} {s.problem}": s.program and s.program.main.data.decode() for s in intake.submissions}
    assert len(found) == len(intake.submissions)
    return found


def reviewed(intake):
    return {item.path: item.reason for item in intake.review}


def receipt(name, username, *files):
    """Blackboard's note on one attempt. `files` are pairs of the original name and the name in the zip."""
    listed = "".join(f"\tOriginal filename: {original}\n\tFilename: {stored}\n\n" for original, stored in files)
    return f"Name: {name} ({username})\nAssignment: Home_work 1\n\nComments:\nNone.\n\nFiles:\n{listed}"


def gradescope_entry(folder, *submitters, created="2026-03-02 21:05:00.123456000 -08:00"):
    people = "".join(f"  - :name: {n}\n    :sid: {sid}\n    :email: {mail}\n" for n, sid, mail in submitters)
    history = "  :history:\n  - :submitters:\n    - :sid: old\n    :created_at: 2020-01-01 00:00:00 Z\n"
    return f"{folder}:\n  :submitters:\n{people}  :created_at: {created}\n  :score: 0.0\n{history}"
