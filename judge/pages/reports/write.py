"""Writes a graded class's pages, one at a time. The same grades give the same bytes, and equal files are left alone."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from judge.feedback.redacted import redact
from judge.grading.statistics import failure, outcome, summarise
from judge.languages.catalog import Catalog
from judge.model.grades import ClassGrades
from judge.model.text import visible
from judge.pages.environment import environment, render
from judge.pages.reports.files import page_names, remove_stale, write_page
from judge.pages.reports.pair import pairs

FEEDBACK = "feedback"
SIMILAR = "similar"


def write_pages(grades: ClassGrades, out: Path, catalog: Catalog, set_root: Path | None) -> dict[str, Path]:
    """Write index.html, feedback/ and similar/, and give each student's page by their id."""
    pages = environment(set_root)
    pages.filters["visible"] = lambda text: visible(text, keep="\n\t\xa0\u3000\u200c\u200d")
    names = page_names([grade.student.id for grade in grades.students])
    pair_names = [f"{rank}.html" for rank in range(1, len(grades.similar) + 1)]
    # This comes first: on a disk that ignores case, a stale name may be another spelling of a new one.
    remove_stale(out / FEEDBACK, set(names.values()))
    remove_stale(out / SIMILAR, set(pair_names))
    with suppress(OSError):
        (out / SIMILAR).rmdir()

    for grade in grades.students:
        html = render(pages, "reports/feedback.html", feedback=redact(grades, grade, catalog))
        write_page(out / FEEDBACK / names[grade.student.id], html)

    for_staff = {
        "course": grades.title,
        "students": {grade.student.id: grade.student for grade in grades.students},
        "links": {student: f"{FEEDBACK}/{quote(name)}" for student, name in names.items()},
        "outcome": outcome,
    }
    for name, pair in zip(pair_names, pairs(grades, catalog), strict=True):
        write_page(out / SIMILAR / name, render(pages, "reports/pair.html", pair=pair, **for_staff))
    html = render(
        pages,
        "reports/overview.html",
        grades=grades,
        overview=summarise(grades),
        pair_links=[f"{SIMILAR}/{name}" for name in pair_names],
        failure=failure,
        **for_staff,
    )
    write_page(out / "index.html", html)
    return {student: out / FEEDBACK / name for student, name in names.items()}
