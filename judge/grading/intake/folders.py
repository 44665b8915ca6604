"""Plain folders: STUDENT/…, STUDENT.zip, and with one problem STUDENT.EXT. The name is the id, byte for byte."""

import re

from judge.grading.intake.clutter import is_project_file
from judge.grading.intake.download import Attempt, Child, Download, children
from judge.grading.intake.names import DOCUMENTS, Names
from judge.model.intake import Student
from judge.store.tree import archive_stem

_CLASS_NAME = re.compile(r"submission|class|student|download|export|handin|abgabe", re.IGNORECASE)
_PROJECT_NAME = re.compile(r"src|source|code|hw\d*|homework\d*|solutions?|main|app|lib", re.IGNORECASE)


def read(level: list[Child], names: Names) -> Download:
    loose = {child.name for child in level if child.is_file and _is_loose_source(child.name, names)}
    attempts: dict[str, Attempt] = {}
    strays = []
    for child in level:
        unnamed = child.name in loose or bool(loose and child.is_file and DOCUMENTS.search(child.name))
        if not child.is_file or (child.items[0].entry.fault and "." not in child.name):
            student = child.name  # a link in place of a folder is still somebody's
        elif not (student := names.stem(child.name) if unnamed else archive_stem(child.name) or ""):
            strays.append(child)
            continue
        attempt = Attempt(student=Student(id=student), path=child.path, items=[], unnamed=child.is_file)
        attempts.setdefault(student, attempt).items.extend(child.contents())
    return Download("folder", list(attempts.values()), strays)


def _is_loose_source(name: str, names: Names) -> bool:
    # sum.py beside the students is the teacher's own, or somebody's who cannot be told.
    return bool(names.only and names.source(name) and names.stem(name) not in names.graded)


def is_wrapper(folder: Child, names: Names, download_name: str) -> bool | None:
    """Whether the only folder of a download holds the class, and not one student's work. None if nothing tells."""
    inside = children(folder.contents())
    inside = [child for child in inside if not any(item.entry.closed and not item.parts for item in child.items)]
    files = [child.name for child in inside if child.is_file and not is_project_file(child.name)]
    stems = [names.stem(name) for name in files if names.source(name)]
    people = [child for child in inside if not child.is_file or archive_stem(child.name)]
    people = [child for child in people if not names.named(archive_stem(child.name) or child.name)]
    holding = [child for child in people if child.is_file or _holds_a_problem(child, names)]
    if len(holding) >= 2 and not all(_PROJECT_NAME.fullmatch(child.name) for child in holding):
        return True
    if any(names.named(stem) or stem.lower() == "main" for stem in stems):
        return False
    if not people and (not names.only or not stems or any(not child.is_file for child in inside)):
        return False
    if folder.name == download_name or (_CLASS_NAME.search(folder.name) and not re.search(r"\d$", folder.name)):
        return True
    if all(_PROJECT_NAME.fullmatch(child.name) for child in people) if people else len(stems) == 1:
        return False
    return None


def _holds_a_problem(child: Child, names: Names) -> bool:
    sources = (item for item in child.items if item.parts and names.source(item.name))
    return any(names.only or any(map(names.named, (*item.parts[:-1], names.stem(item.name)))) for item in sources)
