"""Saves a marker's edit, all of it or none.

Only the fields that the marker changed are written, and only if each still holds what their page showed. So two markers
can work on different items of one student at once, and neither ever overwrites the other unknowingly.
"""

from collections.abc import Mapping

from django.db import transaction
from django.utils import timezone

from judge.model.policy import Assignment
from judge.model.text import listed, points, visible
from judge.web.grading.grades import Record
from judge.web.http.refusal import Refusal
from judge.web.marking.code import Work, read_work
from judge.web.marking.fields import (
    ANSWER,
    COMMENT,
    MAX_TEXT,
    POINTS,
    REMARK,
    Edit,
    comment_field,
    describe,
    read_points,
    stored_fields,
)
from judge.web.marking.stored import Paper, is_released, papers
from judge.web.models.accounts import Account
from judge.web.models.grants import LogEntry
from judge.web.models.marking import LineComment, Marking

_MAX_QUOTE = 120


class Clash(Refusal):
    """`theirs` has the fields that both markers changed, as they are stored now."""

    def __init__(self, message: str, paper: Paper, theirs: dict[str, str]) -> None:
        super().__init__(409, message)
        self.paper = paper
        self.theirs = theirs


def save(marker: Account, assignment: Assignment, record: Record, edit: Edit) -> bool:
    """Whether there was anything to save."""
    if not (edit.changes or edit.confirms):
        return False
    with transaction.atomic():
        own = {"account": record.account, "assignment": assignment.name}
        marking, _ = Marking.objects.select_for_update().get_or_create(**own, defaults={"marker": marker})
        paper = papers(assignment, [record])[0]
        stored = stored_fields(paper)
        changes = {name: text for name, text in edit.changes.items() if text != stored.get(name, "")}
        _check_for_clash(paper, marking, edit, {name: stored.get(name, "") for name in changes})
        work = read_work(paper, edit.seen.shown)
        for name, text in changes.items():
            _write(paper, marking, work, name, text)
        history = [_told(name, stored.get(name, ""), text) for name, text in changes.items() if name.startswith(POINTS)]
        history += _bind(marking, work, edit)
        marking.marker, marking.time = marker, timezone.now()
        marking.save()
        if history:
            reason = _reason(paper, edit, changes, stored)
            LogEntry.objects.create(actor=marker, **own, change="; ".join(history), reason=reason)
    return True


def _check_for_clash(paper: Paper, marking: Marking, edit: Edit, to_replace: Mapping[str, str]) -> None:
    theirs = {name: text for name, text in to_replace.items() if text != edit.seen.fields.get(name, "")}
    on_other_attempts = paper.marked not in (edit.seen.marked, edit.seen.shown)
    if theirs or on_other_attempts:
        what = "marked another attempt than you see here" if on_other_attempts else "changed what you changed"
        who = marking.marker.name or marking.marker.key
        message = f"Nothing was saved: since you opened this page, {who} has {what}. Save again to put yours in."
        raise Clash(message, paper, theirs)


def _write(paper: Paper, marking: Marking, work: Mapping[str, Work], name: str, text: str) -> None:
    if len(text) > MAX_TEXT:
        raise _mistake(f"{describe(name)} must not be longer than {MAX_TEXT:,} characters.")
    if name.startswith(POINTS):
        _write_points(paper, marking, name.removeprefix(POINTS), text)
    elif name.startswith(COMMENT):
        _write_comment(paper, marking, work, name, text)
    elif name == REMARK:
        marking.remark = text
    else:
        _write_answer(paper, name, text)


def _write_points(paper: Paper, marking: Marking, item: str, text: str) -> None:
    most, number = paper.assignment.rubric.get(item), read_points(text)
    if most is None:
        raise _mistake(f"The rubric no longer has the item {item}.")
    if not text:
        del marking.points[item]
    elif number is None or number > round(most, 2):
        raise _mistake(f"The points for {item} must be a number from 0 to {points(most)}, and “{text}” is not.")
    else:
        marking.points[item] = number


def _write_comment(paper: Paper, marking: Marking, work: Mapping[str, Work], name: str, text: str) -> None:
    comment = next((one for one in paper.comments if comment_field(one.version, one.line) == name), None)
    comment = comment or _new_comment(marking, work, name)
    comment.text = text
    if text:
        comment.save()
    else:
        comment.delete()


def _new_comment(marking: Marking, work: Mapping[str, Work], name: str) -> LineComment:
    for problem, one in work.items():
        for version, file in one.files.items():
            if not name.startswith(f"{COMMENT}{version}-"):
                continue
            for number, line in enumerate(file.data.removesuffix(b"\n").split(b"\n"), 1):
                if comment_field(version, number) == name:
                    quote = visible(line.decode(errors="replace").strip()[:_MAX_QUOTE], keep="\t")
                    place = {"problem": problem, "file": file.name, "version": version, "line": number}
                    return LineComment(marking=marking, attempt=one.attempt, quote=quote, **place)
    raise _mistake(f"{describe(name)} has no place in this work any more.")


def _write_answer(paper: Paper, name: str, text: str) -> None:
    request = next((request for request in paper.requests if name == f"{ANSWER}{request.pk}"), None)
    if request is None:
        raise _mistake("There is no such request for a second look.")
    if not text:
        raise _mistake("An answer can be changed, but not taken back.")
    request.answer, request.answered = text, timezone.now()
    request.save()


def _bind(marking: Marking, work: Mapping[str, Work], edit: Edit) -> list[str]:
    """The first marks belong to the attempts that the marker saw. After that, only confirming moves them."""
    before, shown = marking.attempts, {problem: one.attempt.pk for problem, one in work.items()}
    has_marks = any(not name.startswith(ANSWER) for name in edit.changes)
    if edit.confirms or (before is None and has_marks):
        marking.attempts = shown
    if before is None or before == marking.attempts:
        return []
    moved = [f"attempt {number} at {name}" for name, number in shown.items() if before.get(name) != number]
    return [f"marks by hand confirmed for {listed(moved) or 'the attempts that count'}"]


def _told(name: str, before: str, after: str) -> str:
    return f"{name.removeprefix(POINTS)}: {before or 'unmarked'} → {after or 'unmarked'}"


def _reason(paper: Paper, edit: Edit, changes: Mapping[str, str], stored: Mapping[str, str]) -> str:
    """A marker has to give one only for changing points that the student can see."""
    answers = [f"second look: {text}" for name, text in changes.items() if name.startswith(ANSWER)]
    if edit.reason or answers:
        return edit.reason or answers[0]
    if any(name.startswith(POINTS) and name in stored for name in changes) and is_released(paper.assignment):
        raise _mistake("The student can see these points already, so give a reason for changing them.")
    return "marking by hand"


def _mistake(message: str) -> Refusal:
    return Refusal(400, f"Nothing was saved. {message}")
