"""What anybody may ask for: whether the server is up, and its stylesheets and scripts."""

from django.http import HttpResponse

from judge.web.http.refusal import Refusal, not_found
from judge.web.http.rendering import asset_bytes
from judge.web.http.routing import Request, Routes
from judge.web.models.work import Job

routes = Routes()


@routes.get("healthz", None)
def health(request: Request) -> HttpResponse:
    Job.objects.exists()  # the gate answers for a database that is out of reach
    if request.server.judging.queue.is_closed:
        raise Refusal(503, "The server is stopping.")
    return HttpResponse("ok\n", content_type="text/plain")


@routes.get("assets/<path:name>", None)
def asset(request: Request, name: str) -> HttpResponse:
    """Its address changes with its content, so a browser may keep it."""
    data = asset_bytes(name)
    if data is None:
        raise not_found("file")
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(data, content_type=f"{kind}; charset=utf-8", headers=headers)
