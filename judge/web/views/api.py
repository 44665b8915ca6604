"""The JSON API. Outside scripts read these keys: add to them, but never rename or drop one."""

from django.http import HttpResponse, JsonResponse
from django.urls import reverse

from judge.feedback.opentest import OpenTest
from judge.feedback.redacted import ProblemFeedback
from judge.lms.sheets.exports import grades_csv
from judge.model.problem import SAMPLE
from judge.web.attempts.handin import HandIn, hand_in, uploaded_files
from judge.web.attempts.outcomes import find_attempt, progress, shown
from judge.web.grading.grades import Grader, the_class
from judge.web.http.refusal import Refusal
from judge.web.http.rendering import download
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role

routes = Routes()


@routes.post("api/submissions", Role.STUDENT)
def api_hand_in(request: Request) -> HttpResponse:
    problem, files = request.typed("problem"), uploaded_files(request)
    if not problem or not files:
        raise Refusal(400, "Send multipart/form-data, with the field problem and one or more files named file.")
    attempt = hand_in(request, HandIn(problem=problem, files=files, nonce=request.headers.get("Idempotency-Key", "")))
    location = reverse("api_submission", args=[attempt.pk])
    return JsonResponse({"id": attempt.pk}, status=202, headers={"Location": location})


@routes.get("api/submissions/<int:number>", Role.STUDENT)
def api_submission(request: Request, number: int) -> HttpResponse:
    attempt = find_attempt(request, number)
    state = progress(request, attempt)
    answer: dict[str, object] = {
        "id": attempt.pk,
        "problem": attempt.problem,
        "received": attempt.received.isoformat(),
        "status": "done" if state.is_judged else state.stage,
        "place": state.place or None,
        "is_final": state.stage == "done",
        "verdict": attempt.verdict or None,
        "score": attempt.score,
        "max_score": attempt.max_score,
        "tests": [],
        "groups": [],
    }
    if state.is_judged and (result := shown(request.term, attempt, request.account)).feedback:
        answer |= _feedback(result.feedback) | {"counts": result.counts, "left_out": result.left_out}
    return JsonResponse(answer)


@routes.get("api/assignments/<str:name>/grades.csv", Role.ASSISTANT)
def api_grades(request: Request, name: str) -> HttpResponse:
    assignment = request.term.assignment(name, request.account)
    grades = Grader(request.term, the_class()).class_grades(assignment)
    return download(grades_csv(grades), "grades.csv", "text/csv; charset=utf-8")


def _feedback(feedback: ProblemFeedback) -> dict[str, object]:
    tests = [_test(test) | {"group": SAMPLE} for test in feedback.samples]
    tests += [_test(test) | {"group": group.name} for group in feedback.groups for test in group.tests]
    fields = ("name", "verdict", "score", "max_score", "passed", "count", "hint")
    return {
        "mark": {"score": feedback.score, "max_score": feedback.max_score, "adjustments": feedback.adjustments},
        "message": feedback.message,
        "notes": feedback.notes,
        "groups": [{field: getattr(group, field) for field in fields} for group in feedback.groups],
        "tests": tests,
        "counterexample": _test(feedback.counterexample) if feedback.counterexample else None,
    }


def _test(test: OpenTest) -> dict[str, object]:
    answer: dict[str, object] = {
        "name": test.name,
        "title": test.title,
        "verdict": test.verdict,
        "message": test.message,
    }
    if run := test.difference:
        answer |= {
            "input": run.input.text,
            "expected": run.expected.text,
            "output": run.output.text,
            "error": run.error,
        }
    return answer
