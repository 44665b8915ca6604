"""The staff's page for a term."""

from pathlib import Path
from statistics import mean, median
from urllib.parse import quote

from markupsafe import Markup, escape

from judge.model.term import AssignmentScore, GradedAssignment, TermGrades, TermRow
from judge.model.text import points, visible
from judge.pages.environment import environment, render
from judge.pages.reports import FEEDBACK, OVERVIEW, page_names


def total_page(term: TermGrades, set_root: Path) -> str:
    templates = environment(set_root)
    templates.filters["visible"] = lambda text: visible(text, keep="\xa0\u3000\u200c\u200d")
    links = [_feedback_links(assignment) for assignment in term.assignments]
    totals = [row.total for row in term.rows if row.total is not None]
    return render(
        templates,
        "reports/total.html",
        term=term,
        course=term.title,
        mean=mean(totals) if totals else None,
        median=median(totals) if totals else None,
        pending=len(term.rows) - len(totals),
        overviews=[f"{quote(assignment.name)}/{OVERVIEW}" for assignment in term.assignments],
        score_cells=lambda row: _score_cells(row, links),
    )


def _feedback_links(assignment: GradedAssignment) -> dict[str, str]:
    folder = f"{quote(assignment.name)}/{FEEDBACK}"
    names = page_names([score.student.id for score in assignment.scores])
    return {student: f"{folder}/{quote(name)}" for student, name in names.items()}


def _score_cells(row: TermRow, links: list[dict[str, str]]) -> Markup:
    """Made here and not in the template, which takes several times as long over a large class."""
    cells = []
    for index, score in enumerate(row.scores):
        html = _score_text(score)
        if score:
            html = f'<a href="{escape(links[index][score.student.id])}">{html}</a>'
        if index in row.dropped:
            html = f'<s>{html}</s> <small class="muted">dropped</small>'
        cells.append(f'<td class="number">{html}</td>')
    return Markup("".join(cells))


def _score_text(score: AssignmentScore | None) -> str:
    if score and score.points is None:
        return '<span class="warn">pending</span>'
    if score and score.points is not None and (score.handed_in or score.points):
        return points(score.points)
    return '<span class="muted">missing</span>'
