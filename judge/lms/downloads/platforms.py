"""Reads the downloads of Brightspace and Blackboard Learn, which put the student in the name of each file."""

import re
from collections import Counter
from datetime import datetime
from itertools import pairwise

from msgspec import Struct

from judge.files.tree import Refused
from judge.lms.downloads.dates import parse_time
from judge.lms.downloads.download import Download, FolderChild, StudentAttempt, common_prefix_length
from judge.model.intake import Review, Student
from judge.model.text import decode
from judge.model.units import MIB

_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<original>.+))?", re.S
)

_BLACKBOARD = re.compile(r"(?P<prefix>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<original>.+))", re.S)
_RECEIPT_PERSON = re.compile(r"[^:：\n]*[:：]\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)[ \t]*$", re.M)
_RECEIPT_FILE_NAME = re.compile(r"^[\t ]+[^:：\n]*[:：] *(.+?) *$", re.M)


def read_brightspace(level: list[FolderChild]) -> Download:
    """Reads "USERID-FOLDERID - NAME - TIME" for each submission, as a folder or as the start of a file's name."""
    attempts: dict[tuple[str, str], StudentAttempt] = {}
    unassigned = []
    for child in level:
        if match := _BRIGHTSPACE.fullmatch(child.name):
            key = match["id"], match["time"]
            if key not in attempts:
                student = Student(id=match["id"], name=match["name"])
                time = parse_time(match["time"])
                attempts[key] = StudentAttempt(student=student, path=child.path, items=[], time=time)
            attempts[key].items.extend(child.contents(match["original"] or ""))
        elif child.name != "index.html":  # Brightspace's own list of the submissions
            unassigned.append(child)
    attempt_counts = Counter(attempt.student.id for attempt in attempts.values())
    doubt = (
        "has a time that could not be read, so this student's submissions were put in the order of their names; "
        "leave only the latest in the unzipped download"
    )
    review = []
    for attempt in attempts.values():
        if not attempt.time and attempt_counts[attempt.student.id] > 1:
            review.append(Review(attempt.path, doubt, attempt.student.id))
    return Download("brightspace", list(attempts.values()), unassigned, review)


class _Receipt(Struct, frozen=True):
    """The text file that Blackboard adds to each attempt."""

    student: Student | None = None
    originals: dict[str, str] = {}  # the names that the student gave, by the name in the zip


def read_blackboard(level: list[FolderChild]) -> Download:
    """Reads a flat zip of ASSIGNMENT_USERNAME_attempt_TIME_ORIGINAL, with a receipt for each attempt.

    Both parts of the prefix ASSIGNMENT_USERNAME may hold underscores, so the receipts say where one ends.
    """
    parsed = []
    unassigned = []
    receipts: dict[tuple[str, str], _Receipt] = {}
    for child in level:
        if child.is_file and (match := _BLACKBOARD.fullmatch(child.name)):
            parsed.append((child, match))
            if not match["original"]:
                receipts[match["prefix"], match["time"]] = _read_receipt(child, match["prefix"])
        else:
            unassigned.append(child)
    students = {prefix: receipt.student for (prefix, _), receipt in receipts.items() if receipt.student}
    titles = {prefix.removesuffix(student.id) for prefix, student in students.items()}
    shared_length = common_prefix_length([match["prefix"][:-1] for _, match in parsed])

    attempts: dict[tuple[str, str], StudentAttempt] = {}
    review = []
    for child, match in parsed:
        prefix = match["prefix"]
        if prefix not in students:
            username, is_guess = _username_without_receipt(prefix, titles, shared_length)
            students[prefix] = Student(id=username)
            if is_guess:
                doubt = f"has no receipt to give the username, which was taken to be {username}"
                review.append(Review(child.path, f"{doubt}; if it is not, download the work again", username))
        key = prefix, match["time"]
        if key not in attempts:
            time = _blackboard_time(match["time"])
            attempts[key] = StudentAttempt(student=students[prefix], path=child.path, items=[], time=time)
        if match["original"]:
            originals = receipts.get(key, _Receipt()).originals
            attempts[key].items.extend(child.contents(originals.get(child.name, match["original"])))
    return Download("blackboard", list(attempts.values()), unassigned, review)


def _username_without_receipt(prefix: str, titles: set[str], shared_length: int) -> tuple[str, bool]:
    """The username in ASSIGNMENT_USERNAME, and whether it is a guess.

    The assignment is one of the `titles` that receipts gave, or else lies in the start that all prefixes share.
    """
    known = [title for title in titles if prefix[:-1].startswith(title)]
    if known:
        return prefix.removeprefix(max(known, key=len)), False
    title_length = prefix.rfind("_", 0, shared_length) + 1
    return prefix[title_length:], prefix[:title_length].count("_") != 1


def _read_receipt(file: FolderChild, prefix: str) -> _Receipt:
    """Reads by shape and not by word, since the labels are translated."""
    try:
        text = decode(file.items[0].entry.read(MIB))
    except Refused:
        return _Receipt()
    # Only the first line: the student's own comments follow, and could imitate it.
    person = _RECEIPT_PERSON.match(text.lstrip()[:500])
    student = None
    if person and prefix.endswith(f"_{person['username']}"):
        student = Student(id=person["username"], name=person["name"])
    shortened = "\n".join(line[:1000] for line in text.split("\n"))
    originals = {}
    for original, stored in pairwise(_RECEIPT_FILE_NAME.findall(shortened)):
        if name := re.split(r"[/\\]", original)[-1]:
            originals[stored] = name
    return _Receipt(student, originals)


def _blackboard_time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
