"""The front page: the assignments, with a student's own standing, or with what staff must know first."""

from django.db.models import Count
from django.http import HttpResponse
from msgspec import Struct

from judge.model.grades import StudentGrade
from judge.model.policy import Assignment
from judge.model.report import Verdict
from judge.pages.site.content import ShownAssignment
from judge.pages.site.deadlines import shown_assignment, slip_rule
from judge.web.grading.grades import Grader, review_outdated
from judge.web.grading.strays import strays
from judge.web.http.rendering import page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role
from judge.web.models.work import Attempt

routes = Routes()


class Section(Struct, frozen=True):
    assignment: Assignment
    shown: ShownAssignment
    grade: StudentGrade | None  # None for staff, and while one of its problems cannot be read


@routes.get("", Role.STUDENT)
def home(request: Request) -> HttpResponse:
    term, me = request.term, request.account
    grader = Grader(term, [me])
    sections = []
    for assignment in term.assignments_for(me):
        has_grade = not me.is_staff and all(name in term.version.problems for name in assignment.problems)
        shown = shown_assignment(term.course, assignment, is_released=assignment.is_released(term.now))
        sections.append(Section(assignment, shown, grader.scores(assignment)[0] if has_grade else None))
    return page(
        request,
        "home",
        term=term,
        sections=sections,
        record=grader.records[0],
        slip_rule=slip_rule(term.course.slip_days),
        outdated=list(review_outdated(term, term.course.order)) if me.is_staff else [],
        strays=list(strays(term)) if me.is_staff else [],
        judge_errors=_judge_errors() if me.is_staff else [],
    )


def _judge_errors() -> list[tuple[str, int]]:
    failed = Attempt.objects.filter(verdict=Verdict.JE.value).exclude(kind=Attempt.Kind.OWN_INPUT)
    return list(failed.values_list("problem").annotate(count=Count("*")).order_by("problem"))
