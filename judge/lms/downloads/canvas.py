"""Reads Canvas's downloads: a flat zip of NAME[_LATE]_USERID_ATTACHMENTID_ORIGINAL, with only the current attempts.

A group's name may end in numbers and a file's name may start with them, so a name can have several readings.
"""

import re
from statistics import median_low

from msgspec import Struct

from judge.lms.downloads.download import Download, FolderChild, StudentAttempt
from judge.model.intake import Review, Student

_FILE = r"_(?:(?P<upload>\d{1,18})_(?P<original>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(r"(?P<late>LATE_|late_)?anon_(?P<id>[A-Za-z0-9]+)" + _FILE, re.S)
_AFTER_NAME = re.compile(r"(?P<late>_LATE|_late)?_(?P<id>\d{1,18})" + _FILE, re.S)
_LEAST_USUAL_ID = 100  # groups are numbered from 1, and few users are


class _CanvasName(Struct, frozen=True, kw_only=True):
    name: str
    user: str
    late: bool
    upload: int  # 0 for typed text
    original: str

    @property
    def is_usual(self) -> bool:
        """A site has more attachments than users."""
        return int(self.user) >= _LEAST_USUAL_ID and (not self.upload or self.upload > int(self.user))


def read(level: list[FolderChild]) -> Download:
    readings = [_readings(child.name) if child.is_file else [] for child in level]
    sure_uploads = [each[0].upload for each in readings if len(each) == 1 and each[0].upload]
    usual_upload = median_low(sure_uploads) if sure_uploads else None
    likeliest = [_likeliest(each, usual_upload) for each in readings]
    names_by_user: dict[str, set[str]] = {}
    for found, *_ in filter(None, likeliest):
        names_by_user.setdefault(found.user, set()).add(found.name)

    attempts: dict[str, StudentAttempt] = {}
    unassigned = []
    review = []
    for child, best in zip(level, likeliest, strict=True):
        # One id under two names is no id: smith_2026_01_sum.py and jones_2026_01_sum.py are not one student's.
        if not best or len(names_by_user[best[0].user]) > 1:
            unassigned.append(child)
            continue
        found = best[0]
        if found.user not in attempts:
            student = Student(id=found.user, name=found.name)
            attempts[found.user] = StudentAttempt(student=student, path=child.path, items=[], late=found.late)
            if len(best) > 1:
                doubt = f"was taken for user {found.user}'s, but may be user {best[1].user}'s"
                remedy = "if so, take the numbers out of the group's name in the unzipped download"
                review.append(Review(child.path, f"{doubt}; {remedy}", found.user))
        attempts[found.user].items.extend(child.contents(found.original, upload=found.upload))
    return Download("canvas", list(attempts.values()), unassigned, review)


def _readings(filename: str) -> list[_CanvasName]:
    """Each way to split the name, with the shortest NAME first."""
    if anonymous := _ANONYMOUS.fullmatch(filename):
        return [_canvas_name("", anonymous)]
    readings: list[_CanvasName] = []
    for underscore in re.finditer("_", filename):
        name = filename[: underscore.start()]
        if readings and not re.fullmatch(r"(_\d+)+", name.removeprefix(readings[0].name)):
            break  # the rest is the student's own file name, which must not pass for somebody else's ids
        if match := _AFTER_NAME.fullmatch(filename, underscore.start()):
            readings.append(_canvas_name(name, match))
    return readings


def _canvas_name(name: str, match: re.Match[str]) -> _CanvasName:
    original = match["original"] or match["typed"]
    upload = int(match["upload"] or 0)
    return _CanvasName(name=name, user=match["id"], late=bool(match["late"]), upload=upload, original=original)


def _likeliest(readings: list[_CanvasName], usual_upload: int | None) -> list[_CanvasName]:
    """The best reading, followed by those that nothing speaks against."""
    if len(readings) < 2:
        return readings
    usual = [reading for reading in readings if reading.is_usual] or readings
    if usual_upload and all(reading.upload for reading in readings):
        # One assignment's attachments are numbered closely.
        alike = [reading for reading in readings if usual_upload / 2 <= reading.upload <= usual_upload * 2]
        usual = [reading for reading in usual if reading in alike] or alike or usual
    return usual
