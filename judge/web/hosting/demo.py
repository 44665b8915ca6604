"""The small course that `judge serve --demo` shows where there is no other."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from judge.authoring.scaffold import start_course, start_problem
from judge.course.layout import COURSE_FILE
from judge.files.writing import write_file

_COURSE = """\
title: A demo course
zone: UTC
slip_days: 2
late: {{penalty: 10%, per: 1d, cap: 50%}}
assignments:
  hw1:
    title: Week 1
    problems: [sum, stats]
    due: {due:%Y-%m-%d} 23:59
    rubric: {{style: 10}}
"""


def make_demo_course(root: Path) -> None:
    problem_set = start_course(root, bundled=False)
    start_problem(problem_set, "sum", "program")
    start_problem(problem_set, "stats", "function")
    write_file(root / COURSE_FILE, _COURSE.format(due=datetime.now(UTC) + timedelta(days=7)))
