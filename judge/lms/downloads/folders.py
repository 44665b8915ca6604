"""Reads plain folders: STUDENT/…, STUDENT.zip, and with one problem STUDENT.EXT. The name is the id, byte for byte."""

import re

from judge.files.tree import archive_stem
from judge.lms.downloads.download import Download, FolderChild, StudentAttempt, children
from judge.lms.downloads.names import DOCUMENTS, ProblemNames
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


def read(level: list[FolderChild], names: ProblemNames) -> Download:
    has_lone_sources = any(child.is_file and _is_lone_source(child.name, names) for child in level)
    attempts: dict[str, StudentAttempt] = {}
    unassigned = []
    for child in level:
        student = _student_id(child, names, has_lone_sources=has_lone_sources)
        if not student:
            unassigned.append(child)
            continue
        attempt = StudentAttempt(
            student=Student(id=student), path=child.path, items=[], named_for_student=child.is_file
        )
        attempts.setdefault(student, attempt).items.extend(child.contents())
    doubt = "was taken for one student, but holds folders that look like students'; grade a section by itself"
    sections = [attempt for attempt in attempts.values() if _is_section(attempt, names)]
    review = [Review(section.path, doubt, section.student.id) for section in sections]
    return Download("folder", list(attempts.values()), unassigned, review)


def _student_id(child: FolderChild, names: ProblemNames, *, has_lone_sources: bool) -> str | None:
    if not child.is_file:
        return child.name
    if child.items[0].entry.fault and "." not in child.name:
        return child.name  # a link in place of a folder is still somebody's
    if _is_lone_source(child.name, names) or (has_lone_sources and DOCUMENTS.search(child.name)):
        return names.stem(child.name)
    return archive_stem(child.name)


def _is_lone_source(filename: str, names: ProblemNames) -> bool:
    """Whether a file is one student's answer, such as s001.py. A sum.py is the teacher's, or whose cannot be told."""
    return bool(names.only_problem and names.source_name(filename) and names.stem(filename) not in names.graded)


def _is_section(attempt: StudentAttempt, names: ProblemNames) -> bool:
    """Whether two of its folders that could be students' answer the same problem."""
    folders_by_problem: dict[str, set[str]] = {}
    for item in attempt.items:
        if len(item.parts) > 1 and names.source_name(item.name):
            problem = names.named(names.stem(item.name))
            if problem and _could_name_student(item.parts[0], names):
                folders_by_problem.setdefault(problem, set()).add(item.parts[0])
    return any(len(folders) > 1 for folders in folders_by_problem.values())


def is_wrapper(folder: FolderChild, names: ProblemNames, download_name: str) -> bool | None:
    """Whether the only folder of a download holds the class, and not one student's work. None if nothing tells."""
    student_folders = []  # and archives
    student_files = 0  # such as s001.py
    has_own_source = False  # such as sum.py or main.py, which suggest that the folder is one student's
    for child in children(folder.contents()):
        if child.is_clutter:
            continue
        if child.is_file and names.source_name(child.name):
            if names.only_problem and _could_name_student(names.stem(child.name), names):
                student_files += 1
            else:
                has_own_source = True
        name = archive_stem(child.name) if child.is_file else child.name
        if name and _could_name_student(name, names):
            student_folders.append(child)

    with_answers = [child for child in student_folders if child.is_file or _holds_an_answer(child, names)]
    if len(with_answers) >= 2:
        return True
    if folder.name == download_name or _CLASS_NAME.search(folder.name):
        if student_files >= 2:
            return True
        if not has_own_source and (student_folders or student_files):
            return True
    if has_own_source or (not student_folders and student_files < 2):
        return False
    return None


def _could_name_student(name: str, names: ProblemNames) -> bool:
    """Whether a name is neither a problem's nor a usual one for a part of a project."""
    return not names.named(name) and not _PROJECT_NAME.fullmatch(name)


def _holds_an_answer(folder: FolderChild, names: ProblemNames) -> bool:
    for item in folder.items:
        if item.parts and names.source_name(item.name):
            path = (*item.parts[:-1], names.stem(item.name))
            if names.only_problem or any(names.named(part) for part in path):
                return True
    return False
