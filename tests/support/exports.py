"""The server's downloads, and grading its export without the cost of a new process."""

import csv
import io
import zipfile
from contextlib import contextmanager

from judge.engine.workbench import Machine
from judge.service.grade import GradeRequest, grade_class
from judge.service.judge import Judge, Settings
from judge.service.results import for_review


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


@contextmanager
def grading(command, course):
    """Gives a function that grades as `command` would, and returns the totals by id and the review list as text."""
    machine = Machine.from_environment(command.env, isolation=None, warm=True)
    with Judge(Settings(root=course.root, machine=machine, secret=b"test")) as judge:

        def grade(download, assignment, **options):
            request = GradeRequest(download=download, assignment=assignment, counterexamples=False, **options)
            grades = grade_class(judge, request).grades
            told = "\n".join(f"{item.student}: {item.reason}" for item in for_review(grades))
            return {one.student.id: one.total for one in grades.students}, told

        yield grade
