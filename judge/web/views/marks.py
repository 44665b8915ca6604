"""A student's own marks in one assignment, and asking for a second look at them."""

from django.http import HttpResponse
from msgspec.structs import replace

from judge.model.policy import Assignment
from judge.web.attempts.outcomes import redacted_grade
from judge.web.grading.grades import Grader
from judge.web.http.refusal import Refusal
from judge.web.http.rendering import go_to, page
from judge.web.http.routing import Request, Routes
from judge.web.marking.fields import MAX_TEXT
from judge.web.marking.release import MAX_REQUESTS, ask_for_second_look
from judge.web.marking.stored import is_released, papers
from judge.web.models.accounts import Role

routes = Routes()


@routes.form("assignments/<str:name>", Role.STUDENT)
def own_marks(request: Request, name: str) -> HttpResponse:
    assignment = request.term.assignment(name, request.account)
    if request.method != "POST":
        return _page(request, assignment)
    question = request.typed("question", MAX_TEXT)
    try:
        ask_for_second_look(request.account, assignment, question)
    except Refusal as refusal:
        return _page(request, assignment, status=refusal.status, error=str(refusal), question=question)
    return go_to(request, "own_marks", name, notice="Your request is sent. The answer will stand on this page.")


def _page(
    request: Request, assignment: Assignment, *, status: int = 200, error: str = "", question: str = ""
) -> HttpResponse:
    grader = Grader(request.term, [request.account])
    released = is_released(assignment)
    grades = grader.class_grades(assignment, released_only=True)
    grade = grades.students[0] if released else replace(grades.students[0], rubric=(), comments=())
    paper = papers(assignment, grader.records)[0]
    standing = grader.records[0].standings[assignment.name]
    return page(
        request,
        "own_marks",
        status=status,
        error=error,
        question=question,
        assignment=assignment,
        feedback=redacted_grade(request.term, grades, grade, standing),
        counting=standing.counting,
        is_released=released,
        is_flagged=released and bool(paper.changed),
        requests=paper.requests,
        may_ask=released and not paper.open_request and len(paper.requests) < MAX_REQUESTS,
        max_text=MAX_TEXT,
    )
