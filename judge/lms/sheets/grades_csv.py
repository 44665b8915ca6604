"""Writes grades.csv, for spreadsheets and scripts alike. No cell is a formula, and a judge error is not a number."""

import csv
import io
import re

from judge.model.grades import ClassGrades
from judge.model.text import points, visible

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside our quotes.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")


def grades_csv(grades: ClassGrades) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["id", "name", *(_text(problem.name) for problem in grades.problems), "total"])
    for grade in grades.students:
        scores = [*(mark.score for mark in grade.marks), grade.total]
        cells = ["JE" if score is None else points(score) for score in scores]
        writer.writerow([_text(grade.student.id), _text(grade.student.name), *cells])
    text = out.getvalue()
    # Excel needs the byte-order mark to see UTF-8. Scripts trip over it, so plain ASCII goes without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _text(value: str) -> str:
    """Makes text safe for a cell: nothing in it is invisible, and nothing starts a formula."""
    # Names are spelled with the joiners and the wide spaces, which do no harm in a cell.
    return _FORMULA.sub("'", visible(value, keep="\u00a0\u200c\u200d\u3000"))
