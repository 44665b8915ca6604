"""Blackboard Learn: a flat zip of ASSIGNMENT_USERNAME_attempt_TIME_ORIGINAL, with a receipt for each attempt.

Both ASSIGNMENT and USERNAME may hold underscores, so the receipts say where one ends. Their labels are translated,
so they are read by shape and not by word.
"""

import re
from datetime import datetime
from itertools import pairwise

from msgspec import Struct

from judge.files.tree import MIB, Refused
from judge.lms.downloads.download import Attempt, Child, Download, shared_length
from judge.model.intake import Review, Student
from judge.model.text import decode

_NAME = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<original>.+))", re.S)
_PERSON = re.compile(r"[^:：\n]*[:：]\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)[ \t]*$", re.M)
_INDENTED = re.compile(r"^[\t ]+[^:：\n]*[:：] *(.+?) *$", re.M)


class _Receipt(Struct, frozen=True):
    student: Student | None = None
    originals: dict[str, str] = {}  # by the name in the zip


def read(level: list[Child]) -> Download:
    found = [(child, match) for child in level if child.is_file and (match := _NAME.fullmatch(child.name))]
    receipts = {(m["who"], m["time"]): _receipt(child, m["who"]) for child, m in found if not m["original"]}
    students = {who: receipt.student for (who, _), receipt in receipts.items() if receipt.student}
    titles = {who.removesuffix(student.id) for who, student in students.items()}
    shared = shared_length([match["who"][:-1] for _, match in found])
    attempts: dict[tuple[str, str], Attempt] = {}
    review = []
    for child, match in found:
        who, key = match["who"], (match["who"], match["time"])
        if who not in students:
            title = max((title for title in titles if who[:-1].startswith(title)), key=len, default="")
            if not title:
                title = who[: who.rfind("_", 0, shared) + 1]
                if title.count("_") != 1:
                    doubt = f"has no receipt to give the username, which was taken to be {who.removeprefix(title)}"
                    review.append(Review(child.path, doubt, who.removeprefix(title)))
            students[who] = Student(id=who.removeprefix(title))
        if key not in attempts:
            attempts[key] = Attempt(student=students[who], path=child.path, items=[], time=_time(match["time"]))
        if match["original"]:
            original = receipts.get(key, _Receipt()).originals.get(child.name, match["original"])
            attempts[key].items.extend(child.contents(original))
    claimed = {child.name for child, _ in found}
    return Download("blackboard", list(attempts.values()), [c for c in level if c.name not in claimed], review)


def _receipt(child: Child, who: str) -> _Receipt:
    try:
        text = decode(child.items[0].entry.read(MIB))
    except Refused:
        return _Receipt()
    # Only the first line: the student's own comments follow, and could imitate it.
    person = _PERSON.match(text.lstrip()[:500])
    known = person and who.endswith(f"_{person['username']}")
    values = _INDENTED.findall("\n".join(line[:1000] for line in text.split("\n")))
    originals = {stored: name for original, stored in pairwise(values) if (name := re.split(r"[/\\]", original)[-1])}
    return _Receipt(Student(id=person["username"], name=person["name"]) if person and known else None, originals)


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
