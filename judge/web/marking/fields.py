"""The marking form as flat text fields: what is stored in each, and which ones a marker has changed."""

import re
from collections.abc import Mapping
from typing import Annotated

import msgspec
from django.db.models import Count
from msgspec import Meta, Struct

from judge.model.policy import Assignment
from judge.model.text import points
from judge.web.http.refusal import Refusal
from judge.web.http.routing import Request
from judge.web.marking.stored import Paper
from judge.web.models.marking import LineComment, Marking

MAX_TEXT = 5000  # characters of a comment, a request or an answer
POINTS, COMMENT, ANSWER = "points-", "comment-", "answer-"  # then the item, the version and line, the request's pk
REMARK = "remark"

_NUMBER = re.compile(r"[0-9]{1,9}[.,]?[0-9]*|[.,][0-9]+")
_MAX_REUSABLE = 500  # of each kind

Attempts = dict[str, Annotated[int, Meta(ge=1, le=2**62)]]  # by problem


class Seen(Struct, frozen=True, kw_only=True):
    """What a page showed when it was made. It comes back with the form."""

    shown: Attempts
    marked: Attempts | None
    fields: dict[str, str]

    def pack(self) -> str:
        return msgspec.json.encode(self).decode()


class Edit(Struct, frozen=True, kw_only=True):
    seen: Seen
    changes: dict[str, str]  # only the fields that the marker has changed
    confirms: bool  # that the marks hold for the attempts shown
    reason: str


def comment_field(version: str, line: int) -> str:
    return f"{COMMENT}{version}-{line}"


def stored_fields(paper: Paper) -> dict[str, str]:
    """A field that is missing is empty."""
    fields = {f"{POINTS}{item}": points(given) for item, given in paper.given.items()}
    fields[REMARK] = paper.marking.remark if paper.marking else ""
    fields |= {comment_field(comment.version, comment.line): comment.text for comment in paper.comments}
    fields |= {f"{ANSWER}{request.pk}": request.answer for request in paper.requests}
    return fields


def read_edit(request: Request) -> Edit:
    try:
        seen = msgspec.json.decode(request.POST.get("seen", ""), type=Seen)
    except msgspec.DecodeError:
        raise Refusal(400, "The form is incomplete, so nothing was saved. Reload its page, and try again.") from None
    changes = {}
    for name in request.POST:
        if name == REMARK or name.startswith((POINTS, COMMENT, ANSWER)):
            text = request.typed(name, 20 * MAX_TEXT)  # saving refuses less than this, and gives the text back
            if name.startswith(POINTS) and (number := read_points(text)) is not None:
                text = points(number)
            if text != seen.fields.get(name, ""):
                changes[name] = text
    return Edit(
        seen=seen, changes=changes, confirms="confirm" in request.POST, reason=request.typed("reason", MAX_TEXT)
    )


def read_points(text: str) -> float | None:
    """None if it is no number, or a negative one."""
    return round(float(text.replace(",", ".")), 2) if _NUMBER.fullmatch(text) else None


def describe(name: str) -> str:
    """What a field is called in a message."""
    if name.startswith(POINTS):
        return f"The points for {name.removeprefix(POINTS)}"
    if name.startswith(COMMENT):
        return f"The comment on line {name.rpartition('-')[2]}"
    return "The comment on the whole" if name == REMARK else "The answer"


def reusable_comments(assignment: Assignment) -> Mapping[str, list[str]]:
    """What any marker has written in this assignment, on lines and on the whole, with the most used first."""
    comments = LineComment.objects.filter(marking__assignment=assignment.name).values_list("text", flat=True)
    remarks = Marking.objects.filter(assignment=assignment.name).exclude(remark="").values_list("remark", flat=True)
    return {
        "lines": list(comments.annotate(uses=Count("*")).order_by("-uses", "text")[:_MAX_REUSABLE]),
        "whole": list(remarks.annotate(uses=Count("*")).order_by("-uses", "remark")[:_MAX_REUSABLE]),
    }
