"""A folder of git clones, as GitHub Classroom and its successors make: SLUG-submissions/SLUG-USERNAME/."""

import re

from judge.grading.intake.commits import last_commit_time
from judge.grading.intake.download import Attempt, Child, Download, Item, shared_length
from judge.model.intake import Student

_RESULTS = ("result.json", "results.json")  # Classroom 50 puts these in each clone, and scores.csv beside them


def git_folder(child: Child) -> Item | None:
    return next((item for item in child.items if item.parts == (".git",)), None)


def read(level: list[Child], parent: str) -> Download:
    """Every folder is a student's. `parent` is the name of the folder that holds them."""
    folders = [child for child in level if not child.is_file]
    # Slugs and usernames both hold hyphens, so only the parent's name can say where the username starts.
    slug = re.match(r"(.+)[-_]submissions", parent)
    prefix = f"{slug[1]}-" if slug and all(c.name[:-1].startswith(f"{slug[1]}-") for c in folders) else ""
    # Without it the id is the folder's name, and what follows the common start is a key for the roster to confirm.
    cut = folders[0].name.rfind("-", 0, shared_length([child.name[:-1] for child in folders])) + 1
    attempts = []
    for child in folders:
        aliases = (child.name,) if prefix else (child.name[cut:],) if cut else ()
        git = git_folder(child)
        attempts.append(
            Attempt(
                student=Student(id=child.name.removeprefix(prefix), aliases=aliases),
                path=child.path,
                items=[item for item in child.contents() if "/".join(item.parts) not in _RESULTS],
                time=last_commit_time(git.entry) if git else None,
            )
        )
    return Download("git", attempts, [child for child in level if child.is_file and child.name != "scores.csv"])
