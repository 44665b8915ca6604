"""Brightspace: "USERID-FOLDERID - NAME - TIME" for each submission, as a folder or as the start of a file's name."""

import re
from collections import Counter

from judge.lms.downloads.dates import parse_time
from judge.lms.downloads.download import Attempt, Child, Download
from judge.model.intake import Review, Student

_NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<original>.+))?", re.DOTALL
)


def read(level: list[Child]) -> Download:
    attempts: dict[tuple[str, str], Attempt] = {}
    strays = []
    for child in level:
        if match := _NAME.fullmatch(child.name):
            key = match["id"], match["time"]
            if key not in attempts:
                student = Student(id=match["id"], name=match["name"])
                attempts[key] = Attempt(student=student, path=child.path, items=[], time=parse_time(match["time"]))
            attempts[key].items.extend(child.contents(match["original"] or ""))
        elif child.name != "index.html":  # Brightspace's own list of the submissions
            strays.append(child)
    counts = Counter(student for student, _ in attempts)
    doubt = "has a time that could not be read, so this student's submissions were put in the order of their names"
    review = [Review(a.path, doubt, a.student.id) for a in attempts.values() if not a.time and counts[a.student.id] > 1]
    return Download("brightspace", list(attempts.values()), strays, review)
