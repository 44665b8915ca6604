"""Fills the server's templates, which lie with the others in pages/templates/server/."""

import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from urllib.parse import quote

import jinja2
from django.http import HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.urls import reverse
from markupsafe import Markup

from judge.model.report import Verdict
from judge.pages.markdown.prose import guess_language
from judge.pages.reports import report_environment
from judge.pages.site.deadlines import shown_time
from judge.web.http.routing import Request
from judge.web.models.accounts import Role

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ASSET = re.compile(r"((server|site|reports)/)?[a-z_]+\.(css|js)")
_NOTICE, _UNSENT = "notice", "unsent"  # in the session


def page(request: Request, template: str, /, *, status: int = 200, **values: object) -> HttpResponse:
    notice = request.session.pop(_NOTICE, "") if status == 200 and hasattr(request, "account") else ""
    html = fragment(request, template, notice=notice, **values)
    return HttpResponse(html.encode(errors="replace"), status=status)


def fragment(request: Request, template: str, /, **values: object) -> str:
    """Templates also get `me`, `course`, `server`, `csrf()`, `when(time)`, `url(route, …)` and `asset(name)`."""
    course = request.server.live.version.course
    me = getattr(request, "account", None)
    zone = course.zone or next((item.due.tzinfo for item in course.assignments if item.due), None) or UTC

    def csrf() -> Markup:
        return Markup('<input type="hidden" name="csrfmiddlewaretoken" value="{}">').format(get_token(request))

    def when(time: datetime) -> Markup:
        local = time.astimezone(zone)
        shown = shown_time(local)
        element = Markup('<time datetime="{}" title="{}">{}</time>')
        return element.format(shown.iso, shown.words, f"{local:%Y-%m-%d %H:%M:%S} {local.tzname()}")

    shared = {"me": me, "course": course, "csrf": csrf, "when": when, "server": request.server}
    return _templates().get_template(f"server/{template}.html").render(shared | values)


def go_to(request: Request, route: str, *args: object, notice: str = "") -> HttpResponse:
    """The answer to a POST that has worked. The next page shows the `notice` once."""
    if notice:
        request.session[_NOTICE] = notice
    return HttpResponseRedirect(reverse(route, args=args), status=303)


def download(data: bytes, name: str, kind: str = "application/octet-stream") -> HttpResponse:
    """A file that the browser saves, and never shows."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return HttpResponse(data, content_type=kind, headers={"Content-Disposition": disposition})


def unsent_code(request: Request) -> str:
    """What a student typed into a form that is refused, so that the answer can give it back."""
    return request.POST.get("code", "") if "_post" in vars(request) else ""


def keep_unsent_code(request: Request, path: str, code: str) -> None:
    if code:
        request.session[_UNSENT] = {path: code}


def kept_code(request: Request) -> str:
    """The code that was kept for this page, once."""
    return request.session.pop(_UNSENT)[request.path] if request.path in request.session.get(_UNSENT, {}) else ""


def asset_bytes(name: str) -> bytes | None:
    """One of our stylesheets or scripts."""
    return (
        _read_asset(name) if _ASSET.fullmatch(name) and (files("judge.pages") / "templates" / name).is_file() else None
    )


@cache
def _read_asset(name: str) -> bytes:
    return (files("judge.pages") / "templates" / name).read_bytes()


@cache
def _asset_url(name: str) -> str:
    return f"{reverse('asset', args=[name])}?{hashlib.sha256(_read_asset(name)).hexdigest()[:10]}"


@cache
def _templates() -> jinja2.Environment:
    """Ours alone. A course's templates are written for the site, and could not keep to the security policy."""
    templates = report_environment(None)
    templates.filters["language"] = guess_language
    templates.globals.update(
        url=lambda route, *args: reverse(route, args=args), asset=_asset_url, Role=Role, Verdict=Verdict
    )
    return templates
