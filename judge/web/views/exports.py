"""The page of exports, and what it hands out."""

import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from django.http import FileResponse, HttpResponse, HttpResponseBase
from msgspec.structs import replace

from judge.lms.sheets.termsheets import total_csv
from judge.model.errors import InputError
from judge.model.policy import Assignment
from judge.model.units import MIB, show_size
from judge.service.total import TOTALS_FILE
from judge.web.export.everything import pack_everything
from judge.web.export.grades import ClassExport, FilledSheet, is_over, scratch_folder, unsettled, zipped
from judge.web.http.refusal import Refusal
from judge.web.http.rendering import download, page
from judge.web.http.routing import Request, Routes
from judge.web.models.accounts import Role

routes = Routes()

_MAX_SHEET_BYTES = 5 * MIB
# The sheets' messages are worded for the command line.
_IN_THE_FORM = {
    "with --column": "under Column",
    "give --encoding": "fill in Encoding",
    "give this sheet to judge grade": "choose that assignment",
}


@routes.get("staff/exports", Role.ASSISTANT)
def exports(request: Request) -> HttpResponse:
    return _page(request)


@routes.post("staff/exports/grades.zip", Role.ASSISTANT)
def export_grades(request: Request) -> HttpResponseBase:
    chosen = _ticked(request)
    with scratch_folder(request.server) as scratch:
        export = ClassExport(request.server, request.term)
        return _zip(request, "grades", scratch, partial(export.pack_grades, assignments=chosen, scratch=scratch))


@routes.post("staff/exports/total.csv", Role.ASSISTANT)
def export_total(request: Request) -> HttpResponse:
    chosen = _ticked(request)
    with scratch_folder(request.server):
        total = ClassExport(request.server, request.term).total(chosen)
    return download(total_csv(total), TOTALS_FILE, "text/csv; charset=utf-8")


@routes.post("staff/exports/gradebook", Role.ASSISTANT)
def export_gradebook(request: Request) -> HttpResponse:
    """The filled sheet travels inside the page that tells of it, so the server keeps nothing."""
    with scratch_folder(request.server) as scratch:
        try:
            filled = _fill(request, scratch)
        except InputError as error:
            return _page(request, status=400, error=_for_the_form(str(error).replace(f"{scratch}/", "")))
    notes = [replace(item, reason=_for_the_form(item.reason)) for item in filled.review]
    address = f"data:text/csv;base64,{base64.b64encode(filled.data).decode()}"
    return page(request, "gradebook", address=address, column=filled.column, notes=notes)


@routes.post("staff/exports/everything.zip", Role.TEACHER)
def export_everything(request: Request) -> HttpResponseBase:
    with scratch_folder(request.server) as scratch:
        return _zip(request, "export", scratch, partial(pack_everything, term=request.term))


def _page(request: Request, *, status: int = 200, error: str = "") -> HttpResponse:
    typed = {name: request.typed(name) for name in ("assignment", "column", "encoding")}
    values = {"assignments": request.term.assignments, "over": _over(request), "typed": typed, "error": error}
    notes = list(unsettled(request.term, request.term.assignments))
    return page(request, "exports", status=status, notes=notes, **values)


def _over(request: Request) -> list[Assignment]:
    return [assignment for assignment in request.term.assignments if is_over(request.term, assignment)]


def _ticked(request: Request) -> list[Assignment]:
    """In the course's order."""
    ticked = [request.term.assignment(name, request.account) for name in request.POST.getlist("assignment")]
    if not ticked:
        raise Refusal(400, "No assignment is ticked. Go back, and tick at least one.")
    return [assignment for assignment in request.term.assignments if assignment in ticked]


def _zip(request: Request, name: str, scratch: Path, fill: Callable[[ZipFile], None]) -> HttpResponseBase:
    name = f"{name}-{request.term.now:%Y%m%d-%H%M}.zip"
    return FileResponse(zipped(scratch, fill), as_attachment=True, filename=name)


def _fill(request: Request, scratch: Path) -> FilledSheet:
    upload = request.FILES.get("sheet")
    if upload is None:
        raise InputError("Choose the file that your LMS exported.")
    if (upload.size or 0) > _MAX_SHEET_BYTES:
        raise InputError(f"That file is larger than {show_size(_MAX_SHEET_BYTES)}. Export only this course's grades.")
    path = scratch / (upload.name or "sheet")[-60:]  # Django has cut it down to its last part
    path.write_bytes(upload.read())
    export = ClassExport(request.server, request.term)
    column, encoding = request.typed("column") or None, request.typed("encoding") or None
    if name := request.typed("assignment"):
        return export.fill_one(request.term.assignment(name, request.account), path, column, encoding)
    if not (over := _over(request)):
        raise InputError("No assignment is due yet. Choose one to fill in its grades so far.")
    return export.fill_term(over, path, column, encoding)


def _for_the_form(message: str) -> str:
    for flag, field in _IN_THE_FORM.items():
        message = message.replace(flag, field)
    return message
