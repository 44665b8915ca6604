"""What a teacher takes away from a grading: grades.csv, and the zip of feedback that Moodle takes."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from judge.files.writing import write_file
from judge.model.grades import ClassGrades
from judge.model.intake import Student
from judge.model.text import points, visible

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside our quotes.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")


def grades_csv(grades: ClassGrades) -> bytes:
    """For spreadsheets and scripts alike. No cell is a formula, and a judge error or a pending mark is no number."""
    titles = [problem.name for problem in grades.problems]
    if grades.assignment:
        titles += grades.assignment.rubric
    rows = [["id", "name", *map(text_cell, titles), "total"]]
    for grade in grades.students:
        cells = [_score_cell(mark.score, is_pending=mark.pending) for mark in grade.marks]
        cells += [_score_cell(mark.points, is_pending=True) for mark in grade.rubric]
        total = _score_cell(grade.total, is_pending="JE" not in cells)
        rows.append([text_cell(grade.student.id), text_cell(grade.student.name), *cells, total])
    return csv_bytes(rows)


def _score_cell(score: float | None, *, is_pending: bool) -> str:
    if score is not None:
        return points(score)
    return "pending" if is_pending else "JE"


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    text = out.getvalue()
    # Excel needs the byte-order mark to see UTF-8. Scripts trip over it, so plain ASCII goes without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def text_cell(value: str) -> str:
    """Makes text safe for a cell: nothing in it is invisible, and nothing starts a formula."""
    # Names are spelled with the joiners and the wide spaces, which do no harm in a cell.
    return _FORMULA.sub("'", visible(value, keep="\u00a0\u200c\u200d\u3000"))


def write_feedback_zip(path: Path, students: Sequence[Student], pages: Mapping[str, Path]) -> None:
    """Packs each page into its student's folder, if Moodle's download had one. The same pages give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for student in students:
            if student.folder and student.id in pages:
                # Moodle skips a name that starts with a dot or a tilde.
                folder = student.folder.replace("/", " ").replace("\\", " ").lstrip(".~")
                member = zipfile.ZipInfo(f"{folder}/feedback.html")
                member.external_attr = 0o100644 << 16
                archive.writestr(member, pages[student.id].read_bytes(), zipfile.ZIP_DEFLATED)
    write_file(path, packed.getvalue())
