"""Reads a folder of git clones, as GitHub Classroom and its successors make: SLUG-submissions/SLUG-USERNAME/."""

import re

from judge.files.tree import TreeEntry, archive_stem
from judge.lms.downloads.download import Download, FolderChild, StudentAttempt, common_prefix_length
from judge.lms.downloads.git_history import last_commit_time
from judge.model.intake import Student

_RESULTS = ("result.json", "results.json")  # Classroom 50 puts these in each clone, and scores.csv beside them


def read(level: list[FolderChild], parent: str) -> Download:
    """Takes every folder or archive for a student's. `parent` is the name of the folder that holds them."""
    clone_names = [child.name for child in level if git_folder(child)]
    slug = _slug(parent, clone_names)
    common_start = _common_start(clone_names)
    attempts = []
    unassigned = []
    for child in level:
        name = archive_stem(child.name) if child.is_file else child.name
        if not name:
            if child.name != "scores.csv":
                unassigned.append(child)
            continue
        username = name.removeprefix(slug or common_start) or name
        if username == name:
            student = Student(id=name)
        elif slug and username not in clone_names:
            student = Student(id=username, aliases=(name,))
        else:  # the username is only a guess, for the roster to confirm
            student = Student(id=name, aliases=(username,))
        items = [item for item in child.contents() if "/".join(item.parts) not in _RESULTS]
        repository = git_folder(child)
        time = last_commit_time(repository) if repository else None
        attempts.append(StudentAttempt(student=student, path=child.path, items=items, time=time, git_folder=repository))
    return Download("git", attempts, unassigned)


def git_folder(child: FolderChild) -> TreeEntry | None:
    return next((item.entry for item in child.items if item.parts == (".git",)), None)


def _slug(parent: str, clone_names: list[str]) -> str:
    """The assignment's slug and its hyphen, if most clones start so. Otherwise empty.

    Slugs and usernames both hold hyphens, so only the parent's name can say where the username starts.
    """
    match = re.match(r"(.+)[-_]submissions", parent)
    if not match:
        return ""
    slug = f"{match[1]}-"
    with_slug = [name for name in clone_names if name[:-1].startswith(slug)]
    return slug if 2 * len(with_slug) > len(clone_names) else ""


def _common_start(names: list[str]) -> str:
    """The longest start that all the names share, that ends in a hyphen and that leaves something of each."""
    shared_length = common_prefix_length([name[:-1] for name in names])
    last_hyphen = names[0].rfind("-", 0, shared_length)
    return names[0][: last_hyphen + 1]
