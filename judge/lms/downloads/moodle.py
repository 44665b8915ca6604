"""Moodle: NAME_ID_assignsubmission_PLUGIN, as a folder or as the start of each file's name.

The id is that of a participant in this one assignment, or of a team. Only the grading worksheet tells which, who
that is, and when they handed in.
"""

import re

from judge.lms.downloads.download import Attempt, Child, Download
from judge.model.intake import Student

_NAME = re.compile(r"(?P<who>.+?)_assignsubmission_[a-z0-9]+(?:_(?P<original>.*))?", re.S)
# What stands in for every name under blind marking.
_BLIND = ("Participant", "Participante", "Partecipante", "Teilnehmer", "Teilnehmerin", "Teilnehmer_in", "Deelnemer")
_WHO = re.compile(r"(?P<name>.*)_(?P<id>\d+)", re.S)


def feedback_folder(name: str, participant: str) -> str:
    """Moodle's feedback importer takes the text between the first two underscores for the id."""
    return f"{name.replace('_', ' ')}_{participant}_assignsubmission_file"


def read(level: list[Child]) -> Download:
    attempts: dict[str, Attempt] = {}
    strays = []
    for child in level:
        if not (match := _NAME.fullmatch(child.name)):
            strays.append(child)
            continue
        who = match["who"]
        if who not in attempts:
            numbered = _WHO.fullmatch(who)  # the default team has no number
            name, number = numbered.groups() if numbered else (who.rstrip("_"),) * 2
            folder = feedback_folder(name, number) if numbered else ""
            if numbered and "_" not in name and not child.is_file and child.name == f"{folder}_":
                folder = child.name
            student = Student(id=number, name="" if name in _BLIND else name, folder=folder)
            attempts[who] = Attempt(student=student, path=child.path, items=[])
        attempts[who].items.extend(child.contents(match["original"] or ""))
    return Download("moodle", list(attempts.values()), strays)
