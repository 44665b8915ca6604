"""One attempt as its student sees it."""

from django.http import HttpResponse, JsonResponse

from judge.web.attempts.outcomes import find_attempt, progress, shown
from judge.web.http.refusal import not_found
from judge.web.http.rendering import download, fragment, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role

routes = Routes()


@routes.get("attempts/<int:number>", Role.STUDENT)
def attempt(request: Request, number: int) -> HttpResponse:
    found = find_attempt(request, number)
    state = progress(request, found)
    result = shown(request.term, found, request.account) if state.is_judged else None
    title = request.term.title(found.problem)
    return page(request, "attempt", attempt=found, title=title, progress=state, shown=result, files=found.upload.files)


@routes.get("attempts/<int:number>/status", Role.STUDENT)
def attempt_status(request: Request, number: int) -> HttpResponse:
    """What a page polls. The result comes along only if the stage is not the one that the page has `seen`."""
    found = find_attempt(request, number)
    state = progress(request, found)
    answer = {"stage": state.stage, "words": state.words}
    if state.is_judged and state.stage != request.typed("seen"):
        answer["html"] = fragment(request, "result", attempt=found, shown=shown(request.term, found, request.account))
    return JsonResponse(answer)


@routes.get("attempts/<int:number>/files/<int:index>", Role.STUDENT)
def attempt_file(request: Request, number: int, index: int) -> HttpResponse:
    files = find_attempt(request, number).upload.files
    if index >= len(files):
        raise not_found("file")
    return download(files[index].data, files[index].name)
