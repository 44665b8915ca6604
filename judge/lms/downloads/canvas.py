"""Canvas: a flat zip of NAME[_LATE]_USERID_ATTACHMENTID_ORIGINAL. Only the current attempt is in it."""

import re

from judge.lms.downloads.download import Attempt, Child, Download
from judge.model.intake import Student

_REST = r"_(?:(?P<upload>\d{1,18})_(?P<original>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_|late_)?anon_(?P<id>[A-Za-z0-9]+)" + _REST, re.S)
_NAMED = re.compile(r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)" + _REST, re.S)


def read(level: list[Child]) -> Download:
    found = [(child, _parse(child)) for child in level]
    names: dict[str, set[str]] = {}
    for _, match in found:
        if match:
            names.setdefault(match["id"], set()).add(match["name"])
    attempts: dict[str, Attempt] = {}
    strays = []
    for child, match in found:
        # One id under two names is no id: smith_2026_01_sum.py and jones_2026_01_sum.py are not one student's.
        if not match or len(names[match["id"]]) > 1:
            strays.append(child)
            continue
        items = child.contents(match["original"] or match["typed"], int(match["upload"] or 0))
        if match["id"] not in attempts:
            student = Student(id=match["id"], name=match["name"])
            attempts[student.id] = Attempt(student=student, path=child.path, items=[], late=bool(match["late"]))
        attempts[match["id"]].items.extend(items)
    return Download("canvas", list(attempts.values()), strays)


def _parse(child: Child) -> re.Match[str] | None:
    return (_ANONYMOUS.fullmatch(child.name) or _NAMED.fullmatch(child.name)) if child.is_file else None
