"""Plain folders: STUDENT/…, STUDENT.zip, and with one problem STUDENT.EXT. The name is the id, byte for byte."""

import re

from judge.files.tree import archive_stem
from judge.lms.downloads.download import Attempt, Child, Download, children
from judge.lms.downloads.names import DOCUMENTS, Names
from judge.model.intake import Review, Student

# These only help to tell a class of one student from a folder around the class.
_CLASS_NAME = re.compile(
    r"submissions|students|downloads?|export|handins|abgaben|\bclass\b|^(hw|homework|week|lab|assignment)[ _-]?\d*$",
    re.IGNORECASE,
)
_PROJECT_NAME = re.compile(
    r"(src|source|code|hw|homework|solutions?|answer|program|project|main|app|lib|work|submission"
    r"|old|new|backup|draft|final|v|version|attempt)[ _-]?\d?",
    re.IGNORECASE,
)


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
    doubt = "was taken for one student, but holds folders that look like students'; grade a section by itself"
    review = [Review(a.path, doubt, a.student.id) for a in attempts.values() if _is_section(a, names)]
    return Download("folder", list(attempts.values()), strays, review)


def _is_section(attempt: Attempt, names: Names) -> bool:
    """Whether two of its folders, named neither for a problem nor like parts of a project, answer one problem."""
    sources = (item for item in attempt.items if item.parts[1:] and names.source(item.name))
    answers = {(names.named(names.stem(item.name)), item.parts[0]) for item in sources}
    problems = [problem for problem, folder in answers if problem and not _is_work(folder, names)]
    return len(set(problems)) < len(problems)


def _is_loose_source(name: str, names: Names) -> bool:
    # sum.py beside the students is the teacher's own, or somebody's who cannot be told.
    return bool(names.only and names.source(name) and names.stem(name) not in names.graded)


def is_wrapper(folder: Child, names: Names, download_name: str) -> bool | None:
    """Whether the only folder of a download holds the class, and not one student's work. None if nothing tells."""
    inside = [child for child in children(folder.contents()) if not child.is_clutter]
    stems = [names.stem(child.name) for child in inside if child.is_file and names.source(child.name)]
    inner = {child.name: archive_stem(child.name) if child.is_file else child.name for child in inside}
    # What could be a student's folder, archive or file, as opposed to a part of one student's project.
    people = [child for child in inside if (name := inner[child.name]) and not _is_work(name, names)]
    loose = [stem for stem in stems if names.only and not _is_work(stem, names)]
    named_as_class = folder.name == download_name or _CLASS_NAME.search(folder.name) is not None
    if sum(child.is_file or _holds_a_problem(child, names) for child in people) >= 2:
        return True
    if named_as_class and (len(loose) > 1 or (len(loose) == len(stems) and (people or loose))):
        return True
    if len(loose) < len(stems) or not (people or loose[1:]):
        return False
    return None


def _is_work(name: str, names: Names) -> bool:
    return bool(names.named(name) or _PROJECT_NAME.fullmatch(name))


def _holds_a_problem(child: Child, names: Names) -> bool:
    sources = (item for item in child.items if item.parts and names.source(item.name))
    return any(names.only or any(map(names.named, (*item.parts[:-1], names.stem(item.name)))) for item in sources)
