"""Reads Moodle's downloads: NAME_ID_assignsubmission_PLUGIN, as a folder or as the start of each file's name.

The id is that of a participant in this one assignment, or of a team. Only the grading worksheet tells which, who
that is, and when they handed in.
"""

import re

from judge.lms.downloads.download import Download, FolderChild, StudentAttempt
from judge.model.intake import Student

_NAME = re.compile(r"(?P<who>.+?)_assignsubmission_[a-z0-9]+(?:_(?P<original>.*))?", re.S)
# What stands in for every name under blind marking.
_BLIND = ("Participant", "Participante", "Partecipante", "Teilnehmer", "Teilnehmerin", "Teilnehmer_in", "Deelnemer")
_WHO = re.compile(r"(?P<name>.*)_(?P<id>\d+)", re.S)


def feedback_folder(name: str, participant: str) -> str:
    """The name of a student's folder of feedback. Moodle takes what is between the first two underscores for the id."""
    return f"{name.replace('_', ' ')}_{participant}_assignsubmission_file"


def read(level: list[FolderChild]) -> Download:
    attempts: dict[str, StudentAttempt] = {}
    unassigned = []
    for child in level:
        match = _NAME.fullmatch(child.name)
        if not match:
            unassigned.append(child)
            continue
        who = match["who"]
        if who not in attempts:
            attempts[who] = StudentAttempt(student=_student(who, child), path=child.path, items=[])
        attempts[who].items.extend(child.contents(match["original"] or ""))
    return Download("moodle", list(attempts.values()), unassigned)


def _student(who: str, child: FolderChild) -> Student:
    numbered = _WHO.fullmatch(who)
    if numbered:
        name, participant = numbered["name"], numbered["id"]
        folder = feedback_folder(name, participant)
        if "_" not in name and not child.is_file and child.name == f"{folder}_":
            folder = child.name  # some versions end the name with an underscore
    else:  # the default team has no number
        name = participant = who.rstrip("_")
        folder = ""
    return Student(id=participant, name="" if name in _BLIND else name, folder=folder)
